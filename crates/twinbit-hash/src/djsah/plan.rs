//! Fixes the features and the weights from a seeded sample.

use twinbit_core::{Progress, Task, Unit, resume, split};

use super::kernel::{Anchors, Kernel};
use super::sums::Recipe;
use super::trial::Trial;
use super::tuning::{self, Choice};
use super::{Djsah, METHOD, Scaling, Sums, balance};
use crate::{Error, Preset, Training};

const PAPER_ANCHORS: usize = 500;
/// The mean distance and the mean features are taken over this many rows.
const CALIBRATION_ROWS: usize = 2000;
/// The sample is dealt into this many folds of at most so many rows. One fold validates the others.
const FOLDS: usize = 4;
const FOLD_ROWS: usize = 1500;
/// Up to this many rows, one fold's verdict is too noisy, so each fold takes its turn.
const CROSS_VALIDATION_ROWS: usize = 4000;
/// Fewer rows in a fold cannot tell good settings from luck.
const MIN_FOLD_ROWS: usize = 8;

impl Djsah {
    /// Chooses anchors, widths and weights, and returns sums of no rows yet. It reads a few thousand
    /// rows, however many there are.
    pub fn plan(&self, training: Training, progress: &dyn Progress) -> Result<Sums, Error> {
        self.check()?;
        let (labels, rows) = training.labelled(METHOD)?;
        let mut rng = fastrand::Rng::with_seed(self.seed);
        let mut weights = self.weights(rows.iter().any(|&row| labels.of(row).len() > 1));

        let anchors = self.anchors.unwrap_or(PAPER_ANCHORS);
        let is_paper = self.preset == Preset::Paper;
        let wanted = if is_paper { CALIBRATION_ROWS } else { FOLDS * FOLD_ROWS }.max(2 * anchors);
        let sizes = [rows.len().min(wanted).div_ceil(FOLDS); FOLDS];
        let folds = split::deal(&rows, training.groups, sizes, &mut rng);
        let mut shuffled = |mut rows: Vec<usize>| {
            rng.shuffle(&mut rows);
            rows
        };
        let sample = shuffled(folds.concat());

        let plain = Choice {
            scaling: self.scaling.unwrap_or(Scaling::None),
            anchors,
            width: self.width.unwrap_or(1.0),
            ridge: self.ridge.unwrap_or(weights.lambda4 / weights.lambda3),
        };
        let mut choices = vec![plain; training.views.len()];
        if !is_paper && folds.iter().all(|fold| fold.len() >= MIN_FOLD_ROWS) {
            let task = Task::begin(progress, "Choosing settings", choices.len() + 1, Unit::Steps);
            let turns = if rows.len() <= CROSS_VALIDATION_ROWS { FOLDS } else { 1 };
            let turn = |fold: usize| {
                [[&folds[..fold], &folds[fold + 1..]].concat().concat(), folds[fold].clone()]
                    .map(&mut shuffled)
            };
            let turns: Vec<[Vec<usize>; 2]> = (0..turns).map(turn).collect();
            let trials: Vec<_> = turns
                .iter()
                .map(|[fitting, validation]| Trial::new(labels, fitting, validation))
                .collect();
            let mut outcomes = Vec::new();
            for (view, choice) in choices.iter_mut().enumerate() {
                let gather = |[fitting, validation]: &[Vec<usize>; 2]| {
                    Ok([training.gather(view, fitting)?, training.gather(view, validation)?])
                };
                let best = resume::step(progress, &format!("settings of view {view}"), || {
                    let rows = turns.iter().map(gather).collect::<Result<Vec<_>, Error>>()?;
                    tuning::choose(self, &trials, &rows)
                })?;
                *choice = best.choice;
                outcomes.push(best.outcomes);
                task.advance(1);
            }
            let balance = || balance::choose(weights, self.lambda1.is_none(), &trials, &outcomes);
            weights = resume::step(progress, "balance", balance)?;
        }

        let kernel = |(view, choice): (usize, Choice)| {
            let sample = training.gather(view, &sample)?;
            let anchors = Anchors::pick(sample.rows(), choice.scaling, choice.anchors);
            let calibration =
                sample.rows().chunks(CALIBRATION_ROWS).next().unwrap_or(sample.rows());
            Ok(Kernel::new(anchors, calibration, choice.width, choice.ridge))
        };
        let kernels = choices.into_iter().enumerate().map(kernel).collect::<Result<_, Error>>()?;
        Ok(Sums::new(Recipe { kernels, weights }))
    }
}
