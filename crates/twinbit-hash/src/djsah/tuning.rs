//! Chooses one view's scaling, anchors, width and ridge. A hash function is a kernel classifier
//! times the classes' codes, so each view can be tuned as a classifier, apart from the others.

use faer::Mat;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use twinbit_core::Matrix;
use twinbit_core::vector::add_scaled;

use super::kernel::{Anchors, mean_distance, to_features};
use super::solver::Regression;
use super::trial::Trial;
use super::{Djsah, Scaling};
use crate::Error;
use crate::linalg::{self, lower_gram, narrow, product, project, view, widen};

/// Anchors for comparing scalings, for choosing the width, and for the model if more kept helping.
const FEW_ANCHORS: usize = 500;
const TRIAL_ANCHORS: usize = 2000;
const MANY_ANCHORS: usize = 4000;
/// In multiples of the mean distance. In all lists, earlier entries win ties.
const SCALING_WIDTHS: [f64; 2] = [1.0, 0.5];
const WIDTHS: [f64; 5] = [1.0, 0.7, 0.5, 0.35, 0.25];
/// In multiples of the mean squared length of the features.
const RIDGES: [f64; 6] = [3.0, 0.5, 0.1, 0.02, 3e-3, 3e-4];
/// A later candidate must gain this much mAP.
const MIN_GAIN: f64 = 3e-4;
/// More anchors make every later encoding slower, so they must gain more.
const MIN_ANCHOR_GAIN: f64 = 2e-3;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Choice {
    pub scaling: Scaling,
    pub anchors: usize,
    pub width: f64,
    pub ridge: f64,
}

/// A fitted classifier and the class scores that it gives the validation rows.
#[derive(Serialize, Deserialize)]
pub(super) struct Outcome {
    pub regression: Regression,
    pub scores: Matrix,
}

/// A choice, with its outcome in each trial and its mean mAP.
#[derive(Serialize, Deserialize)]
pub(super) struct Candidate {
    pub choice: Choice,
    pub outcomes: Vec<Outcome>,
    map: f64,
}

/// The first of the best, where a later one must win by [`MIN_GAIN`].
pub(super) fn first_best<T>(candidates: Vec<T>, map: impl Fn(&T) -> f64) -> Result<T, Error> {
    let better = |best: T, next: T| if map(&next) > map(&best) + MIN_GAIN { next } else { best };
    candidates.into_iter().reduce(better).ok_or(crate::linalg::Error.into())
}

/// `rows` holds the view's fitted rows, in random order, and its validation rows, for each trial.
pub(super) fn choose(
    settings: &Djsah,
    trials: &[Trial],
    rows: &[[Matrix; 2]],
) -> Result<Candidate, Error> {
    let best_width = |scaling, count, widths: &[f64]| {
        let to_distances = |rows: &[Matrix; 2]| {
            let anchors = Anchors::pick(rows[0].rows(), scaling, count);
            rows.clone().map(|rows| anchors.squared_distances(rows))
        };
        let distances: Vec<_> = rows.iter().map(to_distances).collect();
        let widths = settings.width.map_or(widths.to_vec(), |width| vec![width]);
        let choice = |width| Choice { scaling, anchors: count, width, ridge: 0.0 };
        let candidates = widths
            .into_par_iter()
            .map(|width| best_ridge(trials, &distances, choice(width), settings.ridge));
        first_best(candidates.collect::<Result<_, _>>()?, |candidate| candidate.map)
    };
    let scalings = settings.scaling.map_or(Scaling::ALL.to_vec(), |scaling| vec![scaling]);
    let few = settings.anchors.unwrap_or(FEW_ANCHORS).min(FEW_ANCHORS);
    let small = scalings.into_par_iter().map(|scaling| best_width(scaling, few, &SCALING_WIDTHS));
    let small = first_best(small.collect::<Result<_, _>>()?, |candidate| candidate.map)?;

    let mut large =
        best_width(small.choice.scaling, settings.anchors.unwrap_or(TRIAL_ANCHORS), &WIDTHS)?;
    if settings.anchors.is_none() {
        // With few rows, all of them as anchors cost little.
        let required_gain =
            if rows[0][0].len() > TRIAL_ANCHORS { MIN_ANCHOR_GAIN } else { -MIN_ANCHOR_GAIN };
        if large.map < small.map + required_gain {
            return Ok(small);
        }
        large.choice.anchors = MANY_ANCHORS;
    }
    Ok(large)
}

/// One trial's regression for one kernel, ready for any ridge.
struct Prepared {
    scatter: Mat<f64>,
    cross: Mat<f64>,
    queries: Matrix,
}

impl Prepared {
    fn new(trial: &Trial, [fitting, validation]: &[Matrix; 2], width: f64) -> Self {
        let epsilon = width * mean_distance(fitting);
        let mut features = to_features(fitting.clone(), epsilon, &[]);
        let mean = linalg::mean(features.rows());
        features.iter_mut().for_each(|row| add_scaled(row, -1.0, &mean));
        Self {
            scatter: widen(lower_gram(features.rows()).as_ref()),
            cross: widen(
                product(view(features.rows()).transpose(), view(trial.indicators.rows())).as_ref(),
            ),
            queries: to_features(validation.clone(), epsilon, &mean),
        }
    }

    fn solve(&self, ridge: f64) -> Result<Outcome, Error> {
        let regression = Regression::solve(&self.scatter, self.cross.clone(), ridge)?;
        let scores = project(self.queries.rows(), narrow(regression.classifier.transpose()).rows());
        Ok(Outcome { regression, scores })
    }
}

/// Lowers the ridge for as long as that helps.
fn best_ridge(
    trials: &[Trial],
    distances: &[[Matrix; 2]],
    choice: Choice,
    fixed: Option<f64>,
) -> Result<Candidate, Error> {
    let prepare = |(trial, distances)| Prepared::new(trial, distances, choice.width);
    let prepared: Vec<_> = trials.par_iter().zip(distances).map(prepare).collect();
    let unit =
        (prepared[0].scatter.diagonal().column_vector().sum() / trials[0].problem.rows).max(1e-6);

    let mut candidates: Vec<Candidate> = Vec::new();
    for ridge in fixed.map_or(RIDGES.map(|ridge| ridge * unit).to_vec(), |ridge| vec![ridge]) {
        let outcomes = prepared
            .par_iter()
            .map(|prepared| prepared.solve(ridge))
            .collect::<Result<Vec<_>, _>>()?;
        let map = |(trial, outcome): (&Trial, &Outcome)| {
            trial.map_against_sets(&outcome.scores, &trial.problem.labels)
        };
        let map = trials.iter().zip(&outcomes).map(map).sum::<f64>() / trials.len() as f64;
        if candidates.last().is_some_and(|last| map <= last.map) {
            break;
        }
        candidates.push(Candidate { choice: Choice { ridge, ..choice }, outcomes, map });
    }
    first_best(candidates, |candidate| candidate.map)
}
