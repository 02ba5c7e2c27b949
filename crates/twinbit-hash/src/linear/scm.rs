//! Sequential semantic correlation maximisation (Zhang and Li, 2014). Each bit takes the pair of
//! directions that best explains what the earlier bits left of k S, where S = 2 L̃ L̃ᵀ − 1 1ᵀ.

use faer::{Mat, Scale};
use twinbit_core::Matrix;
use twinbit_core::vector::normalize;

use super::{Learned, cross, random, whitening};
use crate::Error;
use crate::linalg::{narrow, project, sign};

const POWER_ITERATIONS: usize = 60;

pub(super) fn fit(
    views: &[Matrix],
    labels: &Matrix,
    bits: usize,
    rng: &mut fastrand::Rng,
) -> Result<Learned, Error> {
    let whitenings = [whitening(&views[0])?, whitening(&views[1])?];
    let mut unit_labels = labels.clone();
    unit_labels.iter_mut().for_each(normalize);
    // The whitened Xᵀ (k S − Σ hₓ hᵧᵀ) Y, kept as `left` × `right`ᵀ. The 1 1ᵀ of S vanishes on
    // centred rows.
    let whitened =
        |view: usize, columns: &Matrix| whitenings[view].transpose() * cross(&views[view], columns);
    let (mut left, mut right) =
        (Scale(2.0 * bits as f64) * whitened(0, &unit_labels), whitened(1, &unit_labels));
    let unit = |vector: Mat<f64>| Scale(vector.norm_l2().max(1e-150).recip()) * vector;

    let mut projections = [0, 1].map(|view| Mat::zeros(views[view].width(), 0));
    for _ in 0..bits {
        let mut pair = [random(left.nrows(), 1, rng), random(right.nrows(), 1, rng)];
        for _ in 0..POWER_ITERATIONS {
            pair[0] = unit(&left * (right.transpose() * &pair[1]));
            pair[1] = unit(&right * (left.transpose() * &pair[0]));
        }
        let [explained_left, explained_right] = [0, 1].map(|view| {
            let direction = &whitenings[view] * &pair[view];
            projections[view].push_col(direction.col(0));
            let mut bit = project(views[view].rows(), narrow(direction.transpose()).rows());
            bit.values_mut().iter_mut().for_each(|value| *value = sign(*value));
            whitened(view, &bit)
        });
        left.push_col((-explained_left).col(0));
        right.push_col(explained_right.col(0));
    }
    Ok(Learned { projections: projections.into(), ..Learned::default() })
}
