//! Which items a search may return.

use std::path::{Path, PathBuf};

use roaring::RoaringTreemap;
use twinbit_formats::pairs::normalize_label;

use crate::item::{ItemId, is_under, path_to_name};
use crate::source::Exclusions;
use crate::store::Store;
use crate::{Error, Result, View};

/// Limits on a search. An item must meet all that are set. A text also passes a limit if one of its
/// images does.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// The item has one of these labels, in any letter case.
    pub labels: Vec<String>,
    /// The image lies in this folder, which is absolute or relative to the collection's.
    pub under: Option<PathBuf>,
    /// The image's path matches none of these patterns.
    pub exclude: Vec<String>,
}

/// The ids in one view that may be returned.
pub(super) enum Allowed {
    Only(RoaringTreemap),
    AllBut(RoaringTreemap),
}

impl Allowed {
    pub fn contains(&self, id: ItemId) -> bool {
        match self {
            Self::Only(ids) => ids.contains(id),
            Self::AllBut(ids) => !ids.contains(id),
        }
    }
}

impl Filter {
    pub(super) fn resolve(&self, store: &Store, root: &Path, view: View) -> Result<Allowed> {
        let links =
            if view == View::Text && !self.is_open() { store.links()? } else { Default::default() };
        let texts_of = |images: &RoaringTreemap| -> RoaringTreemap {
            links
                .iter()
                .filter(|(image, _)| images.contains(*image))
                .map(|&(_, text)| text)
                .collect()
        };
        let with_texts = |ids: RoaringTreemap| texts_of(&ids) | ids;

        let mut barred = store.hidden_ids(view)?;
        if !self.exclude.is_empty() {
            let exclusions = Exclusions::new(&self.exclude)?;
            let others = store.images_where(b"", |name| !exclusions.covers(name))?;
            barred |= with_texts(store.ids(View::Image)? - &others) - texts_of(&others);
        }
        let limits = [self.labelled(store)?, self.images_under(store, root)?];
        Ok(match limits.into_iter().flatten().map(with_texts).reduce(|a, b| a & b) {
            Some(ids) => Allowed::Only((ids & store.ids(view)?) - barred),
            None => Allowed::AllBut(barred),
        })
    }

    fn is_open(&self) -> bool {
        self.labels.is_empty() && self.under.is_none() && self.exclude.is_empty()
    }

    fn labelled(&self, store: &Store) -> Result<Option<RoaringTreemap>> {
        let mut all = None;
        for label in &self.labels {
            let ids = store.labelled(&normalize_label(label))?;
            if ids.is_empty() {
                let known = store.label_counts()?.into_iter().map(|(label, _)| label).collect();
                return Err(Error::UnknownLabel { label: label.clone(), known });
            }
            *all.get_or_insert_default() |= ids;
        }
        Ok(all)
    }

    fn images_under(&self, store: &Store, root: &Path) -> Result<Option<RoaringTreemap>> {
        let Some(under) = &self.under else { return Ok(None) };
        let path = root.join(under);
        // As written first, since a linked folder is indexed under the link's name.
        let written: PathBuf = path.components().collect();
        for path in [Some(written), dunce::canonicalize(&path).ok()].into_iter().flatten() {
            let Ok(folder) = path.strip_prefix(root).map(path_to_name) else { continue };
            let ids = store.images_where(&folder, |name| is_under(name, &folder))?;
            if !ids.is_empty() {
                return Ok(Some(ids));
            }
        }
        Err(Error::NothingUnder(under.clone()))
    }
}
