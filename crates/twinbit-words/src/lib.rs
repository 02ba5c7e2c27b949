//! Word vectors: read from a file ([`WordFile`]) or learned from texts ([`learn()`]).

mod error;
mod file;
mod learn;
mod learned;

use twinbit_core::Matrix;
use unicode_segmentation::UnicodeSegmentation;

pub use error::Error;
pub use file::WordFile;
pub use learn::{Architecture, learn};
pub use learned::LearnedWords;

/// The Unicode words of a text, without the punctuation between them.
pub fn split(text: &str) -> impl Iterator<Item = &str> {
    text.unicode_words()
}

/// A vocabulary with one vector a word.
pub trait WordVectors: Send + Sync {
    /// The number of values in a vector; never zero.
    fn width(&self) -> usize;

    /// Appends the vector of `word` (as written, else lower-cased, else capitalised) to `target`
    /// and says whether there is one. The values appended are finite.
    ///
    /// `target` must have rows of [`width`](Self::width) values.
    fn append(&self, word: &str, target: &mut Matrix) -> bool;
}

/// Offers the spellings of `word` to `accept`, closest first, until it takes one.
fn any_spelling(word: &str, mut accept: impl FnMut(&str) -> bool) -> bool {
    if accept(word) {
        return true;
    }
    let lower = word.to_lowercase();
    if lower != word && accept(&lower) {
        return true;
    }
    let mut letters = lower.chars();
    let Some(initial) = letters.next() else { return false };
    let capitalised: String = initial.to_uppercase().chain(letters).collect();
    capitalised != word && accept(&capitalised)
}
