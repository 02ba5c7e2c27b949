//! From a set of descriptors to one vector: principal components, a mixture, its Fisher vector.

use serde::{Deserialize, Serialize};
use twinbit_core::Matrix;
use twinbit_embed::Error;
use twinbit_linalg::{Affine, beside, pca};

use crate::descriptors::{CONTEXT_WIDTH, Patches};
use crate::mixture::Mixture;

pub(crate) struct Shape {
    pub components: usize,
    pub gaussians: usize,
    /// The least variance of a Gaussian, as a share of the data's.
    pub variance_floor: f32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct FisherEncoder {
    reduction: Affine,
    mixture: Mixture,
}

fn points(reduction: &Affine, patches: &Patches) -> Matrix {
    let reduced = reduction.apply(patches.descriptors.rows());
    match &patches.context {
        Some(context) => beside(&[reduced.rows(), context.rows()]),
        None => reduced,
    }
}

impl FisherEncoder {
    /// There is none without descriptors to learn from.
    pub fn fit(
        sample: &Patches,
        shape: &Shape,
        rng: &mut fastrand::Rng,
    ) -> Result<Option<Self>, Error> {
        if sample.descriptors.is_empty() {
            return Ok(None);
        }
        let reduction = pca(sample.descriptors.rows(), shape.components, 0.0, rng)
            .map_err(|error| Error::Input(error.to_string()))?;
        let mixture = Mixture::fit(
            points(&reduction, sample).rows(),
            shape.gaussians,
            shape.variance_floor,
            rng,
        );
        Ok(Some(Self { reduction, mixture }))
    }

    pub fn width(&self) -> usize {
        self.mixture.fisher_width()
    }

    pub fn encode(&self, patches: &Patches) -> Vec<f32> {
        self.mixture.fisher_vector(points(&self.reduction, patches).rows())
    }

    /// Whether it can encode descriptors of `width`.
    pub fn takes(&self, width: usize, with_context: bool) -> bool {
        let context = if with_context { CONTEXT_WIDTH } else { 0 };
        self.reduction.shape().is_some_and(|[inputs, outputs]| {
            inputs == width && self.mixture.takes(outputs + context)
        })
    }
}
