//! The scan: one algorithm for both kinds of query and for every instruction set.
//!
//! A query gives each byte of a code a small cost. [`sweep`] adds the costs up for many codes at
//! once and leaves its loop only for a code whose sum could enter the best k. The query then
//! ranks that code exactly. This module splits the work among threads.

mod best;
mod costs;
mod guess;
mod hamming;
mod kernel;
mod sweep;
mod tables;
mod threads;
mod weighted;

use std::iter::repeat;
use std::ops::Range;

use fearless_simd::{Simd, dispatch};
use rayon::ThreadPool;

use self::best::Best;
pub(crate) use self::best::Entry;
pub(crate) use self::hamming::HammingQuery;
pub use self::kernel::Kernel;
use self::threads::{Claims, on_threads};
pub(crate) use self::weighted::WeightedQuery;
use crate::blocks::{BLOCK, Blocks, Plane};

/// All queries of a group visit this many bytes of codes before any goes on, so that only the
/// first of them waits for memory.
const TILE_BYTES: usize = 24 << 10;
/// Threads that share the codes take this many bytes at a time, so one that starts late does less.
const CLAIM_BYTES: usize = 256 << 10;
/// The queries of a group, with their candidates, should stay in the second-level cache.
const MAX_GROUP: usize = 64;
const MIN_GROUP: usize = 4;
/// A thread that scans fewer bytes than this costs more to wake than it saves.
const MIN_BYTES_PER_THREAD: usize = 3 << 20;
/// More codes than this are taken to come from memory, and are fetched ahead.
const CACHED_BYTES: usize = 16 << 20;
/// Keeping and sorting a hit takes about as long as scanning this many bytes.
const BYTES_PER_HIT: usize = 8 << 10;
/// A larger k usually stands for "all within a radius", and those are few.
const MAX_EXPECTED_HITS: usize = 1000;

/// A query as the scan sees it. Lower ranks are better.
pub(crate) trait Query {
    /// What the query needs to price [`BYTES`](Self::BYTES) bytes of a code.
    type Term;
    /// One or two.
    const BYTES: usize;
    /// How many terms' costs are added up in 8 bits.
    const GROUP: usize;

    /// The terms of a whole code, whose costs fit in a `u16`.
    fn terms(&self) -> &[Self::Term];

    /// `sums` plus each code's cost, given the term's first and last byte.
    fn add_cost<S: Simd>(simd: S, sums: S::u8s, term: &Self::Term, bytes: [S::u8s; 2]) -> S::u8s;

    /// What each group's sum is multiplied by. A code of one group has the scale 1.
    fn scales(&self) -> impl Iterator<Item = u16>;

    /// The rank of the code in `lane` of `block`, whose costs add up to `cost`.
    fn rank<S: Simd>(&self, simd: S, cost: u16, block: &[Plane], lane: usize) -> u32;

    /// The highest cost that a code of at most this rank can have, if there can be one.
    fn cost_limit(&self, rank: u32) -> Option<u16>;

    /// A rank that codes of this cost usually reach.
    fn likely_rank(&self, cost: u16) -> u32;
}

/// About how long a search takes, in bytes scanned.
pub(crate) fn work(blocks: &Blocks, k: usize, queries: usize) -> usize {
    let hits = k.min(blocks.len).min(MAX_EXPECTED_HITS);
    (blocks.len * blocks.code_bytes + hits * BYTES_PER_HIT).saturating_mul(queries)
}

/// What all queries of one search have in common.
pub(crate) struct Job<'a> {
    pub blocks: &'a Blocks,
    /// At most the number of codes.
    pub k: usize,
    pub worst_rank: u32,
    /// Says whether the code at a position may be returned.
    pub keep: Option<&'a (dyn Fn(usize) -> bool + Sync)>,
    /// The ids that break ties, unless they rise with the position.
    pub unordered_ids: Option<&'a [u64]>,
    pub kernel: Kernel,
    /// Whose threads help the calling one, if not the current pool's.
    pub pool: Option<&'a ThreadPool>,
}

