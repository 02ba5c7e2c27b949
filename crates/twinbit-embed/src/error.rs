use std::path::{Path, PathBuf};

/// What can go wrong with a model.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("the model {0:?} is neither a folder nor a name like google/siglip2-base-patch16-224")]
    UnknownModel(String),
    #[error(
        "cannot download {url}: {reason}. Check the model's name and the network, \
         or pass a folder that holds the model with --model"
    )]
    Download { url: String, reason: String },
    #[error("there is no cache folder for models; set TWINBIT_CACHE to one")]
    NoCache,
    #[error("cannot keep the model in {}: {reason}. Set TWINBIT_CACHE to another folder", path.display())]
    Cache { path: PathBuf, reason: String },
    #[error("cannot use the model file {}: {reason}", path.display())]
    ModelFile { path: PathBuf, reason: String },
    #[error("cannot use the collection's embedder: {0}")]
    Stored(String),
    #[error("cannot embed the input: {0}")]
    Input(String),
}

impl Error {
    pub(crate) fn model_file(path: &Path, reason: impl ToString) -> Self {
        Self::ModelFile { path: path.into(), reason: reason.to_string() }
    }
}
