//! The scan: one algorithm for both kinds of query and for every instruction set.
//!
//! A query gives each byte of a code a small cost. [`sweep`] adds the costs up for many codes at
//! once and leaves its loop only for a code whose sum could enter the best k. The query then
//! ranks that code exactly. This module splits the work among threads.

mod best;
mod hamming;
mod kernel;
mod sweep;
mod weighted;

use std::ops::Range;

use fearless_simd::{Simd, dispatch};
use rayon::prelude::*;

use self::best::Best;
pub(crate) use self::best::Entry;
pub(crate) use self::hamming::HammingQuery;
pub use self::kernel::Kernel;
pub(crate) use self::weighted::WeightedQuery;
use crate::blocks::{BLOCK, Blocks};

/// All queries of a group visit this many bytes of codes before any goes on, so that only the
/// first of them waits for memory.
const TILE_BYTES: usize = 32 << 10;
/// The queries of a group, with their candidates, should stay in the second-level cache.
const MAX_GROUP: usize = 64;
/// A thread that scans fewer bytes than this costs more to wake than it saves.
const MIN_BYTES_PER_THREAD: usize = 2 << 20;

/// A query as the scan sees it. Lower ranks are better.
pub(crate) trait Query {
    /// What the query needs to price one byte of a code.
    type Term;
    /// How many costs can be added without overflowing a byte.
    const TERMS_PER_BYTE: usize;

    /// One term for each byte of a code. The costs of a whole code fit in a `u16`.
    fn terms(&self) -> &[Self::Term];

    /// The cost of each of `bytes`.
    fn cost<S: Simd>(simd: S, term: &Self::Term, bytes: S::u8s) -> S::u8s;

    /// The rank of a code whose costs add up to `cost`.
    fn rank(&self, cost: u16, code: impl Iterator<Item = u8>) -> u32;

    /// The highest cost that a code with a rank below `rank` can have, if there can be one.
    fn cost_limit(&self, rank: u32) -> Option<u16>;
}

/// Says whether the code at a position may be returned.
pub(crate) type Keep<'a> = &'a (dyn Fn(usize) -> bool + Sync);

/// The best `k` entries, in order, for each of `queries` queries.
pub(crate) fn top_k<Q: Query>(
    blocks: &Blocks,
    queries: usize,
    query: impl Fn(usize) -> Q + Sync,
    k: usize,
    keep: Keep,
    kernel: Kernel,
) -> Vec<Vec<Entry>> {
    let k = k.min(blocks.len);
    if k == 0 || queries == 0 {
        return vec![Vec::new(); queries];
    }
    let bytes = (blocks.len * blocks.code_bytes).saturating_mul(queries);
    let threads = match bytes / MIN_BYTES_PER_THREAD {
        0 | 1 => 1,
        useful => useful.min(rayon::current_num_threads()),
    };
    // Threads share out the queries if there are enough, since splitting the codes makes each
    // part find its own k best.
    let groups = match queries.div_ceil(MAX_GROUP) {
        groups if queries >= 16 * threads => groups.next_multiple_of(threads),
        groups => groups,
    };
    let parts = threads.div_ceil(groups);

    let scan_part = |group: Range<usize>, part: Range<usize>| {
        let queries: Vec<Q> = group.map(&query).collect();
        scan_group(blocks, part, &queries, k, keep, kernel)
    };
    let scan_all_parts = |group: usize| {
        let group = share(queries, groups, group);
        if parts == 1 {
            return scan_part(group, 0..blocks.block_count());
        }
        (0..parts)
            .into_par_iter()
            .map(|part| scan_part(group.clone(), share(blocks.block_count(), parts, part)))
            .reduce_with(|left, right| {
                left.into_iter().zip(right).map(|(a, b)| best::merge(a, b, k)).collect()
            })
            .unwrap_or_default()
    };
    if threads == 1 {
        (0..groups).flat_map(scan_all_parts).collect()
    } else {
        (0..groups).into_par_iter().flat_map_iter(scan_all_parts).collect()
    }
}

/// The `index`-th of `shares` nearly equal parts of `0..total`.
fn share(total: usize, shares: usize, index: usize) -> Range<usize> {
    total * index / shares..total * (index + 1) / shares
}

fn scan_group<Q: Query>(
    blocks: &Blocks,
    part: Range<usize>,
    queries: &[Q],
    k: usize,
    keep: Keep,
    kernel: Kernel,
) -> Vec<Vec<Entry>> {
    let tile_blocks = match queries {
        [_] => part.len().max(1),
        _ => TILE_BYTES.div_ceil(BLOCK * blocks.code_bytes),
    };
    let mut best: Vec<Best> = queries.iter().map(|_| Best::new(k)).collect();
    for start in part.clone().step_by(tile_blocks) {
        let tile = start..part.end.min(start + tile_blocks);
        for (query, best) in queries.iter().zip(&mut best) {
            dispatch!(kernel.level, simd => sweep::sweep(simd, blocks, tile.clone(), query, keep, best));
        }
    }
    best.into_iter().map(Best::into_sorted).collect()
}
