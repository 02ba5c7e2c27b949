//! Matching the query's very words, for names and numbers that no model knows.

use roaring::RoaringTreemap;

use super::{Query, Term};
use crate::store::Store;
use crate::{Error, Result};

/// Words that more items have single nothing out, and listing those items would take long.
const MAX_PUT_FIRST: u32 = 10_000;

/// What to do with items whose path, text or caption holds every word of the query's first text.
/// Letter case and accents do not matter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ExactWords {
    /// Nothing: the score alone orders the hits.
    #[default]
    Off,
    /// They come before all others, unless there are 10,000 or more.
    First,
    /// No others are returned.
    Only,
}

impl ExactWords {
    /// Each choice, by the name that users give it.
    pub const NAMES: [(&str, Self); 3] =
        [("off", Self::Off), ("first", Self::First), ("only", Self::Only)];

    /// Splits `allowed` into the exact matches and the items that may follow them.
    pub(super) fn split(
        self,
        store: &Store,
        terms: &[Term],
        allowed: RoaringTreemap,
    ) -> Result<[RoaringTreemap; 2]> {
        let text = terms.iter().find_map(|term| match term.query {
            Query::Text(text) if term.weight > 0.0 => Some(text),
            _ => None,
        });
        let none = RoaringTreemap::new();
        Ok(match (self, text) {
            (Self::Only, None) => return Err(Error::NoWords),
            (Self::Only, Some(text)) => {
                [store.with_words(text, None)?.unwrap_or_default() & allowed, none]
            }
            (Self::First, Some(text)) => match store.with_words(text, Some(MAX_PUT_FIRST))? {
                Some(matches) => [&matches & &allowed, allowed - matches],
                None => [none, allowed],
            },
            _ => [none, allowed],
        })
    }
}
