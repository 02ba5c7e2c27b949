//! Weighted queries, answered exactly.
//!
//! A code's score is `perfect − loss`, where `perfect` is Σ|wⱼ| and each bit that disagrees with
//! the sign of its weight loses 2|wⱼ|. The scan looks up the loss of a few bits at a time, rounded
//! down, in [`Tables`]. The sum is a lower bound, so no code that belongs in the result is passed over,
//! and the few that survive are scored in full precision.
//!
//! The losses of a group of bytes are added in 8 bits. A sum that saturates is still a lower bound,
//! so the steps need only be coarse enough for the sums that good codes have. Each group has a step
//! of its own, a whole number of `unit`s, since learned bits differ much in weight.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x8, f32x16, f64x8, i32x16, mask64x8, prelude::*};
use twinbit_core::ranking::{rank_of, score_of};

use super::Query;
use super::tables::{PARTS, Tables};
use crate::blocks::{BLOCK, Plane};

/// A group saturates this many standard deviations above the loss of a random code.
const HEADROOM: f64 = 2.0;
const MAX_PARTS: f32 = u16::MAX as f32;
/// Shrinks the losses by more than `f32` can round them up.
const SHRINK: f64 = 1.0 - 1e-6;
/// More than the rounding of a score to `f32`, as a share of the perfect score.
const SCORE_ROUNDING: f64 = 2e-7;

/// The weights of two bytes, each from its lowest bit up. Those missing from a code are zero.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Weights([[f64; 8]; 2]);

pub(crate) struct WeightedQuery {
    weights: Vec<Weights>,
    tables: Vec<Tables>,
    /// Each group's step, in units.
    scales: Vec<u16>,
    /// Σ wⱼ.
    total: f64,
    /// Σ |wⱼ|.
    perfect: f64,
    unit: f64,
    /// By how many units a cost usually falls short of the loss, and a little more.
    shortfall: f64,
}

impl WeightedQuery {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, row: &[f32]) -> Self {
        let (whole, rest) = row.as_chunks::<16>();
        let mut padded = [0.0; 16];
        padded[..rest.len()].copy_from_slice(rest);
        let mut weights = Vec::with_capacity(whole.len() + 1);
        for pair in whole.iter().chain((!rest.is_empty()).then_some(&padded)) {
            let mut wide = [[0.0; 8]; 2];
            for (wide, byte) in wide.iter_mut().zip(pair.as_chunks::<8>().0) {
                let reversed = f32x8::load_array_ref(simd, byte).reverse().to_array();
                wide.iter_mut().zip(reversed).for_each(|(wide, weight)| *wide = weight.into());
            }
            weights.push(Weights(wide));
        }

        let (mut signed, mut perfect) = (f64x8::splat(simd, 0.0), 0.0);
        let mut steps = Vec::with_capacity(weights.len().div_ceil(Self::GROUP));
        for group in weights.chunks(Self::GROUP) {
            let [mut mean, mut variance] = [f64x8::splat(simd, 0.0); 2];
            for Weights(pair) in group {
                for byte in pair {
                    let weights = f64x8::load_array_ref(simd, byte);
                    signed += weights;
                    mean += weights.abs();
                    variance += weights * weights;
                }
            }
            perfect += sum(mean);
            steps.push((sum(mean) + HEADROOM * sum(variance).sqrt()) / 255.0);
        }
        // Even saturated groups, with each scale rounded up, must add up within 16 bits.
        let budget = match steps.len() {
            1 => 1,
            groups => usize::from(u16::MAX / 255) - groups,
        };
        let unit = (steps.iter().sum::<f64>() / budget as f64).max(f64::MIN_POSITIVE);
        let scales: Vec<u16> =
            steps.iter().map(|step| (step / unit).ceil().max(1.0) as u16).collect();

