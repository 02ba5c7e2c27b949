//! The inner loop. It is inlined into one copy for each instruction set.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::best::Best;
use super::{Keep, Query};
use crate::blocks::{BLOCK, Blocks, Plane};

/// Vectors of codes in flight: enough independent sums to keep the vector units busy.
const STRIP: usize = 4;

/// Offers `best` every code in `tile` whose cost is within its limit.
#[inline(always)]
pub(super) fn sweep<S: Simd, Q: Query>(
    simd: S,
    blocks: &Blocks,
    tile: Range<usize>,
    query: &Q,
    keep: Keep,
    best: &mut Best,
) {
    let terms = query.terms();
    let lanes = S::u8s::LEN;
    let planes = &blocks.planes[tile.start * terms.len()..tile.end * terms.len()];
    for (index, block) in tile.zip(planes.chunks_exact(terms.len())) {
        for strip in 0..BLOCK / (STRIP * lanes) {
            let Some(limit) = best.cost_limit else { return };
            let first = strip * STRIP * lanes;
            let mut visit = |lane: usize, cost: u16| {
                let position = index * BLOCK + lane;
                if position < blocks.len && Some(cost) <= best.cost_limit && keep(position) {
                    let code = block.iter().map(|plane| plane.0[lane]);
                    best.offer(query.rank(cost, code), position, query);
                }
            };
            if terms.len() <= Q::TERMS_PER_BYTE {
                let costs = byte_sums::<S, Q>(simd, terms, block, first);
                let limit = S::u8s::splat(simd, limit.min(u8::MAX.into()) as u8);
                if least(costs).simd_le(limit).any_true() {
                    for (vector, costs) in costs.into_iter().enumerate() {
                        for lane in set_bits(costs.simd_le(limit).to_bitmask()) {
                            visit(first + vector * lanes + lane, costs[lane].into());
                        }
                    }
                }
            } else {
                let [even, odd] = wide_sums::<S, Q>(simd, terms, block, first);
                let limit = S::u16s::splat(simd, limit);
                if least(even).min(least(odd)).simd_le(limit).any_true() {
                    for vector in 0..STRIP {
                        let costs = [even[vector], odd[vector]];
                        let even_hits = costs[0].simd_le(limit).to_bitmask();
                        let odd_hits = costs[1].simd_le(limit).to_bitmask();
                        for pair in set_bits(even_hits | odd_hits) {
                            for (parity, costs) in costs.iter().enumerate() {
                                visit(first + vector * lanes + 2 * pair + parity, costs[pair]);
                            }
                        }
                    }
                }
            }
        }
    }
}

/// The costs of the strip that starts at lane `first`, over few enough planes to fit in bytes.
#[inline(always)]
fn byte_sums<S: Simd, Q: Query>(
    simd: S,
    terms: &[Q::Term],
    planes: &[Plane],
    first: usize,
) -> [S::u8s; STRIP] {
    let lanes = S::u8s::LEN;
    let mut sums = [S::u8s::splat(simd, 0); STRIP];
    for (term, plane) in terms.iter().zip(planes) {
        let bytes = &plane.0[first..][..STRIP * lanes];
        for (vector, sum) in sums.iter_mut().enumerate() {
            *sum +=
                Q::cost(simd, term, S::u8s::from_slice(simd, &bytes[vector * lanes..][..lanes]));
        }
    }
    sums
}

/// The costs of a strip over any number of planes: those of its even lanes, then of its odd ones.
#[inline(always)]
fn wide_sums<S: Simd, Q: Query>(
    simd: S,
    terms: &[Q::Term],
    planes: &[Plane],
    first: usize,
) -> [[S::u16s; STRIP]; 2] {
    // Two neighbouring byte sums, read as one u16, are even + 256 × odd. Adding those up with
    // wrap-around and taking the odd part out at the end is cheaper than widening each time.
    let mut even = [S::u16s::splat(simd, 0); STRIP];
    let mut odd = even;
    for (terms, planes) in terms.chunks(Q::TERMS_PER_BYTE).zip(planes.chunks(Q::TERMS_PER_BYTE)) {
        let sums = byte_sums::<S, Q>(simd, terms, planes, first);
        for vector in 0..STRIP {
            let pairs: S::u16s = sums[vector].bitcast();
            even[vector] += pairs;
            odd[vector] += pairs >> 8;
        }
    }
    for vector in 0..STRIP {
        even[vector] -= odd[vector] << 8;
    }
    [even, odd]
}

#[inline(always)]
fn least<S: Simd, V: SimdBase<S>>([a, b, c, d]: [V; STRIP]) -> V {
    a.min(b).min(c.min(d))
}

#[inline(always)]
fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        bit
    })
}
