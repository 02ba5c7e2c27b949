//! The main gradient directions around a blob (section 5).

use std::{array::from_fn, f32::consts::TAU, sync::LazyLock};

use crate::patch::{AREA, Patch, SIDE, STRIDE, from_centre, split};
use crate::plane::{Plane, gaussian};
use crate::refine::Blob;

const BINS: usize = 36;
/// The sigma of the window, in sigmas of the blob.
const WINDOW_SIGMA: f32 = 1.5;
/// The patch reaches three sigmas of the window to either side.
const SPACING: f32 = 2.0 * 3.0 * WINDOW_SIGMA / SIDE as f32;
/// Every peak of this share of the highest gives a keypoint.
const PEAK_SHARE: f32 = 0.8;
/// A binomial filter, which keeps noise from making peaks.
const SMOOTHING: [f32; 5] = [1.0, 4.0, 6.0, 4.0, 1.0];
/// Neighbours tend to vote for the same bin. With separate tallies they need not wait in turn.
const TALLIES: usize = 4;

static WINDOW: LazyLock<[f32; AREA]> = LazyLock::new(|| {
    let along = |index| {
        if index < SIDE { gaussian(from_centre(index) * SPACING, WINDOW_SIGMA) } else { 0.0 }
    };
    from_fn(|index| along(index / STRIDE) * along(index % STRIDE))
});

/// The directions of the peaks of the gradient histogram, in radians from 0 to 2π.
#[inline(always)]
pub fn main_angles(plane: &Plane, blob: &Blob) -> impl Iterator<Item = f32> + use<> {
    let histogram = histogram(&Patch::sample(plane, blob, SPACING, 0.0));
    let threshold = PEAK_SHARE * histogram.into_iter().fold(0.0, f32::max);
    (0..BINS).filter_map(move |bin| {
        let [before, peak, after] = [bin + BINS - 1, bin, bin + 1].map(|bin| histogram[bin % BINS]);
        (peak >= threshold && peak > before && peak >= after).then(|| {
            // The top of the parabola through the three bins.
            let offset = 0.5 * (after - before) / ((peak - before) + (peak - after));
            ((bin + BINS) as f32 + offset) % BINS as f32 * (TAU / BINS as f32)
        })
    })
}

#[inline(always)]
fn histogram(patch: &Patch) -> [f32; BINS] {
    let window = &*WINDOW;
    let (mut bins, mut votes) = ([0; AREA], [0.0; AREA]);
    for i in 0..AREA {
        let nearest = split(patch.turns[i] * BINS as f32 + 0.5).0;
        bins[i] = if nearest < BINS as u32 { nearest } else { 0 };
        votes[i] = patch.lengths[i] * window[i];
    }
    let mut tallies = [[0.0; BINS]; TALLIES];
    for i in 0..AREA {
        tallies[i % TALLIES][bins[i] as usize] += votes[i];
    }
    let mut circle = [0.0; BINS + SMOOTHING.len() - 1];
    for (index, total) in circle.iter_mut().enumerate() {
        let bin = (index + BINS - SMOOTHING.len() / 2) % BINS;
        *total = tallies.iter().map(|tally| tally[bin]).sum();
    }
    from_fn(|bin| SMOOTHING.iter().zip(&circle[bin..]).map(|(weight, total)| weight * total).sum())
}
