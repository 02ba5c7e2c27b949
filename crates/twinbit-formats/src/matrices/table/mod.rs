//! CSV, TSV and numbers set apart by spaces.

mod labels;
mod numbers;

use numbers::Wanted;

use super::fault::Fault;
use super::file::{Role, find_name};
use super::grid::Array;
use crate::delimited::{self, Row, SEPARATORS};

/// The separator and the header are looked for among this many rows.
const SAMPLE_ROWS: usize = 50;

/// The text of a table.
pub struct Table {
    text: String,
    /// Without one, cells are set apart by spaces.
    separator: Option<u8>,
}

impl Table {
    /// Finds the separator.
    pub fn new(text: String) -> Self {
        // Titles come first and have any punctuation, so the later half of the sample decides.
        let separates = |&separator: &u8| {
            let sample: Vec<Row> =
                delimited::rows(&text, separator, true).take(SAMPLE_ROWS).collect();
            let later = &sample[sample.len() / 2..];
            2 * later.iter().filter(|row| row.cells.len() > 1).count() >= later.len()
        };
        let separator = SEPARATORS.into_iter().find(separates);
        Self { text, separator }
    }

    /// A table whose separator is known.
    pub fn tab_separated(text: String) -> Self {
        Self { text, separator: Some(b'\t') }
    }

    /// The whole table, or the column that its header calls `column`.
    pub fn load(
        &self,
        column: Option<&str>,
        role: Role,
        notes: &mut Vec<String>,
    ) -> Result<Array, Fault> {
        match (role, column) {
            (Role::Labels(_), Some(column)) => self.column(column).map(Array::Strings),
            (Role::Labels(view), None) => labels::read(self, view, notes),
            (_, None) => numbers::read(self, Wanted::Features, notes).map(Array::Numbers),
            (_, Some(_)) => Err(Fault::Unusable(
                "features are read from all columns of a table; give the file alone".into(),
            )),
        }
    }

    /// The rows that are not empty, with their cells whole.
    fn rows(&self) -> impl Iterator<Item = Row> {
        delimited::rows(&self.text, self.separator.unwrap_or(b'\t'), true)
    }

    fn fault_at(&self, offset: usize, cause: impl std::fmt::Display) -> Fault {
        Fault::Unusable(format!("line {}: {cause}", delimited::line_at(&self.text, offset)))
    }

    /// The cells below the header cell `name`.
    fn column(&self, name: &str) -> Result<Vec<String>, Fault> {
        let stray_quote = delimited::first_stray_quote(&self.text, self.separator.unwrap_or(b'\t'));
        if let Some(offset) = stray_quote.filter(|_| self.separator != Some(b'\t')) {
            return Err(
                self.fault_at(offset, "a cell starts with a quote but does not end with one")
            );
        }
        // As in pairs tables, quotes that do not pair up are plain text between tabs.
        let mut rows =
            delimited::rows(&self.text, self.separator.unwrap_or(b'\t'), stray_quote.is_none());
        let mut absence = None;
        for header in rows.by_ref().take(SAMPLE_ROWS) {
            match find_name(&header.cells, name) {
                Ok((column, _)) => {
                    let cell = |row: Row| row.cells.into_iter().nth(column).unwrap_or_default();
                    return Ok(rows.map(cell).collect());
                }
                Err(fault) => absence = absence.or(Some(fault)),
            }
        }
        Err(absence.unwrap_or(Fault::Empty))
    }
}

/// Whether a header's first cell stands above row numbers or names.
fn names_index(cell: &str) -> bool {
    ["", "unnamed: 0", "index", "id"].iter().any(|name| name.eq_ignore_ascii_case(cell))
}
