//! The code step (Eq. 28). For each column b of B it minimises bᵀ Q b − 2 bᵀ p.

use faer::linalg::solvers::Solve;
use faer::{Mat, Scale};

use super::settings::{CodeStep, Weights};
use crate::Error;
use crate::linalg::ridge_factor;

const DESCENT_SWEEPS: usize = 4;

/// B, the auxiliary codes M and the real-valued multiplier N.
pub(super) struct CodeState {
    pub b: Mat<f64>,
    m: Mat<f64>,
    n: Mat<f64>,
}

pub(super) fn signs(values: &Mat<f64>) -> Mat<f64> {
    faer::zip!(values).map(|faer::unzip!(value)| if *value >= 0.0 { 1.0 } else { -1.0 })
}

impl CodeState {
    pub fn new(start: Mat<f64>) -> Self {
        let b = signs(&start);
        Self { m: b.clone(), n: Mat::zeros(b.nrows(), b.ncols()), b }
    }

    /// `linear` holds each p = λ1 k V L S + λ2 V L, and `quadratic` is Q = λ1 V G Vᵀ.
    pub fn step(
        &mut self,
        linear: &Mat<f64>,
        quadratic: &Mat<f64>,
        weights: &Weights,
    ) -> Result<(), Error> {
        let Self { b, m, n } = self;
        match weights.codes {
            CodeStep::Lagrangian => {
                let theta = Scale(weights.theta);
                *b = signs(&(Scale(2.0) * linear - quadratic * &*m + theta * &*m - &*n));
                *m = signs(&(theta * &*b + &*n - quadratic * &*b));
                *n += theta * (&*b - &*m);
            }
            // Real codes no longer have a fixed length, so λ2 |b|² counts too.
            CodeStep::Relaxed => {
                *b = ridge_factor(quadratic.as_ref(), weights.lambda2)?.solve(linear)
            }
            CodeStep::Descent => {
                let mut slopes = linear - quadratic * &*b;
                for set in 0..b.ncols() {
                    descend(b.col_as_slice_mut(set), slopes.col_as_slice_mut(set), quadratic);
                }
            }
        }
        Ok(())
    }
}

/// Flips each bit whose flip lowers the cost. `slopes` is p − Q b throughout.
fn descend(code: &mut [f64], slopes: &mut [f64], quadratic: &Mat<f64>) {
    for _ in 0..DESCENT_SWEEPS {
        let mut flipped = false;
        for (bit, value) in code.iter_mut().enumerate() {
            let couplings = quadratic.col_as_slice(bit);
            if *value * slopes[bit] + couplings[bit] < 0.0 {
                slopes
                    .iter_mut()
                    .zip(couplings)
                    .for_each(|(slope, coupling)| *slope += 2.0 * *value * coupling);
                (*value, flipped) = (-*value, true);
            }
        }
        if !flipped {
            return;
        }
    }
}
