//! What to search by, and how it becomes one vector.

use std::path::Path;

use twinbit_core::{Progress, Rows, vector};
use twinbit_embed::picture;

use super::SearchWarning;
use crate::store::Store;
use crate::{Collection, Error, Result, View};

/// Taking a whole term away would also remove what it shares with the others, which is most of it.
const MINUS: f32 = -0.5;
/// In a sum of texts and images, terms of the view that is not searched count this much more,
/// since cosines across views spread about a third as widely as those within one.
const CROSSING_GAIN: f32 = 3.0;

/// What to search by.
#[derive(Clone, Copy, Debug)]
pub enum Query<'a> {
    /// A description.
    Text(&'a str),
    /// An image file, which need not be in the collection.
    Image(&'a Path),
    /// The content of an image file.
    ImageBytes(&'a [u8]),
    /// The vector of an image or of a text, at any scale. It needs no model.
    Vector(View, &'a [f32]),
    /// The item with this [`key`](super::Hit::key), which is left out of the hits. It needs no model.
    Item(u64),
    /// The weighted sum of the terms' unit vectors.
    Sum(&'a [Term<'a>]),
}

/// A part of a [`Query::Sum`].
#[derive(Clone, Copy, Debug)]
pub struct Term<'a> {
    /// What is added.
    pub query: Query<'a>,
    /// How much of it. A negative weight subtracts.
    pub weight: f32,
}

impl<'a> Term<'a> {
    /// Hits should be like `query`.
    pub fn plus(query: Query<'a>) -> Self {
        Self { query, weight: 1.0 }
    }

    /// Hits should be unlike `query`.
    pub fn minus(query: Query<'a>) -> Self {
        Self { query, weight: MINUS }
    }
}

/// A query's unit vector.
pub(super) struct Embedded {
    pub vector: Vec<f32>,
    pub view: View,
}

impl<'a> Query<'a> {
    /// Refuses a query that no collection could answer, before any slow work is done for it.
    pub fn check(self) -> Result<()> {
        match self {
            Self::Text(text) if text.trim().is_empty() => Err(Error::EmptyQuery),
            Self::Image(path) => path.metadata().map(drop).map_err(Error::io(path)),
            Self::Vector(_, values) if Rows::single(values).first_non_finite().is_some() => {
                Err(Error::QueryVector("holds NaN or infinity"))
            }
            Self::Vector(_, values) if vector::is_zero(values) => {
                Err(Error::QueryVector("is empty or all zeros"))
            }
            Self::Sum([]) => Err(Error::EmptyQuery),
            Self::Sum(terms) if terms.iter().any(|term| !term.weight.is_finite()) => {
                Err(Error::QueryVector("has a weight that is NaN or infinity"))
            }
            Self::Sum(terms) => terms.iter().try_for_each(|term| term.query.check()),
            _ => Ok(()),
        }
    }

    /// Its terms, none of which is a sum.
    pub(super) fn terms(self) -> Vec<Term<'a>> {
        let Self::Sum(terms) = self else { return vec![Term::plus(self)] };
        let flatten = |outer: &Term<'a>| {
            let (inner, factor) = (outer.query.terms().into_iter(), outer.weight);
            inner.map(move |term| Term { weight: term.weight * factor, ..term })
        };
        terms.iter().flat_map(flatten).collect()
    }

    /// A sum goes by its first term.
    pub(super) fn view(self, store: &Store) -> Result<View> {
        match self {
            Self::Text(_) => Ok(View::Text),
            Self::Image(_) | Self::ImageBytes(_) => Ok(View::Image),
            Self::Vector(view, _) => Ok(view),
            Self::Item(key) => Ok(store.details(key)?.ok_or(Error::UnknownItem(key))?.view),
            Self::Sum(terms) => terms.first().ok_or(Error::EmptyQuery)?.query.view(store),
        }
    }
}

