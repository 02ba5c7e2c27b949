//! Methods that learn binary codes, behind one trait.
//!
//! A *view* is one modality of the data, such as images or texts, numbered from 0.

pub mod additive;
mod error;
mod hasher;
mod linalg;
pub mod model;

pub use error::Error;
pub use hasher::Hasher;

/// The seed that is used unless another is given.
pub const DEFAULT_SEED: u64 = 0;
