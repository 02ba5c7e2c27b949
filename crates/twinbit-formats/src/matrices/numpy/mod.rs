//! NumPy's `.npy` and `.npz` files.

mod header;
mod npz;

use std::fs::File;
use std::io::Seek;

use header::{Content, Header};
pub use npz::Npz;

use super::fault::Fault;
use super::grid::{Array, Grid, Storage};
use super::streamed::Stream;

/// How a `.npy` file starts.
pub const MAGIC: &[u8] = b"\x93NUMPY";

/// Opens a `.npy` file. Numbers stay in it.
pub fn open_npy(mut file: File) -> Result<Array, Fault> {
    let header = Header::read(&mut file)?;
    let offset = file.stream_position()?;
    header.check_size(file.metadata()?.len().saturating_sub(offset))?;
    let Content::Numbers(element) = header.content else { return header.load(&mut file) };
    let storage = Storage::Streamed(Stream { file, offset, element }, header.order);
    Ok(Array::Numbers(Grid { shape: header.shape, storage }))
}

/// A `.npy` file that holds `codes` as a `uint8` matrix with `row_bytes` columns.
///
/// # Panics
/// If `codes` is no whole number of rows.
pub fn npy_bytes(codes: &[u8], row_bytes: usize) -> Vec<u8> {
    assert!(codes.len().is_multiple_of(row_bytes), "a partial row");
    let rows = codes.len().checked_div(row_bytes).unwrap_or(0);
    [&crate::export::npy::header("|u1", &[rows, row_bytes]), codes].concat()
}
