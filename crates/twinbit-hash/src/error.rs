use twinbit_core::sealed::SealError;

/// What can go wrong when a model is fitted, used or read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("{0}")]
    Training(String),
    #[error("{0}")]
    Setting(String),
    #[error(transparent)]
    Read(#[from] std::io::Error),
    #[error("there is no view {view}: the model has {views}, numbered from 0")]
    NoSuchView { view: usize, views: usize },
    #[error("view {view} takes rows of {expected} values, but these have {found}")]
    Width { view: usize, expected: usize, found: usize },
    #[error("row {row} of view {view} holds NaN or infinity")]
    NotFinite { view: usize, row: usize },
    #[error(transparent)]
    Decomposition(#[from] twinbit_linalg::Error),
    #[error(
        "views {0} and {1} do not share a space, so additive codes cannot search one by the other"
    )]
    SeparateSpaces(usize, usize),
    #[error("cannot read the model: {0}")]
    Stored(#[from] SealError),
    #[error("the model's method, {0:?}, is unknown to this twinbit; upgrade twinbit")]
    UnknownMethod(String),
    #[error(transparent)]
    Codes(#[from] twinbit_index::Error),
}
