//! Pairs in CSV and its relatives.

use std::cmp::Reverse;

use super::Pair;
use super::columns::{Columns, NAME_THEM};
use super::ignored::Ignored;
use crate::columns::{SAMPLE_ROWS, is_image_name};
use crate::delimited::{self, Row, SEPARATORS};

/// How a table is laid out.
pub struct Layout {
    separator: u8,
    /// The offset of the header, or of the first row if there is none.
    start: usize,
    header: Option<Vec<String>>,
    columns: Columns,
}

impl Layout {
    pub fn find(text: &str) -> Result<Self, String> {
        Self::by_header(text)
            .or_else(|| {
                SEPARATORS.into_iter().find_map(|separator| Self::by_content(text, separator))
            })
            .ok_or_else(|| format!("no header row names its columns; add one with {NAME_THEM}"))
    }

    /// The separator and the row that name the most known columns.
    fn by_header(text: &str) -> Option<Self> {
        let mut candidates = Vec::new();
        for separator in SEPARATORS {
            let rows: Vec<Row> =
                delimited::rows(text, separator, true).take(2 * SAMPLE_ROWS).collect();
            for (position, Row { offset, cells }) in rows.iter().enumerate().take(SAMPLE_ROWS) {
                // `a.jpg,photo` is data, although `photo` could name a column.
                let is_data = cells.iter().any(|cell| is_image_name(cell));
                if is_data || Columns::find(cells, |_| Vec::new()).known() == 0 {
                    continue;
                }
                let sample = |column: usize| {
                    let below = rows[position + 1..].iter().filter(|row| row.cells != *cells);
                    below.filter_map(|row| row.cells.get(column).cloned()).collect()
                };
                let columns = Columns::find(cells, sample).with_classes(cells, sample);
                let header = Some(cells.clone());
                candidates.push(Self { separator, start: *offset, header, columns });
            }
        }
        // With a wrong separator, `,text` is one cell with a known name.
        candidates.into_iter().filter(|layout| layout.columns.is_usable()).min_by_key(|layout| {
            let width = layout.header.as_ref().map(Vec::len);
            (Reverse(layout.columns.known()), layout.start, Reverse(width))
        })
    }

    /// File names beside sentences or class numbers. Single words could be texts as well as labels.
    fn by_content(text: &str, separator: u8) -> Option<Self> {
        let rows: Vec<Row> = delimited::rows(text, separator, true).take(SAMPLE_ROWS).collect();
        let image = rows.first()?.cells.iter().take(2).position(|cell| is_image_name(cell))?;
        let other = 1 - image;
        let cells = rows.iter().filter_map(|row| row.cells.get(other));
        let cells: Vec<&String> = cells.filter(|cell| !cell.is_empty()).collect();
        let mut columns = Columns { images: vec![image], ..Columns::default() };
        let sentences = cells.iter().filter(|cell| cell.split_whitespace().count() > 2).count();
        if rows[0].cells.len() != 2 {
            return None;
        } else if 2 * sentences > cells.len() {
            columns.texts.push(other);
        } else if image == 0 && cells.iter().all(|cell| cell.parse::<u32>().is_ok()) {
            columns.labels.push(other);
        } else {
            return None;
        }
        Some(Self { separator, start: 0, header: None, columns })
    }

    pub fn read(self, text: &str, ignored: &mut Ignored) -> Result<Vec<Pair>, String> {
        let Self { separator, start, header, columns } = self;
        let line = |offset| delimited::line_at(text, start + offset);
        let body = &text[start..];
        let stray_quote = delimited::first_stray_quote(body, separator);
        // Tab-separated files are often written with no quoting at all, and then quotes are just text.
        if let Some(offset) = stray_quote.filter(|_| separator != b'\t') {
            return Err(format!(
                "line {}: a cell starts with a quote but does not end with one, or has a space before it; \
             put quotes around the whole cell and double those inside it",
                line(offset)
            ));
        }
        let mut rows = delimited::rows(body, separator, stray_quote.is_none());
        let header = header.and_then(|_| rows.next()).map(|row| row.cells);
        let (width, witness) = match &header {
            Some(header) => (header.len(), "the header names"),
            None => (2, "the first row has"),
        };
        ignored.add_all(&columns, header.as_deref().unwrap_or_default());
        let to_pair = |Row { offset, cells }| match cells.len() {
            count if count <= width => columns
                .pair(|column| cells.get(column).cloned().into_iter().collect())
                .map_err(|cause| format!("line {}: {cause}", line(offset))),
            count => Err(format!(
                "line {} has {count} cells, but {witness} {width}; put quotes around text that holds {:?}",
                line(offset),
                char::from(separator)
            )),
        };
        // Joined files repeat their header.
        rows.filter(|row| Some(&row.cells) != header.as_ref()).map(to_pair).collect()
    }
}
