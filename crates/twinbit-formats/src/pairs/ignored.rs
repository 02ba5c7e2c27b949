//! Tells the user of columns that may hold the texts or labels that a table seems to lack.

use std::collections::HashSet;

use super::Pair;
use super::columns::Columns;
use crate::matrices::listing;

/// The names of the columns that were not read, each once.
#[derive(Default)]
pub struct Ignored {
    names: Vec<String>,
    seen: HashSet<String>,
}

impl Ignored {
    pub fn add(&mut self, name: &str) {
        if !self.seen.contains(name) {
            self.seen.insert(name.into());
            self.names.push(format!("`{name:.40}`").replace(char::is_control, " "));
        }
    }

    pub fn add_all(&mut self, columns: &Columns, names: &[String]) {
        columns.ignored(names).for_each(|column| self.add(&names[column]));
    }

    /// Says what `pairs` lack, if it may be in these columns.
    pub fn note(&self, pairs: &[Pair]) -> Option<String> {
        let has_texts = pairs.iter().any(|pair| !pair.texts.is_empty());
        let has_labels = pairs.iter().any(|pair| !pair.labels.is_empty());
        let remedy = match (has_texts, has_labels) {
            _ if self.names.is_empty() => return None,
            (true, true) => return None,
            (true, false) => "labels, call it `label`",
            (false, true) => "texts, call it `text`",
            (false, false) => "texts or labels, call it `text` or `label`",
        };
        Some(format!("these columns are ignored: {}; if one holds {remedy}", listing(&self.names)))
    }
}
