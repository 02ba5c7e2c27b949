//! The index and its queries.

use twinbit_core::Rows;

use crate::blocks::Blocks;
use crate::buffer::Buffer;
use crate::scan::{self, HammingQuery, Query, WeightedQuery};
use crate::{Codes, Error, Kernel};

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
}

impl<'a> Search<'a> {
    /// The best `k` codes, or all if there are fewer.
    pub fn top(k: usize) -> Self {
        Self { k, filter: None, kernel: Kernel::best() }
    }

    /// Only ids that `keep` accepts. It is asked only about codes that are near enough to matter.
    pub fn filter(self, keep: &'a (dyn Fn(u64) -> bool + Sync)) -> Self {
        Self { filter: Some(keep), ..self }
    }

    /// Scans with `kernel` in place of the fastest one. The results are the same.
    pub fn kernel(self, kernel: Kernel) -> Self {
        Self { kernel, ..self }
    }
}

/// Codes with ids, searched exactly. Equal results are ordered by id.
#[derive(Clone)]
pub struct Index {
    pub(crate) bits: usize,
    pub(crate) blocks: Blocks,
    /// Rising ids, or none while each code's id is its position.
    pub(crate) ids: Buffer<u64>,
}

impl Index {
    /// An empty index for codes of `bits` bits.
    pub fn new(bits: usize) -> Result<Self, Error> {
        let code_bytes = Codes::new(Vec::new(), bits)?.code_bytes();
        Ok(Self { bits, blocks: Blocks::new(code_bytes), ids: Buffer::Owned(Vec::new()) })
    }

    /// The length of a code in bits.
    pub fn bits(&self) -> usize {
        self.bits
    }

    /// The number of codes.
    pub fn len(&self) -> usize {
        self.blocks.len
    }

    /// Whether there are no codes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The highest id.
    pub fn last_id(&self) -> Option<u64> {
        self.len().checked_sub(1).map(|position| self.id_at(position))
    }

    /// Adds codes under the ids that follow the highest one, starting from 0.
    pub fn add(&mut self, codes: &Codes) -> Result<(), Error> {
        if self.ids.is_empty() {
            self.check_addition(codes)?;
            self.blocks.extend(codes.bytes());
            return Ok(());
        }
        let last = self.last_id().unwrap_or(0);
        let ids: Vec<u64> = (1..=codes.len() as u64).map(|i| last.saturating_add(i)).collect();
        self.add_with_ids(codes, &ids)
    }

    /// Adds codes under `ids`, which must rise and lie above all present ones.
    pub fn add_with_ids(&mut self, codes: &Codes, ids: &[u64]) -> Result<(), Error> {
        self.check_addition(codes)?;
        if ids.len() != codes.len() {
            return Err(Error::IdCount { codes: codes.len(), ids: ids.len() });
        }
        let mut last = self.last_id();
        for &id in ids {
            if let Some(previous) = last.replace(id).filter(|&previous| previous >= id) {
                return Err(Error::IdOrder { previous, id });
            }
        }
        let implicit = self.ids.len() as u64..self.len() as u64;
        self.ids.to_mut().extend(implicit.chain(ids.iter().copied()));
        self.blocks.extend(codes.bytes());
        Ok(())
    }

    /// Removes the codes whose ids `keep` rejects. The others keep their ids.
    pub fn retain(&mut self, mut keep: impl FnMut(u64) -> bool) {
        let kept: Vec<usize> = (0..self.len()).filter(|&at| keep(self.id_at(at))).collect();
        if kept.len() == self.len() {
            return;
        }
        let mut blocks = Blocks::new(self.blocks.code_bytes);
        let mut code = Vec::new();
        for &position in &kept {
            code.clear();
            code.extend(self.blocks.code(position));
            blocks.extend(&code);
        }
        self.ids = Buffer::Owned(kept.iter().map(|&position| self.id_at(position)).collect());
        self.blocks = blocks;
    }

    /// For each query, the codes with the fewest differing bits, nearest first.
    pub fn nearest(&self, queries: &Codes, search: &Search) -> Result<Vec<Vec<Neighbor>>, Error> {
        self.check_width("queries", queries.bits())?;
        let query = |row| HammingQuery::new(queries.code(row));
        Ok(self.scan(queries.len(), query, search, |id, distance| Neighbor { id, distance }))
    }

    /// For each row of weights, the codes with the highest score, best first.
    ///
    /// A score is Σ wⱼ bⱼ with bⱼ = ±1, summed in `f64` and rounded to `f32`.
    pub fn best(&self, weights: Rows, search: &Search) -> Result<Vec<Vec<Scored>>, Error> {
        self.check_width("weights", weights.width())?;
        if let Some(row) = weights.first_non_finite() {
            return Err(Error::NotFinite(row));
        }
        let query = |row| WeightedQuery::new(weights.row(row));
        let hit = |id, rank| Scored { id, score: twinbit_core::ranking::score_of(rank) };
        Ok(self.scan(weights.len(), query, search, hit))
    }

    fn scan<Q: Query, Hit>(
        &self,
        queries: usize,
        query: impl Fn(usize) -> Q + Sync,
        search: &Search,
        hit: impl Fn(u64, u32) -> Hit,
    ) -> Vec<Vec<Hit>> {
        let keep = |position| search.filter.is_none_or(|keep| keep(self.id_at(position)));
        let found = scan::top_k(&self.blocks, queries, query, search.k, &keep, search.kernel);
        let to_hit = |entry: scan::Entry| hit(self.id_at(entry.position()), entry.rank());
        found.into_iter().map(|entries| entries.into_iter().map(to_hit).collect()).collect()
    }

    fn id_at(&self, position: usize) -> u64 {
        self.ids.get(position).copied().unwrap_or(position as u64)
    }

    fn check_addition(&self, codes: &Codes) -> Result<(), Error> {
        self.check_width("codes", codes.bits())?;
        u32::try_from(self.len() + codes.len()).map(drop).map_err(|_| Error::Full)
    }

    fn check_width(&self, what: &'static str, found: usize) -> Result<(), Error> {
        if found == self.bits {
            return Ok(());
        }
        Err(Error::Width { what, expected: self.bits, found })
    }
}
