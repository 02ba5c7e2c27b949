//! The streaming pass. Features enter the objective only through φφᵀ, φLᵀ and φ1, and labels only
//! through how often each set of them occurs.

use std::collections::BTreeMap;

use faer::Mat;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use twinbit_core::sealed::{Format, SealError};
use twinbit_core::{Progress, Task, Unit, pipeline, resume};

use super::DjsahModel;
use super::kernel::Kernel;
use super::settings::Weights;
use super::solver::{self, Problem, Regression};
use crate::linalg::lower_gram;
use crate::{Error, Training, model};

const FORMAT: Format = Format { name: "file of training sums", magic: *b"TWBTSUMS", version: 1 };
/// Products over this many rows are taken in `f32`, and added up in `f64`.
const CHUNK: usize = 1024;
/// The sums are offered for keeping after about this many multiplications, a few seconds' worth.
const WORK_PER_STEP: usize = 400_000_000_000;
/// With few anchors, reading the rows takes the time.
const MAX_ROWS_PER_STEP: usize = 1 << 18;

/// What was fixed before the pass.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Recipe {
    pub kernels: Vec<Kernel>,
    pub weights: Weights,
}

/// All that DJSAH needs to know of the rows that it has seen.
#[derive(Clone, Serialize, Deserialize)]
pub struct Sums {
    pub(super) recipe: Recipe,
    views: Vec<ViewSums>,
    /// Classes go by name, so that shards need not agree on their numbers or have them all.
    label_sets: BTreeMap<Vec<String>, u64>,
}

#[derive(Clone, Serialize, Deserialize)]
struct ViewSums {
    /// The lower triangle of φφᵀ, column after column.
    #[serde(with = "model::f64_bytes")]
    products: Vec<f64>,
    /// φ1.
    total: Vec<f64>,
    /// The columns of φLᵀ.
    by_class: BTreeMap<String, Vec<f64>>,
}

fn add_to<T: Copy + Into<f64>>(sums: &mut [f64], values: &[T]) {
    dispatch!(Level::new(), _ => for (sum, &value) in sums.iter_mut().zip(values) {
        *sum += value.into();
    });
}

impl ViewSums {
    fn new(anchors: usize) -> Self {
        let products = vec![0.0; anchors * (anchors + 1) / 2];
        Self { products, total: vec![0.0; anchors], by_class: BTreeMap::new() }
    }

    fn add_class(&mut self, name: &str, sums: &[f64]) {
        add_to(self.by_class.entry(name.into()).or_insert_with(|| vec![0.0; sums.len()]), sums);
    }

    /// Centres the sums, and solves the regression from features to labels.
    fn regress(&self, problem: &Problem, ridge: f64) -> Result<(Regression, Vec<f64>), Error> {
        let anchors = self.total.len();
        let mean: Vec<f64> = self.total.iter().map(|total| total / problem.rows).collect();
        let mut scatter = Mat::zeros(anchors, anchors);
        let mut products = self.products.iter();
        for column in 0..anchors {
            for (row, product) in (column..anchors).zip(&mut products) {
                scatter[(row, column)] = product - self.total[row] * mean[column];
            }
        }
        let columns: Vec<_> = problem.classes.iter().map(|class| &self.by_class[class]).collect();
        let cross = |row: usize, class: usize| {
            columns[class][row] - mean[row] * problem.class_counts[class]
        };
        let regression =
            Regression::solve(&scatter, Mat::from_fn(anchors, columns.len(), cross), ridge)?;
        Ok((regression, mean))
    }
}

impl Sums {
    pub(super) fn new(recipe: Recipe) -> Self {
        let views =
            recipe.kernels.iter().map(|kernel| ViewSums::new(kernel.anchors.count())).collect();
        Self { recipe, views, label_sets: BTreeMap::new() }
    }

    /// The number of labelled rows so far.
    pub fn rows(&self) -> u64 {
        self.label_sets.values().sum()
    }

