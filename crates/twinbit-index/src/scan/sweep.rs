//! The inner loop. It is inlined into one copy for each instruction set.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::best::Best;
use super::costs::{STRIP, byte_sums, wide_sums};
use super::{Job, Query};
use crate::blocks::{BLOCK, Plane};

/// Offers `best` every code in the blocks `tile` whose cost is within its limit.
#[inline(always)]
pub(super) fn sweep<S: Simd, Q: Query, const FETCH: bool>(
    simd: S,
    job: &Job,
    tile: Range<usize>,
    query: &Q,
    best: &mut Best,
) {
    // With a constant length, the loops over a short code are unrolled.
    match job.blocks.code_bytes {
        4 => sweep_codes::<S, Q, FETCH>(simd, job, tile, query, 4, best),
        8 => sweep_codes::<S, Q, FETCH>(simd, job, tile, query, 8, best),
        other => sweep_codes::<S, Q, FETCH>(simd, job, tile, query, other, best),
    }
}

#[inline(always)]
fn sweep_codes<S: Simd, Q: Query, const FETCH: bool>(
    simd: S,
    job: &Job,
    tile: Range<usize>,
    query: &Q,
    code_bytes: usize,
    best: &mut Best,
) {
    let (lanes, terms) = (S::u8s::LEN, &query.terms()[..code_bytes.div_ceil(Q::BYTES)]);
    let planes = &job.blocks.planes[tile.start * code_bytes..tile.end * code_bytes];
    let Some(mut limit) = best.cost_limit else { return };
    for (index, block) in tile.zip(planes.chunks_exact(code_bytes)) {
        for strip in 0..BLOCK / (STRIP * lanes) {
            let first = strip * STRIP * lanes;
            let mut hits = Hits { job, query, best, block, start: index * BLOCK };
            if terms.len() <= Q::GROUP {
                let costs = byte_sums::<S, Q, FETCH>(simd, terms, block, first);
                let limit = S::u8s::splat(simd, limit.min(u8::MAX.into()) as u8);
                if !least(costs).simd_le(limit).any_true() {
                    continue;
                }
                let masks = costs.map(
                    #[inline(always)]
                    |costs| costs.simd_le(limit).to_bitmask(),
                );
                for (vector, lane) in set_bits(masks) {
                    hits.visit(simd, first + vector * lanes + lane, costs[vector][lane].into());
                }
            } else {
                let [even, odd] = wide_sums::<S, Q, FETCH>(simd, query, terms, block, first);
                let limit = S::u16s::splat(simd, limit);
                if !least(even).min(least(odd)).simd_le(limit).any_true() {
                    continue;
                }
                let mut masks = [0; STRIP];
                for (vector, mask) in masks.iter_mut().enumerate() {
                    // One byte for each code, so that the codes are visited in order.
                    let [low, high, none] = [0x00ff, 0xff00, 0].map(
                        #[inline(always)]
                        |bits| S::u16s::splat(simd, bits),
                    );
                    let within = even[vector].simd_le(limit).select(low, none)
                        | odd[vector].simd_le(limit).select(high, none);
                    *mask = within.to_bytes().simd_eq(u8::MAX).to_bitmask();
                }
                let costs = [even, odd];
                for (vector, lane) in set_bits(masks) {
                    let cost = costs[lane % 2][vector][lane / 2];
                    hits.visit(simd, first + vector * lanes + lane, cost);
                }
            }
            let Some(tighter) = best.cost_limit else { return };
            limit = tighter;
        }
    }
}

/// Where the codes of one block go when their cost is low enough.
struct Hits<'a, 'job, Q> {
    job: &'a Job<'a>,
    query: &'a Q,
    best: &'a mut Best<'job>,
    block: &'a [Plane],
    start: usize,
}

impl<Q: Query> Hits<'_, '_, Q> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, lane: usize, cost: u16) {
        let position = self.start + lane;
        if Some(cost) <= self.best.cost_limit
            && position < self.job.blocks.len
            && self.job.keep.is_none_or(|keep| keep(position))
        {
            self.best.offer(self.query.rank(simd, cost, self.block, lane), position, self.query);
        }
    }
}

#[inline(always)]
fn least<S: Simd, V: SimdBase<S>>([a, b, c, d]: [V; STRIP]) -> V {
    a.min(b).min(c.min(d))
}

/// Each (mask, bit) that is set, in order. Empty masks cost no unpredictable branch.
#[inline(always)]
fn set_bits(mut masks: [u64; STRIP]) -> impl Iterator<Item = (usize, usize)> {
    let mut pending = (0..STRIP).fold(0u32, |all, at| all | u32::from(masks[at] != 0) << at);
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let at = pending.trailing_zeros() as usize;
            let mask = masks.get_mut(at)?;
            let bit = mask.trailing_zeros() as usize;
            *mask &= mask.wrapping_sub(1);
            pending &= !(u32::from(*mask == 0) << at);
            Some((at, bit))
        },
    )
}
