//! From a query's vector to the best ids.

use twinbit_core::vector::cosine;
use twinbit_core::{Matrix, Rows};
use twinbit_index::Search;

use super::filter::Allowed;
use crate::code_set::{CodeSet, MAX_UNCODED};
use crate::item::ItemId;
use crate::store::Store;
use crate::{Result, View};

/// Vectors are read and scored this many at a time.
const CHUNK: usize = 1024;
/// A shortlist stops growing to take in equal codes once it is this long.
const MAX_TIE: usize = 10_000;

pub(super) struct Ranking<'a> {
    pub store: &'a Store,
    pub set: Option<&'a CodeSet>,
    pub from: View,
    pub to: View,
    pub query: &'a [f32],
    pub allowed: &'a Allowed,
}

/// How many codes to rescore for the best `k` of `count`. More items put more near misses around
/// the true hits, so it grows with both.
fn shortlist_length(k: usize, count: usize) -> usize {
    let for_ten = (2 * count.isqrt()).max(200);
    for_ten.saturating_add(k.saturating_sub(10).saturating_mul(10))
}

impl Ranking<'_> {
    /// The best `k` ids with their scores, and the number of vectors that were read.
    pub fn top(&self, k: usize) -> Result<(Vec<(ItemId, f32)>, usize)> {
        let coded = self.set.and_then(|set| Some((set, set.index(self.store, self.to)?)));
        let count = match self.allowed {
            Allowed::Only(ids) => ids.len(),
            Allowed::AllBut(_) => coded.map_or(0, |(_, index)| index.len() as u64),
        };
        let mut scored = match coded {
            Some((set, index)) if count > MAX_UNCODED => {
                let weights = set.model.probe(
                    self.from.number(),
                    self.to.number(),
                    Rows::single(self.query),
                )?;
                let keep = |id| self.allowed.contains(id);
                let wanted = shortlist_length(k, count as usize);
                let mut length = wanted;
                let mut scored = loop {
                    let hits =
                        index.best(weights.rows(), &Search::top(length).filter(&keep))?.concat();
                    let scored = self.score(hits.iter().map(|hit| hit.id))?;
                    // Trained sets give whole classes one code, and only rescoring can order those.
                    let cuts_a_tie = hits.get(k.saturating_sub(1)).map(|hit| hit.score)
                        == hits.last().map(|hit| hit.score)
                        && length < MAX_TIE;
                    // During an update, some codes may belong to items that were just removed.
                    if (scored.len() >= wanted && !cuts_a_tie) || hits.len() < length {
                        break scored;
                    }
                    length = length.saturating_mul(4);
                };
                scored
                    .extend(self.score(self.store.ids_after(self.to, set.record.coded_through)?)?);
                scored
            }
            _ => match self.allowed {
                Allowed::Only(ids) => self.score(ids)?,
                Allowed::AllBut(_) => self.score(self.store.ids(self.to)?)?,
            },
        };
        let rescored = scored.len();
        scored.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        scored.truncate(k);
        Ok((scored, rescored))
    }

    /// The scores of those `ids` that are allowed and still exist.
    fn score(&self, ids: impl IntoIterator<Item = ItemId>) -> Result<Vec<(ItemId, f32)>> {
        let mut ids: Vec<ItemId> =
            ids.into_iter().filter(|&id| self.allowed.contains(id)).collect();
        // In the order of the database's pages.
        ids.sort_unstable();
        let refine = |view: View, vectors: Matrix| match self.set {
            Some(set) => set.model.refine(view.number(), self.to.number(), vectors.rows()),
            None => Ok(vectors),
        };
        let query = refine(self.from, Rows::single(self.query).to_matrix())?;
        let width = self.store.widths()?.map_or(1, |widths| widths[self.to.number()]);
        let mut scored = Vec::with_capacity(ids.len());
        for chunk in ids.chunks(CHUNK) {
            let (ids, vectors) = self.store.vectors(chunk, width)?;
            let vectors = refine(self.to, vectors)?;
            scored.extend(
                ids.into_iter().zip(vectors.rows().iter().map(|row| cosine(row, query.values()))),
            );
        }
        Ok(scored)
    }
}
