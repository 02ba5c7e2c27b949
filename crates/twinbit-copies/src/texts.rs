//! Texts that differ only in case, punctuation, spacing or one typo.
//!
//! A typo is one letter added, dropped, changed or swapped with the next. "horse" and "house" are as
//! near as that, so one of the two words must also be rare among the texts.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::connected;

/// One letter makes another word of most words that are shorter than this.
const MIN_LETTERS: usize = 4;
/// No word is longer, and the work for one grows with the square of its length.
const MAX_LETTERS: usize = 64;
/// A misspelling occurs once, or this many times less often than the right spelling.
const RARITY: usize = 100;

/// The groups of near-identical texts, by position. The likeliest spelling comes first.
pub fn text_groups(texts: &[&str]) -> Vec<Vec<usize>> {
    let plain: Vec<String> = texts.iter().map(|text| plain(text)).collect();
    let (mut pairs, mut firsts, mut distinct) = (Vec::new(), HashMap::new(), Vec::new());
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for (at, text) in plain.iter().enumerate().filter(|(_, text)| !text.is_empty()) {
        let first = *firsts.entry(text.replace(' ', "")).or_insert(at);
        pairs.push([first, at]);
        if first == at {
            text.split(' ').for_each(|word| *counts.entry(word).or_default() += 1);
            distinct.push(at);
        }
    }

    // Texts that are the same but for one word have the same key for that word.
    let mut slots = Vec::new();
    for at in distinct {
        let hash = |(place, word): (usize, &str)| xxh3_64_with_seed(word.as_bytes(), place as u64);
        let whole = plain[at].split(' ').enumerate().map(hash).fold(0, u64::wrapping_add);
        let words = plain[at].split(' ').enumerate().filter(|(_, word)| could_be_mistyped(word));
        slots.extend(words.map(|word| (whole.wrapping_sub(hash(word)), word.1, at)));
    }
    slots.sort_unstable();
    for same_but_for_one in slots.chunk_by(|a, b| a.0 == b.0).filter(|slots| slots.len() > 1) {
        let mut by_remainder: HashMap<String, Vec<(&str, usize)>> = HashMap::new();
        for &(_, word, at) in same_but_for_one {
            for remainder in remainders(word) {
                let near = by_remainder.entry(remainder).or_default();
                let typos = near.iter().filter(|(other, _)| is_typo(word, other, &counts));
                pairs.extend(typos.map(|&(_, other)| [at, other]));
                near.push((word, at));
            }
        }
    }

    let mut groups = connected(texts.len(), pairs);
    let likelihood = |at: usize| plain[at].split(' ').map(|word| counts.get(word)).min();
    groups.iter_mut().for_each(|group| group.sort_by_key(|&at| std::cmp::Reverse(likelihood(at))));
    groups
}

/// The words in lower case with one space between them. Marks that change a number stay.
fn plain(text: &str) -> String {
    let characters: Vec<char> = text.nfkc().flat_map(char::to_lowercase).collect();
    let is_mark = |c: char| {
        "!\"'(),-./:;?[]_{}¡¿«»、。".contains(c) || ('\u{2010}'..='\u{2027}').contains(&c)
    };
    let is_digit = |at: usize| characters.get(at).is_some_and(char::is_ascii_digit);
    let keep = |(at, &c): (usize, &char)| {
        let starts_word = at == 0 || characters[at - 1].is_whitespace();
        let in_number =
            is_digit(at + 1) && (is_digit(at.wrapping_sub(1)) || c == '-' && starts_word);
        match c {
            _ if c.is_whitespace() && is_digit(at + 1) && is_digit(at.wrapping_sub(1)) => '_',
            _ if is_mark(c) && !in_number => ' ',
            _ => c,
        }
    };
    let spaced: String = characters.iter().enumerate().map(keep).collect();
    spaced.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn could_be_mistyped(word: &str) -> bool {
    // In scripts without case, a character is often a word of its own.
    (MIN_LETTERS - 1..=MAX_LETTERS).contains(&word.chars().count())
        && word.chars().all(char::is_lowercase)
}

/// The word itself, and without each of its letters in turn.
fn remainders(word: &str) -> impl Iterator<Item = String> {
    let without =
        |(at, letter): (usize, char)| [&word[..at], &word[at + letter.len_utf8()..]].concat();
    word.char_indices().map(without).chain([word.into()])
}

fn is_typo(a: &str, b: &str, counts: &HashMap<&str, usize>) -> bool {
    let (rarer, commoner) = (counts[a].min(counts[b]), counts[a].max(counts[b]));
    let [a, b] = [a, b].map(|word| word.chars().collect::<Vec<_>>());
    let is_long = a.len().max(b.len()) >= MIN_LETTERS;
    let start = a.iter().zip(&b).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[start..], &b[start..]);
    let end = a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count();
    let is_slip = match (&a[..a.len() - end], &b[..b.len() - end]) {
        ([_], [] | [_]) | ([], [_]) => true,
        ([a, b], [c, d]) => (a, b) == (d, c),
        _ => false,
    };
    is_long && is_slip && (rarer == 1 || rarer * RARITY <= commoner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_punctuation_and_typos_are_no_difference() {
        let texts = [
            "A dog on the beahc",
            "a beach",
            "A dog on the beach .",
            "a DOG, on the beach!",
            "a dog onthe beach",
            "A dog on the bech",
        ];
        let [group] = &text_groups(&texts)[..] else { panic!("not one group") };
        assert_eq!((group.len(), group[0]), (5, 2));
        assert!(!group.contains(&1));
    }

    #[test]
    fn other_words_numbers_and_symbols_are() {
        let texts = [
            "a red car",
            "a red cat",
            "2 dogs",
            "3 dogs",
            "1.5 m",
            "15 m",
            "1 5 m",
            "-15 m",
            "C",
            "C++",
            "🦀",
            "🐍",
            "?",
            "!",
            "a horse",
            "a house",
            "the horse",
            "the house",
            "東京都庁",
            "東京都民",
        ];
        assert_eq!(text_groups(&texts), [[0; 0]; 0]);
    }
}
