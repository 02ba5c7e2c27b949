//! One octave of the Gaussian scale space at a time (Lowe, section 3).

use fearless_simd::{Level, dispatch};

use crate::{Gray, plane::Plane};

/// The layers of an octave in which extrema are sought, numbered from 1.
pub const LAYERS: usize = 3;
/// Each of those needs a difference above and below it, and a difference needs two Gaussians.
pub const GAUSSIANS: usize = LAYERS + 3;
/// The blur of an octave's first Gaussian, in the octave's pixels.
const BASE_SIGMA: f32 = 1.6;
/// The blur that a camera is taken to leave, 0.5, once the image is doubled.
const DOUBLED_SIGMA: f32 = 1.0;

/// The blur of a layer in its octave's pixels: `BASE_SIGMA * 2^(layer / LAYERS)`.
pub fn sigma(layer: f32) -> f32 {
    BASE_SIGMA * (layer / LAYERS as f32).exp2()
}

/// Ever more blurred copies of an image, all of one size.
#[derive(Default)]
pub struct Octave {
    pub gaussians: [Plane; GAUSSIANS],
    /// The width of a pixel, in pixels of the input.
    pub pixel_size: f32,
}

impl Octave {
    /// Becomes the first octave, which is twice the size of `image`.
    pub fn start(&mut self, level: Level, image: &Gray) {
        let [base, doubled, ..] = &mut self.gaussians;
        dispatch!(level, _ => doubled.set_doubled(image));
        blur(level, doubled, DOUBLED_SIGMA, base, BASE_SIGMA);
        self.pixel_size = 0.5;
        self.blur_layers(level);
    }

    /// Becomes the next octave, of half the size.
    pub fn advance(&mut self, level: Level) {
        let (base, rest) = self.gaussians.split_at_mut(1);
        dispatch!(level, _ => base[0].set_halved(&rest[LAYERS - 1]));
        self.pixel_size *= 2.0;
        self.blur_layers(level);
    }

    fn blur_layers(&mut self, level: Level) {
        for layer in 1..GAUSSIANS {
            let (done, rest) = self.gaussians.split_at_mut(layer);
            let (from, to) = (sigma(layer as f32 - 1.0), sigma(layer as f32));
            blur(level, &done[layer - 1], from, &mut rest[0], to);
        }
    }

    /// The width and the height.
    pub fn size(&self) -> (usize, usize) {
        (self.gaussians[0].width, self.gaussians[0].height)
    }

    /// The difference of Gaussians. It is not stored: a subtraction costs less than the memory.
    pub fn difference(&self, x: usize, y: usize, layer: usize) -> f32 {
        self.gaussians[layer + 1].row(y)[x] - self.gaussians[layer].row(y)[x]
    }

    /// A coordinate in pixels of the input. Doubling has shifted it by a quarter of a pixel.
    pub fn to_input(&self, coordinate: f32) -> f32 {
        coordinate * self.pixel_size - 0.25
    }
}

/// Takes an image from a blur of `from` to a blur of `to`. Variances add up.
fn blur(level: Level, source: &Plane, from: f32, target: &mut Plane, to: f32) {
    dispatch!(level, simd => target.set_blurred(simd, source, (to * to - from * from).sqrt()));
}
