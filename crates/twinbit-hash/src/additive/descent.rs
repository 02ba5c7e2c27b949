//! Finds the signs b that minimise |y − Σ bⱼ dⱼ|², one bit at a time.
//!
//! Descent on hard signs stops in the first local minimum. So bits start at 0, move within
//! [−1, 1], and are pushed outwards a little harder in each sweep; only the last sweeps use signs.
//! Many vectors are worked on together, so that nearly all the arithmetic is matrix products.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, Par};
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use twinbit_core::vector::add_scaled;
use twinbit_core::{Matrix, Rows};

use crate::linalg::{sign, view, view_mut};

/// How far each soft sweep overshoots a bit's best value. A gain of 1 would solve the convex
/// relaxation.
const GAINS: [f32; 10] = [1.1, 1.18, 1.26, 1.34, 1.43, 1.53, 1.64, 1.75, 1.87, 2.0];
/// Successive over-relaxation, which makes up for having few sweeps.
const RELAXATION: f32 = 1.4;
const HARD_SWEEPS: usize = 2;
/// Vectors that one thread works on together.
const BATCH: usize = 192;
/// Bits whose correlations with the residual come from one matrix product.
const BLOCK: usize = 48;

/// One row of ±1 for each point. `gram` holds the dot products of the directions.
pub fn encode(points: Rows, directions: Rows, gram: Rows) -> Matrix {
    let bits = directions.len();
    let mut signs = Matrix::zeros(points.len(), bits);
    let batches: Vec<Rows> = points.chunks(BATCH).collect();
    signs.values_mut().par_chunks_mut(BATCH * bits).zip(batches).for_each(|(signs, points)| {
        // From here on, one bit a row and one point a column.
        let mut targets = Matrix::zeros(bits, points.len());
        let points_across = view(points).transpose();
        matmul(
            view_mut(&mut targets),
            Accum::Replace,
            view(directions),
            points_across,
            1.0,
            Par::Seq,
        );
        let mut state = Matrix::zeros(bits, points.len());
        for gain in GAINS {
            let soften =
                |old: f32, best: f32| (old + RELAXATION * (gain * best - old)).clamp(-1.0, 1.0);
            sweep(&mut state, &targets, gram, soften);
        }
        for _ in 0..HARD_SWEEPS {
            sweep(&mut state, &targets, gram, |_, best| sign(best));
        }
        MatMut::from_column_major_slice_mut(signs, bits, points.len())
            .copy_from(view(state.rows()));
    });
    signs
}

/// Sets each bit in turn to `update(its value, its best real value given all others)`.
fn sweep(state: &mut Matrix, targets: &Matrix, gram: Rows, update: impl Fn(f32, f32) -> f32) {
    let batch = state.width();
    let mut changes = vec![0.0; batch];
    for (block, targets) in targets.rows().chunks(BLOCK).enumerate() {
        let first = block * BLOCK;
        let couplings = view(gram).subrows(first, targets.len());
        let mut correlations = targets.to_matrix();
        matmul(
            view_mut(&mut correlations),
            Accum::Add,
            couplings,
            view(state.rows()),
            -1.0,
            Par::Seq,
        );
        dispatch!(Level::new(), _ => for bit in first..first + targets.len() {
            let (own, later) = correlations.values_mut()[(bit - first) * batch..].split_at_mut(batch);
            let couplings = &gram.row(bit)[bit..];
            // A direction of length zero leaves its bit free.
            let inverse = if couplings[0] >= f32::MIN_POSITIVE { couplings[0].recip() } else { 0.0 };
            for ((value, change), correlation) in state.row_mut(bit).iter_mut().zip(&mut changes).zip(own) {
                let new = update(*value, *value + *correlation * inverse);
                *change = new - *value;
                *value = new;
            }
            for (correlations, coupling) in later.chunks_exact_mut(batch).zip(&couplings[1..]) {
                add_scaled(correlations, -coupling, &changes);
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use twinbit_core::vector::dot;

    use super::*;
    use crate::linalg::{gaussian, project};

    /// The same descent for one point, on the residual itself.
    fn plain_encode(point: &[f32], directions: Rows) -> Vec<f32> {
        let mut residual = point.to_vec();
        let mut state = vec![0.0; directions.len()];
        for gain in GAINS.map(Some).into_iter().chain([None; HARD_SWEEPS]) {
            for (value, direction) in state.iter_mut().zip(directions.iter()) {
                let best = *value + dot(&residual, direction) / dot(direction, direction);
                let soft =
                    |gain: f32| (*value + RELAXATION * (gain * best - *value)).clamp(-1.0, 1.0);
                let new = gain.map_or(sign(best), soft);
                add_scaled(&mut residual, *value - new, direction);
                *value = new;
            }
        }
        state
    }

    #[test]
    fn blocked_descent_matches_the_plain_one() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (count, bits) in [(1, 5), (BATCH + 9, 2 * BLOCK + 3)] {
            let points = Matrix::from_fn(count, 200, |_, _| 10.0 * gaussian(&mut rng));
            let directions = Matrix::from_fn(bits, 200, |_, _| gaussian(&mut rng));
            let (points, directions) = (points.rows(), directions.rows());
            let fast = encode(points, directions, project(directions, directions).rows());
            let same = |&row: &usize| fast.row(row) == plain_encode(points.row(row), directions);
            // Rounding may tip a rare bit.
            assert!((0..count).filter(same).count() * 100 >= count * 98);
        }
    }
}
