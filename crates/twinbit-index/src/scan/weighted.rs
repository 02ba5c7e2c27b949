//! Weighted queries, answered exactly.
//!
//! A code's score is `perfect − loss`, where `perfect` is Σ|wⱼ| and each bit that disagrees with
//! the sign of its weight loses 2|wⱼ|. The scan looks up each half byte's loss, rounded down, in a
//! 16-entry table. The sum is a lower bound, so no code that belongs in the result is passed over,
//! and the few that survive are scored in full precision.
//!
//! The losses of a group of bytes are added in 8 bits. A sum that saturates is still a lower bound,
//! so the steps need only be coarse enough for the sums that good codes have. Each group has a step
//! of its own, a whole number of `unit`s, since learned bits differ much in weight.

use fearless_simd::{f32x16, f64x8, prelude::*, u8x16};
use twinbit_core::ranking::{rank_of, score_of};

use super::Query;
use crate::blocks::Plane;

/// The two halves of a byte must add up within a byte.
const MAX_NIBBLE_COST: f64 = 127.0;
/// A group saturates this many standard deviations above the loss of a random code.
const HEADROOM: f64 = 2.0;
/// Shrinks the losses by more than `f32` can round them up.
const SHRINK: f64 = 1.0 - 1e-6;
/// More than the rounding of a score to `f32`, as a share of the perfect score.
const SCORE_ROUNDING: f64 = 2e-7;

/// The bits of each byte as ±1.
static SIGNS: [[f64; 8]; 256] = {
    let mut signs = [[-1.0; 8]; 256];
    let mut bit = 0;
    while bit < 256 * 8 {
        if (bit / 8) & (0x80 >> (bit % 8)) != 0 {
            signs[bit / 8][bit % 8] = 1.0;
        }
        bit += 1;
    }
    signs
};

/// A cost for each state of the high half of a byte, then of the low half.
type Tables = [[u8; 16]; 2];

pub(crate) struct WeightedQuery {
    /// The weights of each byte. Those missing from a short code are zero.
    weights: Vec<[f64; 8]>,
    costs: Vec<Tables>,
    /// Each group's step, in units.
    scales: Vec<u16>,
    perfect: f64,
    unit: f64,
}

impl WeightedQuery {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, row: &[f32]) -> Self {
        let mut weights = vec![[0.0; 8]; row.len().div_ceil(8)];
        weights.as_flattened_mut().iter_mut().zip(row).for_each(|(wide, &w)| *wide = w.into());
        let steps: Vec<f64> = weights.chunks(Self::GROUP).map(finest_step).collect();
        // Even saturated groups, with each scale rounded up, must add up within 16 bits.
        let budget = match steps.len() {
            1 => 1,
            groups => usize::from(u16::MAX / 255) - groups,
        };
        let unit = (steps.iter().sum::<f64>() / budget as f64).max(f64::MIN_POSITIVE);
        let scales: Vec<u16> =
            steps.iter().map(|step| (step / unit).ceil().max(1.0) as u16).collect();

        let mut costs = vec![Tables::default(); weights.len()];
        let groups = costs.chunks_mut(Self::GROUP).zip(weights.chunks(Self::GROUP));
        for ((costs, weights), &scale) in groups.zip(&scales) {
            let per_step = 2.0 * SHRINK / (unit * f64::from(scale));
            let nibbles = weights.as_flattened().as_chunks().0;
            for (table, weights) in costs.as_flattened_mut().iter_mut().zip(nibbles) {
                *table = nibble_costs(simd, weights, per_step);
            }
        }
        let perfect = weights.iter().map(|byte| magnitude(byte)).sum();
        Self { weights, costs, scales, perfect, unit }
    }
}

#[inline(always)]
fn magnitude(weights: &[f64]) -> f64 {
    weights.iter().map(|weight| weight.abs()).sum()
}

#[inline(always)]
fn finest_step(group: &[[f64; 8]]) -> f64 {
    let (mut mean, mut variance, mut heaviest) = (0.0, 0.0, 0.0);
    for nibble in group.as_flattened().as_chunks::<4>().0 {
        mean += magnitude(nibble);
        variance += nibble.iter().map(|weight| weight * weight).sum::<f64>();
        heaviest = magnitude(nibble).max(heaviest);
    }
    f64::max((mean + HEADROOM * f64::sqrt(variance)) / 255.0, 2.0 * heaviest / MAX_NIBBLE_COST)
}

#[inline(always)]
fn nibble_costs<S: Simd>(simd: S, weights: &[f64; 4], per_step: f64) -> [u8; 16] {
    let mut losses = f32x16::splat(simd, 0.0);
    for (bit, weight) in weights.iter().enumerate() {
        let signs: [f32; 16] = std::array::from_fn(|nibble| [1.0, -1.0][nibble >> (3 - bit) & 1]);
        losses += (f32x16::load_array(simd, signs) * (weight * per_step) as f32).max(0.0);
    }
    losses.to_int::<fearless_simd::i32x16<S>>().to_array().map(|loss| loss as u8)
}

impl Query for WeightedQuery {
    type Term = Tables;
    const GROUP: usize = 4;

    #[inline(always)]
    fn terms(&self) -> &[Tables] {
        &self.costs
    }

    #[inline(always)]
    fn add_cost<S: Simd>(simd: S, sums: S::u8s, [high, low]: &Tables, bytes: S::u8s) -> S::u8s {
        let high = S::u8s::block_splat(u8x16::load_array_ref(simd, high));
        let low = S::u8s::block_splat(u8x16::load_array_ref(simd, low));
        sums.saturating_add(if S::u8s::LEN == 64 {
            // AVX-512 reads six bits of an index, and the table repeats, so nothing needs masking.
            let pairs: S::u16s = bytes.bitcast();
            high.swizzle_dyn((pairs >> 4).to_bytes()) + low.swizzle_dyn(bytes)
        } else {
            high.swizzle_dyn_within_blocks(bytes >> 4) + low.swizzle_dyn_within_blocks(bytes & 0xf)
        })
    }

    #[inline(always)]
    fn scale(&self, group: usize) -> Option<u16> {
        Some(self.scales[group])
    }

    #[inline(always)]
    fn rank<S: Simd>(&self, simd: S, _cost: u16, block: &[Plane], lane: usize) -> u32 {
        let mut sums = f64x8::splat(simd, 0.0);
        for (plane, weights) in block.iter().zip(&self.weights) {
            let signs = f64x8::load_array_ref(simd, &SIGNS[usize::from(plane.0[lane])]);
            sums += signs * f64x8::load_array_ref(simd, weights);
        }
        let [a, b, c, d, e, f, g, h] = sums.to_array();
        rank_of((((a + e) + (c + g)) + ((b + f) + (d + h))) as f32)
    }

    fn cost_limit(&self, rank: u32) -> Option<u16> {
        // Scores too large for `f32` round to infinity, and so tie.
        let score = match score_of(rank) {
            score if score > f32::NEG_INFINITY => score.min(f32::MAX),
            _ => return Some(u16::MAX),
        };
        let rounding = self.perfect * SCORE_ROUNDING;
        let loss = self.perfect - f64::from(score) + rounding;
        (loss >= 0.0).then(|| (loss / self.unit) as u16)
    }
}
