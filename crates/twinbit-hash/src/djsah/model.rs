//! The fitted hash functions: sgn(Pₜ φ(x)), with Pₜ kept as a classifier times the classes' codes.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use twinbit_core::vector::{add_scaled, dot};
use twinbit_core::{Labels, Matrix, Rows};
use twinbit_index::Codes;

use super::solver::{Problem, Regression, Solution};
use super::{METHOD, Sums};
use crate::hasher::{check_rows, check_view};
use crate::linalg::{narrow, project};
use crate::model::{self, Stored};
use crate::{Error, Fit, Hasher};

/// Rows are encoded this many at a time, which bounds the memory for their features.
const CHUNK: usize = 256;

/// A fitted DJSAH model.
#[derive(Serialize, Deserialize)]
pub struct DjsahModel {
    sums: Sums,
    classes: Vec<String>,
    /// The share of the rows that have each class.
    shares: Vec<f32>,
    classifiers: Vec<Classifier>,
    /// V, with a row for each bit.
    class_codes: Matrix,
    /// The learned code of each label set, in the order of the sums.
    #[serde(with = "serde_bytes")]
    set_codes: Vec<u8>,
    objective: Vec<f64>,
}

/// Estimates each class's indicator, less its share.
#[derive(Serialize, Deserialize)]
struct Classifier {
    weights: Matrix,
    bias: Vec<f32>,
}

impl DjsahModel {
    pub(super) fn new(
        sums: Sums,
        problem: Problem,
        regressions: &[Regression],
        means: &[Vec<f64>],
        solution: Solution,
    ) -> Result<Self, Error> {
        let classifier = |(regression, mean): (&Regression, &Vec<f64>)| {
            let weights = narrow(regression.classifier.transpose());
            let mean: Vec<f32> = mean.iter().map(|&value| value as f32).collect();
            Classifier {
                bias: weights.rows().iter().map(|row| -dot(row, &mean)).collect(),
                weights,
            }
        };
        let classifiers: Vec<_> = regressions.iter().zip(means).map(classifier).collect();
        let class_codes = narrow(solution.class_codes.as_ref());
        let is_broken = |matrix: &Matrix| matrix.rows().first_non_finite().is_some();
        if is_broken(&class_codes)
            || classifiers.iter().any(|classifier| is_broken(&classifier.weights))
        {
            return Err(crate::linalg::Error.into());
        }
        Ok(Self {
            sums,
            shares: problem
                .class_counts
                .iter()
                .map(|count| (count / problem.rows) as f32)
                .collect(),
            classes: problem.classes,
            classifiers,
            class_codes,
            set_codes: Codes::from_signs(narrow(solution.codes.transpose()).rows())?.into_bytes(),
            objective: solution.objective,
        })
    }

    /// The classes that it has seen, in alphabetical order.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The objective after each iteration.
    pub fn objective(&self) -> &[f64] {
        &self.objective
    }

    /// Its sums. [Add](Sums::add) rows to them and [solve](Sums::solve) again to get the model of
    /// all rows, old and new. Its codes then differ, so stored codes must be made again.
    pub fn into_sums(self) -> Result<Sums, Error> {
        let refusal =
            || Error::Training("this model has dropped its sums, so it cannot learn more".into());
        Some(self.sums).filter(Sums::is_whole).ok_or_else(refusal)
    }

    /// The learned codes B of rows with `labels`. Label sets that training did not see get zeros.
    pub fn learned_codes(&self, labels: &Labels) -> Result<Codes, Error> {
        let unseen = vec![0; self.bits().div_ceil(8)];
        let learned: BTreeMap<_, _> =
            self.sums.label_sets().zip(self.set_codes.chunks(unseen.len())).collect();
        let code = |set: &Vec<usize>| learned.get(&labels.named(set)).copied().unwrap_or(&unseen);
        let codes: Vec<&[u8]> = labels.sets().iter().map(code).collect();
        let bytes = (0..labels.len()).flat_map(|row| codes[labels.set_of(row)]).copied();
        Ok(Codes::new(bytes.collect(), self.bits())?)
    }

