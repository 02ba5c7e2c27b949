//! Cosines for items that have a code and no vector.

use std::any::Any;

use twinbit_core::vector::dot;
use twinbit_hash::Hasher;
use twinbit_hash::additive::AdditiveModel;
use twinbit_index::Codes;

use crate::store::damaged;
use crate::{Result, View};

/// q · x̂ = q · μ + Σ wⱼ bⱼ, where x̂ is the vector that an additive code stands for.
pub(super) struct Estimate {
    weights: Vec<f32>,
    /// q · μ.
    offset: f32,
}

impl Estimate {
    pub fn new(model: &dyn Hasher, to: View, query: &[f32], weights: Vec<f32>) -> Result<Self> {
        let model = (model as &dyn Any).downcast_ref::<AdditiveModel>().ok_or_else(damaged)?;
        // With every bⱼ = −1, q · x̂ = q · μ − Σ wⱼ.
        let lowest = Codes::new(vec![0; weights.len().div_ceil(8)], weights.len())?;
        let decoded = model.decode(to.number(), &lowest)?;
        Ok(Self { offset: dot(query, decoded.values()) + weights.iter().sum::<f32>(), weights })
    }

    pub fn cosine(&self, code: Vec<u8>) -> Result<f32> {
        let code = Codes::new(code, self.weights.len())?;
        if code.len() != 1 {
            return Err(damaged().into());
        }
        let sum: f32 = code.signs(0).zip(&self.weights).map(|(sign, weight)| sign * weight).sum();
        Ok((self.offset + sum).clamp(-1.0, 1.0))
    }
}
