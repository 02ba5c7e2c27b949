//! The last step of SCMH: a hash for the vectors of one view.

use faer::linalg::solvers::Solve;
use faer::{Mat, Scale};
use serde::{Deserialize, Serialize};
use twinbit_core::vector::normalize;
use twinbit_core::{Matrix, Rows, Silent};
use twinbit_index::Codes;

use super::network::{Backpropagation, Layer, output_width};
use super::rbm::{Rbm, Visible};
use crate::additive::{Additive, AdditiveModel, quantising_rotation};
use crate::linalg::{
    eigen, gaussian, narrow, nearest_orthogonal, project, ridge_factor, to_matrix, view,
};
use crate::linear::cross;
use crate::model::Stored;
use crate::{Error, Hasher};

const AUTOENCODER_WIDTH: usize = 256;
/// Noise on the code layer's sums, which only sums far from zero survive. It makes the codes binary.
const CODE_NOISE: f32 = 2.0;
/// Keeps directions with little variance from looking well correlated, in units of the mean variance.
const CORRELATION_RIDGE: f64 = 0.3;
const MAX_SHARED_DIRECTIONS: usize = 48;

/// Which hash makes the codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Hash {
    /// The paper's Semantic Hashing: stacked RBMs, unrolled into an autoencoder and fine-tuned.
    Semantic,
    /// Iterative quantisation of the directions that the views share.
    Itq,
    /// [Additive codes](crate::additive) of those directions, for weighted queries.
    Additive,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Coder {
    /// The bits are the signs of the last layer's sums.
    Network(Vec<Layer>),
    Additive(AdditiveModel),
}

/// The map from a view to its canonical variates with the other views, each weighted by a power of
/// its correlation. What the other views cannot tell would only be noise in a code.
pub fn shared_directions(own: &Matrix, others: &Matrix, power: f64) -> Result<Matrix, Error> {
    let ridge = CORRELATION_RIDGE * own.len() as f64;
    let (values, vectors) = eigen(cross(own, own).as_ref())?;
    let whitening = Mat::from_fn(values.len(), values.len(), |i, j| {
        vectors[(i, j)] / (values[j].max(0.0) + ridge).sqrt()
    });
    let coupling = cross(others, own) * &whitening;
    let explained = coupling.transpose()
        * ridge_factor(cross(others, others).as_ref(), ridge)?.solve(&coupling);
    let (squares, variates) = eigen(explained.as_ref())?;
    let count = MAX_SHARED_DIRECTIONS.min(own.width()).min(others.width());
    let mut directions = whitening * variates.subcols(0, count);
    for (mut direction, square) in directions.col_iter_mut().zip(&squares) {
        direction *= Scale((square.max(0.0) / squares[0].max(1e-30)).powf(power / 2.0));
    }
    Ok(narrow(directions.transpose()))
}

/// `rows` along `directions`, at unit length.
pub fn unit_projection(rows: Rows, directions: &Matrix) -> Matrix {
    let mut projected = project(rows, directions.rows());
    projected.iter_mut().for_each(normalize);
    projected
}

impl Coder {
    /// `points` have unit length.
    pub fn fit(
        hash: Hash,
        points: &Matrix,
        bits: usize,
        epochs: usize,
        rng: &mut fastrand::Rng,
    ) -> Result<Self, Error> {
        Ok(match hash {
            Hash::Additive => {
                Self::Additive(Additive { bits, seed: rng.u64(..) }.fit(&[points.rows()], &Silent)?)
            }
            Hash::Itq => {
                let start = nearest_orthogonal(
                    Mat::from_fn(bits, points.width(), |_, _| gaussian(rng)).as_ref(),
                )?;
                let weights = to_matrix(
                    quantising_rotation(view(points.rows()).transpose(), start)?.as_ref(),
                );
                Self::Network(vec![Layer { weights, bias: vec![0.0; bits], logistic: false }])
            }
            Hash::Semantic => Self::Network(semantic_hashing(points, bits, epochs, rng)),
        })
    }

    pub fn encode(&self, points: &Matrix) -> Result<Codes, Error> {
        match self {
            Self::Additive(model) => model.encode(0, points.rows()),
            Self::Network(_) => Ok(Codes::from_signs(self.probe(points)?.rows())?),
        }
    }

    pub fn probe(&self, points: &Matrix) -> Result<Matrix, Error> {
        match self {
            Self::Additive(model) => model.probe(0, 0, points.rows()),
            Self::Network(layers) => {
                Ok(layers.iter().fold(points.clone(), |rows, layer| layer.apply(rows.rows())))
            }
        }
    }

    /// The bits that it gives for points of `width`, if it can take those.
    pub fn bits(&self, width: usize) -> Option<usize> {
        match self {
            Self::Additive(model) => {
                (model.is_consistent() && model.widths() == [width]).then(|| model.bits())
            }
            Self::Network(layers) => output_width(layers, width),
        }
    }
}

/// Salakhutdinov and Hinton's Semantic Hashing. Returns the encoder, less its last logistic.
fn semantic_hashing(
    points: &Matrix,
    bits: usize,
    epochs: usize,
    rng: &mut fastrand::Rng,
) -> Vec<Layer> {
    // A Gaussian RBM needs values of about unit variance.
    let scale = (points.width() as f32).sqrt();
    let mut inputs = points.clone();
    inputs.values_mut().iter_mut().for_each(|value| *value *= scale);
    let first = Rbm::train(inputs.rows(), Visible::Gaussian, AUTOENCODER_WIDTH, epochs, rng);
    let second =
        Rbm::train(first.up.apply(inputs.rows()).rows(), Visible::Binary, bits, epochs, rng);
    let all = |count| (0..count).collect::<Vec<usize>>();
    let decoder = [second.down_to(&all(AUTOENCODER_WIDTH)), first.down_to(&all(inputs.width()))];
    let mut layers: Vec<Layer> = [first.up, second.up].into_iter().chain(decoder).collect();
    Backpropagation { epochs, rate: 3e-3, decay: 0.0, noise: &[0.0, 0.0, CODE_NOISE] }.train(
        &mut layers,
        inputs.rows(),
        inputs.rows(),
        rng,
    );
    layers.truncate(2);
    layers[0].weights.values_mut().iter_mut().for_each(|weight| *weight *= scale);
    layers[1].logistic = false;
    // Each bit is cut at its mean. An offset would outweigh the query in weighted scoring.
    let sums = layers[1].apply(layers[0].apply(points.rows()).rows());
    twinbit_core::vector::add_scaled(&mut layers[1].bias, -1.0, &crate::linalg::mean(sums.rows()));
    layers
}
