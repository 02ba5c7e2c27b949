//! A text as a set of word vectors.
//!
//! A model fitted on a few dozen tags has seen only those points of the word space, and says nothing
//! sensible about the rest. So with a small vocabulary, any other word stands for the nearest word
//! in it, or counts as unknown if none is near.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use twinbit_core::Matrix;
use twinbit_core::vector::{dot, normalize};
use twinbit_words::WordVectors;

/// A larger vocabulary covers the space well enough for all words to stand for themselves.
const SMALL: usize = 2000;
/// Words with a lower cosine are unrelated.
const MIN_COSINE: f32 = 0.5;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Vocabulary {
    /// The known words of the training texts, in lower case, or none if they are many.
    words: BTreeSet<String>,
    #[serde(skip)]
    vectors: OnceLock<Matrix>,
}

impl Vocabulary {
    pub fn of(texts: &[&str], source: &dyn WordVectors) -> Self {
        let mut words: BTreeSet<String> = texts
            .iter()
            .flat_map(|text| twinbit_words::split(text))
            .map(str::to_lowercase)
            .collect();
        words.retain(|word| source.append(word, &mut Matrix::zeros(0, source.width())));
        Self {
            words: if words.len() <= SMALL { words } else { BTreeSet::new() },
            ..Self::default()
        }
    }

    /// A row for each known word, at unit length: a word vector's length tells of frequency, not of meaning.
    pub fn vectors<'a>(
        &self,
        words: impl Iterator<Item = &'a str>,
        source: &dyn WordVectors,
    ) -> Matrix {
        let mut rows = Matrix::zeros(0, source.width());
        for word in words {
            let mut own = Matrix::zeros(0, source.width());
            if !source.append(word, &mut own) {
                continue;
            }
            normalize(own.values_mut());
            if self.words.is_empty() || self.words.contains(&word.to_lowercase()) {
                rows.push(own.values());
                continue;
            }
            let known = self.vectors.get_or_init(|| self.vectors_of_own_words(source));
            let cosines = known.rows().iter().map(|known| (dot(known, own.values()), known));
            if let Some((MIN_COSINE.., nearest)) = cosines.max_by(|a, b| a.0.total_cmp(&b.0)) {
                rows.push(nearest);
            }
        }
        rows
    }

    fn vectors_of_own_words(&self, source: &dyn WordVectors) -> Matrix {
        Self::default().vectors(self.words.iter().map(String::as_str), source)
    }
}
