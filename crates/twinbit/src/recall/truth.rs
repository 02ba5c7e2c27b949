//! Queries with their exact answers.

use rayon::prelude::*;
use twinbit_core::Matrix;
use twinbit_core::vector::dot;
use twinbit_index::Scored;

use crate::View;
use crate::search::Shortlist;

/// Exact scores come from one product for so many queries.
const QUERY_BATCH: usize = 64;

pub(super) struct Queries {
    pub view: View,
    pub vectors: Matrix,
    /// For each, the exact score of its k-th best image.
    bars: Vec<f32>,
}

impl Queries {
    pub fn new(view: View, vectors: Matrix, database: &Matrix, k: usize) -> Self {
        let mut bars = Vec::new();
        for batch in vectors.rows().chunks(QUERY_BATCH) {
            for scores in twinbit_linalg::project(batch, database.rows()).iter_mut() {
                bars.push(
                    *scores
                        .select_nth_unstable_by(k.min(database.len()) - 1, |a, b| b.total_cmp(a))
                        .1,
                );
            }
        }
        Self { view, vectors, bars }
    }

    /// The mean share of the best `k` that the codes find alone, and that rescoring finds. An image
    /// that ties with the k-th best is as good as it.
    pub fn recall(
        &self,
        database: &Matrix,
        hits: &[Vec<Scored>],
        shortlist: Shortlist,
        k: usize,
    ) -> [f64; 2] {
        /// Two orders of summation differ by less than this.
        const ROUNDING: f32 = 1e-6;
        let found = |(query, hits): (usize, &Vec<Scored>)| {
            let score = |hit: &Scored| dot(self.vectors.row(query), database.row(hit.id as usize));
            let scores: Vec<f32> = hits.iter().map(score).collect();
            let longer = |&length: &usize| {
                Some(shortlist.needed(&scores[..length]).min(scores.len()))
                    .filter(|&needed| needed > length)
            };
            let rescored = std::iter::successors(Some(0), longer).last().unwrap_or(0);
            let is_hit = |score: &&f32| **score >= self.bars[query] - ROUNDING;
            [k, rescored].map(|length| scores.iter().take(length).filter(is_hit).take(k).count())
        };
        let found: Vec<[usize; 2]> = hits.par_iter().enumerate().map(found).collect();
        [0, 1].map(|way| {
            found.iter().map(|counts| counts[way]).sum::<usize>() as f64 / (k * hits.len()) as f64
        })
    }
}
