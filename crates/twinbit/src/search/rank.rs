//! From a query's vector to the best ids.

use roaring::RoaringTreemap;
use twinbit_core::vector::cosine;
use twinbit_core::{Matrix, Rows};
use twinbit_index::{Index, Scored, Search};

use super::estimate::Estimate;
use super::shortlist::Shortlist;
use crate::code_set::{CodeSet, MAX_UNCODED};
use crate::item::{ItemId, ids_after};
use crate::store::{Store, damaged};
use crate::{Result, View};

/// Vectors are read and scored this many at a time, which keeps them in the cache.
const CHUNK: usize = 64;
/// A shortlist stops growing to take in equal codes once it is this long.
const MAX_TIE: usize = 10_000;

pub(super) struct Ranking<'a> {
    pub store: &'a Store,
    pub set: Option<&'a CodeSet>,
    pub from: View,
    pub to: View,
    pub query: &'a [f32],
    pub allowed: &'a RoaringTreemap,
}

/// The items that have been scored.
#[derive(Default)]
struct Tally {
    ids: Vec<ItemId>,
    scores: Vec<f32>,
    vectors_read: usize,
}

impl Ranking<'_> {
    /// The best `k` ids with their scores, and the number of vectors that were read.
    pub fn top(&self, k: usize) -> Result<(Vec<(ItemId, f32)>, usize)> {
        let mut tally = Tally::default();
        let mut uncoded = self.allowed.clone();
        if let Some(set) = self.set.filter(|_| self.allowed.len() > MAX_UNCODED)
            && let Some(indexes) = set.indexes(self.store, self.to)
        {
            self.score_shortlist(set, indexes, k, &mut tally)?;
            uncoded = ids_after(uncoded, set.record.coded_through);
        }
        self.score(&Vec::from_iter(uncoded), &mut tally)?;
        let mut scored: Vec<_> = tally.ids.into_iter().zip(tally.scores).collect();
        scored.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        scored.truncate(k);
        Ok((scored, tally.vectors_read))
    }

    fn score_shortlist(
        &self,
        set: &CodeSet,
        indexes: &[Index],
        k: usize,
        tally: &mut Tally,
    ) -> Result<()> {
        let ids = |hits: &[Scored]| Vec::from_iter(hits.iter().map(|hit| hit.id));
        if !self.store.has_vectors()? {
            return self.score(&ids(&self.scan(set, indexes, k)?), tally);
        }
        let shortlist = Shortlist::new(k, self.allowed.len() as usize);
        let mut length = shortlist.longest;
        // Trained sets give whole classes one code, and only rescoring can order those.
        let (hits, tied) = loop {
            let hits = self.scan(set, indexes, length)?;
            let last_wanted = hits.get(k.saturating_sub(1)).map_or(f32::MIN, |hit| hit.score);
            let tied = hits.partition_point(|hit| hit.score >= last_wanted);
            if tied < length || length >= MAX_TIE {
                break (hits, tied);
            }
            length *= 4;
        };
        loop {
            let needed = shortlist.needed(&tally.scores).max(tied).min(hits.len());
            if needed <= tally.ids.len() {
                return Ok(());
            }
            self.score(&ids(&hits[tally.ids.len()..needed]), tally)?;
        }
    }

    /// The best `length` allowed codes, best first.
    fn scan(&self, set: &CodeSet, indexes: &[Index], length: usize) -> Result<Vec<Scored>> {
        let weights = self.weights(set)?;
        let keep = |id| self.allowed.contains(id);
        let codes: usize = indexes.iter().map(Index::len).sum();
        let search = match self.allowed.rank(set.record.coded_through) == codes as u64 {
            true => Search::top(length),
            false => Search::top(length).filter(&keep),
        };
        let mut hits = Vec::new();
        for index in indexes {
            hits.extend(index.best(weights.rows(), &search)?.concat());
        }
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        hits.truncate(length);
        Ok(hits)
    }

    fn weights(&self, set: &CodeSet) -> Result<Matrix> {
        Ok(set.model.probe(self.from.number(), self.to.number(), Rows::single(self.query))?)
    }

    /// Adds `ids` to `tally`, in order.
    fn score(&self, ids: &[ItemId], tally: &mut Tally) -> Result<()> {
        let refine = |view: View, vectors: Matrix| match self.set {
            Some(set) => set.model.refine(view.number(), self.to.number(), vectors.rows()),
            None => Ok(vectors),
        };
        let query = refine(self.from, Rows::single(self.query).to_matrix())?;
        let width = self.store.widths()?.map_or(1, |widths| widths[self.to.number()]);
        let mut estimate = None;
        for chunk in ids.chunks(CHUNK) {
            let (found, vectors) = self.store.vectors(chunk, width)?;
            tally.vectors_read += found.len();
            let vectors = refine(self.to, vectors)?;
            let mut found = found.iter().zip(vectors.rows().iter()).peekable();
            for id in chunk {
                tally.scores.push(match found.next_if(|(found, _)| *found == id) {
                    Some((_, vector)) => cosine(vector, query.values()),
                    None => self.estimate(*id, &mut estimate)?,
                });
            }
        }
        tally.ids.extend(ids);
        Ok(())
    }

    fn estimate(&self, id: ItemId, estimate: &mut Option<Estimate>) -> Result<f32> {
        let estimate = match estimate {
            Some(estimate) => estimate,
            None => {
                let set = self.set.ok_or_else(damaged)?;
                estimate.insert(Estimate::new(
                    &*set.model,
                    self.to,
                    self.query,
                    self.weights(set)?.into_values(),
                )?)
            }
        };
        estimate.cosine(self.store.bare_code(id)?.ok_or_else(damaged)?)
    }
}
