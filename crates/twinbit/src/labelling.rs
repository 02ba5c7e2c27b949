//! Labels that the user enters, as against those that a table or a folder gives.

use std::io::Write;
use std::path::PathBuf;

use bstr::ByteSlice;
use twinbit_formats::pairs::normalize_label;

use crate::store::Store;
use crate::{Collection, Error, Result, View};

const MAX_LABEL_CHARACTERS: usize = 100;

/// A label that the user gave an image.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EnteredLabel {
    /// The image's latest path, relative to the collection's folder.
    pub path: PathBuf,
    /// The label, in lower case.
    pub label: String,
    /// Whether the image is gone. It gets the label back if it returns, under any name.
    pub missing: bool,
}

impl Collection {
    /// Gives `label` to the images with these [`keys`](crate::Hit::key), or to none if one is
    /// unknown. It stays through updates, edits and moves, and can be entered during an update.
    pub fn add_label(&self, label: &str, keys: &[u64]) -> Result<()> {
        self.change_label(label, keys, Store::enter_label)
    }

    /// Undoes [`add_label`](Self::add_label). Labels from a table or a folder stay.
    pub fn remove_label(&self, label: &str, keys: &[u64]) -> Result<()> {
        self.change_label(label, keys, Store::withdraw_label)
    }

    /// Every entered label, in the order of the paths.
    pub fn entered_labels(&self) -> Result<Vec<EnteredLabel>> {
        let store = self.open_store()?;
        store.read(|| {
            let shown = store.shown_ids(View::Image)?;
            let rows =
                store.entered_labels()?.into_iter().map(|(name, label, item)| EnteredLabel {
                    path: name.to_path_lossy().into(),
                    label,
                    missing: !item.is_some_and(|item| shown.contains(item)),
                });
            Ok(rows.collect())
        })
    }

    fn change_label(
        &self,
        label: &str,
        keys: &[u64],
        change: fn(&Store, u64, &str) -> Result<()>,
    ) -> Result<()> {
        let label = normalize_label(label);
        if !(1..=MAX_LABEL_CHARACTERS).contains(&label.chars().count())
            || label.contains(char::is_control)
        {
            return Err(Error::BadLabel(MAX_LABEL_CHARACTERS));
        }
        let store = self.open_store()?;
        store.write(|| {
            let images = store.shown_ids(View::Image)?;
            keys.iter().try_for_each(|&key| match images.contains(key) {
                true => change(&store, key, &label),
                false => Err(Error::UnknownItem(key)),
            })
        })
    }
}

/// Writes `labels` as a CSV table with the columns `image` and `label`.
pub fn write_label_table(labels: &[EnteredLabel], out: impl Write) -> std::io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    table.write_record(["image", "label"])?;
    for EnteredLabel { path, label, .. } in labels {
        let path = crate::item::path_to_name(path);
        table.write_record([inert(&path, b"./"), inert(label.as_bytes(), b"'")])?;
    }
    table.flush()
}

/// Puts `guard` before a cell that a spreadsheet would run as a formula.
fn inert(cell: &[u8], guard: &[u8]) -> Vec<u8> {
    let is_formula = cell.trim_ascii_start().first().is_some_and(|first| b"=+-@".contains(first));
    [if is_formula { guard } else { b"" }, cell].concat()
}
