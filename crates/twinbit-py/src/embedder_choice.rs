//! The arguments that say what embeds a folder or a table.

use pyo3::prelude::*;
use twinbit::ClassicOptions;
use twinbit::classic_embedder::{Architecture, Sampling};

use crate::arguments::{self, choice, optional};
use crate::errors::bad_value;

/// What `_inputs.EmbedderArguments` holds.
#[derive(FromPyObject)]
pub struct EmbedderArguments<'py> {
    embedder: Option<Bound<'py, PyAny>>,
    model: Option<Bound<'py, PyAny>>,
    words: Option<Bound<'py, PyAny>>,
    sift: Option<Bound<'py, PyAny>>,
    word_model: Option<Bound<'py, PyAny>>,
}

#[derive(Clone)]
pub enum EmbedderChoice {
    /// What a collection remembers, or else the default model.
    Unstated,
    /// With the model, if one is named.
    Siglip(Option<String>),
    Classic(ClassicOptions),
}

impl EmbedderArguments<'_> {
    pub fn choice(self) -> PyResult<EmbedderChoice> {
        let kinds = [("siglip", false), ("classic", true)];
        let samplings = [("dense", Sampling::Dense), ("keypoints", Sampling::Keypoints)];
        let architectures = [("skip-gram", Architecture::SkipGram), ("cbow", Architecture::Cbow)];
        let is_classic = optional(self.embedder, |kind| choice(kind, "embedder", &kinds))?;
        let model = optional(self.model, arguments::model)?;
        let options = ClassicOptions {
            words: optional(self.words, |file| arguments::path(file, "words"))?,
            sampling: optional(self.sift, |name| choice(name, "sift", &samplings))?,
            architecture: optional(self.word_model, |name| {
                choice(name, "word_model", &architectures)
            })?,
        };
        let wants_siglip = is_classic == Some(false) || model.is_some();
        match (wants_siglip, is_classic == Some(true) || options != ClassicOptions::default()) {
            (false, false) => Ok(EmbedderChoice::Unstated),
            (true, false) => Ok(EmbedderChoice::Siglip(model)),
            (false, true) => Ok(EmbedderChoice::Classic(options)),
            (true, true) => Err(bad_value(
                "embedder",
                "model is for siglip; words, sift and word_model are for classic",
            )),
        }
    }
}
