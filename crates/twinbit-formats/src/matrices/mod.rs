//! Feature and label matrices from MATLAB, NumPy, CSV and Parquet files.
//!
//! A reader for each format yields a `Grid` of numbers as the file has it. Which way its items
//! run is decided later, when the views and labels are seen together.

mod dataset;
mod element;
mod fault;
mod file;
mod grid;
mod labels;
mod mat;
mod names;
mod numpy;
mod orientation;
mod pairing;
mod parquet;
mod reference;
mod sequence;
mod sparse;
mod streamed;
mod table;
mod vectors;

pub use dataset::{assemble_dataset, open_dataset, open_rows};
pub(crate) use fault::{Fault, contain, listing};
pub use file::is_matrix_archive;
pub use labels::numeric_labels;
pub use numpy::npy_bytes;
pub(crate) use parquet::Parquet;
pub use reference::MatrixRef;
pub use vectors::{RowFacts, VectorBatch, VectorFiles};
