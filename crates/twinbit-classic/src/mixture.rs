//! A mixture of Gaussians with diagonal covariances, fitted by EM, and its Fisher vectors.
//!
//! With z = (x, x²), a component's log density is linear in z, and all that EM and the Fisher vector
//! need is Σ γ and Σ γ z. So both are two matrix products and a softmax.

use rayon::prelude::*;
use rten_simd::SimdOp;
use serde::{Deserialize, Serialize};
use twinbit_core::vector::{add_scaled, dot, normalize};
use twinbit_core::{Matrix, Rows};
use twinbit_linalg::{cross, project};

const MAX_ITERATIONS: usize = 40;
/// EM stops when the mean log-likelihood gains less than this.
const TOLERANCE: f64 = 5e-3;
/// Smaller posteriors count as zero, which keeps slow denormal floats out of the products.
const MIN_POSTERIOR: f32 = 1e-6;
/// No component's weight falls below about this, since Eq. 8 divides by its root.
const MIN_WEIGHT: f32 = 1e-4;
const CHUNK: usize = 2048;

/// A fitted mixture.
#[derive(Clone, Serialize, Deserialize)]
pub struct Mixture {
    weights: Vec<f32>,
    means: Matrix,
    variances: Matrix,
}

/// For each component, Σ γ, then Σ γ x and Σ γ x² side by side.
struct Statistics {
    counts: Vec<f32>,
    moments: Matrix,
    log_likelihood: f64,
}

impl Mixture {
    /// Fits at most `components` Gaussians to `points`, of which there must be one at least. No
    /// variance falls below `floor` times that of all points in its column.
    pub fn fit(points: Rows, components: usize, floor: f32, rng: &mut fastrand::Rng) -> Self {
        let (width, mean) = (points.width(), twinbit_linalg::mean(points));
        let mut squares = twinbit_linalg::centered(points, &mean);
        squares.values_mut().iter_mut().for_each(|value| *value *= *value);
        let spread: Vec<f32> = twinbit_linalg::mean(squares.rows())
            .into_iter()
            .map(|variance| variance.max(1e-6))
            .collect();
        let means = spread_out(points, &spread, components, rng);
        let mut mixture = Self {
            weights: vec![1.0 / means.len() as f32; means.len()],
            variances: Matrix::from_fn(means.len(), width, |_, column| spread[column]),
            means,
        };
        let mut previous = f64::NEG_INFINITY;
        for _ in 0..MAX_ITERATIONS {
            let Statistics { counts, moments, log_likelihood } =
                mixture.statistics_in_parallel(points);
            for (k, (&count, moments)) in counts.iter().zip(moments.rows().iter()).enumerate() {
                mixture.weights[k] = (count / points.len() as f32).max(MIN_WEIGHT);
                for column in (0..width).filter(|_| count > 1e-3) {
                    let mean = moments[column] / count;
                    mixture.means.row_mut(k)[column] = mean;
                    mixture.variances.row_mut(k)[column] =
                        (moments[width + column] / count - mean * mean).max(floor * spread[column]);
                }
            }
            if log_likelihood - previous < TOLERANCE * points.len() as f64 {
                break;
            }
            previous = log_likelihood;
        }
        mixture
    }

    /// The mean log density of `points`.
    pub fn log_likelihood(&self, points: Rows) -> f64 {
        self.statistics_in_parallel(points).log_likelihood / points.len() as f64
    }

    /// The length of a Fisher vector.
    pub fn fisher_width(&self) -> usize {
        2 * self.means.values().len()
    }

    /// The gradients of Eq. 8, then their signed square roots at unit length. No points give zeros.
    pub fn fisher_vector(&self, points: Rows) -> Vec<f32> {
        let mut vector = self.gradients(points);
        vector.iter_mut().for_each(|value| *value = value.abs().sqrt().copysign(*value));
        normalize(&mut vector);
        vector
    }

