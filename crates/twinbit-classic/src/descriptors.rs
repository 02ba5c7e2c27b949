//! An image as a set of local descriptors.

use serde::{Deserialize, Serialize};
use twinbit_core::Matrix;
use twinbit_embed::RgbImage;
use twinbit_sift::{Gray, Keypoint};

/// The spacing of the dense grid, and the sides of its descriptors' cells, in pixels.
const GRID_STEP: usize = 8;
const GRID_CELLS: [usize; 2] = [4, 8];
/// A patch's colour is the mean over the square of this side that holds its centre.
const COLOUR_TILE: usize = 8;
/// Place, scale and colour.
pub(crate) const CONTEXT_WIDTH: usize = 6;

/// Where SIFT descriptors are taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sampling {
    /// On a grid at two scales, each descriptor along with its place and colour.
    #[default]
    Dense,
    /// At detected keypoints, as in the SCMH paper.
    Keypoints,
}

/// One row of each for each patch.
pub(crate) struct Patches {
    pub descriptors: Matrix,
    pub context: Option<Matrix>,
}

pub(crate) fn describe(image: &RgbImage, sampling: Sampling) -> Patches {
    let luma = |&[red, green, blue]: &[u8; 3]| {
        (0.299 * f32::from(red) + 0.587 * f32::from(green) + 0.114 * f32::from(blue)) / 255.0
    };
    let gray =
        Gray::new(image.as_raw().as_chunks().0.iter().map(luma).collect(), image.width() as usize);
    if sampling == Sampling::Keypoints {
        return Patches { descriptors: twinbit_sift::detect(&gray).descriptors, context: None };
    }
    let (tiles, across) = mean_colours(image);
    let (mut descriptors, mut context) =
        (Matrix::with_capacity(0, 128), Matrix::with_capacity(0, CONTEXT_WIDTH));
    for (level, cell) in GRID_CELLS.into_iter().enumerate() {
        let features = twinbit_sift::dense(&gray, GRID_STEP, cell);
        descriptors.push(features.descriptors.values());
        for Keypoint { x, y, .. } in features.keypoints {
            let [red, green, blue] =
                tiles[y as usize / COLOUR_TILE * across + x as usize / COLOUR_TILE];
            let (x, y) = (x / gray.width() as f32 - 0.5, y / gray.height() as f32 - 0.5);
            context.push(&[
                x,
                y,
                level as f32 - 0.5,
                (red + green + blue) / 3.0 - 0.5,
                red - green,
                (red + green) / 2.0 - blue,
            ]);
        }
    }
    Patches { descriptors, context: Some(context) }
}

/// The mean colour of each tile, and the number of tiles in a row.
fn mean_colours(image: &RgbImage) -> (Vec<[f32; 3]>, usize) {
    let (width, height) = (image.width() as usize, image.height() as usize);
    let across = width.div_ceil(COLOUR_TILE);
    let mut sums = vec![[0u32; 4]; across * height.div_ceil(COLOUR_TILE)];
    for (y, line) in image.as_raw().as_chunks::<3>().0.chunks(width).enumerate() {
        for (sum, pixels) in
            sums[y / COLOUR_TILE * across..].iter_mut().zip(line.chunks(COLOUR_TILE))
        {
            for &[red, green, blue] in pixels {
                *sum = [
                    sum[0] + u32::from(red),
                    sum[1] + u32::from(green),
                    sum[2] + u32::from(blue),
                    sum[3] + 255,
                ];
            }
        }
    }
    (
        sums.into_iter()
            .map(|[red, green, blue, full]| [red, green, blue].map(|sum| sum as f32 / full as f32))
            .collect(),
        across,
    )
}
