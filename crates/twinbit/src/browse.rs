//! Looking through a collection without a query.

use std::path::PathBuf;

use bstr::ByteSlice;

use crate::item::path_to_name;
use crate::{Collection, Date, Hit, Item, Result, SearchOptions, View};

/// More folders than this make no menu.
const MAX_FOLDERS: usize = 2000;

/// What a collection can be filtered by, besides the labels in its [`Info`](crate::Info).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Facets {
    /// The first 2,000 folders that hold images, in alphabetical order.
    pub folders: Vec<PathBuf>,
    /// The first and the last day on which a photo was taken.
    pub taken: Option<(Date, Date)>,
    /// The labels that the user entered, in alphabetical order.
    pub entered_labels: Vec<String>,
}

impl Collection {
    /// The items that `options` allow, the last indexed first. Their scores are zero.
    pub fn browse(&self, options: &SearchOptions) -> Result<Vec<Hit>> {
        let store = self.open_store()?;
        store.read(|| {
            let allowed = options.filter.resolve(&store, &self.root, options.find)?;
            let page = allowed.iter().rev().skip(options.offset).take(options.k);
            page.map(|id| Hit::unscored(&store, id)).collect()
        })
    }

    /// What is known of the item with this [`key`](Hit::key). The score is zero.
    pub fn item(&self, key: u64) -> Result<Hit> {
        let store = self.open_store()?;
        store.read(|| Hit::unscored(&store, key))
    }

    /// What is known of each of `items`, if searches can find it. The scores are zero.
    pub fn look_up(&self, items: &[Item]) -> Result<Vec<Option<Hit>>> {
        let store = self.open_store()?;
        let look_up = |item: &Item| {
            let id = match item {
                Item::Image(path) => store.id_of(View::Image, &path_to_name(path))?,
                Item::Text(text) => store.id_of(View::Text, text.as_bytes())?,
            };
            match id {
                Some(id) if store.details(id)?.is_some() => Hit::unscored(&store, id).map(Some),
                _ => Ok(None),
            }
        };
        store.read(|| items.iter().map(look_up).collect())
    }

    /// The folders, dates and entered labels.
    pub fn facets(&self) -> Result<Facets> {
        let store = self.open_store()?;
        store.read(|| {
            let folders = store.folder_names(MAX_FOLDERS)?;
            Ok(Facets {
                folders: folders.iter().map(|name| name.to_path_lossy().into()).collect(),
                taken: store.taken_range()?,
                entered_labels: store.entered_label_names()?,
            })
        })
    }
}
