use std::path::{Path, PathBuf};

/// A file that cannot be read, and why.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {reason}", path.display())]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// The cause, with the line if there is one.
    pub reason: String,
}

impl Error {
    pub(crate) fn new(path: &Path, reason: impl ToString) -> Self {
        Self { path: path.into(), reason: reason.to_string() }
    }
}
