//! Tells a file of vectors that was imported before from a new one.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use twinbit_formats::matrices::MatrixRef;

use crate::item::path_to_name;
use crate::store::{ImportRecord, Store};
use crate::{Error, Result};

/// The record of the file at this path, or of one with these rows, or else a new record. Its name
/// is the shortest ending of its path that no other has, so the rows of two files never collide.
pub(super) fn identify(
    store: &Store,
    root: &Path,
    vectors: &MatrixRef,
    digest: u128,
) -> Result<ImportRecord> {
    let file = dunce::canonicalize(&vectors.path).map_err(Error::io(&vectors.path))?;
    let mut file: PathBuf = file.strip_prefix(root).unwrap_or(&file).into();
    if let Some(variable) = &vectors.variable {
        file.as_mut_os_string().push(format!(":{variable}"));
    }
    let path = path_to_name(&file);
    let imports = store.imports()?;
    let earlier = imports.iter().find(|import| import.path == path);
    if let Some(earlier) = earlier.or_else(|| imports.iter().find(|import| import.digest == digest))
    {
        return Ok(ImportRecord { id: earlier.id, name: earlier.name.clone(), path, digest });
    }
    let id = imports.last().map_or(1, |last| last.id + 1);
    let endings = path.rfind_iter("/").map(|slash| &path[slash + 1..]).chain([&path[..]]);
    let name = endings
        .map(|ending| ending.to_str_lossy().into_owned())
        .find(|name| imports.iter().all(|import| import.name != *name))
        .unwrap_or_else(|| format!("{}~{id}", path.to_str_lossy()));
    Ok(ImportRecord { id, name, path, digest })
}
