//! Texts as sequences of word numbers.

use std::cmp::Reverse;
use std::collections::HashMap;

use fastrand::Rng;

use crate::split;

/// No more words than this are read.
const MOST_WORDS_READ: usize = 4_000_000;
/// Up to this many different words, even those seen once are kept.
const SMALL_VOCABULARY: usize = 2_000;
const LARGEST_VOCABULARY: usize = 100_000;

pub(super) struct Corpus {
    /// The vocabulary, sorted; a word's number is its position.
    pub words: Vec<String>,
    /// How often each word occurs.
    pub counts: Vec<usize>,
    /// In random order, so that texts sorted by topic do not bias training.
    pub texts: Vec<Vec<u32>>,
}

impl Corpus {
    /// Reads texts in random order until there are enough words, and drops the rare ones.
    pub fn sample(texts: &[&str], rng: &mut Rng) -> Self {
        let mut shuffled = texts.to_vec();
        rng.shuffle(&mut shuffled);
        let mut corpus = Self::read(&shuffled);
        corpus.renumber(&corpus.common_words());
        corpus
    }

    /// The number of words in all texts.
    pub fn length(&self) -> usize {
        self.counts.iter().sum()
    }

    /// Numbers words in the order they are met.
    fn read(texts: &[&str]) -> Self {
        let mut corpus = Self { words: Vec::new(), counts: Vec::new(), texts: Vec::new() };
        let mut numbers = HashMap::new();
        let mut room = MOST_WORDS_READ;
        for text in texts {
            let numbered = split(text).take(room).map(|word| {
                let number = *numbers.entry(word.to_lowercase()).or_insert_with_key(|word| {
                    corpus.words.push(word.clone());
                    corpus.counts.push(0);
                    corpus.words.len() - 1
                });
                corpus.counts[number] += 1;
                number as u32
            });
            let numbered: Vec<u32> = numbered.collect();
            room -= numbered.len();
            if !numbered.is_empty() {
                corpus.texts.push(numbered);
            }
            if room == 0 {
                break;
            }
        }
        corpus
    }

    /// The numbers of the words worth keeping, in the order of their spelling.
    fn common_words(&self) -> Vec<usize> {
        let minimum_count = match self.length() {
            _ if self.words.len() <= SMALL_VOCABULARY => 1,
            ..50_000 => 1,
            50_000..1_000_000 => 2,
            _ => 5,
        };
        let mut kept: Vec<usize> = (0..self.words.len()).collect();
        kept.sort_by_key(|&word| Reverse(self.counts[word]));
        let common = kept.partition_point(|&word| self.counts[word] >= minimum_count);
        kept.truncate(common.clamp(SMALL_VOCABULARY, LARGEST_VOCABULARY));
        kept.sort_unstable_by_key(|&word| &self.words[word]);
        kept
    }

    /// Keeps only the words `kept`, numbered in that order.
    fn renumber(&mut self, kept: &[usize]) {
        let mut new_numbers = vec![None; self.words.len()];
        for (new, &old) in (0..).zip(kept) {
            new_numbers[old] = Some(new);
        }
        for text in &mut self.texts {
            *text = text.iter().filter_map(|&old| new_numbers[old as usize]).collect();
        }
        self.words = kept.iter().map(|&old| std::mem::take(&mut self.words[old])).collect();
        self.counts = kept.iter().map(|&old| self.counts[old]).collect();
    }
}
