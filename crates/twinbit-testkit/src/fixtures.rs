//! The files in the repository's `fixtures` folder.

use std::path::{Path, PathBuf};

/// A path below `fixtures`.
pub fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures").join(relative)
}

/// The files in one folder of `fixtures/inputs`, by name. There is at least one.
pub fn inputs(folder: &str) -> Vec<PathBuf> {
    let entries = path("inputs").join(folder).read_dir().unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    assert!(!paths.is_empty(), "{folder} is empty");
    paths
}
