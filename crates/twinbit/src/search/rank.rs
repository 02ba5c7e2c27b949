//! From a query's vector to the best ids.

use roaring::RoaringTreemap;
use twinbit_core::vector::cosine;
use twinbit_core::{Matrix, Rows};
use twinbit_index::{Index, Scored, Search};

use super::estimate::Estimate;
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

/// How many codes to rescore for the best `k` of `count`. More items put more near misses around
/// the true hits, so it grows with both.
pub(crate) fn shortlist_length(k: usize, count: usize) -> usize {
    let for_ten = (2 * count.isqrt()).max(200);
    for_ten.saturating_add(k.saturating_sub(10).saturating_mul(10))
}

impl Ranking<'_> {
    /// The best `k` ids with their scores, and the number of vectors that were read.
    pub fn top(&self, k: usize) -> Result<(Vec<(ItemId, f32)>, usize)> {
        let coded = self.set.and_then(|set| Some((set, set.indexes(self.store, self.to)?)));
        let candidates = match coded {
            Some((set, indexes)) if self.allowed.len() > MAX_UNCODED => {
                let mut candidates = ids_after(self.allowed.clone(), set.record.coded_through);
                candidates.extend(self.shortlist(set, indexes, k)?.iter().map(|hit| hit.id));
                candidates.iter().collect()
            }
            _ => Vec::from_iter(self.allowed),
        };
        let (mut scored, without_vectors) = self.rescore(&candidates)?;
        let rescored = scored.len();
        scored.extend(self.estimate(&without_vectors)?);
        scored.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        scored.truncate(k);
        Ok((scored, rescored))
    }

    fn weights(&self, set: &CodeSet) -> Result<Matrix> {
        Ok(set.model.probe(self.from.number(), self.to.number(), Rows::single(self.query))?)
    }

    fn shortlist(&self, set: &CodeSet, indexes: &[Index], k: usize) -> Result<Vec<Scored>> {
        let weights = self.weights(set)?;
        let keep = |id| self.allowed.contains(id);
        let can_rescore = self.store.has_vectors()?;
        let mut length =
            if can_rescore { shortlist_length(k, self.allowed.len() as usize) } else { k };
        loop {
            let mut hits = Vec::new();
            for index in indexes {
                hits.extend(
                    index.best(weights.rows(), &Search::top(length).filter(&keep))?.concat(),
                );
            }
            hits.sort_by(|a, b| b.score.total_cmp(&a.score));
            hits.truncate(length);
            // Trained sets give whole classes one code, and only rescoring can order those.
            let score_at = |rank: usize| hits.get(rank.saturating_sub(1)).map(|hit| hit.score);
            let cuts_a_tie = hits.len() == length && score_at(k) == score_at(length);
            if !(can_rescore && cuts_a_tie && length < MAX_TIE) {
                return Ok(hits);
            }
            length *= 4;
        }
    }

    /// The scores of those of the rising `ids` that have a vector, and the other ids.
    #[allow(clippy::type_complexity, reason = "the comment names both parts")]
    fn rescore(&self, ids: &[ItemId]) -> Result<(Vec<(ItemId, f32)>, Vec<ItemId>)> {
        let refine = |view: View, vectors: Matrix| match self.set {
            Some(set) => set.model.refine(view.number(), self.to.number(), vectors.rows()),
            None => Ok(vectors),
        };
        let query = refine(self.from, Rows::single(self.query).to_matrix())?;
        let width = self.store.widths()?.map_or(1, |widths| widths[self.to.number()]);
        let (mut scored, mut others) = (Vec::with_capacity(ids.len()), Vec::new());
        for chunk in ids.chunks(CHUNK) {
            let (found, vectors) = self.store.vectors(chunk, width)?;
            others.extend(chunk.iter().filter(|id| found.binary_search(id).is_err()));
            let vectors = refine(self.to, vectors)?;
            let scores = vectors.rows().iter().map(|row| cosine(row, query.values()));
            scored.extend(found.into_iter().zip(scores));
        }
        Ok((scored, others))
    }

    fn estimate(&self, ids: &[ItemId]) -> Result<Vec<(ItemId, f32)>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let set = self.set.ok_or_else(damaged)?;
        let weights = self.weights(set)?;
        let estimate = Estimate::new(&*set.model, self.to, self.query, weights.values())?;
        let score = |&id: &ItemId| {
            Ok((id, estimate.cosine(self.store.bare_code(id)?.ok_or_else(damaged)?)?))
        };
        ids.iter().map(score).collect()
    }
}
