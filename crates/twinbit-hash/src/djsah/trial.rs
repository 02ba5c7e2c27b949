//! The label side of validation: rows to fit on, and other rows to ask with.

use faer::Mat;
use rayon::prelude::*;
use twinbit_core::ranking::{Tie, average_precision, rank};
use twinbit_core::{Labels, Matrix, Rows};

use super::solver::{Problem, count_sets};
use crate::linalg::project;

/// Validation rows search this many of the fitted rows, or this many of their own kind.
const FITTED_SEARCHED: usize = 1000;
const PEERS_SEARCHED: usize = 300;

pub(super) struct Trial {
    pub problem: Problem,
    /// Lᵀ of the fitted rows.
    pub indicators: Matrix,
    /// The label sets that are searched, as columns of the problem's L.
    columns: Vec<usize>,
    /// For each validation row, the searched rows with each of those sets.
    sets: Vec<Vec<Tie>>,
    /// For each validation row, the first validation rows. Its own does not count.
    peers: Vec<Vec<Tie>>,
}

impl Trial {
    /// Both lists of rows must be in random order.
    pub fn new(labels: &Labels, fitting: &[usize], validation: &[usize]) -> Self {
        let all_sets = count_sets(labels, fitting);
        let problem = Problem::new(&all_sets);
        let mut indicators = Matrix::zeros(fitting.len(), problem.classes.len());
        for (indicators, &row) in indicators.iter_mut().zip(fitting) {
            let classes = labels
                .of(row)
                .iter()
                .map(|&class| problem.classes.binary_search(&labels.names()[class]));
            classes.flatten().for_each(|class| indicators[class] = 1.0);
        }
        let searched = count_sets(labels, &fitting[..fitting.len().min(FITTED_SEARCHED)]);
        let columns = all_sets
            .keys()
            .enumerate()
            .filter(|(_, set)| searched.contains_key(*set))
            .map(|(column, _)| column)
            .collect();
        let tie = |items: u32, relevant: bool| Tie { items, relevant: items * u32::from(relevant) };
        let ties = |&row: &usize| {
            let (own, shares) = (labels.named(labels.of(row)), labels.sets_sharing(labels.of(row)));
            let sets = searched.iter().map(|(set, &count)| {
                tie(count as u32, set.iter().any(|class| own.contains(class)))
            });
            let peers = validation
                .iter()
                .take(PEERS_SEARCHED)
                .map(|&peer| tie((peer != row).into(), shares[labels.set_of(peer)]));
            (sets.collect(), peers.collect())
        };
        let (sets, peers) = validation.par_iter().map(ties).unzip();
        Self { problem, indicators, columns, sets, peers }
    }

    /// The mAP of `queries`, one for each validation row, when fitted rows stand as their label
    /// set's column of `points`.
    pub fn map_against_sets(&self, queries: &Matrix, points: &Mat<f64>) -> f64 {
        let searched = Matrix::from_fn(self.columns.len(), points.nrows(), |i, j| {
            points[(j, self.columns[i])] as f32
        });
        map(queries, searched.rows(), &self.sets)
    }

    /// The same when validation rows, standing as `points`, are searched.
    pub fn map_against_peers(&self, queries: &Matrix, points: &Matrix) -> f64 {
        map(
            queries,
            points.rows().chunks(PEERS_SEARCHED).next().unwrap_or(points.rows()),
            &self.peers,
        )
    }
}

fn map(queries: &Matrix, searched: Rows, ties: &[Vec<Tie>]) -> f64 {
    let precision = |(scores, ties): (&[f32], &Vec<Tie>)| {
        average_precision(&rank(scores.iter().copied().zip(ties.iter().copied())))
    };
    project(queries.rows(), searched).rows().iter().zip(ties).map(precision).sum::<f64>()
        / queries.len() as f64
}
