//! Tables and matrices, in and out.

mod delimited;
mod error;
pub mod export;
pub mod limits;
pub mod matrices;
pub mod pairs;
mod spreadsheet;
mod table;
pub mod text;

pub use error::Error;
