//! What is kept of an image to compare it by.

use crate::plane::Plane;

const SKETCH_SIDE: usize = 32;
const COLOUR_SIDE: usize = 16;

/// An image in enough detail to tell a copy from a second photo of the same scene.
pub struct Portrait {
    pub(crate) brightness: Plane,
    /// Red, green and blue, coarsely.
    pub(crate) colours: [Plane; 3],
    aspect: f32,
}

/// A kilobyte of an image: enough to find how it would lie on another.
#[derive(Clone)]
pub struct Sketch {
    pub(crate) brightness: Box<[u8]>,
    /// The width over the height.
    pub(crate) aspect: f32,
}

impl Portrait {
    /// The side of the square that an image is squashed to.
    pub const SIDE: u32 = 128;

    /// From the pixels of the squashed image, and its former width over its height.
    ///
    /// # Panics
    /// If there are not [`SIDE`](Self::SIDE) squared pixels.
    pub fn new(pixels: &[[u8; 3]], aspect: f32) -> Self {
        let side = Self::SIDE as usize;
        assert_eq!(pixels.len(), side * side);
        let plane = |[red, green, blue]: [f32; 3]| {
            let mix = |&[r, g, b]: &[u8; 3]| {
                red * f32::from(r) + green * f32::from(g) + blue * f32::from(b)
            };
            Plane { side, values: pixels.iter().map(mix).collect() }
        };
        let colours = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
        let colours = colours.map(|mix| plane(mix).shrunk(side / COLOUR_SIDE));
        Self { brightness: plane([0.299, 0.587, 0.114]), colours, aspect }
    }

    /// Its sketch.
    pub fn sketch(&self) -> Sketch {
        let small = self.brightness.shrunk(self.brightness.side / SKETCH_SIDE);
        let brightness = small.values.iter().map(|value| (value + 0.5) as u8).collect();
        Sketch { brightness, aspect: self.aspect }
    }
}
