//! CSV, TSV and numbers set apart by spaces.

mod body;
mod labels;
mod marks;
mod numbers;

use numbers::Wanted;

use super::fault::Fault;
use super::file::{Role, find_name};
use super::grid::Array;
use super::sequence::CellSequence;
use crate::columns::SAMPLE_ROWS;
use crate::delimited::{self, Row, SEPARATORS};

/// A column beside the features.
struct TextColumn {
    name: String,
    /// Each with the number of its row.
    cells: Vec<(usize, String)>,
}

/// The text of a table.
pub struct Table {
    text: String,
    /// Without one, cells are set apart by spaces.
    separator: Option<u8>,
    /// Known once the features are loaded.
    others: Vec<TextColumn>,
}

impl Table {
    /// Finds the separator.
    pub fn new(text: String) -> Self {
        let text = if text.contains('\n') { text } else { text.replace('\r', "\n") };
        // Titles come first and have any punctuation, so the later half of the sample decides.
        let separates = |&separator: &u8| {
            let sample: Vec<Row> =
                delimited::rows(&text, separator, true).take(SAMPLE_ROWS).collect();
            let later = &sample[sample.len() / 2..];
            2 * later.iter().filter(|row| row.cells.len() > 1).count() >= later.len()
        };
        let separator = SEPARATORS.into_iter().find(separates);
        Self { text, separator, others: Vec::new() }
    }

    /// A table whose separator is known.
    pub fn tab_separated(text: String) -> Self {
        Self { text, separator: Some(b'\t'), others: Vec::new() }
    }

    /// The whole table, or the column that its header calls `column`.
    pub fn load(
        &mut self,
        column: Option<&str>,
        role: Role,
        notes: &mut Vec<String>,
    ) -> Result<Array, Fault> {
        match (role, column) {
            (Role::Labels(_), Some(column)) => self
                .cells_below(|header| find_name(header, column).map(|(found, _)| vec![found]))
                .map(Array::Strings),
            (Role::Labels(view), None) => labels::read(self, view, notes),
            (_, None) => {
                let (features, others) = numbers::read(self, Wanted::Features, notes)?;
                self.others = others;
                Ok(Array::Numbers(features))
            }
            (_, Some(_)) => Err(Fault::Unusable(
                "features are read from all columns of a table; give the file alone".into(),
            )),
        }
    }

    /// The columns beside the features that were loaded.
    pub fn cell_names(&self) -> Vec<String> {
        self.others.iter().map(|column| column.name.clone()).collect()
    }

    /// The cells in one of those columns.
    pub fn cell_sequence(&self, name: &str) -> Option<CellSequence> {
        let column = self.others.iter().find(|column| column.name == name)?;
        let mut cells = column.cells.clone().into_iter().peekable();
        let mut rows = (0..).map(move |row| {
            cells.next_if(|(number, _)| *number == row).map(|(_, cell)| cell).into_iter().collect()
        });
        Some(Box::new(move |count| Ok(rows.by_ref().take(count).collect())))
    }

    /// The rows that are not empty, with their cells whole.
    fn rows(&self) -> impl Iterator<Item = Row> {
        delimited::rows(&self.text, self.separator.unwrap_or(b'\t'), true)
    }

    fn fault_at(&self, offset: usize, cause: impl std::fmt::Display) -> Fault {
        Fault::Unusable(format!("line {}: {cause}", delimited::line_at(&self.text, offset)))
    }

    /// For each row below the first header in which `find` succeeds, the cells in those columns.
    fn cells_below(
        &self,
        find: impl Fn(&[String]) -> Result<Vec<usize>, Fault>,
    ) -> Result<Vec<String>, Fault> {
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
            match find(&header.cells) {
                Ok(columns) => {
                    let joined = |Row { cells, .. }| {
                        let chosen = columns.iter().map_while(|&column| cells.get(column));
                        chosen.cloned().collect::<Vec<_>>().join(",")
                    };
                    return Ok(rows.map(joined).collect());
                }
                Err(fault) => absence = absence.or(Some(fault)),
            }
        }
        Err(absence.unwrap_or(Fault::Empty))
    }
}