impl Collection {
    /// The unit vector by which `query` searches images. As a [`Query::Vector`] it can be used many
    /// times over without the model.
    pub fn vector_of(&self, query: Query, progress: &dyn Progress) -> Result<Vec<f32>> {
        query.check()?;
        let (store, terms) = (self.open_store()?, query.terms());
        Ok(self.embed_terms(&store, &terms, View::Image, &mut Vec::new(), progress)?.vector)
    }

    pub(super) fn embed_terms(
        &self,
        store: &Store,
        terms: &[Term],
        find: View,
        warnings: &mut Vec<SearchWarning>,
        progress: &dyn Progress,
    ) -> Result<Embedded> {
        let embed = |term: &Term| self.embed_term(store, term.query, warnings, progress);
        let mut parts = terms.iter().map(embed).collect::<Result<Vec<_>>>()?;
        if let [Term { weight: 1.0, .. }] = terms {
            return Ok(parts.remove(0));
        }
        let Embedded { view, vector: first } = parts.first().ok_or(Error::EmptyQuery)?;
        let is_mixed = parts.iter().any(|part| part.view != *view);
        if is_mixed && store.settings()?.is_classic() {
            return Err(Error::MixedTerms("the classic embedder"));
        }
        let mut sum = vec![0.0; first.len()];
        for (term, part) in terms.iter().zip(&parts) {
            let gain = if is_mixed && part.view != find { CROSSING_GAIN } else { 1.0 };
            vector::add_scaled(&mut sum, gain * term.weight, &part.vector);
        }
        Query::Vector(*view, &sum).check().map_err(|_| Error::TermsCancel)?;
        vector::normalize_any(&mut sum);
        Ok(Embedded { vector: sum, view: *view })
    }

    fn embed_term(
        &self,
        store: &Store,
        query: Query,
        warnings: &mut Vec<SearchWarning>,
        progress: &dyn Progress,
    ) -> Result<Embedded> {
        let (settings, view) = (store.settings()?, query.view(store)?);
        let width = store.widths()?.map(|widths| widths[view.number()]);
        let embedder = || self.embedder(Some(store), &settings, progress);
        let embed_image = |bytes: &[u8], blame: &dyn Fn(picture::PictureError) -> Error| {
            let embedder = embedder()?;
            let image = picture::decode(bytes, embedder.resolution()).map_err(blame)?;
            Ok::<_, Error>(embedder.images(&[embedder.prepare(&image)?])?.into_values())
        };
        let vector = match query {
            Query::Text(text) => {
                let embedded = embedder()?.texts(&[text.trim()])?;
                warnings.extend(embedded.truncated.first().map(|_| SearchWarning::QueryTruncated));
                embedded.vectors.into_values()
            }
            Query::Image(path) => {
                let blame = |source| Error::QueryImage { path: path.into(), source };
                embed_image(&picture::read(path).map_err(blame)?, &blame)?
            }
            Query::ImageBytes(bytes) => embed_image(bytes, &Error::QueryBytes)?,
            Query::Vector(_, values) => {
                let mut vector = values.to_vec();
                vector::normalize_any(&mut vector);
                vector
            }
            Query::Item(key) => match store.vectors(&[key], width.unwrap_or(1))?.1 {
                vectors if vectors.is_empty() => Err(Error::NeedsVectors("searching by an item"))?,
                vectors => vectors.into_values(),
            },
            Query::Sum(_) => unreachable!("`Query::terms` flattens sums"),
        };
        if vector::is_zero(&vector) {
            return Err(Error::Featureless(
                ["the image has no keypoint", "none of its words is known"][view.number()],
            ));
        }
        let found = vector.len();
        match width {
            Some(expected) if expected != found => Err(match query {
                Query::Vector(..) => Error::VectorWidth { found, expected },
                _ => {
                    Error::ModelWidth { model: self.model_name(&settings).into(), found, expected }
                }
            }),
            _ => Ok(Embedded { vector, view }),
        }
    }
}
