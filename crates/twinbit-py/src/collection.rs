//! A collection. Results are dicts, from which `twinbit.Collection` makes its records.

use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use pyo3::types::PyDict;
use twinbit::embed::siglip::DEFAULT_MODEL;
use twinbit::{Filter, Hit, Item, Query, Report, SearchOptions, UpdateOptions, View};

use crate::arguments::{self, each, flag, optional, text};
use crate::embedder_choice::{EmbedderArguments, EmbedderChoice};
use crate::progress::progress;
use crate::record::record;
use crate::runtime;
use crate::training::Recipe;

type Any<'py> = Bound<'py, PyAny>;
type Dict<'py> = Bound<'py, PyDict>;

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

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct UpdateArguments<'py> {
    pairs: Option<Any<'py>>,
    labels_from_folders: Option<Any<'py>>,
    exclude: Vec<Any<'py>>,
    forget: Vec<Any<'py>>,
    prune: Any<'py>,
}

impl UpdateArguments<'_> {
    fn options(self) -> PyResult<UpdateOptions> {
        let forgettable = [("pairs", "pairs"), ("exclude", "exclude")];
        let forget =
            each(&self.forget, "forget", |what, name| arguments::choice(what, name, &forgettable))?;
        Ok(UpdateOptions {
            pairs: optional(self.pairs, |table| arguments::path(table, "pairs"))?,
            labels_from_folders: optional(self.labels_from_folders, |value| {
                flag(value, "labels_from_folders")
            })?,
            exclude: each(&self.exclude, "exclude", text)?,
            forget_pairs: forget.contains(&"pairs"),
            forget_exclude: forget.contains(&"exclude"),
            prune: flag(&self.prune, "prune")?,
            bits: None,
        })
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct SearchArguments<'py> {
    k: Any<'py>,
    find: Any<'py>,
    using: Option<Any<'py>>,
    labels: Vec<Any<'py>>,
    under: Option<Any<'py>>,
    exclude: Vec<Any<'py>>,
}

impl SearchArguments<'_> {
    fn options(self) -> PyResult<SearchOptions> {
        let views = [("images", View::Image), ("texts", View::Text)];
        Ok(SearchOptions {
            find: arguments::choice(&self.find, "find", &views)?,
            k: arguments::integer(&self.k, "k", 1..=usize::MAX)?,
            using: optional(self.using, |name| text(name, "using"))?,
            filter: Filter {
                labels: each(&self.labels, "labels", text)?,
                under: optional(self.under, |folder| arguments::path(folder, "under"))?,
                exclude: each(&self.exclude, "exclude", text)?,
            },
        })
    }
}

/// The hits, and the warnings.
type Found<'py> = (Vec<Dict<'py>>, Vec<String>);

#[pymethods]
impl Collection {
    #[new]
    fn new(folder: &Any, store: Option<Any>, embedder: EmbedderArguments) -> PyResult<Self> {
        let (py, folder) = (folder.py(), arguments::path(folder, "folder")?);
        let store = optional(store, |store| arguments::path(store, "store"))?;
        let store = store.map(|store| std::path::absolute(&store).unwrap_or(store));
        let embedder = embedder.choice()?;
        let inner = runtime::run(py, || Ok(open(&folder, store.as_deref(), embedder.clone())?))?;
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

    fn update<'py>(&self, py: Python<'py>, options: UpdateArguments) -> PyResult<Dict<'py>> {
        let options = options.options()?;
        report(py, runtime::run(py, || Ok(self.inner.update(&options, &*progress())?))?)
    }

    fn refresh<'py>(&self, py: Python<'py>) -> PyResult<Option<Dict<'py>>> {
        let changes = runtime::run(py, || Ok(self.inner.refresh(&*progress())?))?;
        changes.map(|changes| report(py, changes)).transpose()
    }

    fn search_text<'py>(&self, text: &Any<'py>, options: SearchArguments) -> PyResult<Found<'py>> {
        self.search(text.py(), Query::Text(&arguments::text(text, "text")?), options)
    }

    fn search_image<'py>(
        &self,
        image: &Any<'py>,
        options: SearchArguments,
    ) -> PyResult<Found<'py>> {
        self.search(image.py(), Query::Image(&arguments::path(image, "image")?), options)
    }

    fn train<'py>(&self, name: &Any<'py>, recipe: Recipe) -> PyResult<Dict<'py>> {
        let (py, name, trainer) = (name.py(), text(name, "name")?, recipe.trainer()?);
        let trained = runtime::run(py, || Ok(self.inner.train(&name, &trainer, &*progress())?))?;
        let gains = trained.gains.into_iter().map(|gain| {
            record!(py; view = gain.from, target = gain.to, before = gain.before, after = gain.after)
        });
        record!(py;
            name = name,
            rows = trained.rows,
            settings = trained.fit.settings,
            objective = trained.fit.objective,
            gains = gains.collect::<PyResult<Vec<_>>>()?,
            notes = trained.notes,
        )
    }

    fn drop(&self, name: &Any) -> PyResult<()> {
        let (py, name) = (name.py(), text(name, "name")?);
        runtime::run(py, || Ok(self.inner.drop_code_set(&name)?))
    }

    fn info<'py>(&self, py: Python<'py>) -> PyResult<Dict<'py>> {
        let info = runtime::run(py, || Ok(self.inner.info()?))?;
        let code_sets = info.code_sets.into_iter().map(
            |set| record!(py; name = set.name, method = set.method, bits = set.bits, bytes = set.bytes),
        );
        record!(py;
            root = info.root,
            store = info.store,
            model = info.model,
            dimensions = info.dimensions,
            pairs = info.pairs,
            labels_from_folders = info.labels_from_folders,
            exclude = info.exclude,
            images = info.images,
            texts = info.texts,
            links = info.links,
            missing = info.missing,
            skipped = info.skipped,
            labels = info.labels,
            code_sets = code_sets.collect::<PyResult<Vec<_>>>()?,
            disk_bytes = info.disk_bytes,
        )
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
        options: SearchArguments,
    ) -> PyResult<Found<'py>> {
        let options = options.options()?;
        let found = runtime::run(py, || Ok(self.inner.search(query, &options, &*progress())?))?;
        let hits = found.hits.into_iter().map(|hit| self.hit(py, hit)).collect::<PyResult<_>>()?;
        Ok((hits, found.warnings.iter().map(ToString::to_string).collect()))
    }

    fn hit<'py>(&self, py: Python<'py>, hit: Hit) -> PyResult<Dict<'py>> {
        let (relative_path, text) = match hit.item {
            Item::Image(path) => (Some(path), None),
            Item::Text(text) => (None, Some(text)),
        };
        record!(py;
            score = hit.score,
            path = relative_path.as_ref().map(|path| self.root().join(path).into_os_string()),
            relative_path = relative_path.map(PathBuf::into_os_string),
            text = text,
            labels = hit.labels,
            captions = hit.captions,
        )
    }
}

fn report(py: Python<'_>, report: Report) -> PyResult<Dict<'_>> {
    let skipped = report.skipped.into_iter().map(|file| (file.path.into_os_string(), file.reason));
    record!(py;
        added = report.added,
        updated = report.updated,
        moved = report.moved,
        removed = report.removed,
        unchanged = report.unchanged,
        missing = report.missing,
        texts_added = report.texts_added,
        texts_removed = report.texts_removed,
        texts_truncated = report.texts_truncated,
        texts_unknown = report.texts_unknown,
        skipped = skipped.collect::<Vec<_>>(),
    )
}
