//! Tables and matrices, in and out.

mod delimited;
mod error;
pub mod export;
pub mod matrices;
pub mod pairs;
pub mod text;

pub use error::Error;
