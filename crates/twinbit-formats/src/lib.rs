//! Tables and matrices, in and out.

mod columns;
mod delimited;
mod error;
pub mod export;
mod labels;
pub mod limits;
pub mod matrices;
pub mod pairs;
mod printed_list;
mod spreadsheet;
mod table;
pub mod text;

pub use error::Error;
