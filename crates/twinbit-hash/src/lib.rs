//! Methods that learn binary codes, behind one trait.
//!
//! A *view* is one modality of the data, such as images or texts, numbered from 0.

pub mod additive;
pub mod djsah;
mod error;
mod hasher;
mod linalg;
pub mod linear;
mod method;
pub mod model;
mod training;

pub use error::Error;
pub use hasher::Hasher;
pub use linalg::project;
pub use method::{Method, Preset};
pub use training::{Fit, Training};

/// The seed that is used unless another is given.
pub const DEFAULT_SEED: u64 = 0;
