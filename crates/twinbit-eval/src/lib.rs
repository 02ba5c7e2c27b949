//! Measures how well hashing methods retrieve: splits, metrics, sweeps and an HTML report.

mod evaluation;
mod measure;
mod overlap;
mod protocol;
pub mod report;
mod results;
mod trial;

pub use evaluation::{Evaluation, Sweep};
pub use protocol::Protocol;
pub use results::{Cell, Convergence, Measures, Results, Scoring, Subject};

/// What can go wrong in an evaluation.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("{0}")]
    Setup(String),
    #[error(transparent)]
    Read(#[from] std::io::Error),
    #[error(transparent)]
    Hash(#[from] twinbit_hash::Error),
}
