//! A hash table of where the words of a file are, at nine bytes a slot.

use std::ops::Range;

use hashbrown::HashTable;
use xxhash_rust::xxh3::xxh3_64;

use crate::error::Cause;

/// A word's offset (high 48 bits) and length (low 16 bits).
#[derive(Clone, Copy)]
struct Span(u64);

impl Span {
    fn new(range: Range<usize>) -> Option<Self> {
        let length = u16::try_from(range.len()).ok()?;
        Some(Self((range.start as u64) << 16 | u64::from(length)))
    }

    fn range(self) -> Range<usize> {
        let start = (self.0 >> 16) as usize;
        start..start + usize::from(self.0 as u16)
    }
}

/// The words of one file, whose bytes every method is given.
pub(super) struct WordIndex {
    spans: HashTable<Span>,
}

impl WordIndex {
    /// Growing reads every word again, all over the file, so a good guess pays.
    pub fn expecting(words: usize) -> Self {
        // The guess comes from a file that may be damaged.
        const MOST_RESERVED: usize = 7_000_000;
        Self { spans: HashTable::with_capacity(words.min(MOST_RESERVED)) }
    }

    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// Adds the file's `number`th word, which lies at `range`, unless it is known already.
    pub fn add(&mut self, file: &[u8], range: Range<usize>, number: usize) -> Result<(), Cause> {
        let word = &file[range.clone()];
        let span = Span::new(range).ok_or(Cause::LongWord { number })?;
        let is_same = |known: &Span| &file[known.range()] == word;
        let rehash = |known: &Span| xxh3_64(&file[known.range()]);
        self.spans.entry(xxh3_64(word), is_same, rehash).or_insert(span);
        Ok(())
    }

    /// The rest of the file after `word`.
    pub fn bytes_after<'a>(&self, file: &'a [u8], word: &[u8]) -> Option<&'a [u8]> {
        let span = self.spans.find(xxh3_64(word), |known| &file[known.range()] == word)?;
        Some(&file[span.range().end..])
    }
}
