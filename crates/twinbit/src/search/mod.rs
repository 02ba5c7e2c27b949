//! A search: embed the query, shortlist by code, and order the shortlist by the stored vectors.

mod estimate;
mod filter;
mod rank;
mod shortlist;

use std::path::Path;

use twinbit_core::{Progress, Rows, vector};
use twinbit_embed::picture;

pub use self::filter::Filter;
use self::rank::Ranking;
pub(crate) use self::shortlist::Shortlist;
use crate::code_set::{self, CROSS_SET, DEFAULT_SET};
use crate::store::Store;
use crate::{Collection, Error, Item, Result, View};

/// A query that gets less than this share of the way from no label to one draws a warning.
const MIN_FAMILIARITY: f32 = 0.25;

/// What to search by.
#[derive(Clone, Copy, Debug)]
pub enum Query<'a> {
    /// A description.
    Text(&'a str),
    /// An image file, which need not be in the collection.
    Image(&'a Path),
    /// The vector of an image or of a text, at any scale. It needs no model.
    Vector(View, &'a [f32]),
}

/// What to look for.
#[derive(Clone, Debug)]
pub struct SearchOptions {
    /// Images or texts.
    pub find: View,
    /// How many.
    pub k: usize,
    /// Which items may be returned.
    pub filter: Filter,
    /// A code set that [`Collection::train`] made, in place of the default one.
    pub using: Option<String>,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self { find: View::Image, k: 10, filter: Filter::default(), using: None }
    }
}

/// One result.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The image or text.
    pub item: Item,
    /// Whether it came from a file of vectors, and so need not be a file.
    pub imported: bool,
    /// An imported image's id. If its row had neither an id nor a path, that is the row's number.
    pub id: Option<String>,
    /// The cosine between it and the query; with a trained set, that of their projections. For an
    /// item that is kept as a code alone, it is an estimate.
    pub score: f32,
    /// Its labels.
    pub labels: Vec<String>,
    /// An image's captions.
    pub captions: Vec<String>,
}

/// Something that the user should know about a search that succeeded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum SearchWarning {
    #[error("the query is longer than the model reads, so its end was ignored")]
    QueryTruncated,
    #[error(
        "the codes are missing or damaged, so searching is slower; `twinbit index` rebuilds them"
    )]
    CodesUnusable,
    #[error("the query is far from all labels that this code set knows; try without --using")]
    FarFromLabels,
}

/// The outcome of a search.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Found {
    /// The best items, best first. Equal scores are in the order of indexing.
    pub hits: Vec<Hit>,
    /// How many stored vectors were read.
    pub rescored: usize,
    /// What the user should know.
    pub warnings: Vec<SearchWarning>,
}

impl Query<'_> {
    /// Refuses a query that no collection could answer, before any slow work is done for it.
    pub fn check(self) -> Result<()> {
        match self {
            Self::Text(text) if text.trim().is_empty() => Err(Error::EmptyQuery),
            Self::Text(_) => Ok(()),
            Self::Image(path) => path.metadata().map(drop).map_err(Error::io(path)),
            Self::Vector(_, values) if Rows::single(values).first_non_finite().is_some() => {
                Err(Error::QueryVector("holds NaN or infinity"))
            }
            Self::Vector(_, values) if vector::is_zero(values) => {
                Err(Error::QueryVector("is empty or all zeros"))
            }
            Self::Vector(..) => Ok(()),
        }
    }

    fn view(self) -> View {
        match self {
            Self::Text(_) => View::Text,
            Self::Image(_) => View::Image,
            Self::Vector(view, _) => view,
        }
    }
}

