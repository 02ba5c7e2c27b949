//! Restricted Boltzmann machines (Eq. 9 to 11, with σ = 1), trained by contrastive divergence.

use twinbit_core::vector::add_scaled;
use twinbit_core::{Matrix, Rows};

use super::network::{Adam, Layer, batches};
use crate::linalg::{cross, gaussian, mean, multiply, to_matrix, view};

const RATE: f32 = 3e-3;
const DECAY: f32 = 0.05;
const START_SPREAD: f32 = 0.02;

#[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Visible {
    /// Real values of about unit variance.
    Gaussian,
    /// Probabilities.
    Binary,
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Rbm {
    /// P(h = 1 | v).
    pub up: Layer,
    visible_bias: Vec<f32>,
    visible: Visible,
}

impl Rbm {
    /// CD-1, with sampled hidden units and the mean of the visible ones.
    pub fn train(
        rows: Rows,
        visible: Visible,
        hidden: usize,
        epochs: usize,
        rng: &mut fastrand::Rng,
    ) -> Self {
        let weights = Matrix::from_fn(hidden, rows.width(), |_, _| START_SPREAD * gaussian(rng));
        let mut optimisers = [weights.values().len(), hidden, rows.width()].map(Adam::new);
        let up = Layer { weights, bias: vec![0.0; hidden], logistic: true };
        let mut rbm = Self { up, visible_bias: vec![0.0; rows.width()], visible };
        for epoch in 0..epochs {
            let rate = RATE * (1.0 - epoch as f32 / epochs as f32);
            for batch in batches(rows.len(), rng) {
                let data = rows.select(&batch);
                let hidden = rbm.up.apply(data.rows());
                let mut states = hidden.clone();
                states
                    .values_mut()
                    .iter_mut()
                    .for_each(|chance| *chance = f32::from(u8::from(rng.f32() < *chance)));
                let dream = rbm.reconstruct(states.rows());
                let dreamt_hidden = rbm.up.apply(dream.rows());

                // The gradient of −log P(v) is the model's statistics less the data's.
                let [for_weights, for_hidden, for_visible] = &mut optimisers;
                let less = |mut model: Vec<f32>, data: &[f32]| {
                    add_scaled(&mut model, -1.0, data);
                    model
                };
                let mut weights = less(
                    cross(dreamt_hidden.rows(), dream.rows()).into_values(),
                    cross(hidden.rows(), data.rows()).values(),
                );
                weights.iter_mut().for_each(|value| *value /= batch.len() as f32);
                for_weights.step(rbm.up.weights.values_mut(), &weights, rate, DECAY);
                for_hidden.step(
                    &mut rbm.up.bias,
                    &less(mean(dreamt_hidden.rows()), &mean(hidden.rows())),
                    rate,
                    0.0,
                );
                for_visible.step(
                    &mut rbm.visible_bias,
                    &less(mean(dream.rows()), &mean(data.rows())),
                    rate,
                    0.0,
                );
            }
        }
        rbm
    }

    /// E[v | h].
    fn reconstruct(&self, hidden: Rows) -> Matrix {
        let mut sums = multiply(hidden, self.up.weights.rows());
        sums.iter_mut().for_each(|row| add_scaled(row, 1.0, &self.visible_bias));
        if self.visible == Visible::Binary { self.up.activate(sums) } else { sums }
    }

    /// P(h = 1 | v) when only the visible `units` are known, and the others are at their mean of 0.
    pub fn up_from(&self, units: &[usize]) -> Layer {
        let weights = Matrix::from_fn(self.up.bias.len(), units.len(), |row, column| {
            self.up.weights.row(row)[units[column]]
        });
        Layer { weights, ..self.up.clone() }
    }

    /// E[v | h] for the visible `units`.
    pub fn down_to(&self, units: &[usize]) -> Layer {
        Layer {
            weights: to_matrix(view(self.up_from(units).weights.rows()).transpose()),
            bias: units.iter().map(|&unit| self.visible_bias[unit]).collect(),
            logistic: self.visible == Visible::Binary,
        }
    }
}

#[cfg(test)]
mod tests {
    use twinbit_core::vector::dot;

    use super::*;

    /// The mean of log P(v), summing over all hidden states: the model is a mixture of unit
    /// Gaussians at c + Wᵀh, with weights in proportion to exp(bᵀh + |c + Wᵀh|² / 2).
    fn exact_log_likelihood(rbm: &Rbm, rows: Rows) -> f64 {
        let hidden = rbm.up.bias.len();
        let states = Matrix::from_fn(1 << hidden, hidden, |state, unit| (state >> unit & 1) as f32);
        let centres = rbm.reconstruct(states.rows());
        let weight =
            |(h, centre)| f64::from(dot(h, &rbm.up.bias) + dot(centre, centre) / 2.0).exp();
        let weights: Vec<f64> =
            states.rows().iter().zip(centres.rows().iter()).map(weight).collect();
        let density = |v: &[f32]| {
            let term = |(centre, weight): (&[f32], &f64)| {
                weight * f64::from(dot(v, centre) - (dot(v, v) + dot(centre, centre)) / 2.0).exp()
            };
            centres.rows().iter().zip(&weights).map(term).sum::<f64>()
                / weights.iter().sum::<f64>()
                / std::f64::consts::TAU.powf(v.len() as f64 / 2.0)
        };
        rows.iter().map(|v| density(v).ln()).sum::<f64>() / rows.len() as f64
    }

    #[test]
    fn training_brings_the_exact_likelihood_near_that_of_the_true_model() {
        let mut rng = fastrand::Rng::with_seed(1);
        // Two unit Gaussians at ±1.5 in four dimensions, which one hidden unit can express.
        let rows = Matrix::from_fn(2000, 4, |row, _| [1.5, -1.5][row % 2] + gaussian(&mut rng));
        let truth = -2.0 * (std::f64::consts::TAU.ln() + 1.0) - 2f64.ln();
        let [before, after] = [0, 150].map(|epochs| {
            exact_log_likelihood(
                &Rbm::train(rows.rows(), Visible::Gaussian, 1, epochs, &mut rng),
                rows.rows(),
            )
        });
        assert!(before < truth - 3.0 && after > truth - 0.3, "{before}, {after}, {truth}");
    }
}
