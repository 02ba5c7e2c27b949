//! Weighted queries, answered exactly.
//!
//! A code's score is `perfect − loss`, where `perfect` is Σ|wⱼ| and each bit that disagrees with
//! the sign of its weight loses 2|wⱼ|. The scan looks up each half byte's loss, rounded down to a
//! whole number of `step`s, in a 16-entry table. The sum is a lower bound, so no code that belongs
//! in the result is passed over, and the few that survive are scored in full precision.

use fearless_simd::{prelude::*, u8x16};

use twinbit_core::ranking::{rank_of, score_of};

use super::Query;

/// The two halves of a byte must add up within a byte.
const MAX_NIBBLE_COST: usize = u8::MAX as usize / 2;
/// Far more than `f64` sums of 4,096 weights can be off by, in steps.
const ROUNDING_MARGIN: f64 = 1e-6;

/// A value for each state of the high half of a byte, then of the low half.
type Tables<T> = [[T; 16]; 2];

pub(crate) struct WeightedQuery {
    costs: Vec<Tables<u8>>,
    scores: Vec<Tables<f64>>,
    perfect: f64,
    step: f64,
}

impl WeightedQuery {
    pub fn new(weights: &[f32]) -> Self {
        let scores: Vec<Tables<f64>> = weights
            .chunks(8)
            .map(|byte| {
                let (high, low) = byte.split_at(byte.len().min(4));
                [nibble_scores(high), nibble_scores(low)]
            })
            .collect();
        let top = |table: &[f64; 16]| table.iter().copied().fold(0.0, f64::max);
        let tops = || scores.iter().flatten().map(top);
        let perfect: f64 = tops().sum();
        // Tables are symmetric, so the largest loss in one is twice its top score.
        let step = f64::max(
            2.0 * tops().fold(0.0, f64::max) / MAX_NIBBLE_COST as f64,
            2.0 * perfect / f64::from(u16::MAX),
        )
        .max(f64::MIN_POSITIVE);
        let to_costs = |table: [f64; 16]| {
            let top = top(&table);
            table.map(|score| ((top - score) / step) as u8)
        };
        let costs = scores.iter().map(|tables| tables.map(to_costs)).collect();
        Self { costs, scores, perfect, step }
    }
}

/// The score of each state of a half byte. Weights missing from a short code count as zero.
fn nibble_scores(weights: &[f32]) -> [f64; 16] {
    std::array::from_fn(|nibble| {
        let signed = |(bit, &weight): (usize, &f32)| {
            f64::from(if nibble & (8 >> bit) != 0 { weight } else { -weight })
        };
        weights.iter().enumerate().map(signed).sum()
    })
}

impl Query for WeightedQuery {
    type Term = Tables<u8>;
    const TERMS_PER_BYTE: usize = 1;

    #[inline(always)]
    fn terms(&self) -> &[Tables<u8>] {
        &self.costs
    }

    #[inline(always)]
    fn cost<S: Simd>(simd: S, [high, low]: &Tables<u8>, bytes: S::u8s) -> S::u8s {
        let high = S::u8s::block_splat(u8x16::load_array_ref(simd, high));
        let low = S::u8s::block_splat(u8x16::load_array_ref(simd, low));
        high.swizzle_dyn_within_blocks(bytes >> 4) + low.swizzle_dyn_within_blocks(bytes & 0xf)
    }

    #[inline]
    fn rank(&self, _cost: u16, code: impl Iterator<Item = u8>) -> u32 {
        let byte_score = |(byte, [high, low]): (u8, &Tables<f64>)| {
            high[usize::from(byte >> 4)] + low[usize::from(byte & 0xf)]
        };
        rank_of(code.zip(&self.scores).map(byte_score).sum::<f64>() as f32)
    }

    fn cost_limit(&self, rank: u32) -> Option<u16> {
        let loss = self.perfect - f64::from(score_of(rank));
        (loss > 0.0).then(|| (loss / self.step + ROUNDING_MARGIN) as u16)
    }
}
