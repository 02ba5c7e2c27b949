//! The keyword arguments of a collection's methods, each set read from a dict.

use pyo3::prelude::*;
use twinbit::{Filter, ImportOptions, RecallOptions, SearchOptions, UpdateOptions, View};

use crate::arguments::{self, choice, each, flag, integer, optional, text};

type Any<'py> = Bound<'py, PyAny>;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Update<'py> {
    pairs: Option<Any<'py>>,
    labels_from_folders: Option<Any<'py>>,
    exclude: Vec<Any<'py>>,
    bits: Option<Any<'py>>,
    forget: Vec<Any<'py>>,
    prune: Any<'py>,
}

impl Update<'_> {
    pub fn read(self) -> PyResult<UpdateOptions> {
        let forgettable = [("pairs", "pairs"), ("exclude", "exclude")];
        let forget = each(&self.forget, "forget", |what, name| choice(what, name, &forgettable))?;
        Ok(UpdateOptions {
            pairs: optional(self.pairs, |table| arguments::path(table, "pairs"))?,
            labels_from_folders: optional(self.labels_from_folders, |value| {
                flag(value, "labels_from_folders")
            })?,
            exclude: each(&self.exclude, "exclude", text)?,
            bits: optional(self.bits, arguments::bits)?,
            forget_pairs: forget.contains(&"pairs"),
            forget_exclude: forget.contains(&"exclude"),
            prune: flag(&self.prune, "prune")?,
        })
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Import<'py> {
    codes_only: Any<'py>,
    bits: Option<Any<'py>>,
    prune: Any<'py>,
}

impl Import<'_> {
    pub fn read(self) -> PyResult<ImportOptions> {
        Ok(ImportOptions {
            codes_only: flag(&self.codes_only, "codes_only")?,
            bits: optional(self.bits, arguments::bits)?,
            prune: flag(&self.prune, "prune")?,
        })
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Search<'py> {
    k: Any<'py>,
    find: Any<'py>,
    using: Option<Any<'py>>,
    labels: Vec<Any<'py>>,
    under: Option<Any<'py>>,
    exclude: Vec<Any<'py>>,
}

impl Search<'_> {
    pub fn read(self) -> PyResult<SearchOptions> {
        Ok(SearchOptions {
            find: choice(&self.find, "find", &[("images", View::Image), ("texts", View::Text)])?,
            k: integer(&self.k, "k", 1..=usize::MAX)?,
            using: optional(self.using, |name| text(name, "using"))?,
            filter: Filter {
                labels: each(&self.labels, "labels", text)?,
                under: optional(self.under, |folder| arguments::path(folder, "under"))?,
                exclude: each(&self.exclude, "exclude", text)?,
            },
        })
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Recall<'py> {
    bits: Vec<Any<'py>>,
    k: Any<'py>,
    sample: Option<Any<'py>>,
    texts: Vec<Any<'py>>,
    seed: Any<'py>,
}

impl Recall<'_> {
    pub fn read(self) -> PyResult<RecallOptions> {
        let sample = optional(self.sample, |count| integer(count, "sample", 1..=usize::MAX))?;
        Ok(RecallOptions {
            bits: self.bits.iter().map(arguments::bits).collect::<PyResult<_>>()?,
            k: integer(&self.k, "k", 1..=u32::MAX as usize)?,
            sample: sample.unwrap_or(RecallOptions::default().sample),
            texts: each(&self.texts, "texts", text)?,
            seed: arguments::seed(&self.seed)?,
        })
    }
}
