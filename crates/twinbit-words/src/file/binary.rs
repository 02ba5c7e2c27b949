//! Binary word2vec: a word, a space, little-endian `f32`s and, from some writers, a newline.

use super::index::WordIndex;
use super::layout::Layout;
use crate::error::Cause;

/// Finds every word and checks that its vector is all there.
pub(super) fn index(file: &[u8], layout: &Layout) -> Result<WordIndex, Cause> {
    let declared = layout.declared.unwrap_or(0);
    let bytes_after_word = layout.width.saturating_mul(size_of::<f32>()).saturating_add(1);
    let mut index = WordIndex::expecting(declared.min(file.len() / bytes_after_word));
    let mut rest = &file[layout.body..];
    let mut word: &[u8] = &[];
    for number in 1..=declared {
        rest = rest.trim_ascii_start();
        let start = file.len() - rest.len();
        if let Some(length) = memchr::memchr(b' ', rest) {
            word = &rest[..length];
            if let Some(next) = rest[length..].get(bytes_after_word..) {
                index.add(file, start..start + length, number)?;
                rest = next;
                continue;
            }
        }
        return Err(Cause::CutRecord { number, declared, word: excerpt(word) });
    }
    if !rest.trim_ascii().is_empty() {
        return Err(Cause::Surplus { declared, word: excerpt(word) });
    }
    Ok(index)
}

/// The vector that follows a word.
pub(super) fn vector(after_word: &[u8], width: usize) -> Option<Vec<f32>> {
    let values = after_word.get(1..)?.as_chunks().0.get(..width)?;
    Some(values.iter().copied().map(f32::from_le_bytes).collect())
}

/// Enough of a word for a message.
fn excerpt(word: &[u8]) -> String {
    String::from_utf8_lossy(&word[..word.len().min(40)]).into_owned()
}
