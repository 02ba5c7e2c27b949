//! `FILE[:VAR]`, as typed on a command line.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// A matrix in a file.
#[derive(Clone, Debug)]
pub struct MatrixRef {
    /// The file.
    pub path: PathBuf,
    /// The variable of a `.mat` or `.npz` file, or the column of a table.
    pub variable: Option<String>,
}

impl MatrixRef {
    /// Reads `FILE[:VAR]`. An existing file whose name holds a colon stays a path, and so does a
    /// Windows drive letter.
    pub fn parse(text: &OsStr) -> MatrixRef {
        let whole = Path::new(text);
        match split_variable(whole).filter(|_| !whole.exists()) {
            Some((path, variable)) => {
                Self { path, variable: (!variable.is_empty()).then(|| variable.to_owned()) }
            }
            None => Self { path: whole.into(), variable: None },
        }
    }
}

/// Only the last component is split, so folders may hold colons or bytes that are not Unicode.
fn split_variable(whole: &Path) -> Option<(PathBuf, &str)> {
    let (name, variable) = whole.file_name()?.to_str()?.rsplit_once(':')?;
    let path = whole.with_file_name(name);
    let is_drive = name.len() == 1 && name.as_bytes()[0].is_ascii_alphabetic() && !path.is_file();
    (!name.is_empty() && !is_drive).then_some((path, variable))
}