    /// For each component, Σ γ u / (n √ω) and Σ γ (u² − 1) / (n √2ω), where u = (x − μ) / σ.
    fn gradients(&self, points: Rows) -> Vec<f32> {
        let mut vector = vec![0.0; self.fisher_width()];
        if points.is_empty() {
            return vector;
        }
        let (width, Statistics { counts, moments, .. }) =
            (self.means.width(), self.statistics(points));
        for (k, part) in vector.chunks_mut(2 * width).enumerate() {
            let scale = (points.len() as f32 * self.weights[k].sqrt()).recip();
            for (column, (mean, variance)) in
                self.means.row(k).iter().zip(self.variances.row(k)).enumerate()
            {
                let (first, second) = (moments.row(k)[column], moments.row(k)[width + column]);
                let squares = second - 2.0 * mean * first + mean * mean * counts[k];
                part[column] = scale * (first - mean * counts[k]) / variance.sqrt();
                part[width + column] =
                    scale * (squares / variance - counts[k]) / std::f32::consts::SQRT_2;
            }
        }
        vector
    }

    fn statistics(&self, points: Rows) -> Statistics {
        let (width, components) = (points.width(), self.weights.len());
        let slopes =
            Matrix::from_fn(components, 2 * width, |k, column| match column.checked_sub(width) {
                None => self.means.row(k)[column] / self.variances.row(k)[column],
                Some(column) => -0.5 / self.variances.row(k)[column],
            });
        let intercept = |k: usize| {
            let log_volume: f32 = self
                .variances
                .row(k)
                .chunks(4)
                .map(|some| {
                    some.iter()
                        .map(|variance| std::f32::consts::TAU * variance)
                        .product::<f32>()
                        .ln()
                })
                .sum();
            self.weights[k].ln()
                - 0.5 * (log_volume + dot(self.means.row(k), &slopes.row(k)[..width]))
        };
        let intercepts: Vec<f32> = (0..components).map(intercept).collect();

        let mut z = Matrix::zeros(points.len(), 2 * width);
        for (z, point) in z.iter_mut().zip(points.iter()) {
            z[..width].copy_from_slice(point);
            z[width..].iter_mut().zip(point).for_each(|(square, value)| *square = value * value);
        }
        // Eq. 7.
        let mut posteriors = project(z.rows(), slopes.rows());
        let (mut counts, mut log_likelihood) = (vec![0.0; components], 0.0);
        let largest = |row: &[f32]| row.iter().copied().fold(f32::MIN, f32::max);
        for row in posteriors.iter_mut() {
            add_scaled(row, 1.0, &intercepts);
            let best = largest(row);
            rten_vecmath::Softmax::new_mut(row).dispatch();
            log_likelihood += f64::from(best - largest(row).ln());
            row.iter_mut()
                .for_each(|value| *value = if *value < MIN_POSTERIOR { 0.0 } else { *value });
            add_scaled(&mut counts, 1.0, row);
        }
        Statistics { counts, moments: cross(posteriors.rows(), z.rows()), log_likelihood }
    }

    fn statistics_in_parallel(&self, points: Rows) -> Statistics {
        let parts: Vec<_> = points
            .chunks(CHUNK)
            .collect::<Vec<_>>()
            .into_par_iter()
            .map(|chunk| self.statistics(chunk))
            .collect();
        // Added up in order, so that the threads do not change the result.
        parts.into_iter().fold(
            self.statistics(Matrix::zeros(0, points.width()).rows()),
            |mut sum, part| {
                add_scaled(&mut sum.counts, 1.0, &part.counts);
                add_scaled(sum.moments.values_mut(), 1.0, part.moments.values());
                Statistics { log_likelihood: sum.log_likelihood + part.log_likelihood, ..sum }
            },
        )
    }

    pub(crate) fn takes(&self, width: usize) -> bool {
        let fits = |matrix: &Matrix| (matrix.len(), matrix.width()) == (self.weights.len(), width);
        !self.weights.is_empty() && fits(&self.means) && fits(&self.variances)
    }
}

