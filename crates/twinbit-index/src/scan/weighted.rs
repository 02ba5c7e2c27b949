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

use fearless_simd::{f32x16, f64x8, i32x16, prelude::*, u8x16};
use twinbit_core::ranking::{rank_of, score_of};

use super::Query;
use crate::blocks::{BLOCK, Plane};

/// The two halves of a byte must add up within a byte.
const MAX_NIBBLE_COST: f32 = 127.0;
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
        let (mut perfect, mut steps) =
            (0.0, Vec::with_capacity(weights.len().div_ceil(Self::GROUP)));
        for group in weights.chunks(Self::GROUP) {
            let [mut mean, mut variance] = [f64x8::splat(simd, 0.0); 2];
            for byte in group {
                let weights = f64x8::load_array_ref(simd, byte);
                mean += weights.abs();
                variance += weights * weights;
            }
            perfect += total(mean);
            steps.push((total(mean) + HEADROOM * total(variance).sqrt()) / 255.0);
        }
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
        Self { weights, costs, scales, perfect, unit }
    }
}

/// The weights of one byte, with the signs of the code in `lane`.
#[inline(always)]
fn signed<S: Simd>(simd: S, plane: &Plane, lane: usize, weights: &[f64; 8]) -> f64x8<S> {
    let signs = &SIGNS[usize::from(plane.0[lane % BLOCK])];
    f64x8::load_array_ref(simd, signs) * f64x8::load_array_ref(simd, weights)
}

/// Adds in one fixed order, so that every instruction set gives the same sum.
#[inline(always)]
fn total<S: Simd>(values: f64x8<S>) -> f64 {
    let [a, b, c, d, e, f, g, h] = values.to_array();
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}

#[inline(always)]
fn nibble_costs<S: Simd>(simd: S, weights: &[f64; 4], per_step: f64) -> [u8; 16] {
    let mut losses = f32x16::splat(simd, 0.0);
    for (bit, weight) in weights.iter().enumerate() {
        let signs: [f32; 16] = std::array::from_fn(|nibble| [1.0, -1.0][nibble >> (3 - bit) & 1]);
        losses += (f32x16::load_array(simd, signs) * (weight * per_step) as f32).max(0.0);
    }
    let costs = losses.min(MAX_NIBBLE_COST).to_int::<i32x16<S>>().to_array();
    let mut table = [0; 16];
    table.iter_mut().zip(costs).for_each(|(entry, cost)| *entry = cost as u8);
    table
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
        // Two sums, so that each addition need not wait for the last.
        let [mut even, mut odd] = [f64x8::splat(simd, 0.0); 2];
        let ((planes, last_plane), (weights, last)) = (block.as_chunks(), self.weights.as_chunks());
        for ([first, second], [first_weights, second_weights]) in planes.iter().zip(weights) {
            even += signed(simd, first, lane, first_weights);
            odd += signed(simd, second, lane, second_weights);
        }
        if let ([plane], [weights]) = (last_plane, last) {
            even += signed(simd, plane, lane, weights);
        }
        rank_of(total(even + odd) as f32)
    }

    fn likely_rank(&self, cost: u16) -> u32 {
        // Each half byte was rounded down by half a step on average. A little more is allowed for.
        let bytes = self.weights.chunks(Self::GROUP).map(|group| group.len() as f64);
        let rounded: f64 = bytes.zip(&self.scales).map(|(bytes, &by)| bytes * f64::from(by)).sum();
        let spread = rounded / (self.weights.len() as f64).sqrt();
        rank_of((self.perfect - (f64::from(cost) + rounded + 0.5 * spread) * self.unit) as f32)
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
