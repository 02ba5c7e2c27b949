//! Semantic Cross-Media Hashing (SCMH), which learns from pairs and needs no labels.
//!
//! Each view is reduced to its principal components. One Gaussian RBM covers all views side by
//! side. Clamping one view and taking the mean of the others translates it, and that translation is
//! then fine-tuned by back-propagation. A query is translated into the searched view, and hashed
//! with that view's own hash function.

mod coder;
mod model;
mod network;
mod rbm;

use rayon::prelude::*;
use twinbit_core::{Matrix, Progress, Task, Unit, resume};

pub use self::coder::Hash;
use self::coder::{Coder, shared_directions, unit_projection};
pub use self::model::ScmhModel;
use self::model::ViewModel;
use self::network::{BATCH, Backpropagation};
use self::rbm::{Rbm, Visible};
use crate::linalg::{self, beside, pca};
use crate::method::{check_ranges, parse, parse_choice};
use crate::{DEFAULT_SEED, Error, Training};

/// The method's name.
pub const METHOD: &str = "scmh";
pub(crate) const SETTINGS: &[&str] =
    &["hash", "components", "hidden", "iterations", "tuning", "noise", "sharing"];
/// A model is fitted on a sample of at most this many pairs, and this many values.
const MAX_TRAINING_ROWS: usize = 20_000;
const MAX_TRAINING_VALUES: usize = 50_000_000;
/// Components are divided by the square root of their standard deviation.
const WHITENING: f64 = 0.5;
/// By default there are 60 passes over the rows, or as many as give about this many steps.
const STEPS: std::ops::RangeInclusive<usize> = 300..=5000;

/// The settings of SCMH.
#[derive(Clone, Debug)]
pub struct Scmh {
    /// The length of a code.
    pub bits: usize,
    /// The seed.
    pub seed: u64,
    /// Which hash makes the codes.
    pub hash: Hash,
    /// The most principal components of a view.
    pub components: usize,
    /// The RBM's hidden units.
    pub hidden: usize,
    /// Passes of contrastive divergence. By default they suit the number of rows.
    pub iterations: Option<usize>,
    /// Passes of fine-tuning, likewise. With none, the RBM translates as it is.
    pub tuning: Option<usize>,
    /// The standard deviation of the noise on the inputs during fine-tuning.
    pub noise: f32,
    /// The power of its correlation that weights a shared direction. Semantic Hashing has no use for it.
    pub sharing: f64,
}

impl Default for Scmh {
    fn default() -> Self {
        Self {
            bits: 64,
            seed: DEFAULT_SEED,
            hash: Hash::Itq,
            components: 128,
            hidden: 256,
            iterations: None,
            tuning: None,
            noise: 0.7,
            sharing: 3.0,
        }
    }
}

