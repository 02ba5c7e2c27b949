//! A fitted model of any method. `twinbit.Hasher` puts the settings around it.

use numpy::PyArray2;
use pyo3::prelude::*;
use pyo3::types::PyString;
use twinbit::hash::model::{self, ModelFile};
use twinbit::hash::{self, Fit, Hasher, Method, Training};
use twinbit::learn::{ModelOutput, load_model, note_on_unlabelled};
use twinbit::{Dataset, Matrix, RowSource, Rows};

use crate::errors::{Failure, bad_value};
use crate::features::Features;
use crate::progress::progress;
use crate::training::{Examples, Recipe, with_training};
use crate::{arguments, arrays, runtime};

type Array<'py, T> = Bound<'py, PyArray2<T>>;
/// The model, the training rows' codes, the objective, the settings that were used, and a warning.
pub type Fitted<'py> =
    (Model, Option<Array<'py, u8>>, Vec<f64>, Vec<(String, String)>, Option<String>);

#[pyclass(frozen, module = "twinbit._native")]
pub struct Model {
    hasher: Box<dyn Hasher>,
    #[pyo3(get)]
    views: Vec<String>,
}

impl From<ModelFile> for Model {
    fn from(file: ModelFile) -> Self {
        Self { hasher: file.model, views: file.views }
    }
}

#[pymethods]
impl Model {
    /// Reads the bytes of a model file.
    #[new]
    fn new(py: Python, data: &[u8]) -> PyResult<Self> {
        runtime::run_sized(py, data.len(), || Ok(model::from_bytes(data)?.into()))
    }

    fn __getnewargs__(&self, py: Python) -> PyResult<(Vec<u8>,)> {
        runtime::run(py, || Ok((self.to_bytes(),)))
    }

    #[staticmethod]
    fn load(py: Python, path: &Bound<PyAny>) -> PyResult<Self> {
        let path = arguments::path(path, "path")?;
        runtime::run(py, || Ok(load_model(&path)?.into()))
    }

    fn save(&self, py: Python, path: &Bound<PyAny>) -> PyResult<()> {
        let path = arguments::path(path, "path")?;
        runtime::run(py, || Ok(ModelOutput::new(&path)?.save(&*self.hasher, &self.views)?))
    }

    #[staticmethod]
    fn fit<'py>(py: Python<'py>, recipe: Recipe, examples: Examples) -> PyResult<Fitted<'py>> {
        let trainer = recipe.trainer()?;
        let data = examples.dataset(py, !matches!(trainer.method, Method::Additive))?;
        fitted(py, data, |training| {
            trainer.method.fit(trainer.bits, trainer.seed, training, &*progress())
        })
    }

    /// A new model that has learned `examples` too.
    fn continued<'py>(&self, py: Python<'py>, examples: Examples) -> PyResult<Fitted<'py>> {
        let mut data = examples.dataset(py, true)?;
        let found: Vec<usize> = data.views.iter().map(|view| view.rows.width()).collect();
        if found != self.widths() {
            let cause = format_args!("expected {:?} columns, not {found:?}", self.widths());
            return Err(bad_value("views", cause));
        }
        data.views.iter_mut().zip(&self.views).for_each(|(view, name)| view.name.clone_from(name));
        fitted(py, data, |training| {
            Fit::continued(model::from_bytes(&self.to_bytes())?.model, training, &*progress())
        })
    }

    #[getter]
    fn method(&self) -> &'static str {
        self.hasher.method()
    }

    #[getter]
    fn bits(&self) -> usize {
        self.hasher.bits()
    }

    #[getter]
    fn widths(&self) -> Vec<usize> {
        self.hasher.widths()
    }

    /// The columns of one view. Errors call it `name`.
    fn width(&self, view: &Bound<PyAny>, name: &str) -> PyResult<usize> {
        Ok(self.widths()[self.view_number(view, name)?])
    }

    fn encode<'py>(
        &self,
        rows: &Bound<'py, PyAny>,
        view: &Bound<PyAny>,
    ) -> PyResult<Array<'py, u8>> {
        let view = self.view_number(view, "view")?;
        // Additive codes are searched for, which costs more than a product.
        let work_per_row = 64 * self.bits() * self.bits();
        self.map_rows(rows, view, work_per_row, |rows| {
            let codes = self.hasher.encode(view, rows)?;
            Ok((codes.code_bytes(), codes.into_bytes()))
        })
    }

    fn probe<'py>(
        &self,
        rows: &Bound<'py, PyAny>,
        view: &Bound<PyAny>,
        target: &Bound<PyAny>,
    ) -> PyResult<Array<'py, f32>> {
        let (view, target) = (self.view_number(view, "view")?, self.view_number(target, "target")?);
        self.map_rows(rows, view, 0, |rows| self.hasher.probe(view, target, rows).map(flat))
    }

    fn refine<'py>(
        &self,
        rows: &Bound<'py, PyAny>,
        view: &Bound<PyAny>,
        target: &Bound<PyAny>,
    ) -> PyResult<Array<'py, f32>> {
        let (view, target) = (self.view_number(view, "view")?, self.view_number(target, "target")?);
        self.map_rows(rows, view, 0, |rows| self.hasher.refine(view, target, rows).map(flat))
    }
}

