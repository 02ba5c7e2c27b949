//! Which items a search may return.

use std::path::{Path, PathBuf};

use roaring::RoaringTreemap;
use twinbit_formats::pairs::normalize_label;

use crate::item::path_to_name;
use crate::source::{Exclusions, patterns_as_typed};
use crate::store::{Group, Store};
use crate::{Date, Error, Result, View};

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
    /// The photo was taken on this day or later. An image without an EXIF date never passes.
    pub since: Option<Date>,
    /// The photo was taken on this day or earlier.
    pub until: Option<Date>,
}

impl Filter {
    /// The ids in `view` that may be returned.
    pub(crate) fn resolve(&self, store: &Store, root: &Path, view: View) -> Result<RoaringTreemap> {
        let with_texts = |ids: RoaringTreemap| match view {
            View::Image => Ok::<_, Error>(ids),
            View::Text => Ok(store.texts_of(&ids)? | ids),
        };
        let mut allowed = store.shown_ids(view)?;
        if !self.exclude.is_empty() {
            let exclusions = Exclusions::new(&patterns_as_typed(&self.exclude, root))?;
            let excluded = store.images_where(|name| exclusions.covers(name))?;
            let others = store.ids(View::Image)? - &excluded;
            allowed -= with_texts(excluded)? - with_texts(others)?;
        }
        let taken = self.since.or(self.until).map(|_| store.taken_between(self.since, self.until));
        let limits = [self.labelled(store)?, self.images_under(store, root)?, taken.transpose()?];
        for limit in limits.into_iter().flatten() {
            allowed &= with_texts(limit)?;
        }
        Ok(allowed)
    }

    fn labelled(&self, store: &Store) -> Result<Option<RoaringTreemap>> {
        let mut all = None;
        for label in &self.labels {
            let ids = store.members(Group::Label(&normalize_label(label)))?;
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
            // Imported paths can lie outside the folder.
            let folder = path_to_name(path.strip_prefix(root).unwrap_or(&path));
            let group =
                if folder.is_empty() { Group::View(View::Image) } else { Group::Folder(&folder) };
            let mut ids = store.members(group)?;
            ids.extend(store.id_of(View::Image, &folder)?);
            if !ids.is_empty() {
                return Ok(Some(ids));
            }
        }
        Err(Error::NothingUnder(under.clone()))
    }
}
