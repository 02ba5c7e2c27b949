//! The few things that every twinbit crate needs: row-major matrices, checksummed files,
//! progress reports and a worker pipeline.

mod matrix;
pub mod pipeline;
mod progress;
pub mod sealed;
pub mod vector;

pub use matrix::{Matrix, Rows, ShapeError};
pub use progress::{Progress, Silent, Task, Unit};
