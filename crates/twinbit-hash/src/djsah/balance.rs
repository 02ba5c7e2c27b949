//! Chooses the balance of λ1 and λ2, and the best of a few starts. Codes are judged in the ways in
//! which they are used: by signs against the learned codes, and by weights against encoded rows.

use rayon::prelude::*;
use twinbit_core::Matrix;

use super::codes::signs;
use super::settings::{Lambda1, Weights};
use super::solver;
use super::trial::Trial;
use super::tuning::{Outcome, first_best};
use crate::Error;
use crate::linalg::{narrow, project, sign};

/// Values of λ1 n k, for λ2 = 1000. The paper's settings come to about 100 and 1000.
const BALANCES: [f64; 5] = [1e6, 1e5, 1e4, 1e3, 1e2];

/// Short codes depend most on the start, and are the cheapest to solve.
fn starts(bits: usize) -> u64 {
    (128 / bits as u64).clamp(2, 4)
}

/// `views` holds each view's outcome in each trial.
pub(super) fn choose(
    weights: Weights,
    vary_lambda1: bool,
    trials: &[Trial],
    views: &[Vec<Outcome>],
) -> Result<Weights, Error> {
    let lambdas =
        if vary_lambda1 { BALANCES.map(Lambda1::PerBit).to_vec() } else { vec![weights.lambda1] };
    let with_starts = |lambda1| {
        (0..starts(weights.bits)).map(move |start| Weights {
            lambda1,
            even_start: start % 2 == 0,
            seed: weights.seed.wrapping_add(start << 32),
            ..weights
        })
    };
    let validate = |weights: Weights| {
        let in_trial = |(turn, trial)| {
            map(&weights, trial, &views.iter().map(|view| &view[turn]).collect::<Vec<_>>())
        };
        Ok((
            weights,
            trials.iter().enumerate().map(in_trial).sum::<Result<f64, Error>>()?
                / trials.len() as f64,
        ))
    };
    let candidates: Vec<Weights> = lambdas.into_iter().flat_map(with_starts).collect();
    let validated = candidates.into_par_iter().map(validate).collect::<Result<_, Error>>()?;
    Ok(first_best(validated, |&(_, map)| map)?.0)
}

fn map(weights: &Weights, trial: &Trial, views: &[&Outcome]) -> Result<f64, Error> {
    let regressions: Vec<_> = views.iter().map(|view| &view.regression).collect();
    let solution = solver::solve(&trial.problem, &regressions, weights)?;
    let (class_codes, learned) = (narrow(solution.class_codes.as_ref()), signs(&solution.codes));
    let probes: Vec<Matrix> =
        views.iter().map(|view| project(view.scores.rows(), class_codes.rows())).collect();
    let mut codes = probes.clone();
    codes.iter_mut().flat_map(Matrix::values_mut).for_each(|value| *value = sign(*value));
    let both_ways = |view: usize| {
        let next = &codes[(view + 1) % views.len()];
        trial.map_against_sets(&codes[view], &learned)
            + trial.map_against_peers(&probes[view], next)
    };
    Ok((0..views.len()).map(both_ways).sum::<f64>() / (2 * views.len()) as f64)
}
