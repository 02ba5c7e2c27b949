//! Methods that learn binary codes, behind one trait.
//!
//! A *view* is one modality of the data, such as images or texts, numbered from 0.

pub mod additive;
pub mod djsah;
mod error;
mod hasher;

pub mod linear;
mod method;
pub mod model;
pub mod scmh;
mod training;

pub use error::Error;
pub use hasher::Hasher;
pub use method::{Method, Preset};
pub use training::{Fit, Training};
use twinbit_linalg as linalg;

/// The seed that is used unless another is given.
pub const DEFAULT_SEED: u64 = 0;
