//! Tells the formats of tables apart by their content.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use crate::limits::MAX_TABLE_BYTES;
use crate::{spreadsheet, text};

/// How a Parquet file starts.
pub const PARQUET_MAGIC: &[u8] = b"PAR1";
/// How `.xls` files and encrypted `.xlsx` files start.
const COMPOUND_MAGIC: &[u8] = b"\xd0\xcf\x11\xe0";
const LFS_POINTER: &str = "version https://git-lfs";

pub enum Content {
    /// CSV or a relative.
    Delimited(String),
    Json(String),
    Parquet(File),
    /// The name of each sheet, and its cells as tab-separated text.
    Sheets(Vec<(String, String)>),
}

/// Opens a regular file, and gives its first `length` bytes too.
pub fn open(path: &Path, length: usize) -> io::Result<(File, Vec<u8>)> {
    // Opening a pipe would wait for ever, and it could not be read twice.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut file = File::open(path)?;
    let mut start = Vec::new();
    (&file).take(length as u64).read_to_end(&mut start)?;
    file.rewind()?;
    if start.starts_with(LFS_POINTER.as_bytes()) {
        return Err(io::Error::other(
            "it is a Git LFS pointer; fetch the real file with `git lfs pull`",
        ));
    }
    Ok((file, start))
}

/// The error is the cause.
pub fn read(path: &Path) -> Result<Content, String> {
    let (file, start) = open(path, LFS_POINTER.len()).map_err(|error| error.to_string())?;
    if start.starts_with(PARQUET_MAGIC) {
        Ok(Content::Parquet(file))
    } else if start.starts_with(b"PK\x03\x04") {
        spreadsheet::read(file).map(Content::Sheets).map_err(|fault| fault.to_string())
    } else if start.starts_with(COMPOUND_MAGIC) {
        Err("it is an old or encrypted Excel file; save it as .xlsx or CSV without a password"
            .into())
    } else if start.starts_with(b"\x1f\x8b") {
        Err("it is a gzip file; unpack it first, with `gunzip` for example".into())
    } else {
        let text = text::read(path, MAX_TABLE_BYTES).map_err(|error| error.reason)?;
        Ok(if is_json(&text) { Content::Json(text) } else { Content::Delimited(text) })
    }
}

/// Whether it starts as an object or a list of objects does. `[1, 2]` may be a row's labels.
fn is_json(text: &str) -> bool {
    let start: String = text.chars().filter(|c| !c.is_whitespace()).take(3).collect();
    start.starts_with("{\"") || start == "[{\""
}