        let (mut tables, mut rounding) = (Vec::with_capacity(weights.len()), 0.0);
        for (group, &scale) in weights.chunks(Self::GROUP).zip(&scales) {
            let per_step = 2.0 * SHRINK / (unit * f64::from(scale));
            for weights in group {
                tables.push(weights.tables(simd, per_step));
            }
            // Each entry is rounded down by half a step on average.
            rounding += (group.len() * Tables::look_ups::<S>()) as f64 * f64::from(scale) / 2.0;
        }
        let shortfall = rounding * (1.0 + 0.5 / (2.0 * weights.len() as f64).sqrt());
        Self { weights, tables, scales, total: sum(signed), perfect, unit, shortfall }
    }
}

impl Weights {
    #[inline(always)]
    fn tables<S: Simd>(&self, simd: S, per_step: f64) -> Tables {
        let mut steps = [0.0; 16];
        for (steps, weight) in steps.iter_mut().zip(self.0.as_flattened()) {
            *steps = (weight * per_step) as f32;
        }
        let parts = (f32x16::load_array(simd, steps) * PARTS).max(-MAX_PARTS).min(MAX_PARTS);
        let [mut if_clear, mut if_set] = [[0; 16]; 2];
        for (bit, parts) in parts.to_int::<i32x16<S>>().to_array().into_iter().enumerate() {
            (if_clear[bit], if_set[bit]) = (parts.max(0) as u16, (-parts).max(0) as u16);
        }
        Tables::new(simd, &if_clear, &if_set)
    }
}

/// `sums` plus those of one byte's `weights` whose bits the code in `lane` has.
#[inline(always)]
fn add_set<S: Simd>(sums: f64x8<S>, weights: &[f64; 8], plane: &Plane, lane: usize) -> f64x8<S> {
    let is_set = mask64x8::from_bitmask(sums.simd, plane.0[lane % BLOCK].into());
    is_set.select(sums + f64x8::load_array_ref(sums.simd, weights), sums)
}

/// Adds in one fixed order, so that every instruction set gives the same sum.
#[inline(always)]
fn sum<S: Simd>(values: f64x8<S>) -> f64 {
    let [a, b, c, d, e, f, g, h] = values.to_array();
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}

impl Query for WeightedQuery {
    type Term = Tables;
    const BYTES: usize = 2;
    const GROUP: usize = 2;

    #[inline(always)]
    fn terms(&self) -> &[Tables] {
        &self.tables
    }

    #[inline(always)]
    fn add_cost<S: Simd>(simd: S, sums: S::u8s, tables: &Tables, bytes: [S::u8s; 2]) -> S::u8s {
        tables.add_cost(simd, sums, bytes)
    }

    #[inline(always)]
    fn scales(&self) -> impl Iterator<Item = u16> {
        self.scales.iter().copied()
    }

    #[inline(always)]
    fn rank<S: Simd>(&self, simd: S, _cost: u16, block: &[Plane], lane: usize) -> u32 {
        // Four sums, so that each addition need not wait for the last.
        let mut sums = [f64x8::splat(simd, 0.0); 4];
        let weights: &[[f64; 8]] = bytemuck::cast_slice(&self.weights);
        let (groups, rest) = block.as_chunks::<4>();
        for (planes, weights) in groups.iter().zip(weights.as_chunks::<4>().0) {
            for ((sum, plane), weights) in sums.iter_mut().zip(planes).zip(weights) {
                *sum = add_set(*sum, weights, plane, lane);
            }
        }
        for (plane, weights) in rest.iter().zip(&weights[4 * groups.len()..]) {
            sums[0] = add_set(sums[0], weights, plane, lane);
        }
        let [a, b, c, d] = sums;
        rank_of((2.0 * sum((a + b) + (c + d)) - self.total) as f32)
    }

    fn likely_rank(&self, cost: u16) -> u32 {
        rank_of((self.perfect - (f64::from(cost) + self.shortfall) * self.unit) as f32)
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
