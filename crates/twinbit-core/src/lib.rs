//! The few things that every twinbit crate needs: row-major matrices, checksummed files,
//! progress reports and a worker pipeline.

mod dataset;
pub mod image_names;
pub mod interrupt;
mod labels;
mod matrix;
pub mod pipeline;
mod progress;
pub mod ranking;
pub mod resume;
pub mod sealed;
mod source;
pub mod split;
pub mod vector;

pub use dataset::{Dataset, NamedView};
pub use labels::Labels;
pub use matrix::{Matrix, Rows, ShapeError};
pub use progress::{Progress, Silent, Task, Unit};
pub use source::{RowSource, Subset};
