//! What the user can set, and the complete weights that follow from it.

use serde::{Deserialize, Serialize};
use twinbit_core::Progress;

use super::{DjsahModel, Scaling};
use crate::method::{check_ranges, parse, parse_choice};
use crate::{DEFAULT_SEED, Error, Preset, Training};

pub(crate) const SETTINGS: &[&str] = &[
    "lambda1",
    "lambda2",
    "lambda3",
    "lambda4",
    "theta",
    "iterations",
    "codes",
    "anchors",
    "scaling",
    "width",
    "ridge",
];
/// The sums of one view take 4 m² bytes, and solving them twice that.
const MAX_ANCHORS: usize = 16_384;
const MAX_ITERATIONS: usize = 10_000;

/// How the codes B are updated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CodeStep {
    /// The paper's augmented Lagrangian step (Eq. 33, 35, 36). The objective can rise.
    Lagrangian,
    /// Exact descent, one bit at a time. With it, no step is taken that raises the objective.
    Descent,
    /// Real-valued codes, cut to signs at the end: the paper's ablation DJSAH-r.
    Relaxed,
}

/// The settings of DJSAH. Each `None` is filled in by the preset.
#[derive(Clone, Debug)]
pub struct Djsah {
    /// The length of a code, k.
    pub bits: usize,
    /// The seed for the sample, the anchors and the start.
    pub seed: u64,
    /// Validation or the paper.
    pub preset: Preset,
    /// The weight of the pairwise similarities. Zero is the ablation DJSAH-1.
    pub lambda1: Option<f64>,
    /// The weight of the class labels. Zero is the ablation DJSAH-2.
    pub lambda2: Option<f64>,
    /// The weight of the hash functions' error.
    pub lambda3: Option<f64>,
    /// The weight of the regularisation.
    pub lambda4: Option<f64>,
    /// The penalty of the Lagrangian step.
    pub theta: Option<f64>,
    /// The most iterations.
    pub iterations: Option<usize>,
    /// How the codes are updated.
    pub codes: Option<CodeStep>,
    /// The most anchors in each view, m.
    pub anchors: Option<usize>,
    /// What is done to rows before the kernel.
    pub scaling: Option<Scaling>,
    /// The kernel's width, as a multiple of the mean distance between rows and anchors.
    pub width: Option<f64>,
    /// The ridge of the hash functions, which is λ4 / λ3 in the paper.
    pub ridge: Option<f64>,
}

impl Default for Djsah {
    fn default() -> Self {
        Self {
            bits: 64,
            seed: DEFAULT_SEED,
            preset: Preset::Default,
            lambda1: None,
            lambda2: None,
            lambda3: None,
            lambda4: None,
            theta: None,
            iterations: None,
            codes: None,
            anchors: None,
            scaling: None,
            width: None,
            ridge: None,
        }
    }
}

/// Everything that the iterations need besides the sums.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Weights {
    pub bits: usize,
    pub seed: u64,
    pub lambda1: Lambda1,
    pub lambda2: f64,
    pub lambda3: f64,
    pub lambda4: f64,
    pub theta: f64,
    pub iterations: usize,
    pub codes: CodeStep,
    /// Whether each bit starts by splitting the classes in half.
    pub even_start: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Lambda1 {
    Fixed(f64),
    /// λ1 n k. Its term grows with (n k)² and that of λ2 with n k, so this keeps their balance as
    /// rows are added.
    PerBit(f64),
}

impl Weights {
    pub fn lambda1(&self, rows: f64) -> f64 {
        match self.lambda1 {
            Lambda1::Fixed(value) => value,
            Lambda1::PerBit(value) => value / (rows * self.bits as f64),
        }
    }
}

impl Djsah {
    /// All three steps of training.
    pub fn fit(&self, training: Training, progress: &dyn Progress) -> Result<DjsahModel, Error> {
        let mut sums = self.plan(training, progress)?;
        sums.add(training, progress)?;
        sums.solve()
    }

    /// Changes the setting of this name.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Error> {
        match name {
            "lambda1" => self.lambda1 = Some(parse(name, value)?),
            "lambda2" => self.lambda2 = Some(parse(name, value)?),
            "lambda3" => self.lambda3 = Some(parse(name, value)?),
            "lambda4" => self.lambda4 = Some(parse(name, value)?),
            "theta" => self.theta = Some(parse(name, value)?),
            "iterations" => self.iterations = Some(parse(name, value)?),
            "codes" => self.codes = Some(parse_choice(name, value)?),
            "anchors" => self.anchors = Some(parse(name, value)?),
            "scaling" => self.scaling = Some(parse_choice(name, value)?),
            "width" => self.width = Some(parse(name, value)?),
            "ridge" => self.ridge = Some(parse(name, value)?),
            _ => {
                return Err(Error::Setting(format!(
                    "djsah has no setting {name:?}; it has {}",
                    SETTINGS.join(", ")
                )));
            }
        }
        self.check()
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        twinbit_index::Codes::new(Vec::new(), self.bits)?;
        let count = |count: Option<usize>| count.map(|count| count as f64);
        check_ranges([
            ("lambda1", self.lambda1, 0.0, 1e12),
            ("lambda2", self.lambda2, 0.0, 1e12),
            ("lambda3", self.lambda3, 1e-12, 1e12),
            ("lambda4", self.lambda4, 1e-12, 1e12),
            ("theta", self.theta, 0.0, 1e12),
            ("width", self.width, 1e-3, 1e3),
            ("ridge", self.ridge, 1e-12, 1e12),
            ("anchors", count(self.anchors), 1.0, MAX_ANCHORS as f64),
            ("iterations", count(self.iterations), 1.0, MAX_ITERATIONS as f64),
        ])?;
        if self.lambda1 == Some(0.0) && self.lambda2 == Some(0.0) {
            return Err(Error::Setting(
                "lambda1 and lambda2 cannot both be 0: nothing would shape the codes".into(),
            ));
        }
        Ok(())
    }

    /// The weights, with the paper's for whatever is not set. It has one set for Wiki and one for
    /// its data sets with several labels a row.
    pub(super) fn weights(&self, several_labels: bool) -> Weights {
        let is_paper = self.preset == Preset::Paper;
        let (lambda1, lambda2, theta) =
            if several_labels && is_paper { (1e-1, 1e5, 1e-3) } else { (1e-3, 1e3, 1e-1) };
        Weights {
            bits: self.bits,
            seed: self.seed,
            even_start: true,
            lambda1: Lambda1::Fixed(self.lambda1.unwrap_or(lambda1)),
            lambda2: self.lambda2.unwrap_or(lambda2),
            lambda3: self.lambda3.unwrap_or(1e-3),
            lambda4: self.lambda4.unwrap_or(1e-3),
            theta: self.theta.unwrap_or(theta),
            iterations: self.iterations.unwrap_or(20),
            codes: self.codes.unwrap_or(if is_paper {
                CodeStep::Lagrangian
            } else {
                CodeStep::Descent
            }),
        }
    }
}