impl Scmh {
    /// Changes the setting of this name.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Error> {
        match name {
            "hash" => self.hash = parse_choice(name, value)?,
            "components" => self.components = parse(name, value)?,
            "hidden" => self.hidden = parse(name, value)?,
            "iterations" => self.iterations = Some(parse(name, value)?),
            "tuning" => self.tuning = Some(parse(name, value)?),
            "noise" => self.noise = parse(name, value)?,
            "sharing" => self.sharing = parse(name, value)?,
            _ => {
                return Err(Error::Setting(format!(
                    "scmh has no setting {name:?}; it has {}",
                    SETTINGS.join(", ")
                )));
            }
        }
        self.check()
    }

    fn check(&self) -> Result<(), Error> {
        twinbit_index::Codes::new(Vec::new(), self.bits)?;
        check_ranges([
            ("components", Some(self.components as f64), 1.0, 4096.0),
            ("hidden", Some(self.hidden as f64), 1.0, 16_384.0),
            ("iterations", self.iterations.map(|passes| passes as f64), 0.0, 1e5),
            ("tuning", self.tuning.map(|passes| passes as f64), 0.0, 1e5),
            ("noise", Some(self.noise.into()), 0.0, 100.0),
            ("sharing", Some(self.sharing), 0.0, 100.0),
        ])
    }

    /// Returns the model, and the error of its translations in each pass of fine-tuning. A row of
    /// zeros stands for an item without features, and is left out along with its partners.
    pub fn fit(
        &self,
        training: Training,
        progress: &dyn Progress,
    ) -> Result<(ScmhModel, Vec<f64>), Error> {
        self.check()?;
        let mut rng = fastrand::Rng::with_seed(self.seed);
        let width: usize = training.views.iter().map(|view| view.width()).sum();
        let count = MAX_TRAINING_ROWS.min(MAX_TRAINING_VALUES / width.max(1));
        let views =
            training.gather_all(&linalg::sample(training.paired_rows()?, count, &mut rng))?;
        let has_features =
            |&row: &usize| views.iter().all(|view| !twinbit_core::vector::is_zero(view.row(row)));
        let rows: Vec<usize> = (0..views[0].len()).filter(has_features).collect();
        if views.len() < 2 || rows.len() < 2 {
            return Err(Error::Training(
                "scmh learns from pairs: it needs two views, and two rows with features in both"
                    .into(),
            ));
        }
        let task = Task::begin(progress, "Learning from pairs", 2 + views.len(), Unit::Steps);
        let (mut reductions, mut reduced) = (Vec::new(), Vec::new());
        for view in views {
            let view = if rows.len() == view.len() { view } else { view.rows().select(&rows) };
            let reduce = |rng: &mut _| pca(view.rows(), self.components, WHITENING, rng);
            let step = format!("axes of view {}", reduced.len());
            let reduction = resume::random_step(progress, &step, &mut rng, reduce)?;
            reduced.push(reduction.apply(view.rows()));
            reductions.push(reduction);
        }
        task.advance(1);

        let steps_a_pass = rows.len().div_ceil(BATCH);
        let passes = (60 * steps_a_pass).clamp(*STEPS.start(), *STEPS.end()).div_ceil(steps_a_pass);
        let joined = beside(&reduced.iter().map(Matrix::rows).collect::<Vec<_>>());
        let rbm = resume::random_step(progress, "joint model", &mut rng, |rng| {
            let passes = self.iterations.unwrap_or(passes);
            Ok::<_, Error>(Rbm::train(joined.rows(), Visible::Gaussian, self.hidden, passes, rng))
        })?;
        task.advance(1);

        let seeds: Vec<u64> = reduced.iter().map(|_| rng.u64(..)).collect();
        let fit_view = |(view, (reduction, seed))| {
            let (mut rng, own): (_, &Matrix) = (fastrand::Rng::with_seed(seed), &reduced[view]);
            let start: usize = reduced[..view].iter().map(Matrix::width).sum();
            let (own_units, other_units): (Vec<usize>, Vec<usize>) =
                (0..joined.width()).partition(|unit| (start..start + own.width()).contains(unit));
            let others = Matrix::from_fn(joined.len(), other_units.len(), |row, column| {
                joined.row(row)[other_units[column]]
            });

            let mut translator = vec![rbm.up_from(&own_units), rbm.down_to(&other_units)];
            let tuning = Backpropagation {
                epochs: self.tuning.unwrap_or(passes),
                rate: 3e-3,
                decay: 0.1,
                noise: &[self.noise],
            };
            let errors = tuning.train(&mut translator, own.rows(), others.rows(), &mut rng);

            let directions = match self.hash {
                Hash::Semantic => {
                    Matrix::from_fn(own.width(), own.width(), |i, j| f32::from(u8::from(i == j)))
                }
                _ => shared_directions(own, &others, self.sharing)?,
            };
            let coder = Coder::fit(
                self.hash,
                &unit_projection(own.rows(), &directions),
                self.bits,
                passes,
                &mut rng,
            )?;
            task.advance(1);
            Ok((ViewModel { reduction, translator, directions, coder }, errors))
        };
        let fitted = reductions.into_par_iter().zip(seeds).enumerate().map(fit_view);
        let (views, errors): (Vec<_>, Vec<Vec<f64>>) =
            resume::step(progress, "translators", || fitted.collect::<Result<_, Error>>())?;
        let objective =
            (0..errors[0].len()).map(|pass| errors.iter().map(|view| view[pass]).sum()).collect();
        Ok((ScmhModel { bits: self.bits, views }, objective))
    }
}
