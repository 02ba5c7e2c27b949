//! The queries that an index answers.

use fearless_simd::dispatch;
use rayon::ThreadPool;
use twinbit_core::Rows;
use twinbit_core::ranking::{rank_of, score_of};

use crate::scan::{self, Entry, HammingQuery, Job, Query, WeightedQuery};
use crate::{Codes, Error, Index, Kernel};

/// A hit of a Hamming query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Neighbor {
    /// The code's id.
    pub id: u64,
    /// The number of bits in which it differs from the query.
    pub distance: u32,
}

/// A hit of a weighted query.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scored {
    /// The code's id.
    pub id: u64,
    /// The sum of the weights of its set bits, less those of its clear bits.
    pub score: f32,
}

/// What one search asks for.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    k: usize,
    filter: Option<&'a (dyn Fn(u64) -> bool + Sync)>,
    kernel: Kernel,
    pool: Option<&'a ThreadPool>,
}

impl<'a> Search<'a> {
    /// The best `k` codes, or all if there are fewer.
    pub fn top(k: usize) -> Self {
        Self { k, filter: None, kernel: Kernel::best(), pool: None }
    }

    /// Every code that qualifies.
    pub fn all() -> Self {
        Self::top(usize::MAX)
    }

    /// Only ids that `keep` accepts. It is asked only about codes that are near enough to matter.
    pub fn filter(self, keep: &'a (dyn Fn(u64) -> bool + Sync)) -> Self {
        Self { filter: Some(keep), ..self }
    }

    /// Scans with `kernel` in place of the fastest one. The results are the same.
    pub fn kernel(self, kernel: Kernel) -> Self {
        Self { kernel, ..self }
    }

    /// Takes its other threads from `pool`. Unlike [`ThreadPool::install`], this lets the calling
    /// thread start at once, which is most of the time of a short search.
    pub fn pool(self, pool: &'a ThreadPool) -> Self {
        Self { pool: Some(pool), ..self }
    }
}

impl Index {
    /// For each query, the codes with the fewest differing bits, nearest first.
    pub fn nearest(
        &self,
        queries: &Codes<impl AsRef<[u8]> + Sync>,
        search: &Search,
    ) -> Result<Vec<Vec<Neighbor>>, Error> {
        self.within(queries, u32::MAX, search)
    }

    /// Like [`nearest`](Self::nearest), among the codes that differ in at most `radius` bits.
    pub fn within(
        &self,
        queries: &Codes<impl AsRef<[u8]> + Sync>,
        radius: u32,
        search: &Search,
    ) -> Result<Vec<Vec<Neighbor>>, Error> {
        self.check_width("queries", queries.bits())?;
        let query = |row| HammingQuery::new(queries.code(row));
        self.scan(queries.len(), query, radius, search, |id, distance| Neighbor { id, distance })
    }

    /// For each row of weights, the codes with the highest score, best first.
    ///
    /// A score is Σ wⱼ bⱼ with bⱼ = ±1, summed in `f64` and rounded to `f32`.
    pub fn best(&self, weights: Rows, search: &Search) -> Result<Vec<Vec<Scored>>, Error> {
        self.above(weights, f32::NEG_INFINITY, search)
    }

    /// Like [`best`](Self::best), among the codes that score at least `least`.
    pub fn above(
        &self,
        weights: Rows,
        least: f32,
        search: &Search,
    ) -> Result<Vec<Vec<Scored>>, Error> {
        self.check_width("weights", weights.width())?;
        if let Some(row) = weights.first_non_finite() {
            return Err(Error::NotFinite(row));
        }
        if least.is_nan() {
            return Err(Error::NanBound);
        }
        let query = |row| dispatch!(search.kernel.level, simd => WeightedQuery::new(simd, weights.row(row)));
        let hit = |id, rank| Scored { id, score: score_of(rank) };
        self.scan(weights.len(), query, rank_of(least), search, hit)
    }

    /// About how long `queries` queries take, in bytes scanned.
    pub fn work(&self, queries: usize, search: &Search) -> usize {
        scan::work(&self.blocks, search.k, queries)
    }

    fn scan<Q: Query + Sync, Hit>(
        &self,
        queries: usize,
        query: impl Fn(usize) -> Q + Sync,
        worst_rank: u32,
        search: &Search,
        hit: impl Fn(u64, u32) -> Hit,
    ) -> Result<Vec<Vec<Hit>>, Error> {
        if !(self.blocks.planes.is_verified() && self.ids.listed.is_verified()) {
            search.pool.map_or_else(|| self.verify(), |pool| pool.install(|| self.verify()))?;
        }
        let keep = search.filter.map(|keep| move |position| keep(self.ids.at(position)));
        let job = Job {
            blocks: &self.blocks,
            k: search.k.min(self.len()),
            worst_rank,
            keep: keep.as_ref().map(|keep| keep as _),
            unordered_ids: self.ids.unordered.then(|| &self.ids.listed[..]),
            kernel: search.kernel,
            pool: search.pool,
        };
        let to_hit = |entry: Entry| hit(self.ids.at(entry.position()), entry.rank());
        let found = job.run(queries, query);
        Ok(found.into_iter().map(|entries| entries.into_iter().map(to_hit).collect()).collect())
    }
}
