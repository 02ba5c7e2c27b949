//! Small dense networks, and the optimiser that trains them and the Boltzmann machines.

use rten_simd::SimdUnaryOp;
use serde::{Deserialize, Serialize};
use twinbit_core::vector::add_scaled;
use twinbit_core::{Matrix, Rows};

use crate::linalg::{self, cross, gaussian, multiply, project};

/// Rows in one step of training.
pub const BATCH: usize = 64;

/// x → W x + b, or its logistic function.
#[derive(Clone, Serialize, Deserialize)]
pub struct Layer {
    /// A row for each output.
    pub weights: Matrix,
    pub bias: Vec<f32>,
    pub logistic: bool,
}

impl Layer {
    pub fn linear_part(&self, inputs: Rows) -> Matrix {
        let mut outputs = project(inputs, self.weights.rows());
        outputs.iter_mut().for_each(|row| add_scaled(row, 1.0, &self.bias));
        outputs
    }

    pub fn activate(&self, mut sums: Matrix) -> Matrix {
        if self.logistic {
            rten_vecmath::Sigmoid {}.map_mut(sums.values_mut());
        }
        sums
    }

    pub fn apply(&self, inputs: Rows) -> Matrix {
        self.activate(self.linear_part(inputs))
    }
}

/// The width that `layers` give for inputs of `width`, if they fit together.
pub fn output_width(layers: &[Layer], width: usize) -> Option<usize> {
    let fits = |width, layer: &Layer| {
        layer.weights.width() == width
            && layer.weights.len() == layer.bias.len()
            && !layer.bias.is_empty()
    };
    layers.iter().try_fold(width, |width, layer| fits(width, layer).then_some(layer.bias.len()))
}

/// Adam (Kingma and Ba, 2015) for one array of parameters.
pub struct Adam {
    mean: Vec<f32>,
    square: Vec<f32>,
    steps: i32,
}

impl Adam {
    pub fn new(parameters: usize) -> Self {
        Self { mean: vec![0.0; parameters], square: vec![0.0; parameters], steps: 0 }
    }

    /// Moves `values` against `gradient`, and shrinks them by `decay` times the rate.
    pub fn step(&mut self, values: &mut [f32], gradient: &[f32], rate: f32, decay: f32) {
        self.steps += 1;
        let corrected =
            rate * (1.0 - 0.999f32.powi(self.steps)).sqrt() / (1.0 - 0.9f32.powi(self.steps));
        for (((value, gradient), mean), square) in
            values.iter_mut().zip(gradient).zip(&mut self.mean).zip(&mut self.square)
        {
            *mean += 0.1 * (gradient - *mean);
            // The floor keeps denormal floats out.
            *square += 0.001 * (gradient * gradient + 1e-16 - *square);
            *value -= corrected * *mean / square.sqrt() + rate * decay * *value;
        }
    }
}

/// The rows of each step of one pass, in random order.
pub fn batches(rows: usize, rng: &mut fastrand::Rng) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> = (0..rows).collect();
    rng.shuffle(&mut order);
    order.chunks(BATCH).map(<[usize]>::to_vec).collect()
}

/// How a network is trained on squared error.
pub struct Backpropagation<'a> {
    pub epochs: usize,
    pub rate: f32,
    pub decay: f32,
    /// The standard deviation of the noise on the inputs, then on each layer's sums.
    pub noise: &'a [f32],
}

/// The gradients of half the mean squared error, for each layer's weights and bias, and the error.
fn gradients(
    layers: &[Layer],
    mut inputs: Matrix,
    targets: Rows,
    mut disturb: impl FnMut(usize, &mut Matrix),
) -> (Vec<(Matrix, Vec<f32>)>, f32) {
    disturb(0, &mut inputs);
    let mut activities = vec![inputs];
    for (depth, layer) in layers.iter().enumerate() {
        let mut sums = layer.linear_part(activities[depth].rows());
        disturb(depth + 1, &mut sums);
        activities.push(layer.activate(sums));
    }
    let mut errors = activities[layers.len()].clone();
    add_scaled(errors.values_mut(), -1.0, targets.values());
    let error =
        twinbit_core::vector::dot(errors.values(), errors.values()) / (2 * targets.len()) as f32;

    let mut gradients = Vec::new();
    for (depth, layer) in layers.iter().enumerate().rev() {
        if layer.logistic {
            errors
                .values_mut()
                .iter_mut()
                .zip(activities[depth + 1].values())
                .for_each(|(error, y)| *error *= y * (1.0 - y));
        }
        let mut weights = cross(errors.rows(), activities[depth].rows());
        weights.values_mut().iter_mut().for_each(|value| *value /= targets.len() as f32);
        gradients.insert(0, (weights, linalg::mean(errors.rows())));
        if depth > 0 {
            errors = multiply(errors.rows(), layer.weights.rows());
        }
    }
    (gradients, error)
}

impl Backpropagation<'_> {
    /// Returns the mean error in each epoch.
    pub fn train(
        &self,
        layers: &mut [Layer],
        inputs: Rows,
        targets: Rows,
        rng: &mut fastrand::Rng,
    ) -> Vec<f64> {
        let optimiser =
            |layer: &Layer| [Adam::new(layer.weights.values().len()), Adam::new(layer.bias.len())];
        let mut optimisers: Vec<_> = layers.iter().map(optimiser).collect();
        let mut history = vec![0.0; self.epochs];
        for (epoch, total) in history.iter_mut().enumerate() {
            let rate = self.rate * (1.0 - epoch as f32 / self.epochs as f32);
            for batch in batches(inputs.len(), rng) {
                let disturb = |depth: usize, values: &mut Matrix| {
                    if let Some(noise) = self.noise.get(depth).filter(|&&noise| noise > 0.0) {
                        values
                            .values_mut()
                            .iter_mut()
                            .for_each(|value| *value += noise * gaussian(rng));
                    }
                };
                let (gradients, error) = gradients(
                    layers,
                    inputs.select(&batch),
                    targets.select(&batch).rows(),
                    disturb,
                );
                for ((layer, [for_weights, for_bias]), (weights, bias)) in
                    layers.iter_mut().zip(&mut optimisers).zip(gradients)
                {
                    for_weights.step(
                        layer.weights.values_mut(),
                        weights.values(),
                        rate,
                        self.decay,
                    );
                    for_bias.step(&mut layer.bias, &bias, rate, 0.0);
                }
                *total += f64::from(error) * batch.len() as f64 / inputs.len() as f64;
            }
        }
        history
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gradients_match_finite_differences() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut random = |rows, width| Matrix::from_fn(rows, width, |_, _| gaussian(&mut rng));
        let layers = [(4, 3, true), (2, 4, false)].map(|(outputs, inputs, logistic)| Layer {
            weights: random(outputs, inputs),
            bias: random(1, outputs).into_values(),
            logistic,
        });
        let (inputs, targets) = (random(5, 3), random(5, 2));
        let run = |layers: &[Layer]| gradients(layers, inputs.clone(), targets.rows(), |_, _| {});
        for (depth, (weights, _)) in run(&layers).0.iter().enumerate() {
            for (at, &gradient) in weights.values().iter().enumerate() {
                let [up, down] = [0.01, -0.01].map(|shift| {
                    let mut moved = layers.clone();
                    moved[depth].weights.values_mut()[at] += shift;
                    run(&moved).1
                });
                assert!(((up - down) / 0.02 - gradient).abs() < 2e-3);
            }
        }
    }
}
