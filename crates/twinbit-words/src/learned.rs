//! Word vectors that are kept in memory and stored with a model.

use serde::{Deserialize, Serialize};
use twinbit_core::Matrix;

use crate::{WordVectors, any_spelling};

/// The result of [`learn`](crate::learn()).
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct LearnedWords {
    /// Sorted, so that look-up needs no table to be rebuilt.
    words: Vec<String>,
    vectors: Matrix,
}

impl LearnedWords {
    /// Takes sorted, distinct words and a row for each.
    pub(crate) fn new(words: Vec<String>, vectors: Matrix) -> Self {
        Self { words, vectors }
    }

    /// The number of words.
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Whether there are no words.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }
}

impl WordVectors for LearnedWords {
    fn width(&self) -> usize {
        self.vectors.width()
    }

    fn append(&self, word: &str, target: &mut Matrix) -> bool {
        any_spelling(word, |word| {
            let row = self.words.binary_search_by(|known| known.as_str().cmp(word));
            row.map(|row| target.push(self.vectors.row(row))).is_ok()
        })
    }
}

#[derive(Deserialize)]
struct Unchecked {
    words: Vec<String>,
    vectors: Matrix,
}

impl TryFrom<Unchecked> for LearnedWords {
    type Error = String;

    fn try_from(Unchecked { words, vectors }: Unchecked) -> Result<Self, String> {
        if words.len() != vectors.len() {
            return Err(format!("{} words have {} vectors", words.len(), vectors.len()));
        }
        if !words.is_sorted_by(|a, b| a < b) {
            return Err("the words are repeated or out of order".to_owned());
        }
        if let Some(row) = vectors.rows().first_non_finite() {
            return Err(format!("the vector of {:?} is not finite", words[row]));
        }
        Ok(Self { words, vectors })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_accepted(words: &[&str], values: &[f32]) -> bool {
        let words = words.iter().map(|word| word.to_string()).collect();
        let vectors = Matrix::new(values.to_vec(), 1).unwrap();
        LearnedWords::try_from(Unchecked { words, vectors }).is_ok()
    }

    #[test]
    fn stored_words_and_vectors_must_agree() {
        assert!(is_accepted(&["a", "b"], &[1.0, 2.0]));
        assert!(!is_accepted(&["a", "b"], &[1.0]));
        assert!(!is_accepted(&["b", "a"], &[1.0, 2.0]));
        assert!(!is_accepted(&["a", "a"], &[1.0, 2.0]));
        assert!(!is_accepted(&["a", "b"], &[1.0, f32::NAN]));
    }
}
