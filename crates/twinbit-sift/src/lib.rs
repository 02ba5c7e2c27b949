//! SIFT, after Lowe, "Distinctive image features from scale-invariant keypoints" (2004).
//!
//! [`detect`] finds keypoints and describes them whatever their size and rotation; [`dense`]
//! describes upright patches on a grid. Both run on the calling thread, and give the same result
//! every time on the same kind of CPU.

#![forbid(unsafe_code)]

mod dense;
mod descriptor;
mod detect;
mod extrema;
mod gradient;
mod orientation;
mod patch;
mod plane;
mod refine;
mod scale_space;

pub use dense::dense;
pub use detect::detect;
use twinbit_core::Matrix;

/// A grey image with values from 0 to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Gray {
    pixels: Vec<f32>,
    width: usize,
}

impl Gray {
    /// Takes `pixels` as rows of `width`. Values outside 0..=1 are clamped, and NaN becomes 0.
    ///
    /// # Panics
    /// If `pixels` is no whole number of rows.
    pub fn new(mut pixels: Vec<f32>, width: usize) -> Gray {
        assert!(pixels.len().is_multiple_of(width), "a partial row");
        pixels
            .iter_mut()
            .for_each(|value| *value = if *value > 0.0 { value.min(1.0) } else { 0.0 });
        Gray { pixels, width }
    }

    /// The number of pixels in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.pixels.len().checked_div(self.width).unwrap_or(0)
    }

    #[inline(always)]
    fn row(&self, y: usize) -> &[f32] {
        &self.pixels[y * self.width..][..self.width]
    }
}

/// Where a descriptor was taken. The centre of the top left pixel is (0, 0).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Keypoint {
    /// Pixels to the right.
    pub x: f32,
    /// Pixels down.
    pub y: f32,
    /// The sigma of the Gaussian, in pixels. A cell of the descriptor is three times as wide.
    pub scale: f32,
    /// The direction of the main gradient, from 0 to 2π: from the x axis towards the y axis.
    pub angle: f32,
}

/// The keypoints of one image and their descriptors.
#[derive(Clone, Debug, PartialEq)]
pub struct Features {
    /// One for each row of `descriptors`.
    pub keypoints: Vec<Keypoint>,
    /// RootSIFT rows of unit length and 128 values: 4 rows of 4 cells of 8 directions.
    pub descriptors: Matrix,
}

impl Features {
    fn with_capacity(keypoints: usize) -> Self {
        let descriptors = Matrix::with_capacity(keypoints, descriptor::LENGTH);
        Self { keypoints: Vec::with_capacity(keypoints), descriptors }
    }

    /// Adds a keypoint, unless its `histograms` are empty.
    #[inline(always)]
    fn push(&mut self, keypoint: Keypoint, histograms: &mut descriptor::Histograms) {
        if descriptor::normalize(histograms) {
            self.keypoints.push(keypoint);
            self.descriptors.push(histograms);
        }
    }
}
