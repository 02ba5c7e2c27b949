//! Finds the differences of Gaussians that top, or undercut, their 26 neighbours (section 3.1).

use fearless_simd::{f32x16, prelude::*};

use crate::plane::{LANES, load};
use crate::refine::MIN_CONTRAST;
use crate::scale_space::{GAUSSIANS, LAYERS, Octave};

/// No extremum is taken this close to the edge of an octave.
pub const BORDER: usize = 5;
/// Interpolation hardly ever doubles a value, so weaker ones are not worth refining.
const MIN_SAMPLED_CONTRAST: f32 = MIN_CONTRAST / 2.0;

/// A pixel of one layer of an octave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    pub layer: usize,
    pub y: usize,
    pub x: usize,
}

/// One row of a layer, with the extremes of the 3 rows by 3 layers around each of its values.
#[derive(Clone)]
struct Row {
    values: Vec<f32>,
    highest: Vec<f32>,
    lowest: Vec<f32>,
}

/// All extrema of an octave, which must be more than two borders wide and high.
#[inline(always)]
pub fn find<S: Simd>(simd: S, octave: &Octave) -> Vec<Site> {
    let (width, height) = octave.size();
    let zeros = || vec![0.0; width + 2 * LANES];
    let mut rows = vec![Row { values: zeros(), highest: zeros(), lowest: zeros() }; LAYERS];
    let mut sites = Vec::new();
    for y in BORDER..height - BORDER {
        fill_rows(simd, octave, y, &mut rows);
        for (layer, row) in (1..).zip(&rows) {
            for start in (BORDER..width - BORDER).step_by(LANES) {
                let mut found = row.extrema(simd, start);
                while found != 0 {
                    let x = start + found.trailing_zeros() as usize;
                    if x < width - BORDER {
                        sites.push(Site { layer, y, x });
                    }
                    found &= found - 1;
                }
            }
        }
    }
    sites
}

#[inline(always)]
fn fill_rows<S: Simd>(simd: S, octave: &Octave, y: usize, rows: &mut [Row]) {
    let lines = octave.gaussians.each_ref().map(|plane| [y - 1, y, y + 1].map(|y| plane.row(y)));
    for x in (0..octave.size().0).step_by(LANES) {
        let zeros = [f32x16::splat(simd, 0.0); GAUSSIANS - 1];
        let (mut values, mut highest, mut lowest) = (zeros, zeros, zeros);
        for layer in 0..GAUSSIANS - 1 {
            let (sharp, soft) = (lines[layer], lines[layer + 1]);
            let above = load(simd, soft[0], x) - load(simd, sharp[0], x);
            let below = load(simd, soft[2], x) - load(simd, sharp[2], x);
            values[layer] = load(simd, soft[1], x) - load(simd, sharp[1], x);
            highest[layer] = values[layer].max(above).max(below);
            lowest[layer] = values[layer].min(above).min(below);
        }
        for (index, row) in rows[..LAYERS].iter_mut().enumerate() {
            let highest = highest[index].max(highest[index + 1]).max(highest[index + 2]);
            let lowest = lowest[index].min(lowest[index + 1]).min(lowest[index + 2]);
            values[index + 1].store_slice(&mut row.values[x..x + LANES]);
            highest.store_slice(&mut row.highest[x..x + LANES]);
            lowest.store_slice(&mut row.lowest[x..x + LANES]);
        }
    }
}

impl Row {
    /// One bit for each value of the vector at `x`, set for an extremum.
    #[inline(always)]
    fn extrema<S: Simd>(&self, simd: S, x: usize) -> u64 {
        let (high, low) = (&self.highest[x - 1..=x + LANES], &self.lowest[x - 1..=x + LANES]);
        let high = load(simd, high, 0).max(load(simd, high, 1)).max(load(simd, high, 2));
        let low = load(simd, low, 0).min(load(simd, low, 1)).min(load(simd, low, 2));
        let values = load(simd, &self.values, x);
        let maxima = values.simd_ge(high.max(MIN_SAMPLED_CONTRAST));
        let minima = values.simd_le(low.min(-MIN_SAMPLED_CONTRAST));
        (maxima | minima).to_bitmask()
    }
}