/// k-means++ seeds: each is drawn in proportion to its squared distance from the earlier ones.
fn spread_out(points: Rows, variances: &[f32], count: usize, rng: &mut fastrand::Rng) -> Matrix {
    let points = points.select(&twinbit_linalg::sample(points.len(), CHUNK, rng));
    let mut seeds = Matrix::with_capacity(count, points.width());
    let mut distances = vec![f32::INFINITY; points.len()];
    let mut next = Some(rng.usize(..points.len()));
    while let Some(seed) = next.filter(|_| seeds.len() < count).map(|row| points.row(row)) {
        seeds.push(seed);
        for (distance, point) in distances.iter_mut().zip(points.rows().iter()) {
            *distance = distance.min(
                point
                    .iter()
                    .zip(seed)
                    .zip(variances)
                    .map(|((a, b), variance)| (a - b).powi(2) / variance)
                    .sum(),
            );
        }
        let mut left = rng.f32() * distances.iter().sum::<f32>();
        next = distances.iter().position(|distance| {
            left -= distance;
            left < 0.0
        });
    }
    seeds
}

#[cfg(test)]
mod tests {
    use twinbit_linalg::gaussian;

    use super::*;

    /// Σ log Σ ω N(x; μ, σ²) / n, as it is written.
    fn plain_log_likelihood(mixture: &Mixture, points: Rows) -> f64 {
        let density = |point: &[f32], k: usize| {
            let factors = point.iter().zip(mixture.means.row(k)).zip(mixture.variances.row(k));
            let factor = |((&x, &mean), &variance): ((&f32, &f32), &f32)| {
                (-f64::from(x - mean).powi(2) / 2.0 / f64::from(variance)).exp()
                    / (std::f64::consts::TAU * f64::from(variance)).sqrt()
            };
            f64::from(mixture.weights[k]) * factors.map(factor).product::<f64>()
        };
        points
            .iter()
            .map(|point| (0..mixture.weights.len()).map(|k| density(point, k)).sum::<f64>().ln())
            .sum::<f64>()
            / points.len() as f64
    }

    fn clusters(count: usize, rng: &mut fastrand::Rng) -> Matrix {
        Matrix::from_fn(count, 3, |row, column| {
            8.0 * f32::from(u8::from(row % 3 == column)) + gaussian(rng)
        })
    }

    #[test]
    fn em_reaches_the_likelihood_of_the_true_mixture() {
        let mut rng = fastrand::Rng::with_seed(1);
        let points = clusters(6000, &mut rng);
        let mixture = Mixture::fit(points.rows(), 3, 1e-3, &mut rng);
        let truth = -1.5 * (std::f64::consts::TAU.ln() + 1.0) - 3f64.ln();
        assert!((mixture.log_likelihood(points.rows()) - truth).abs() < 0.05);
        assert!(
            (mixture.log_likelihood(points.rows()) - plain_log_likelihood(&mixture, points.rows()))
                .abs()
                < 1e-3
        );
    }

    #[test]
    fn fisher_vectors_are_scaled_numerical_gradients() {
        let mut rng = fastrand::Rng::with_seed(2);
        let mixture = Mixture::fit(clusters(300, &mut rng).rows(), 2, 0.5, &mut rng);
        let points = clusters(7, &mut rng);
        for (at, gradient) in mixture.gradients(points.rows()).into_iter().enumerate() {
            let (k, of_spread, column) = (at / 6, at % 6 >= 3, at % 3);
            let sigma = mixture.variances.row(k)[column].sqrt();
            let [up, down] = [0.01, -0.01].map(|shift| {
                let mut moved = mixture.clone();
                match of_spread {
                    true => moved.variances.row_mut(k)[column] = (sigma + shift).powi(2),
                    false => moved.means.row_mut(k)[column] += shift,
                }
                plain_log_likelihood(&moved, points.rows())
            });
            let information = mixture.weights[k] * if of_spread { 2.0 } else { 1.0 };
            assert!(
                ((up - down) as f32 / 0.02 * sigma / information.sqrt() - gradient).abs() < 2e-3
            );
        }
    }

    #[test]
    fn equal_points_and_no_points_give_no_nan() {
        let mixture =
            Mixture::fit(Matrix::zeros(9, 2).rows(), 4, 0.01, &mut fastrand::Rng::with_seed(1));
        assert!(
            mixture.fisher_vector(Rows::single(&[5.0, 0.0])).iter().all(|value| value.is_finite())
        );
        assert_eq!(mixture.fisher_vector(Matrix::zeros(0, 2).rows()), [0.0; 4]);
    }
}