    /// The model with all that goes with it, for training rows with `labels`.
    pub fn into_fit(self, labels: Option<&Labels>) -> Result<Fit, Error> {
        let (weights, kernels) = (&self.sums.recipe.weights, &self.sums.recipe.kernels);
        let per_view = |describe: fn(&super::kernel::Kernel) -> String| {
            kernels.iter().map(describe).collect::<Vec<_>>().join("/")
        };
        let settings = [
            ("scaling", per_view(|kernel| format!("{:?}", kernel.anchors.scaling).to_lowercase())),
            ("anchors", per_view(|kernel| kernel.anchors.count().to_string())),
            ("width", per_view(|kernel| kernel.width.to_string())),
            ("ridge", per_view(|kernel| format!("{:.1e}", kernel.ridge))),
            ("lambda1", format!("{:.1e}", weights.lambda1(self.sums.rows() as f64))),
            ("lambda2", format!("{:.1e}", weights.lambda2)),
        ];
        Ok(Fit {
            codes: labels.map(|labels| self.learned_codes(labels)).transpose()?,
            objective: self.objective.clone(),
            settings: settings.map(|(name, value)| (name.into(), value)).into(),
            model: Box::new(self),
        })
    }

    /// `finish` applied to the class scores of `rows`, a chunk at a time.
    fn map_scores<T: Send>(
        &self,
        view: usize,
        rows: Rows,
        finish: impl Fn(Matrix) -> Vec<T> + Sync,
    ) -> Result<Vec<T>, Error> {
        check_rows(&self.widths(), view, rows)?;
        let Classifier { weights, bias } = &self.classifiers[view];
        let chunk = |rows: Rows| {
            let features = self.sums.recipe.kernels[view].features(rows.to_matrix());
            let mut scores = project(features.rows(), weights.rows());
            scores.iter_mut().for_each(|row| add_scaled(row, 1.0, bias));
            finish(scores)
        };
        Ok(rows.chunks(CHUNK).collect::<Vec<_>>().into_par_iter().flat_map_iter(chunk).collect())
    }

    /// Pₜ φ(x).
    fn project(&self, view: usize, target: usize, rows: Rows) -> Result<Matrix, Error> {
        check_view(&self.widths(), target)?;
        let mut projected = Matrix::with_capacity(rows.len(), self.bits());
        projected.push(&self.map_scores(view, rows, |scores| {
            project(scores.rows(), self.class_codes.rows()).into_values()
        })?);
        Ok(projected)
    }
}

impl Hasher for DjsahModel {
    fn method(&self) -> &'static str {
        METHOD
    }

    fn bits(&self) -> usize {
        self.class_codes.len()
    }

    fn widths(&self) -> Vec<usize> {
        self.sums.recipe.kernels.iter().map(|kernel| kernel.anchors.row_width()).collect()
    }

    fn encode(&self, view: usize, rows: Rows) -> Result<Codes, Error> {
        Ok(Codes::from_signs(self.project(view, view, rows)?.rows())?)
    }

    fn probe(&self, view: usize, target: usize, rows: Rows) -> Result<Matrix, Error> {
        self.project(view, target, rows)
    }

    fn refine(&self, view: usize, target: usize, rows: Rows) -> Result<Matrix, Error> {
        self.project(view, target, rows)
    }

    fn familiarity(&self, view: usize, rows: Rows) -> Result<Option<Vec<f32>>, Error> {
        let best_lift = |scores: &[f32]| {
            let lifts = scores.iter().zip(&self.shares).filter(|&(_, &share)| share < 1.0);
            lifts.map(|(score, share)| score / (1.0 - share)).fold(0.0, f32::max)
        };
        self.map_scores(view, rows, |scores| scores.rows().iter().map(best_lift).collect())
            .map(Some)
    }

    fn drop_training_state(&mut self) {
        self.sums.drop_products();
    }

    fn parameters(&self) -> Vec<u8> {
        model::pack(self)
    }
}

impl Stored for DjsahModel {
    fn is_consistent(&self) -> bool {
        let (classes, kernels) = (self.classes.len(), &self.sums.recipe.kernels);
        let fits =
            |(Classifier { weights, bias }, kernel): (&Classifier, &super::kernel::Kernel)| {
                (weights.len(), weights.width(), bias.len())
                    == (classes, kernel.anchors.count(), classes)
            };
        self.sums.is_consistent()
            && (self.bits(), self.class_codes.width()) == (self.sums.recipe.weights.bits, classes)
            && self.set_codes.len() == self.sums.label_sets().count() * self.bits().div_ceil(8)
            && self.classifiers.len() == kernels.len()
            && self.classifiers.iter().zip(kernels).all(fits)
    }
}
