//! Ranks a database for each query, and measures the rankings.

use std::collections::HashMap;

use rayon::prelude::*;
use twinbit_core::ranking::{Tie, average_precision, rank};
use twinbit_core::{Labels, Matrix, Rows};

use crate::Measures;

/// Queries whose scores come from one matrix product.
const BATCH: usize = 32;

/// What is searched: vectors, or codes as ±1. Equal ones are scored once, which is faster and makes
/// them tie exactly.
pub(crate) struct Database {
    points: Matrix,
    /// Each item's point and label set.
    items: Vec<(u32, u32)>,
}

impl Database {
    /// `points` has one row for each of `rows` of `labels`.
    pub fn new(points: Rows, rows: &[usize], labels: &Labels) -> Self {
        let (mut numbers, mut distinct) =
            (HashMap::new(), Matrix::with_capacity(0, points.width()));
        let item = |(point, &row)| {
            let number =
                numbers.entry(bytemuck::cast_slice::<f32, u8>(point)).or_insert_with(|| {
                    distinct.push(point);
                    distinct.len() as u32 - 1
                });
            (*number, labels.set_of(row) as u32)
        };
        let items = points.iter().zip(rows).map(item).collect();
        Self { points: distinct, items }
    }

    /// Ranks by the dot product with `queries`, which has one row for each of `rows` of `labels`.
    pub fn measure(
        &self,
        queries: Rows,
        rows: &[usize],
        labels: &Labels,
        top: Option<usize>,
        seed: u64,
    ) -> Measures {
        let measure_batch = |(queries, rows): (Rows, &[usize])| {
            let scores = twinbit_linalg::project(queries, self.points.rows());
            let measure_query = |(scores, &row): (&[f32], &usize)| {
                let relevant = labels.sets_sharing(labels.of(row));
                let mut ties = vec![Tie::default(); scores.len()];
                for &(point, set) in &self.items {
                    ties[point as usize].items += 1;
                    ties[point as usize].relevant += u32::from(relevant[set as usize]);
                }
                let mut rng = fastrand::Rng::with_seed(seed.rotate_left(32) ^ row as u64);
                measure_ranking(&rank(scores.iter().copied().zip(ties)), top, &mut rng)
            };
            scores.rows().iter().zip(rows).map(measure_query).collect::<Vec<_>>()
        };
        let batches: Vec<_> = queries.chunks(BATCH).zip(rows.chunks(BATCH)).collect();
        Measures::mean(&batches.into_par_iter().flat_map_iter(measure_batch).collect::<Vec<_>>())
    }
}

fn measure_ranking(ranking: &[Tie], top: Option<usize>, rng: &mut fastrand::Rng) -> Measures {
    let all_relevant: u32 = ranking.iter().map(|tie| tie.relevant).sum();
    let level =
        |step: usize| f64::from(all_relevant) * step as f64 / Measures::RECALL_LEVELS as f64;
    let (mut precision_at_recall, mut precision_at_depth) = (Vec::new(), Vec::new());
    // Within a tie, relevant items are expected at an even rate.
    let (mut before, mut found) = (0.0, 0.0);
    for tie in ranking {
        let (items, relevant) = (f64::from(tie.items), f64::from(tie.relevant));
        while let Some(&depth) = Measures::DEPTHS.get(precision_at_depth.len())
            && f64::from(depth) <= before + items
        {
            precision_at_depth
                .push((found + (f64::from(depth) - before) * relevant / items) / f64::from(depth));
        }
        while tie.relevant > 0 && level(precision_at_recall.len() + 1) <= found + relevant {
            let wanted = level(precision_at_recall.len() + 1);
            precision_at_recall.push(wanted / (before + (wanted - found) * items / relevant));
        }
        (before, found) = (before + items, found + relevant);
    }
    precision_at_recall.resize(Measures::RECALL_LEVELS, 0.0);
    Measures {
        map: top.map_or_else(
            || average_precision(ranking),
            |top| average_precision_at(ranking, top, rng),
        ),
        recall: [1, 5, 10].map(|depth| chance_of_a_hit(ranking, depth)),
        precision_at_recall,
        precision_at_depth,
    }
}

/// Average precision over the first `top` items of one random order of the ties. It divides by the
/// relevant items among those, and is 0 if there is none.
fn average_precision_at(ranking: &[Tie], top: usize, rng: &mut fastrand::Rng) -> f64 {
    let (mut rank, mut found, mut sum) = (0, 0.0, 0.0);
    for &Tie { items, mut relevant } in ranking {
        for left in (1..=items).rev().take(top - rank) {
            rank += 1;
            if rng.u32(..left) < relevant {
                relevant -= 1;
                found += 1.0;
                sum += found / rank as f64;
            }
        }
    }
    sum / f64::max(found, 1.0)
}

/// The probability that a relevant item is among the first `depth`.
fn chance_of_a_hit(ranking: &[Tie], depth: usize) -> f64 {
    let miss_at_each_place = |tie: &Tie| {
        let Tie { items, relevant } = *tie;
        (1..=items)
            .rev()
            .map(move |left| f64::from(left.saturating_sub(relevant)) / f64::from(left))
    };
    1.0 - ranking.iter().flat_map(miss_at_each_place).take(depth).product::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn measure(ties: &[(u32, u32)], top: Option<usize>) -> Measures {
        let ties: Vec<_> = ties.iter().map(|&(items, relevant)| Tie { items, relevant }).collect();
        measure_ranking(&ties, top, &mut fastrand::Rng::with_seed(1))
    }

    #[test]
    fn a_ranking_without_ties_gives_the_textbook_values() {
        let ranking = [(1, 0), (1, 1), (2, 0), (1, 1), (5, 0)];
        let whole = measure(&ranking, None);
        assert!((whole.map - (1.0 / 2.0 + 2.0 / 5.0) / 2.0).abs() < 1e-12);
        assert_eq!(
            (whole.recall, &whole.precision_at_depth[..]),
            ([0.0, 1.0, 1.0], &[0.0, 0.2][..])
        );
        assert_eq!((whole.precision_at_recall[9], whole.precision_at_recall[19]), (0.5, 0.4));
        assert_eq!([1, 3].map(|top| measure(&ranking, Some(top)).map), [0.0, 0.5]);
    }

    #[test]
    fn one_big_tie_is_chance() {
        let tied = measure(&[(20, 1)], None);
        let expected = [0.05, 0.25, 0.5];
        assert!(
            tied.recall
                .iter()
                .zip(expected)
                .all(|(found, expected)| (found - expected).abs() < 1e-12)
        );
        assert!(tied.precision_at_recall.iter().all(|precision| (precision - 0.05).abs() < 1e-12));
        assert_eq!(measure(&[(20, 0)], None).map, 0.0);
    }

    #[test]
    fn shuffled_ties_average_to_the_closed_form() {
        let ranking = [Tie { items: 9, relevant: 4 }, Tie { items: 30, relevant: 3 }];
        let mut rng = fastrand::Rng::with_seed(1);
        let mean =
            (0..20_000).map(|_| average_precision_at(&ranking, 99, &mut rng)).sum::<f64>() / 2e4;
        assert!((mean - average_precision(&ranking)).abs() < 3e-3);
    }
}
