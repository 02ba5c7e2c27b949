//! Pairs tables: an image path, texts and labels in each row, any of which may be missing.

mod coco;
mod columns;
mod delimited;
mod json;
mod parquet;

use std::path::Path;

pub(crate) use columns::is_label_name;
use delimited::Layout;
use unicode_normalization::UnicodeNormalization;

use crate::Error;
use crate::table::{self, Content};

/// One row of a pairs table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pair {
    /// The image's path as written.
    pub image: Option<String>,
    /// Its texts.
    pub texts: Vec<String>,
    /// Its labels, in lower case.
    pub labels: Vec<String>,
}

/// A label as it is stored and compared. macOS codes the accents in folder names otherwise than
/// keyboards do.
pub fn normalize_label(label: &str) -> String {
    label.trim().to_lowercase().nfc().collect()
}

/// Reads `a, b`, `a; b`, `a|b` and `["a", "b"]`.
pub(crate) fn split_labels(cell: &str) -> impl Iterator<Item = String> {
    let list = cell.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(cell);
    list.split([',', ';', '|', '\n'])
        .map(|label| normalize_label(label.trim().trim_matches(['"', '\''])))
        .filter(|label| !label.is_empty())
}

/// Reads CSV, TSV, JSON Lines, JSON, COCO annotations, Parquet or xlsx, told apart by content.
pub fn read(path: &Path) -> Result<Vec<Pair>, Error> {
    table::read(path).and_then(parse).map_err(|reason| Error::new(path, reason))
}

pub(crate) fn parse(content: Content) -> Result<Vec<Pair>, String> {
    let mut pairs = match content {
        Content::Delimited(text) => Layout::find(&text)?.read(&text),
        Content::Json(text) => json::read(&text),
        Content::Parquet(file) => parquet::read(file).map_err(|fault| fault.to_string()),
        Content::Sheets(sheets) => read_sheets(&sheets),
    }?;
    unify_numbers(&mut pairs);
    Ok(pairs)
}

/// Every sheet that has a header. The others hold notes.
fn read_sheets(sheets: &[(String, String)]) -> Result<Vec<Pair>, String> {
    let (mut pairs, mut refusal) = (None, "it is empty".to_owned());
    for (name, text) in sheets {
        match Layout::find(text) {
            Ok(layout) => pairs
                .get_or_insert_with(Vec::new)
                .extend(layout.read(text).map_err(|cause| format!("sheet `{name}`: {cause}"))?),
            Err(cause) => refusal = cause,
        }
    }
    pairs.ok_or(refusal)
}

/// Makes `3.0` the class 3, and the rows of a 0/1 matrix the numbers of their columns, from 1.
fn unify_numbers(pairs: &mut [Pair]) {
    for label in pairs.iter_mut().flat_map(|pair| &mut pair.labels) {
        if label.strip_suffix(".0").is_some_and(|whole| whole.parse::<i64>().is_ok()) {
            label.truncate(label.len() - ".0".len());
        }
    }
    let indicator = |label: &str| match label {
        "1" | "true" => Some(true),
        "0" | "-1" | "false" => Some(false),
        _ => None,
    };
    let mut rows = pairs.iter().map(|pair| &pair.labels).filter(|row| !row.is_empty()).peekable();
    let width = rows.peek().map_or(0, |row| row.len());
    if width > 1 && rows.all(|row| row.len() == width && row.iter().all(|x| indicator(x).is_some()))
    {
        for pair in pairs {
            let set = (1..).zip(&pair.labels).filter(|(_, label)| indicator(label) == Some(true));
            pair.labels = set.map(|(column, _): (usize, _)| column.to_string()).collect();
        }
    }
}
