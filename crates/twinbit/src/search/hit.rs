//! One result, with all that is shown of it.

use crate::item::ItemId;
use crate::store::Store;
use crate::{Date, Error, Item, Result};

/// One result.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The image or text.
    pub item: Item,
    /// The collection's number for it. It survives a move, and an edited image gets a new one.
    pub key: u64,
    /// Whether it came from a file of vectors, and so need not be a file.
    pub imported: bool,
    /// An imported image's id. If its row had neither an id nor a path, that is the row's number.
    pub id: Option<String>,
    /// The cosine between it and the query; with a trained set, that of their projections. For an
    /// item that is kept as a code alone, it is an estimate.
    pub score: f32,
    /// Whether it lies above the relevance cut-off, if this kind of search has one.
    pub relevant: Option<bool>,
    /// Whether it was put first for holding the query's words. It then counts as relevant.
    pub exact: bool,
    /// Its labels.
    pub labels: Vec<String>,
    /// An image's captions.
    pub captions: Vec<String>,
    /// The day on which a photo was taken.
    pub taken: Option<Date>,
}

impl Hit {
    /// The item `id`, with a score of zero and no verdict.
    pub(crate) fn unscored(store: &Store, id: ItemId) -> Result<Self> {
        let details = store.details(id)?.ok_or(Error::UnknownItem(id))?;
        Ok(Self {
            item: Item::from_name(details.view, &details.name),
            key: id,
            imported: details.imported,
            id: details.given_id,
            score: 0.0,
            relevant: None,
            exact: false,
            labels: store.labels_of(id)?,
            captions: store.captions_of(id)?,
            taken: details.taken,
        })
    }
}
