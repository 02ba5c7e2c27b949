//! The arguments that say what to learn and what to learn from.

use pyo3::prelude::*;
use twinbit::hash::{Method, Preset, Training};
use twinbit::learn::Trainer;
use twinbit::{Dataset, NamedView, RowSource};

use crate::errors::{Failure, bad_value};
use crate::features::Features;
use crate::{arguments, labels, runtime};

/// What `Hasher._recipe` returns.
#[derive(FromPyObject)]
pub struct Recipe<'py> {
    method: Bound<'py, PyAny>,
    bits: Bound<'py, PyAny>,
    seed: Bound<'py, PyAny>,
    preset: Bound<'py, PyAny>,
    /// As `--set` takes them.
    settings: Vec<(String, String)>,
}

impl Recipe<'_> {
    pub fn trainer(&self) -> PyResult<Trainer> {
        let presets = [("default", Preset::Default), ("paper", Preset::Paper)];
        let preset = arguments::choice(&self.preset, "preset", &presets)?;
        let mut method = Method::named(&arguments::text(&self.method, "method")?, preset)
            .map_err(|cause| bad_value("method", cause))?;
        for (name, value) in &self.settings {
            method.set(name, value).map_err(Failure::from)?;
        }
        Ok(Trainer {
            method,
            bits: arguments::bits(&self.bits)?,
            seed: arguments::seed(&self.seed)?,
        })
    }
}

/// Lends `data` to `task` in the form that Hashers learn from.
pub fn with_training<T>(data: &Dataset, task: impl FnOnce(Training) -> T) -> T {
    let views: Vec<&dyn RowSource> = data.views.iter().map(|view| &*view.rows).collect();
    task(Training { views: &views, labels: data.labels.as_ref(), groups: data.groups.as_deref() })
}

/// What `_inputs.examples` returns.
#[derive(FromPyObject)]
pub struct Examples<'py> {
    /// Each view's name, its name in errors, and its rows.
    views: Vec<(String, String, Bound<'py, PyAny>)>,
    labels: Option<Bound<'py, PyAny>>,
    groups: Option<Vec<u32>>,
}

impl Examples<'_> {
    /// The checked rows. With `is_paired`, the views must have equally many.
    pub fn dataset(self, py: Python, is_paired: bool) -> PyResult<Dataset> {
        let mut views = Vec::new();
        for (_, argument, rows) in &self.views {
            views.push(Features::extract(rows, argument)?);
        }
        let counts: Vec<usize> = views.iter().map(RowSource::count).collect();
        let count = counts.first().copied().unwrap_or(0);
        if counts.iter().all(|&count| count == 0) {
            return Err(bad_value("views", "there are no rows"));
        }
        if is_paired && counts.iter().any(|&other| other != count) {
            return Err(bad_value(
                "views",
                format_args!("expected equally many rows, not {counts:?}"),
            ));
        }
        if let Some(found) = self.groups.as_ref().map(Vec::len).filter(|&found| found != count) {
            return Err(bad_value("groups", format_args!("expected {count} rows, not {found}")));
        }
        let labels = self.labels.map(|labels| labels::extract(&labels, count)).transpose()?;
        runtime::run(py, || views.iter().try_for_each(Features::check_finite))?;
        let views = self.views.into_iter().zip(views);
        let views =
            views.map(|((name, ..), rows)| NamedView { name, rows: Box::new(rows) }).collect();
        Ok(Dataset { views, labels, groups: self.groups, ..Dataset::default() })
    }
}
