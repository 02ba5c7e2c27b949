//! The keyword arguments of a collection's methods, each set read from a dict.

use std::path::PathBuf;

use pyo3::prelude::*;
use twinbit::{
    ExactWords, Filter, ImportOptions, Period, Query, RecallOptions, SearchOptions, Term,
    UpdateOptions, View,
};

use crate::arguments::{self, choice, each, flag, integer, optional, text};
use crate::errors::bad_value;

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
    replace: Any<'py>,
    bits: Option<Any<'py>>,
    prune: Any<'py>,
}

impl Import<'_> {
    pub fn read(self) -> PyResult<ImportOptions> {
        Ok(ImportOptions {
            replace: flag(&self.replace, "replace")?,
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
    since: Option<Any<'py>>,
    until: Option<Any<'py>>,
    exact: Any<'py>,
    relevant_only: Any<'py>,
    offset: Any<'py>,
    plus: Vec<Any<'py>>,
    minus: Vec<Any<'py>>,
    plus_images: Vec<Any<'py>>,
    minus_images: Vec<Any<'py>>,
}

fn period(value: Option<Any>, name: &str) -> PyResult<Option<Period>> {
    optional(value, |value| text(value, name)?.parse().map_err(|error| bad_value(name, error)))
}

/// What a search adds to its query and subtracts from it, in that order.
pub struct FurtherTerms {
    texts: [Vec<String>; 2],
    images: [Vec<PathBuf>; 2],
}

impl FurtherTerms {
    pub fn after<'a>(&'a self, query: Query<'a>) -> Vec<Term<'a>> {
        let [added, subtracted] = [0, 1].map(|side| {
            let texts = self.texts[side].iter().map(|text| Query::Text(text));
            texts.chain(self.images[side].iter().map(|path| Query::Image(path)))
        });
        [query]
            .into_iter()
            .chain(added)
            .map(Term::plus)
            .chain(subtracted.map(Term::minus))
            .collect()
    }
}

impl Search<'_> {
    pub fn further_terms(&self) -> PyResult<FurtherTerms> {
        Ok(FurtherTerms {
            texts: [each(&self.plus, "plus", text)?, each(&self.minus, "minus", text)?],
            images: [
                each(&self.plus_images, "plus_images", arguments::path)?,
                each(&self.minus_images, "minus_images", arguments::path)?,
            ],
        })
    }

    pub fn read(self) -> PyResult<SearchOptions> {
        Ok(SearchOptions {
            find: choice(&self.find, "find", &[("images", View::Image), ("texts", View::Text)])?,
            k: integer(&self.k, "k", 1..=usize::MAX)?,
            using: optional(self.using, |name| text(name, "using"))?,
            filter: Filter {
                labels: each(&self.labels, "labels", text)?,
                under: optional(self.under, |folder| arguments::path(folder, "under"))?,
                exclude: each(&self.exclude, "exclude", text)?,
                since: period(self.since, "since")?.map(|period| period.first),
                until: period(self.until, "until")?.map(|period| period.last),
            },
            exact: choice(&self.exact, "exact", &ExactWords::NAMES)?,
            relevant_only: flag(&self.relevant_only, "relevant_only")?,
            offset: integer(&self.offset, "offset", 0..=usize::MAX)?,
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
