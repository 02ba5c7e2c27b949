//! Guesses how good the k-th best code will be.
//!
//! A scan that starts knowing nothing stops for about k log(n / k) codes, and each stop costs as
//! much as scanning thousands. A sample of the blocks gives a bar that only a few times k codes
//! pass. If fewer than k do, the query is scanned again without it, so results never depend on it.

use fearless_simd::{dispatch, prelude::*};

use super::costs::{STRIP, wide_sums};
use super::{BYTES_PER_HIT, Job, Query, TILE_BYTES};
use crate::blocks::BLOCK;

/// Beyond a few blocks, the sample is at most this share of them.
const MAX_SHARE: usize = 32;
const MIN_BLOCKS: usize = 4;
/// The sample holds at most about this many of the best k. More would crowd the lanes.
const MAX_EXPECTED: f64 = 64.0;
/// A guess is too high about once in a thousand, if the codes are in random order.
const DEVIATIONS: f64 = 3.0;
/// A filter's share is estimated from this many positions, and used if this many pass.
const PROBES: usize = 64;
const MIN_PASSING: usize = 8;

/// For each query, a rank that k codes very likely reach, if a sample can tell.
pub(super) fn worst_ranks<Q: Query>(job: &Job, queries: &[Q]) -> Option<Vec<u32>> {
    let (len, code_bytes) = (job.blocks.len, job.blocks.code_bytes);
    let whole = len / BLOCK;
    let passing = job.keep.map_or(PROBES, |keep| {
        // The golden ratio spreads the probes without falling in step with a periodic filter.
        (0..PROBES)
            .filter(|&at| keep(((at as f64 * 0.618_033_989).fract() * len as f64) as usize))
            .count()
    });
    if whole == 0 || passing < MIN_PASSING {
        return None;
    }
    // Few probes may overstate what passes, so a filter is taken to pass a little less.
    let dilution = (PROBES as f64 / passing as f64).powf(1.3);
    let per_block = job.k as f64 * dilution * BLOCK as f64 / len as f64;
    let worthwhile = job.k.saturating_mul(BYTES_PER_HIT) / (BLOCK * code_bytes);
    let count = worthwhile.min(whole / MAX_SHARE).max(MIN_BLOCKS);
    let count = count.min((MAX_EXPECTED / per_block).ceil() as usize).min(whole);
    let expected = per_block * count as f64;
    let unseen = 1.0 - (count * BLOCK) as f64 / len as f64;
    let wanted = (expected + DEVIATIONS * (expected * unseen).sqrt() + 2.0) as usize;
    if wanted > BLOCK / 2 {
        return None;
    }

    // The lowest cost in each lane stands in for the lowest of all, and takes no branch to find.
    let mut lowest = vec![[u16::MAX; BLOCK]; queries.len()];
    let sample: Vec<usize> = (0..count).map(|at| (2 * at + 1) * whole / (2 * count)).collect();
    for tile in sample.chunks(job.blocks_in(TILE_BYTES)) {
        for (query, lowest) in queries.iter().zip(&mut lowest) {
            dispatch!(job.kernel.level, simd => lower(simd, job, tile, query, lowest));
        }
    }
    let guess = |(query, lowest): (&Q, &[u16; BLOCK])| {
        query.likely_rank(dispatch!(job.kernel.level, _ => nth_lowest(lowest, wanted)))
    };
    Some(queries.iter().zip(&lowest).map(guess).collect())
}

#[inline(always)]
fn lower<S: Simd, Q: Query>(
    simd: S,
    job: &Job,
    tile: &[usize],
    query: &Q,
    lowest: &mut [u16; BLOCK],
) {
    let (terms, lanes) = (query.terms(), S::u8s::LEN);
    for &index in tile {
        let block = &job.blocks.planes[index * job.blocks.code_bytes..][..job.blocks.code_bytes];
        for (strip, lowest) in lowest.chunks_exact_mut(STRIP * lanes).enumerate() {
            let costs = wide_sums::<_, _, false>(simd, query, terms, block, strip * STRIP * lanes);
            for (costs, lowest) in
                costs.as_flattened().iter().zip(lowest.chunks_exact_mut(lanes / 2))
            {
                costs.min(S::u16s::from_slice(simd, lowest)).store_slice(lowest);
            }
        }
    }
}

/// The lowest value that `count` of `values` do not exceed, found a bit at a time.
#[inline(always)]
fn nth_lowest(values: &[u16; BLOCK], count: usize) -> u16 {
    let highest = values.iter().fold(1, |highest, &value| value.max(highest));
    let mut found = 0;
    for bit in (0..=highest.ilog2()).rev() {
        let trial = found | 1 << bit;
        let below: u16 = values.iter().map(|&value| u16::from(value < trial)).sum();
        found = if usize::from(below) < count { trial } else { found };
    }
    found
}
