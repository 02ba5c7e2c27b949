//! Queries with their exact answers.

use rayon::prelude::*;
use twinbit_core::Matrix;
use twinbit_index::Scored;

use crate::View;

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

    /// The mean share of the best `k` that lie among each query's first `length` hits. An image
    /// that ties with the k-th best is as good as it.
    pub fn recall(&self, database: &Matrix, hits: &[Vec<Scored>], length: usize, k: usize) -> f64 {
        /// Two orders of summation differ by less than this.
        const ROUNDING: f32 = 1e-6;
        let found = |(query, hits): (usize, &Vec<Scored>)| {
            let score = |hit: &Scored| {
                twinbit_core::vector::dot(self.vectors.row(query), database.row(hit.id as usize))
            };
            hits.iter()
                .take(length)
                .filter(|hit| score(hit) >= self.bars[query] - ROUNDING)
                .take(k)
                .count()
        };
        hits.par_iter().enumerate().map(found).sum::<usize>() as f64 / (k * hits.len()) as f64
    }
}
