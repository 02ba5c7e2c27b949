//! Runs an evaluation. `twinbit.evaluate` wraps it.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use twinbit::eval::{self, Cell, Evaluation, Protocol, Sweep};
use twinbit::formats::matrices::is_matrix_archive;
use twinbit::learn::{Source, save_report};

use crate::arguments::{self, integer, optional};
use crate::collection::{self, Collection};
use crate::embedder_choice::{EmbedderArguments, EmbedderChoice};
use crate::errors::Failure;
use crate::progress::progress;
use crate::record::record;
use crate::runtime;
use crate::training::{Examples, Recipe};

type Any<'py> = Bound<'py, PyAny>;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Plan<'py> {
    methods: Vec<Recipe<'py>>,
    bits: Vec<Any<'py>>,
    protocol: Any<'py>,
    top: Option<Any<'py>>,
    queries: Option<Any<'py>>,
    runs: Any<'py>,
    seed: Any<'py>,
    sweeps: Vec<(String, Vec<String>)>,
}

impl Plan<'_> {
    fn evaluation(self) -> PyResult<Evaluation> {
        let protocols = [Protocol::HeldOut, Protocol::Paper].map(|known| (known.name(), known));
        let methods = self.methods.iter().map(|recipe| Ok(recipe.trainer()?.method));
        let evaluation = Evaluation {
            methods: methods.collect::<PyResult<_>>()?,
            bits: self.bits.iter().map(arguments::bits).collect::<PyResult<_>>()?,
            protocol: arguments::choice(&self.protocol, "protocol", &protocols)?,
            top: optional(self.top, |top| integer(top, "top", 1..=u32::MAX as usize))?,
            queries: optional(self.queries, |count| integer(count, "queries", 1..=usize::MAX))?,
            runs: integer(&self.runs, "runs", 1..=u16::MAX.into())?,
            seed: arguments::seed(&self.seed)?,
            sweeps: self.sweeps.into_iter().map(|(name, values)| Sweep { name, values }).collect(),
        };
        evaluation.check().map_err(Failure::from)?;
        Ok(evaluation)
    }
}

#[pyclass(frozen, module = "twinbit._native")]
pub struct Results(eval::Results);

#[pymethods]
impl Results {
    #[staticmethod]
    fn of_rows(
        py: Python,
        plan: Plan,
        examples: Examples,
        first_query: Option<Any>,
    ) -> PyResult<Self> {
        let (evaluation, mut data) = (plan.evaluation()?, examples.dataset(py, true)?);
        let rows = 1..=data.views[0].rows.count() - 1;
        data.first_query = optional(first_query, |row| integer(row, "first_query", rows))?;
        runtime::run(py, || Ok(Self(evaluation.run(&data, &*progress())?)))
    }

    #[staticmethod]
    fn of_path(
        py: Python,
        plan: Plan,
        path: PathBuf,
        embedder: EmbedderArguments,
    ) -> PyResult<Self> {
        let (evaluation, embedder) = (plan.evaluation()?, embedder.choice()?);
        runtime::run(py, || {
            let source = match embedder {
                _ if is_matrix_archive(&path) => Source::Archive(path),
                _ if path.is_dir() => {
                    Source::Collection(collection::open(&path, None, embedder)?.into())
                }
                EmbedderChoice::Classic(options) => Source::ClassicTable { path, options },
                EmbedderChoice::Siglip(model) => Source::Table { path, model },
                EmbedderChoice::Unstated => Source::Table { path, model: None },
            };
            Ok(Self(source.evaluate(&evaluation, &*progress())?))
        })
    }

    #[staticmethod]
    fn of_collection(py: Python, plan: Plan, collection: &Collection) -> PyResult<Self> {
        let evaluation = plan.evaluation()?;
        runtime::run(py, || {
            let source = Source::Collection(collection.reopen()?.into());
            Ok(Self(source.evaluate(&evaluation, &*progress())?))
        })
    }

    fn cells<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        self.0.cells.iter().map(|one| cell(py, one)).collect()
    }

    fn notes(&self) -> Vec<String> {
        self.0.notes.clone()
    }

    fn summary(&self) -> String {
        self.0.summary()
    }

    fn table(&self) -> Vec<Vec<String>> {
        self.0.table()
    }

    fn save_report(&self, path: &Any, title: &Any) -> PyResult<()> {
        let (py, title) = (path.py(), arguments::text(title, "title")?);
        let path = arguments::path(path, "path")?;
        runtime::run(py, || Ok(save_report(&path, &self.0, &title)?))
    }
}

fn cell<'py>(py: Python<'py>, cell: &Cell) -> PyResult<Bound<'py, PyDict>> {
    let mean = cell.mean();
    record!(py;
        method = cell.subject.method,
        bits = cell.subject.bits,
        view = &cell.from,
        target = &cell.to,
        scoring = cell.scoring.name(),
        map = mean.map,
        map_std = cell.spread(),
        maps = cell.runs.iter().map(|run| run.map).collect::<Vec<_>>(),
        recall_at_1 = mean.recall[0],
        recall_at_5 = mean.recall[1],
        recall_at_10 = mean.recall[2],
        settings = &cell.subject.settings,
        training_seconds = cell.training_seconds,
        encoding_seconds = cell.encoding_seconds,
    )
}