impl Model {
    fn to_bytes(&self) -> Vec<u8> {
        model::to_bytes(&*self.hasher, &self.views.iter().map(String::as_str).collect::<Vec<_>>())
    }

    /// A view by its number or its name. A model of one view can do without either.
    fn view_number(&self, view: &Bound<PyAny>, name: &str) -> PyResult<usize> {
        if view.is_instance_of::<PyString>() {
            let choices: Vec<_> = self.views.iter().map(String::as_str).zip(0..).collect();
            return arguments::choice(view, name, &choices);
        }
        match self.views.len() {
            1 if view.is_none() => Ok(0),
            _ if view.is_none() => {
                Err(bad_value(name, format_args!("name one of {:?}, or its number", self.views)))
            }
            views => arguments::integer(view, name, 0..=views - 1),
        }
    }

    /// Joins what `map` makes of each block of `rows`: a width, and values of that width.
    fn map_rows<'py, T: numpy::Element>(
        &self,
        rows: &Bound<'py, PyAny>,
        view: usize,
        extra_work_per_row: usize,
        map: impl Fn(Rows) -> Result<(usize, Vec<T>), hash::Error> + Sync,
    ) -> PyResult<Array<'py, T>> {
        let (py, rows) = (rows.py(), Features::extract(rows, "rows")?);
        let (count, found, expected) = (rows.count(), rows.width(), self.widths()[view]);
        if found != expected {
            let cause = format_args!("view {view} has {expected} columns, not {found}");
            return Err(bad_value("rows", cause));
        }
        let work = count.saturating_mul(found * self.bits().max(1024) + extra_work_per_row);
        let (mut width, mut values) = (0, Vec::new());
        runtime::run_sized(py, work, || {
            rows.for_each_block(|block| {
                let mut more;
                (width, more) = map(block).map_err(Failure::from)?;
                let room = values.try_reserve_exact(count.saturating_mul(width) - values.len());
                room.map_err(|_| Failure::argument("rows", "the result would not fit in memory"))?;
                values.append(&mut more);
                Ok(())
            })
        })?;
        arrays::matrix(py, [count, width], values)
    }
}

fn flat(matrix: Matrix) -> (usize, Vec<f32>) {
    (matrix.width(), matrix.into_values())
}

fn fitted(
    py: Python<'_>,
    data: Dataset,
    fit: impl FnOnce(Training) -> Result<Fit, hash::Error> + Send,
) -> PyResult<Fitted<'_>> {
    let fit = runtime::run(py, || Ok(with_training(&data, fit)?))?;
    let note = data.labels.as_ref().and_then(note_on_unlabelled);
    to_python(py, fit, data.views.into_iter().map(|view| view.name).collect(), note)
}

pub fn to_python(
    py: Python<'_>,
    fit: Fit,
    views: Vec<String>,
    note: Option<String>,
) -> PyResult<Fitted<'_>> {
    let Fit { model, codes, objective, settings } = fit;
    let codes = codes
        .map(|codes| arrays::matrix(py, [codes.len(), codes.code_bytes()], codes.into_bytes()));
    Ok((Model { hasher: model, views }, codes.transpose()?, objective, settings, note))
}