impl Collection {
    /// Searches the collection as it is stored; see [`refresh`](Self::refresh). `progress` hears of
    /// the model's download, if there is one.
    pub fn search(
        &self,
        query: Query,
        options: &SearchOptions,
        progress: &dyn Progress,
    ) -> Result<Found> {
        query.check()?;
        let store = self.open_store()?;
        let trained_set = options.using.as_deref().filter(|&name| !code_set::is_automatic(name));
        trained_set.into_iter().try_for_each(|name| code_set::require(&store, name))?;
        let from = query.view();
        let crosses = from != options.find;
        let needs_pairs = crosses && trained_set.is_none() && store.settings()?.is_classic();
        if needs_pairs && store.code_set(CROSS_SET)?.is_none() {
            return Err(Error::NeedsPairs);
        }
        let set_name = trained_set.unwrap_or(if needs_pairs { CROSS_SET } else { DEFAULT_SET });
        if !store.has_any(options.find)? {
            return if options.find == View::Text {
                Err(Error::NoTexts)
            } else {
                Ok(Found::default())
            };
        }

        let mut warnings = Vec::new();
        let vector = rayon::in_place_scope(|scope| {
            if !self.code_sets.has(set_name) {
                // Whatever fails here fails again below, where it is reported.
                scope.spawn(|_| drop(self.preload(set_name, options.find)));
            }
            self.embed_query(&store, query, &mut warnings, progress)
        })?;
        if vector::is_zero(&vector) {
            return Err(Error::Featureless(
                ["the image has no keypoint", "none of its words is known"][from.number()],
            ));
        }

        store.read(|| {
            let allowed = options.filter.resolve(&store, &self.root, options.find)?;
            let set = match self.code_sets.get(&store, set_name) {
                Err(Error::Hash(twinbit_hash::Error::Stored(_))) if set_name == DEFAULT_SET => {
                    warnings.push(SearchWarning::CodesUnusable);
                    None
                }
                other => other?,
            };
            let set = set.as_deref();
            if set.is_some_and(|set| set.indexes(&store, options.find).is_none()) {
                warnings.push(SearchWarning::CodesUnusable);
            }
            if let Some(set) = set
                && let Some(familiarity) =
                    set.model.familiarity(from.number(), Rows::single(&vector))?
                && familiarity[0] < MIN_FAMILIARITY
            {
                warnings.push(SearchWarning::FarFromLabels);
            }
            let ranking = Ranking {
                store: &store,
                set,
                from,
                to: options.find,
                query: &vector,
                allowed: &allowed,
            };
            let (best, rescored) = ranking.top(options.k)?;
            let hit = |(id, score)| {
                let name = store.name(id)?;
                Ok(Hit {
                    item: Item::from_name(options.find, &name),
                    imported: store.imported(options.find, &name)?.is_some(),
                    id: store.given_id(id)?,
                    score,
                    labels: store.labels_of(id)?,
                    captions: store.captions_of(id)?,
                })
            };
            Ok(Found {
                hits: best.into_iter().map(hit).collect::<Result<_>>()?,
                rescored,
                warnings,
            })
        })
    }

    /// Loads a set and opens its codes, so that this need not wait for the query's vector.
    fn preload(&self, set_name: &str, view: View) -> Result<()> {
        let store = self.open_store()?;
        store.read(|| {
            self.code_sets.get(&store, set_name)?.inspect(|set| _ = set.indexes(&store, view));
            Ok(())
        })
    }

    fn embed_query(
        &self,
        store: &Store,
        query: Query,
        warnings: &mut Vec<SearchWarning>,
        progress: &dyn Progress,
    ) -> Result<Vec<f32>> {
        let settings = store.settings()?;
        let embedder = || self.embedder(Some(store), &settings, progress);
        let vector = match query {
            Query::Text(text) => {
                let embedded = embedder()?.texts(&[text.trim()])?;
                warnings.extend(embedded.truncated.first().map(|_| SearchWarning::QueryTruncated));
                embedded.vectors.into_values()
            }
            Query::Image(path) => {
                let embedder = embedder()?;
                let image = picture::read(path)
                    .and_then(|bytes| picture::decode(&bytes, embedder.resolution()))
                    .map_err(|source| Error::QueryImage { path: path.into(), source })?;
                embedder.images(&[embedder.prepare(&image)?])?.into_values()
            }
            Query::Vector(_, values) => {
                let mut vector = values.to_vec();
                vector::normalize_any(&mut vector);
                vector
            }
        };
        let found = vector.len();
        match store.widths()?.map(|widths| widths[query.view().number()]) {
            Some(expected) if expected != found => Err(match query {
                Query::Vector(..) => Error::VectorWidth { found, expected },
                _ => {
                    Error::ModelWidth { model: self.model_name(&settings).into(), found, expected }
                }
            }),
            _ => Ok(vector),
        }
    }
}
