//! Byte-pair encoding straight from a mapped table.
//!
//! SigLIP 2's tokenizer has 580,000 merges, and the library needs a second and hundreds of megabytes
//! to load them. This covers just that kind of tokenizer, and is tested against the library.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use serde_json::{Value, json};

use super::converted::Part;

/// Two keys, then a rank or a node, then a token. A merge's keys are its two tokens.
type Row = [u32; 4];

// First keys that are no token.
const CHARACTER: u32 = u32::MAX;
const BYTE: u32 = u32::MAX - 1;
const MARK: u32 = u32::MAX - 2;
/// The root of a trie of the added tokens, which are cut out of a text first.
const ADDED: u32 = 1 << 31;
const NO_TOKEN: u32 = u32::MAX;
const SPACE: char = '▁';

pub struct PairTable(Part);

#[derive(Deserialize)]
struct Source<'a> {
    added_tokens: Vec<Added>,
    normalizer: Value,
    pre_tokenizer: Value,
    #[serde(borrow)]
    model: Model<'a>,
}

#[derive(Deserialize)]
struct Added {
    id: u32,
    content: String,
    special: bool,
    normalized: bool,
    lstrip: bool,
    rstrip: bool,
    single_word: bool,
}

#[derive(Deserialize)]
struct Model<'a> {
    #[serde(borrow)]
    vocab: HashMap<Piece<'a>, u32>,
    merges: Vec<[Piece<'a>; 2]>,
    byte_fallback: bool,
    #[serde(default)]
    ignore_merges: bool,
    dropout: Option<f32>,
    continuing_subword_prefix: Option<String>,
    end_of_word_suffix: Option<String>,
}

#[derive(Deserialize, PartialEq, Eq, Hash)]
struct Piece<'a>(#[serde(borrow)] Cow<'a, str>);

impl Source<'_> {
    fn is_covered(&self) -> bool {
        let (model, space) = (&self.model, json!({"String": " "}));
        // No space is left for this to split at.
        let idle_split = json!({"type": "Split", "pattern": space, "behavior": "MergedWithPrevious", "invert": false});
        let is_plain = |t: &Added| !(t.normalized || t.lstrip || t.rstrip || t.single_word);
        self.normalizer == json!({"type": "Replace", "pattern": space, "content": SPACE})
            && (self.pre_tokenizer.is_null() || self.pre_tokenizer == idle_split)
            && self.added_tokens.iter().all(is_plain)
            && (model.byte_fallback && !model.ignore_merges && model.dropout.is_none())
            && (model.continuing_subword_prefix.is_none() && model.end_of_word_suffix.is_none())
    }
}

/// The sorted rows for a `tokenizer.json`, with the tokens `marks`, unless it is of another kind.
pub fn convert(json: &[u8], marks: [&str; 2]) -> Option<Vec<u32>> {
    let source: Source = serde_json::from_slice(json).ok().filter(Source::is_covered)?;
    let token = |piece: &str| source.model.vocab.get(&Piece(piece.to_owned().into())).copied();
    let mut rows = BTreeMap::new();
    for (rank, [Piece(left), Piece(right)]) in (0..).zip(&source.model.merges) {
        rows.insert([token(left)?, token(right)?], [rank, token(&format!("{left}{right}"))?]);
    }
    for (Piece(piece), &id) in &source.model.vocab {
        if let Ok(character) = piece.parse::<char>() {
            rows.insert([CHARACTER, character.into()], [0, id]);
        }
    }
    for byte in 0..=u8::MAX {
        match token(&format!("<0x{byte:02X}>")) {
            Some(id) => drop(rows.insert([BYTE, byte.into()], [0, id])),
            None if byte.is_ascii() && rows.contains_key(&[CHARACTER, byte.into()]) => {}
            None => return None,
        }
    }
    for (number, mark) in (0..).zip(marks) {
        rows.insert([MARK, number], [0, token(mark)?]);
    }
    for added in source.added_tokens.iter().filter(|added| !added.special) {
        let (mut node, mut key) = (ADDED, None);
        for character in added.content.chars() {
            let fresh = ADDED + rows.len() as u32;
            node =
                rows.entry(*key.insert([node, character.into()])).or_insert([fresh, NO_TOKEN])[0];
        }
        rows.get_mut(&key?)?[1] = added.id;
    }
    Some(rows.into_iter().flat_map(|([a, b], [c, d])| [a, b, c, d]).collect())
}

impl PairTable {
    /// The table and the tokens of its marks, unless `rows` are none.
    pub fn new(rows: Part) -> Option<(Self, [u32; 2])> {
        let table = Self(rows);
        let marks = [table.get(MARK, 0)?[1], table.get(MARK, 1)?[1]];
        Some((table, marks))
    }

    fn get(&self, first: u32, second: u32) -> Option<[u32; 2]> {
        let rows: &[Row] = self.0.as_chunks().0;
        let at = rows.binary_search_by_key(&(first, second), |row| (row[0], row[1])).ok()?;
        Some([rows[at][2], rows[at][3]])
    }

    pub fn encode(&self, mut text: &str) -> Vec<u32> {
        let (mut ids, mut symbols) = (Vec::new(), Vec::new());
        while let Some(character) = text.chars().next() {
            if let Some((id, rest)) = self.longest_added(text) {
                ids.extend(self.merge(std::mem::take(&mut symbols)).into_iter().chain([id]));
                text = rest;
                continue;
            }
            text = &text[character.len_utf8()..];
            let character = if character == ' ' { SPACE } else { character };
            match self.get(CHARACTER, character.into()) {
                Some([_, id]) => symbols.push(id),
                None => symbols.extend(
                    character
                        .to_string()
                        .bytes()
                        .filter_map(|b| Some(self.get(BYTE, b.into())?[1])),
                ),
            }
        }
        ids.extend(self.merge(symbols));
        ids
    }

    /// The longest added token that `text` starts with, and the rest.
    fn longest_added<'a>(&self, text: &'a str) -> Option<(u32, &'a str)> {
        let (mut node, mut longest, mut characters) = (ADDED, None, text.chars());
        while let Some([next, id]) = characters.next().and_then(|c| self.get(node, c.into())) {
            node = next;
            if id != NO_TOKEN {
                longest = Some((id, characters.as_str()));
            }
        }
        longest
    }

    /// Joins the neighbours with the lowest rank, the leftmost first, until none can be joined.
    fn merge(&self, mut symbols: Vec<u32>) -> Vec<u32> {
        let mut joins: Vec<_> = symbols.windows(2).map(|pair| self.get(pair[0], pair[1])).collect();
        while let Some((_, at, id)) = joins
            .iter()
            .enumerate()
            .filter_map(|(at, join)| join.map(|[rank, id]| (rank, at, id)))
            .min()
        {
            symbols.splice(at..at + 2, [id]);
            joins.remove(at);
            for left in at.saturating_sub(1)..joins.len().min(at + 1) {
                joins[left] = self.get(symbols[left], symbols[left + 1]);
            }
        }
        symbols
    }
}
