use std::path::{Path, PathBuf};

use crate::source::patterns_as_typed;
use crate::store::Settings;
use crate::{Error, Result};

/// What an update should do differently. The collection remembers its table, its source of labels
/// and its exclude patterns, so the default repeats the last update.
#[derive(Clone, Debug, Default)]
pub struct UpdateOptions {
    /// A table of image paths, texts and labels, in place of any earlier one.
    pub pairs: Option<PathBuf>,
    /// Whether the name of an image's folder is a label.
    pub labels_from_folders: Option<bool>,
    /// Patterns for files and folders to leave out, on top of earlier ones.
    pub exclude: Vec<String>,
    /// Drops the remembered table.
    pub forget_pairs: bool,
    /// Drops the remembered exclude patterns.
    pub forget_exclude: bool,
    /// Removes missing files even where their drive may just be offline.
    pub prune: bool,
    /// The length of the default set's codes, in place of any earlier one.
    pub bits: Option<usize>,
}

impl UpdateOptions {
    pub(super) fn applied_to(&self, remembered: &Settings, root: &Path) -> Result<Settings> {
        crate::code_set::check_bits(self.bits)?;
        let mut settings = remembered.clone();
        settings.bits = self.bits.or(settings.bits);
        settings.labels_from_folders =
            self.labels_from_folders.unwrap_or(settings.labels_from_folders);
        if self.forget_pairs {
            (settings.pairs, settings.pairs_nearby) = (None, None);
        }
        // A table that was moved or copied together with the folder.
        let nearby = settings.pairs_nearby.as_ref().map(|table| root.join(table));
        if let Some(given) = self.pairs.as_ref().or(nearby.as_ref().filter(|x| x.is_file())) {
            // The table itself may be a link; its paths count from where the user sees it.
            let absolute = std::path::absolute(given).map_err(Error::io(given))?;
            let folder =
                dunce::canonicalize(absolute.parent().unwrap_or(root)).map_err(Error::io(given))?;
            let table = folder.join(absolute.file_name().unwrap_or_default());
            settings.pairs = Some(table.strip_prefix(root).unwrap_or(&table).into());
            settings.pairs_nearby =
                pathdiff::diff_paths(&table, root).filter(|_| !table.starts_with(root));
        }
        if self.forget_exclude {
            settings.exclude.clear();
        }
        for pattern in patterns_as_typed(&self.exclude, root) {
            if !settings.exclude.contains(&pattern) {
                settings.exclude.push(pattern);
            }
        }
        Ok(settings)
    }
}
