//! A plain classifier as a hash: an item's code is a fixed random word for its predicted class.
//! A supervised method that cannot beat this has learned nothing beyond the classes.

use faer::Mat;
use twinbit_core::{Labels, Matrix};

use super::{Learned, cross, indicators, whitening};
use crate::Error;

pub(super) fn fit(
    views: &[Matrix],
    labels: &Labels,
    rows: &[usize],
    bits: usize,
    rng: &mut fastrand::Rng,
) -> Result<Learned, Error> {
    let targets = indicators(labels, rows);
    let regress = |x: &Matrix| whitening(x).map(|q| &q * (q.transpose() * cross(x, &targets)));
    let projections: Vec<Mat<f64>> = views.iter().map(regress).collect::<Result<_, _>>()?;
    let codewords =
        Matrix::from_fn(targets.width(), bits, |_, _| if rng.bool() { 1.0 } else { -1.0 });
    let own_codes = blend(&indicators(labels, &(0..labels.len()).collect::<Vec<_>>()), &codewords);
    Ok(Learned { projections, codewords: Some(codewords), own_codes: Some(own_codes) })
}

/// The class with the highest score.
pub(super) fn predict(scores: &[f32]) -> usize {
    (0..scores.len()).max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(0)
}

/// The sum of the codewords, weighted by each row of `scores`.
pub(super) fn blend(scores: &Matrix, codewords: &Matrix) -> Matrix {
    crate::linalg::multiply(scores.rows(), codewords.rows())
}
