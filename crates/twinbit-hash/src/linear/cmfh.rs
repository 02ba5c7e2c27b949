//! Collective matrix factorisation hashing (Ding, Guo and Zhou, 2014). It minimises
//! Σₜ |Xₜ − V Uₜ|² / T + μ |V − Xₜ Pₜ|² + γ (|Uₜ|² + |Pₜ|² + |V|²), and the codes are sgn(V).

use faer::linalg::solvers::Solve;
use faer::{Mat, Scale};
use twinbit_core::Matrix;

use super::{Learned, cross, random};
use crate::Error;
use crate::linalg::{add_product, narrow, ridge_factor, view, view_mut};

const MU: f64 = 100.0;
const GAMMA: f64 = 0.01;
const ITERATIONS: usize = 30;

pub(super) fn fit(
    views: &[Matrix],
    bits: usize,
    rng: &mut fastrand::Rng,
) -> Result<Learned, Error> {
    let (rows, share) = (views[0].len(), 1.0 / views.len() as f64);
    // μ and γ are meant for rows of about unit length.
    let scatters: Vec<_> = views.iter().map(|x| cross(x, x)).collect();
    let scale = |scatter: &Mat<f64>| {
        (rows as f64 / scatter.diagonal().column_vector().sum().max(1e-30)).sqrt()
    };
    let scales: Vec<f64> = scatters.iter().map(scale).collect();
    let factor = |(scatter, scale): (&Mat<f64>, &f64)| {
        ridge_factor((Scale(scale * scale) * scatter).as_ref(), GAMMA / MU)
    };
    let factors = scatters.iter().zip(&scales).map(factor).collect::<Result<Vec<_>, _>>()?;

    let mut latent = narrow(random(rows, bits, rng).as_ref());
    let mut projections = Vec::new();
    for _ in 0..ITERATIONS {
        let latent_factor = ridge_factor(cross(&latent, &latent).as_ref(), GAMMA / share)?;
        let mut normal = Mat::<f64>::zeros(bits, bits);
        let mut pulls = Vec::new();
        projections.clear();
        for ((x, &scale), factor) in views.iter().zip(&scales).zip(&factors) {
            let xv = Scale(scale) * cross(x, &latent);
            let (basis, projection) = (latent_factor.solve(xv.transpose()), factor.solve(&xv));
            normal += Scale(share) * &basis * basis.transpose();
            pulls.push(Scale(scale) * (Scale(share) * basis + Scale(MU) * projection.transpose()));
            projections.push(Scale(scale) * projection);
        }
        let normal = ridge_factor(normal.as_ref(), views.len() as f64 * MU + GAMMA)?;
        latent = Matrix::zeros(rows, bits);
        for (x, pull) in views.iter().zip(pulls) {
            add_product(
                view_mut(&mut latent),
                1.0,
                view(x.rows()),
                view(narrow(normal.solve(pull).transpose()).rows()),
            );
        }
    }
    Ok(Learned { projections, own_codes: Some(latent), codewords: None })
}
