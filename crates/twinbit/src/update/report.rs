use std::path::PathBuf;

use bstr::ByteSlice;

/// What an update did. Counts are of images unless their name says otherwise.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// New files.
    pub added: usize,
    /// Files whose content changed.
    pub updated: usize,
    /// Files that were moved or renamed, and kept their vectors.
    pub moved: usize,
    /// Files that are gone or excluded, and were forgotten.
    pub removed: usize,
    /// Files whose content is as before.
    pub unchanged: usize,
    /// Files that are gone, and are hidden from searches but kept in case they return.
    pub missing: usize,
    /// New texts.
    pub texts_added: usize,
    /// Texts that no source has any more, and were forgotten.
    pub texts_removed: usize,
    /// New texts that were longer than the model reads.
    pub texts_truncated: usize,
    /// New texts with no known word, which match nothing.
    pub texts_unknown: usize,
    /// Files that could not be used.
    pub skipped: Vec<Skipped>,
    /// How the table or the vectors were read, such as which columns were ignored.
    pub notes: Vec<String>,
}

/// A file or folder that could not be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    /// Its path, relative to the collection's folder.
    pub path: PathBuf,
    /// The cause.
    pub reason: String,
}

impl Skipped {
    pub(crate) fn new(name: &[u8], reason: impl ToString) -> Self {
        Self { path: name.to_path_lossy().into_owned(), reason: reason.to_string() }
    }
}