impl Job<'_> {
    /// The best k entries, in order, for each of `queries` queries.
    pub fn run<Q: Query + Sync>(
        &self,
        queries: usize,
        query: impl Fn(usize) -> Q + Sync,
    ) -> Vec<Vec<Entry>> {
        if self.k == 0 || queries == 0 {
            return vec![Vec::new(); queries];
        }
        let code_bytes = self.blocks.len * self.blocks.code_bytes;
        let threads = match work(self.blocks, self.k, queries) / MIN_BYTES_PER_THREAD {
            0 | 1 => 1,
            useful => useful.min(
                self.pool.map_or_else(rayon::current_num_threads, |x| x.current_num_threads()),
            ),
        };
        let prepare = |group: Range<usize>| group.map(&query).collect::<Vec<Q>>();
        // Threads that share the codes each find k best of their own, so that is the last resort.
        let sharers = threads.min(code_bytes / MIN_BYTES_PER_THREAD);
        if sharers > 1 && queries < 4 * threads {
            return self.answer(&prepare(0..queries), sharers);
        }
        if threads == 1 && queries <= MAX_GROUP {
            return self.answer(&prepare(0..queries), 1);
        }
        // Groups that share few codes gain little, and small ones even out the threads' work.
        let size = if code_bytes <= CLAIM_BYTES { MIN_GROUP } else { MAX_GROUP };
        let groups = queries.div_ceil(size).next_multiple_of(threads).min(queries);
        let claims = Claims::of(groups);
        let scan_group = |group: usize| {
            let members = queries * group / groups..queries * (group + 1) / groups;
            (group, self.answer(&prepare(members), 1))
        };
        let scan_groups = || claims.take().map(scan_group).collect::<Vec<_>>();
        let mut found: Vec<_> =
            on_threads(self.pool, threads.min(groups), scan_groups).flatten().collect();
        found.sort_unstable_by_key(|&(group, _)| group);
        found.into_iter().flat_map(|(_, entries)| entries).collect()
    }

    /// Scans from a guess of each query's worst rank, and again where that was too high a bar.
    fn answer<Q: Query + Sync>(&self, queries: &[Q], threads: usize) -> Vec<Vec<Entry>> {
        let guesses = guess::worst_ranks(self, queries).into_iter().flatten();
        let ranks = guesses.chain(repeat(u32::MAX)).map(|guess| guess.min(self.worst_rank));
        let asked: Vec<(&Q, u32)> = queries.iter().zip(ranks).collect();
        let mut found = self.share_codes(&asked, threads);
        let fell_short = |&at: &usize| found[at].len() < self.k && asked[at].1 < self.worst_rank;
        let short: Vec<usize> = (0..asked.len()).filter(fell_short).collect();
        if !short.is_empty() {
            let again: Vec<_> = short.iter().map(|&at| (&queries[at], self.worst_rank)).collect();
            for (at, entries) in short.into_iter().zip(self.share_codes(&again, threads)) {
                found[at] = entries;
            }
        }
        found.into_iter().map(|entries| best::sorted(entries, self)).collect()
    }

    fn share_codes<Q: Query + Sync>(
        &self,
        queries: &[(&Q, u32)],
        threads: usize,
    ) -> Vec<Vec<Entry>> {
        let total = self.blocks.block_count();
        let step = if threads > 1 { self.blocks_in(CLAIM_BYTES) } else { total };
        let part = |number: usize| number * step..total.min((number + 1) * step);
        let claims = Claims::of(total.div_ceil(step));
        let join = |mut found: Vec<Vec<Entry>>, other| {
            found.iter_mut().zip(other).for_each(|(entries, more)| Vec::extend(entries, more));
            found
        };
        on_threads(self.pool, threads, || self.scan(queries, claims.take().map(part)))
            .reduce(join)
            .unwrap_or_default()
    }

    /// Candidates that include each query's best k, down to its worst rank, in `parts`, which are
    /// rising ranges of blocks.
    fn scan<Q: Query>(
        &self,
        queries: &[(&Q, u32)],
        parts: impl Iterator<Item = Range<usize>>,
    ) -> Vec<Vec<Entry>> {
        let tile_blocks = if queries.len() == 1 { 1 << 24 } else { self.blocks_in(TILE_BYTES) };
        let is_large = self.blocks.len * self.blocks.code_bytes > CACHED_BYTES;
        let mut best: Vec<Best> =
            queries.iter().map(|&(query, rank)| Best::new(self, query, rank)).collect();
        for part in parts {
            for start in part.clone().step_by(tile_blocks) {
                twinbit_core::interrupt::checkpoint();
                let tile = start..part.end.min(start + tile_blocks);
                for (number, (&(query, _), best)) in queries.iter().zip(&mut best).enumerate() {
                    let (level, tile) = (self.kernel.level, tile.clone());
                    if number == 0 && is_large {
                        dispatch!(level, simd => sweep::sweep::<_, _, true>(simd, self, tile, query, best));
                    } else {
                        dispatch!(level, simd => sweep::sweep::<_, _, false>(simd, self, tile, query, best));
                    }
                }
            }
        }
        best.into_iter().map(Best::into_entries).collect()
    }

    fn blocks_in(&self, bytes: usize) -> usize {
        bytes.div_ceil(BLOCK * self.blocks.code_bytes)
    }
}
