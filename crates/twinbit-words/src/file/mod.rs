//! Files of word vectors, mapped into memory and parsed one word at a time.

mod binary;
mod index;
mod layout;
mod text;

use std::fs::File;
use std::path::Path;

use memmap2::Mmap;
use twinbit_core::Matrix;
use xxhash_rust::xxh3::Xxh3;

use crate::error::{Cause, Error};
use crate::{WordVectors, any_spelling};
use index::WordIndex;
use layout::{Encoding, Layout};

/// A word2vec (binary or text), GloVe or fastText `.vec` file.
///
/// Only the positions of the words are kept on the heap. Values are parsed on look-up, where a
/// word with anything but finite numbers counts as unknown. The first of repeated words wins.
pub struct WordFile {
    bytes: Mmap,
    layout: Layout,
    index: WordIndex,
}

impl WordFile {
    /// Indexes a file, whose format is told by its content. The file must not change while open.
    pub fn open(path: &Path) -> Result<WordFile, Error> {
        Self::map_and_index(path).map_err(|cause| Error { path: path.to_owned(), cause })
    }

    fn map_and_index(path: &Path) -> Result<Self, Cause> {
        // Checked first, because opening a pipe would block.
        if !path.metadata()?.is_file() {
            return Err(Cause::NotAFile);
        }
        // SAFETY: the map is only read, and `open` documents that the file must not change.
        let bytes = unsafe { Mmap::map(&File::open(path)?)? };
        let layout = Layout::detect(&bytes)?;
        let index = match layout.encoding {
            Encoding::Binary => binary::index(&bytes, &layout)?,
            Encoding::Text => text::index(&bytes, &layout)?,
        };
        if index.len() == 0 {
            return Err(Cause::Empty);
        }
        Ok(Self { bytes, layout, index })
    }

    /// The number of different words.
    #[expect(clippy::len_without_is_empty, reason = "a file without words does not open")]
    pub fn len(&self) -> usize {
        self.index.len()
    }

    /// A hash of the length and of evenly spread parts: enough to recognise the file after a
    /// move, but it can miss a small edit to a file of more than 256 KiB.
    pub fn fingerprint(&self) -> u64 {
        const PARTS: usize = 64;
        const PART_BYTES: usize = 4096;
        let length = self.bytes.len();
        let mut hasher = Xxh3::new();
        hasher.update(&(length as u64).to_le_bytes());
        for stretch in self.bytes.chunks(length.div_ceil(PARTS)) {
            hasher.update(&stretch[..stretch.len().min(PART_BYTES)]);
        }
        hasher.update(&self.bytes[length.saturating_sub(PART_BYTES)..]);
        hasher.digest()
    }

    fn vector(&self, word: &str) -> Option<Vec<f32>> {
        let after_word = self.index.bytes_after(&self.bytes, word.as_bytes())?;
        let vector = match self.layout.encoding {
            Encoding::Binary => binary::vector(after_word, self.width()),
            Encoding::Text => text::vector(after_word, self.width()),
        }?;
        vector.iter().all(|value| value.is_finite()).then_some(vector)
    }
}

impl WordVectors for WordFile {
    fn width(&self) -> usize {
        self.layout.width
    }

    fn append(&self, word: &str, target: &mut Matrix) -> bool {
        any_spelling(word, |word| self.vector(word).map(|vector| target.push(&vector)).is_some())
    }
}
