//! A collection. `twinbit.Collection` wraps it.

mod options;
mod results;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use twinbit::embed::siglip::DEFAULT_MODEL;
use twinbit::formats::matrices::MatrixRef;
use twinbit::{DuplicateGroup, DuplicateOptions, ExportOptions, Item, Query, RowSource, View};

use self::results::Record;
use crate::arguments::{self, optional, text};
use crate::embedder_choice::{EmbedderArguments, EmbedderChoice};
use crate::errors::bad_value;
use crate::features::Features;
use crate::progress::progress;
use crate::runtime;
use crate::training::Recipe;

type Any<'py> = Bound<'py, PyAny>;
/// The hits, and the warnings.
type Found<'py> = (Vec<Record<'py>>, Vec<String>);

/// Its kind, and its members' paths or texts.
type Group = (&'static str, Vec<OsString>);

#[pyclass(frozen, module = "twinbit._native")]
pub struct Collection {
    inner: twinbit::Collection,
    store: Option<PathBuf>,
    embedder: EmbedderChoice,
}

/// The collection of `folder`, with nothing cached.
pub fn open(
    folder: &Path,
    store: Option<&Path>,
    embedder: EmbedderChoice,
) -> twinbit::Result<twinbit::Collection> {
    let collection = match store {
        Some(store) => twinbit::Collection::with_store(folder, store),
        None => twinbit::Collection::new(folder),
    }?;
    let is_classic = || collection.info().is_ok_and(|info| info.model == "classic");
    Ok(match embedder {
        EmbedderChoice::Classic(options) => collection.with_classic(options),
        EmbedderChoice::Siglip(Some(model)) => collection.with_model(&model),
        EmbedderChoice::Siglip(None) if is_classic() => collection.with_model(DEFAULT_MODEL),
        _ => collection,
    })
}

#[pymethods]
impl Collection {
    #[new]
    fn new(
        folder: &Any,
        store: Option<Any>,
        embedder: EmbedderArguments,
        create: &Any,
    ) -> PyResult<Self> {
        let (py, folder) = (folder.py(), arguments::path(folder, "folder")?);
        let store = optional(store, |store| arguments::path(store, "store"))?;
        let store = store.map(|store| std::path::absolute(&store).unwrap_or(store));
        let (embedder, create) = (embedder.choice()?, arguments::flag(create, "create")?);
        let inner = runtime::run(py, || {
            if create {
                twinbit::Collection::create_folder(&folder)?;
            }
            Ok(open(&folder, store.as_deref(), embedder.clone())?)
        })?;
        Ok(Self { inner, store, embedder })
    }

    #[getter]
    fn root(&self) -> &Path {
        self.inner.root()
    }

    #[getter]
    fn store(&self) -> Option<&Path> {
        self.store.as_deref()
    }

    fn exists(&self) -> bool {
        self.inner.exists()
    }

    fn update<'py>(&self, py: Python<'py>, options: options::Update) -> PyResult<Record<'py>> {
        let options = options.read()?;
        results::report(py, runtime::run(py, || Ok(self.inner.update(&options, &*progress())?))?)
    }

    fn refresh<'py>(&self, py: Python<'py>) -> PyResult<Option<Record<'py>>> {
        let report = runtime::run(py, || Ok(self.inner.refresh(&*progress())?))?;
        report.map(|report| results::report(py, report)).transpose()
    }

    fn import_vectors<'py>(
        &self,
        path: &Any<'py>,
        options: options::Import,
    ) -> PyResult<Record<'py>> {
        let (py, options) = (path.py(), options.read()?);
        let vectors = MatrixRef::parse(arguments::path(path, "path")?.as_os_str());
        let report =
            runtime::run(py, || Ok(self.inner.import(&vectors, &options, &*progress())?))?;
        results::report(py, report)
    }

    fn search_text<'py>(&self, text: &Any<'py>, options: options::Search) -> PyResult<Found<'py>> {
        self.search(text.py(), Query::Text(&arguments::text(text, "text")?), options)
    }

    fn search_image<'py>(
        &self,
        image: &Any<'py>,
        options: options::Search,
    ) -> PyResult<Found<'py>> {
        self.search(image.py(), Query::Image(&arguments::path(image, "image")?), options)
    }

    /// `vector` is a matrix of one row.
    fn search_vector<'py>(
        &self,
        vector: &Any<'py>,
        vector_of: &Any,
        options: options::Search,
    ) -> PyResult<Found<'py>> {
        let view =
            arguments::choice(vector_of, "vector_of", &View::ALL.map(|view| (view.name(), view)))?;
        let (py, rows) = (vector.py(), Features::extract(vector, "vector")?);
        if rows.count() != 1 {
            return Err(bad_value(
                "vector",
                format_args!("expected one row, not {}", rows.count()),
            ));
        }
        let values = rows.with_rows(0..1, |rows| Ok(rows.values().to_vec()))?;
        self.search(py, Query::Vector(view, &values), options)
    }

    fn train<'py>(&self, name: &Any<'py>, recipe: Recipe) -> PyResult<Record<'py>> {
        let (py, name, trainer) = (name.py(), text(name, "name")?, recipe.trainer()?);
        let trained = runtime::run(py, || Ok(self.inner.train(&name, &trainer, &*progress())?))?;
        results::trained(py, name, trained)
    }

    fn drop(&self, name: &Any) -> PyResult<()> {
        let (py, name) = (name.py(), text(name, "name")?);
        runtime::run(py, || Ok(self.inner.drop_code_set(&name)?))
    }

    fn info<'py>(&self, py: Python<'py>) -> PyResult<Record<'py>> {
        results::info(py, runtime::run(py, || Ok(self.inner.info()?))?)
    }

    fn check<'py>(&self, py: Python<'py>) -> PyResult<Record<'py>> {
        results::checked(py, runtime::run(py, || Ok(self.inner.check(&*progress())?))?)
    }

    fn recall<'py>(&self, py: Python<'py>, options: options::Recall) -> PyResult<Record<'py>> {
        let options = options.read()?;
        results::recall(py, runtime::run(py, || Ok(self.inner.recall(&options, &*progress())?))?)
    }

    /// The groups as (kind, members), and the number of images that could not be compared.
    fn duplicates(
        &self,
        py: Python,
        against: Option<&Bound<Self>>,
    ) -> PyResult<(Vec<Group>, usize)> {
        let options = DuplicateOptions { against: against.map(|other| &other.get().inner) };
        let found = runtime::run(py, || Ok(self.inner.duplicates(&options, &*progress())?))?;
        let name = |member| match member {
            Item::Image(path) => self.inner.root().join(path).into(),
            Item::Text(text) => text.into(),
        };
        let group = |DuplicateGroup { kind, members }| {
            (kind.name(), members.into_iter().map(name).collect())
        };
        Ok((found.groups.into_iter().map(group).collect(), found.unchecked))
    }

    fn export<'py>(&self, folder: &Any<'py>, using: Option<Any>) -> PyResult<Record<'py>> {
        let (py, folder) = (folder.py(), arguments::path(folder, "folder")?);
        let options = ExportOptions { using: optional(using, |name| text(name, "using"))? };
        let exported =
            runtime::run(py, || Ok(self.inner.export(&folder, &options, &*progress())?))?;
        results::exported(py, exported)
    }
}

impl Collection {
    /// A second handle on the same collection.
    pub fn reopen(&self) -> twinbit::Result<twinbit::Collection> {
        open(self.root(), self.store(), self.embedder.clone())
    }

    fn search<'py>(
        &self,
        py: Python<'py>,
        query: Query,
        options: options::Search,
    ) -> PyResult<Found<'py>> {
        let (further, options) = (options.further_terms()?, options.read()?);
        let terms = further.after(query);
        let query = Query::Sum(&terms);
        let found = runtime::run(py, || Ok(self.inner.search(query, &options, &*progress())?))?;
        let hits = found.hits.into_iter().map(|hit| results::hit(py, self.root(), hit));
        Ok((
            hits.collect::<PyResult<_>>()?,
            found.warnings.iter().map(ToString::to_string).collect(),
        ))
    }
}
