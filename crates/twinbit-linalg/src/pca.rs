//! Principal components, by subspace iteration, so that wide rows need no covariance matrix.

use faer::Mat;
use serde::{Deserialize, Serialize};
use twinbit_core::{Matrix, Rows};

use crate::{Error, centered, eigen, gaussian, mean, narrow, product, project, view, widen};

const POWER_ITERATIONS: usize = 3;
/// Spare directions, which make the last wanted ones converge.
const OVERSAMPLING: usize = 16;
/// A component with less than this share of the first one's variance is rounding noise.
const MIN_VARIANCE: f64 = 1e-6;

/// The map x → W (x − μ).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Affine {
    /// μ.
    pub mean: Vec<f32>,
    /// W, with a row for each output.
    pub weights: Matrix,
}

impl Affine {
    /// Maps each row.
    pub fn apply(&self, rows: Rows) -> Matrix {
        project(centered(rows, &self.mean).rows(), self.weights.rows())
    }

    /// The widths of its inputs and outputs, if its parts fit together.
    pub fn shape(&self) -> Option<[usize; 2]> {
        let shape = [self.weights.width(), self.weights.len()];
        (shape[0] == self.mean.len() && shape[1] > 0).then_some(shape)
    }
}

/// The map to at most `count` principal components, and at least one. Each is divided by its
/// standard deviation to the power `whitening`, and then all are scaled to a mean variance of 1.
pub fn pca(
    rows: Rows,
    count: usize,
    whitening: f64,
    rng: &mut fastrand::Rng,
) -> Result<Affine, Error> {
    let mean = mean(rows);
    let centered = centered(rows, &mean);
    let x = view(centered.rows());
    let mut basis =
        Mat::from_fn(rows.width(), (count + OVERSAMPLING).min(rows.width()), |_, _| gaussian(rng));
    for _ in 0..POWER_ITERATIONS {
        basis = product(x.transpose(), product(x, basis.as_ref()).as_ref()).qr().compute_thin_Q();
    }
    let reduced = widen(product(x, basis.as_ref()).as_ref());
    let (sums, rotation) = eigen((reduced.transpose() * &reduced).as_ref())?;
    let kept = sums.iter().take(count).filter(|&&sum| sum > MIN_VARIANCE * sums[0]).count().max(1);
    let variances: Vec<f64> =
        sums[..kept].iter().map(|sum| (sum / rows.len().max(1) as f64).max(1e-30)).collect();
    let common =
        variances.iter().map(|variance| variance.powf(1.0 - whitening)).sum::<f64>() / kept as f64;

    let mut weights = narrow((widen(basis.as_ref()) * rotation.subcols(0, kept)).transpose());
    for (row, variance) in weights.iter_mut().zip(variances) {
        // Equal rows have no direction to keep.
        let factor = if variance > 1e-30 {
            (variance.powf(whitening) * common).sqrt().recip() as f32
        } else {
            0.0
        };
        row.iter_mut().for_each(|weight| *weight *= factor);
    }
    Ok(Affine { mean, weights })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn components_follow_the_spread_and_stop_at_the_rank() {
        let mut rng = fastrand::Rng::with_seed(1);
        let spread = |column| {
            [(7, 4.0), (30, 2.0), (2, 1.0)]
                .iter()
                .find(|(at, _)| *at == column)
                .map_or(0.0, |&(_, spread)| spread)
        };
        let rows = Matrix::from_fn(2000, 40, |_, column| 5.0 + spread(column) * gaussian(&mut rng));
        let map = pca(rows.rows(), 10, 1.0, &mut rng).unwrap();
        assert_eq!(map.shape(), Some([40, 3]));
        for (component, column) in [7, 30, 2].into_iter().enumerate() {
            assert!((map.weights.row(component)[column].abs() * spread(column) - 1.0).abs() < 0.06);
        }
    }
}
