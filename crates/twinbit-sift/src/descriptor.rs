//! Histograms of gradient directions in a square of cells (section 6).

use std::{array::from_fn, sync::LazyLock};

use fearless_simd::{f32x8, prelude::*};

use crate::patch::{Patch, SIDE, STRIDE, from_centre};
use crate::plane::{LANES, Plane, gaussian};
use crate::refine::Blob;

/// The cells along each side.
pub const CELLS: usize = 4;
/// The bins of a cell's histogram.
pub const DIRECTIONS: usize = 8;
/// The values in a descriptor.
pub const LENGTH: usize = CELLS * CELLS * DIRECTIONS;
/// The width of a cell, in sigmas of the keypoint.
pub const CELL_SIGMAS: f32 = 3.0;
/// The steps of a patch in a cell. Votes come from up to half a cell outside the square.
const CELL_STEPS: f32 = SIDE as f32 / (CELLS + 1) as f32;
/// No value counts for more than this share of the length, as glare inflates single gradients.
const CLIP: f32 = 0.2;

/// A descriptor before it is normalised.
pub type Histograms = [f32; LENGTH];

/// What each row of a patch gives to each row of cells, and the same for columns.
static POOLING: LazyLock<[[f32; CELLS]; SIDE]> = LazyLock::new(|| {
    from_fn(|index| {
        let position = from_centre(index) / CELL_STEPS;
        from_fn(|cell| (1.0 - (position - cell_centre(cell)).abs()).max(0.0) * window(position))
    })
});

/// How many cells the centre of `cell` is from the centre of the square.
pub fn cell_centre(cell: usize) -> f32 {
    cell as f32 - (CELLS - 1) as f32 / 2.0
}

/// The weight at `position` cells from the centre: a Gaussian of half the width of the square.
pub fn window(position: f32) -> f32 {
    gaussian(position, CELLS as f32 / 2.0)
}

/// Shares the `length` of a gradient between the two bins next to its direction.
#[inline(always)]
pub fn vote<S: Simd>(simd: S, length: f32, turns: f32) -> f32x8<S> {
    const CIRCLE: f32 = DIRECTIONS as f32;
    let bins = f32x8::from_slice(simd, &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
    let distance = (f32x8::splat(simd, turns) * CIRCLE - bins).abs();
    // 1 - min(distance, CIRCLE - distance): the shorter way round counts.
    let share = (distance - CIRCLE / 2.0).abs() - (CIRCLE / 2.0 - 1.0);
    share.max(0.0) * length
}

/// The histograms of the square around `blob` that is turned by `angle`.
#[inline(always)]
pub fn describe<S: Simd>(simd: S, plane: &Plane, blob: &Blob, angle: f32) -> Histograms {
    let patch = Patch::sample(plane, blob, CELL_SIGMAS / CELL_STEPS, angle);
    let pooling = &*POOLING;
    let empty = [f32x8::splat(simd, 0.0); CELLS];
    let mut cells = [empty; CELLS];
    for (y, row_weights) in pooling.iter().enumerate() {
        let mut row = empty;
        for (x, weights) in pooling.iter().enumerate() {
            let votes = vote(simd, patch.lengths[y * STRIDE + x], patch.turns[y * STRIDE + x]);
            for (sum, &weight) in row.iter_mut().zip(weights) {
                *sum = votes.mul_add(weight, *sum);
            }
        }
        for (sums, &weight) in cells.iter_mut().zip(row_weights) {
            for (sum, votes) in sums.iter_mut().zip(row) {
                *sum = votes.mul_add(weight, *sum);
            }
        }
    }
    let mut histograms = [0.0; LENGTH];
    for (cell, target) in cells.as_flattened().iter().zip(histograms.chunks_exact_mut(DIRECTIONS)) {
        cell.store_slice(target);
    }
    histograms
}

/// Clips `histograms` and makes them RootSIFT (Arandjelović and Zisserman 2012). False if they
/// are empty, and so have no direction.
#[inline(always)]
pub fn normalize(histograms: &mut Histograms) -> bool {
    let limit = CLIP * sum(histograms, |value| value * value).sqrt();
    if limit == 0.0 {
        return false;
    }
    histograms.iter_mut().for_each(|value| *value = if *value < limit { *value } else { limit });
    let factor = 1.0 / sum(histograms, |value| value);
    histograms.iter_mut().for_each(|value| *value = (*value * factor).sqrt());
    true
}

/// The sum of `term` of each value, in an order that suits vector instructions.
#[inline(always)]
pub fn sum(histograms: &Histograms, term: impl Fn(f32) -> f32) -> f32 {
    let mut sums = [0.0; LANES];
    for chunk in histograms.as_chunks::<LANES>().0 {
        for lane in 0..LANES {
            sums[lane] += term(chunk[lane]);
        }
    }
    sums.iter().sum()
}
