//! A collection's classic Embedder, which is fitted on the collection itself.

use std::path::PathBuf;
use std::sync::Arc;

use twinbit_classic::{Architecture, Classic, ClassicSettings, Sampling, WordFile};

use crate::store::{Settings, Store};
use crate::{Error, Result, View};

/// What stands in place of a model's name.
pub const NAME: &str = "classic";
/// Beyond these many images and texts, more of them teach the Embedder little.
const ENOUGH: [u64; 2] = [400, 10_000];

/// The choices of the classic Embedder. A collection remembers them, and keeps those left `None`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClassicOptions {
    /// A file of word vectors. Without one, they are learned from the texts.
    pub words: Option<PathBuf>,
    /// Where descriptors are taken.
    pub sampling: Option<Sampling>,
    /// How word vectors are learned.
    pub architecture: Option<Architecture>,
}

impl ClassicOptions {
    pub(crate) fn over(&self, remembered: &Self) -> Result<Self> {
        let words = self
            .words
            .as_deref()
            .map(|path| dunce::canonicalize(path).map_err(Error::io(path)))
            .transpose()?;
        Ok(Self {
            words: words.or(remembered.words.clone()),
            sampling: self
                .sampling
                .or(remembered.sampling)
                .filter(|&sampling| sampling != Sampling::default()),
            architecture: self
                .architecture
                .or(remembered.architecture)
                .filter(|&kind| kind != Architecture::default()),
        })
    }

    pub(crate) fn open(&self) -> Result<ClassicSettings> {
        Ok(ClassicSettings {
            words: self.words.as_deref().map(WordFile::open).transpose()?.map(Arc::new),
            sampling: self.sampling.unwrap_or_default(),
            architecture: self.architecture.unwrap_or_default(),
            seed: twinbit_hash::DEFAULT_SEED,
        })
    }
}

impl Settings {
    pub(crate) fn is_classic(&self) -> bool {
        self.model.as_deref() == Some(NAME)
    }

    /// Whether a view that was too small to learn well from has doubled to `counts`.
    pub(crate) fn has_outgrown(&self, counts: [u64; 2]) -> bool {
        View::ALL.map(View::number).into_iter().any(|view| {
            let before = self.fitted_on[view];
            before < ENOUGH[view] && counts[view] >= (2 * before).max(1)
        })
    }
}

pub(crate) fn load(store: &Store, settings: &Settings) -> Result<Classic> {
    Ok(Classic::from_bytes(&store.embedder()?, settings.classic.open()?.words)?)
}
