//! Learns one view's directions, by turns finding the best codes and the best directions.

use faer::linalg::solvers::Solve;
use faer::{Mat, Scale, Side};
use twinbit_core::vector::dot;
use twinbit_core::{Matrix, Progress, Rows, Task, resume};

use super::{Codebook, descent, start};
use crate::Error;
use crate::linalg::{self, add_product, centered, product, project, to_matrix, view};

/// M = s E[q qᵀ] / tr Cov(q) + (1 − s) I / width, with this s. The rest keeps unforeseen queries
/// working.
const QUERY_SHARE: f32 = 0.3;
/// Fewer rows than this say too little about where queries lie.
const MIN_QUERIES: usize = 32;
/// A floor under tr Cov(q), as a share of E|q|², for queries that are all nearly the same.
const MIN_SPREAD: f32 = 0.02;
/// The previous directions count as this many rows in each least-squares step. With few rows to a
/// bit, plain least squares would fit them and no others.
const PRIOR_ROWS: f32 = 500.0;

/// Long codes gain almost nothing after two rounds, and short ones are cheap to refine.
fn rounds(bits: usize) -> usize {
    (1536 / bits).clamp(2, 8)
}

/// How many steps [`codebook`] reports.
pub fn steps(bits: usize) -> usize {
    1 + rounds(bits)
}

pub fn codebook(
    rows: Rows,
    queries: &[Rows],
    bits: usize,
    rng: &mut fastrand::Rng,
    (task, steps): (&Task, &dyn Progress),
) -> Result<Codebook, Error> {
    let mean = linalg::mean(rows);
    // With M = L Lᵀ, plain distances between the points (x − μ)ᵀ L are distances in M.
    let root = metric_root(queries, rows.width())?;
    let points = project(centered(rows, &mean).rows(), to_matrix(root.transpose()).rows());

    let start = |rng: &mut _| start::directions(points.rows(), bits, rng);
    let mut directions = resume::random_step(steps, "start", rng, start)?;
    task.advance(1);
    for round in 0..rounds(bits) {
        directions = resume::step(steps, &format!("round {round}"), || {
            let gram = project(directions.rows(), directions.rows());
            let signs = descent::encode(points.rows(), directions.rows(), gram.rows());
            least_squares(points.rows(), signs.rows(), directions.rows())
        })?;
        task.advance(1);
    }

    let weighted_directions = project(directions.rows(), to_matrix(root.as_ref()).rows());
    root.transpose()
        .solve_upper_triangular_in_place(linalg::view_mut(&mut directions).transpose_mut());
    if weighted_directions.rows().first_non_finite().is_some() {
        return Err(crate::linalg::Error.into());
    }
    Ok(Codebook { mean, directions, weighted_directions, gram: Default::default() })
}

/// The lower triangular L with M = L Lᵀ, up to a scale that does not matter.
fn metric_root(queries: &[Rows], width: usize) -> Result<Mat<f32>, Error> {
    let mut metric = Mat::<f32>::identity(width, width);
    let queries: Vec<_> = queries.iter().filter(|rows| rows.len() >= MIN_QUERIES).collect();
    let weight = QUERY_SHARE / (1.0 - QUERY_SHARE) * width as f32 / queries.len() as f32;
    for &rows in queries {
        let count = rows.len() as f32;
        let energy = rows.iter().map(|row| dot(row, row)).sum::<f32>() / count;
        let mean = linalg::mean(rows);
        let spread = (energy - dot(&mean, &mean)).max(MIN_SPREAD * energy);
        if spread > 0.0 {
            add_product(
                metric.as_mut(),
                weight / count / spread,
                view(rows).transpose(),
                view(rows),
            );
        }
    }
    Ok(metric.llt(Side::Lower).map_err(|_| crate::linalg::Error)?.L().to_owned())
}

/// The D that minimises |Y − B D|² + `PRIOR_ROWS` |D − previous|².
fn least_squares(points: Rows, signs: Rows, previous: Rows) -> Result<Matrix, Error> {
    let signs = view(signs);
    let mut normal = product(signs.transpose(), signs);
    normal.diagonal_mut().column_vector_mut().iter_mut().for_each(|value| *value += PRIOR_ROWS);
    let mut solution = Scale(PRIOR_ROWS) * view(previous);
    add_product(solution.as_mut(), 1.0, signs.transpose(), view(points));
    normal.llt(Side::Lower).map_err(|_| crate::linalg::Error)?.solve_in_place(&mut solution);
    Ok(to_matrix(solution.as_ref()))
}