    /// Takes in more rows, on all cores. They may bring new classes. An error changes nothing.
    pub fn add(&mut self, training: Training, progress: &dyn Progress) -> Result<(), Error> {
        training.paired_rows()?;
        let labels = training
            .labels
            .ok_or(Error::Training("djsah learns from labels, but there are none".into()))?;
        let expected: Vec<_> =
            self.recipe.kernels.iter().map(|kernel| kernel.anchors.row_width()).collect();
        let found: Vec<_> = training.views.iter().map(|view| view.width()).collect();
        if found != expected {
            return Err(Error::Training(format!(
                "the model's views have widths {expected:?}, but these have {found:?}"
            )));
        }
        let rows = labels.labelled_rows();
        let task = Task::begin(progress, "Training", rows.len(), Unit::Items);

        let sum_chunk = |chunk: &[usize]| {
            let sum_view = |(view, kernel): (usize, &Kernel)| {
                let features = kernel.features(training.gather(view, chunk)?);
                let mut total = vec![0.0; features.width()];
                let mut by_class = BTreeMap::new();
                for (&row, features) in chunk.iter().zip(features.rows().iter()) {
                    add_to(&mut total, features);
                    for &class in labels.of(row) {
                        add_to(
                            by_class.entry(class).or_insert_with(|| vec![0.0; features.len()]),
                            features,
                        );
                    }
                }
                Ok((lower_gram(features.rows()), total, by_class))
            };
            let views = self.recipe.kernels.iter().enumerate().map(sum_view);
            Ok((chunk.len(), views.collect::<Result<Vec<_>, Error>>()?))
        };
        let (mut done, mut views) =
            resume::recall(progress, "sums").unwrap_or_else(|| (0, self.views.clone()));
        task.advance(done);
        let (chunks, rows_per_step) = (rows[done..].chunks(CHUNK), self.rows_per_step());
        pipeline::for_each_in_order(chunks, sum_chunk, |chunk: Result<_, Error>| {
            let (count, chunk) = chunk?;
            for (sums, (gram, total, by_class)) in views.iter_mut().zip(chunk) {
                let mut start = 0;
                for column in 0..total.len() {
                    add_to(&mut sums.products[start..], &gram.col_as_slice(column)[column..]);
                    start += total.len() - column;
                }
                add_to(&mut sums.total, &total);
                by_class
                    .iter()
                    .for_each(|(&class, values)| sums.add_class(&labels.names()[class], values));
            }
            done += count;
            if done % rows_per_step == 0 || done == rows.len() {
                resume::keep(progress, "sums", &(done, &views));
            }
            task.advance(count);
            Ok::<_, Error>(())
        })?;
        self.views = views;
        for (set, count) in solver::count_sets(labels, &rows) {
            *self.label_sets.entry(set).or_default() += count;
        }
        Ok(())
    }

    fn rows_per_step(&self) -> usize {
        let work_per_row = |Kernel { anchors, .. }: &Kernel| {
            anchors.count() * (anchors.row_width() + anchors.count() / 2)
        };
        let work_per_row: usize = self.recipe.kernels.iter().map(work_per_row).sum();
        (WORK_PER_STEP / work_per_row.max(1)).clamp(1, MAX_ROWS_PER_STEP).next_multiple_of(CHUNK)
    }

    /// Adds the sums of other rows. Both must come from the same [plan](super::Djsah::plan).
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        if self.recipe != other.recipe {
            return Err(Error::Training(
                "sums can be merged only if they come from the same plan".into(),
            ));
        }
        for (sums, other) in self.views.iter_mut().zip(&other.views) {
            add_to(&mut sums.products, &other.products);
            add_to(&mut sums.total, &other.total);
            other.by_class.iter().for_each(|(name, values)| sums.add_class(name, values));
        }
        for (set, count) in &other.label_sets {
            *self.label_sets.entry(set.clone()).or_default() += count;
        }
        Ok(())
    }

    /// Runs the iterations. The model keeps the sums, so that it can learn from more rows later.
    pub fn solve(self) -> Result<DjsahModel, Error> {
        if self.label_sets.len() < 2 {
            return Err(Error::Training(
                "djsah needs labelled rows of at least two classes".into(),
            ));
        }
        let problem = Problem::new(&self.label_sets);
        let regress = |(sums, kernel): (&ViewSums, &Kernel)| sums.regress(&problem, kernel.ridge);
        let fitted = self.views.par_iter().zip(&self.recipe.kernels).map(regress);
        let (regressions, means): (Vec<_>, Vec<_>) =
            fitted.collect::<Result<Vec<_>, _>>()?.into_iter().unzip();
        let solution =
            solver::solve(&problem, &regressions.iter().collect::<Vec<_>>(), &self.recipe.weights)?;
        DjsahModel::new(self, problem, &regressions, &means, solution)
    }

    /// The bytes of a versioned, checksummed file.
    pub fn to_bytes(&self) -> Vec<u8> {
        FORMAT.seal(&model::pack(self))
    }

    /// Reads what [`Sums::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let sums = rmp_serde::from_slice(FORMAT.unseal(bytes)?)
            .ok()
            .filter(Self::is_consistent)
            .filter(Self::is_whole);
        Ok(sums.ok_or(SealError::Damaged)?)
    }

    /// Frees the bulk of the sums, which only further training needs.
    pub(super) fn drop_products(&mut self) {
        self.views.iter_mut().for_each(|sums| sums.products = Vec::new());
    }

    pub(super) fn is_whole(&self) -> bool {
        self.views.iter().all(|sums| !sums.products.is_empty())
    }

    pub(super) fn label_sets(&self) -> impl Iterator<Item = &Vec<String>> {
        self.label_sets.keys()
    }

    pub(super) fn is_consistent(&self) -> bool {
        let fits = |(sums, kernel): (&ViewSums, &Kernel)| {
            let anchors = kernel.anchors.count();
            kernel.is_consistent()
                && [0, anchors * (anchors + 1) / 2].contains(&sums.products.len())
                && sums.by_class.values().chain([&sums.total]).all(|values| values.len() == anchors)
                && self.label_sets().flatten().all(|class| sums.by_class.contains_key(class))
        };
        (1..=twinbit_index::MAX_BITS).contains(&self.recipe.weights.bits)
            && !self.views.is_empty()
            && self.views.len() == self.recipe.kernels.len()
            && self.views.iter().zip(&self.recipe.kernels).all(fits)
    }
}
