//! A table of numbers below any titles and header.

use super::{SAMPLE_ROWS, Table, names_index};
use crate::delimited::Row;
use crate::matrices::fault::{Fault, listing};
use crate::matrices::grid::{Grid, Order, Shape};
use crate::pairs::is_label_name;

/// Which columns are read.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    AllButIndex,
    /// Also without labels, which would leak the answer, and without names and remarks.
    Features,
}

pub fn read(table: &Table, wanted: Wanted, notes: &mut Vec<String>) -> Result<Grid, Fault> {
    let split = |mut row: Row| {
        if table.separator.is_none() {
            row.cells = row.cells.join(" ").split_whitespace().map(str::to_owned).collect();
        }
        row
    };
    let mut rows = table.rows().map(split).filter(|row| !is_comment(&row.cells));
    let sample: Vec<Row> = rows.by_ref().take(SAMPLE_ROWS).collect();
    let Body { first_row, first_column, cells } = Body::find(table, &sample)?;
    let header = first_row.checked_sub(1).map(|row| sample[row].cells.clone());
    if first_column > 0 {
        notes.push("the first column is an index and is left out".into());
    }
    if header.as_deref().is_some_and(counts_from_zero) {
        notes.push("the row 0, 1, ... is read as a header".into());
    }
    let mut columns: Vec<usize> = (first_column..cells).collect();
    let mut widths = cells..=cells;
    if let Some(header) = header.as_ref().filter(|x| wanted == Wanted::Features && x.len() >= cells)
    {
        let (others, features): (Vec<_>, Vec<_>) = (first_column..header.len())
            .partition(|&x| is_label_name(&header[x]) || holds_words(&sample[first_row..], x));
        if let (Some(last), false) = (features.last(), others.is_empty()) {
            let names = listing(others.iter().map(|&column| &header[column]));
            notes.push(format!("these columns are no features and are left out: {names}"));
            (widths, columns) = (last + 1..=header.len(), features);
        }
    }

    let mut values = Vec::new();
    let (mut has_point, mut has_comma) = (false, false);
    for row in sample.into_iter().skip(first_row).chain(rows) {
        let fault = |cause: String| table.fault_at(row.offset, cause);
        // Joined files repeat their header.
        if header.as_ref().is_some_and(|header| *header == row.cells && !counts_from_zero(header)) {
            continue;
        }
        if !widths.contains(&row.cells.len()) {
            return Err(fault(format!("it has {} cells, not {}", row.cells.len(), widths.end())));
        }
        values.try_reserve(cells).map_err(|_| Fault::TooLarge)?;
        for (column, cell) in columns.iter().map(|&column| (column + 1, &row.cells[column])) {
            values.push(parse(cell).ok_or_else(|| match cell.as_str() {
                "" => fault(format!("column {column} is empty")),
                _ => fault(format!("column {column} holds `{cell:.40}`, which is not a number")),
            })?);
            has_point |= cell.contains('.');
            has_comma |= cell.contains(',');
        }
        if has_point && has_comma {
            let cause = "numbers have both points and commas; save them without thousands marks";
            return Err(fault(cause.into()));
        }
    }
    let columns = columns.len();
    Grid::dense(Shape::new(&[values.len() / columns, columns])?, values, Order::RowMajor)
}

/// A comma that is left in a cell is a decimal comma.
fn parse(cell: &str) -> Option<f32> {
    cell.parse().or_else(|_| cell.replace(',', ".").replace('−', "-").parse()).ok().or_else(|| {
        let truth = ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(cell));
        truth.map(|truth| truth as f32)
    })
}

/// `#N/A` and its like start as a comment does, but stand for a number that is missing.
fn is_comment(cells: &[String]) -> bool {
    let is_error = |cell: &str| {
        cell.strip_prefix('#').is_some_and(|name| {
            name.starts_with(char::is_uppercase)
                && !name.contains(|c: char| c.is_lowercase() || c == ' ')
        })
    };
    let is_data = || is_error(&cells[0]) && cells.iter().all(|x| is_error(x) || parse(x).is_some());
    cells.first().is_none_or(|first| first.starts_with('#') && !is_data())
}

fn holds_words(rows: &[Row], column: usize) -> bool {
    let cells = rows.iter().filter_map(|row| row.cells.get(column)).filter(|x| !x.is_empty());
    cells.map(|x| x.contains(char::is_alphabetic) && parse(x).is_none()).min() == Some(true)
}

/// pandas calls columns without names 0, 1, 2 and so on.
fn counts_from_zero(cells: &[String]) -> bool {
    cells.len() > 1 && cells.iter().enumerate().all(|(column, cell)| *cell == column.to_string())
}

/// Where the numbers are.
struct Body {
    first_row: usize,
    first_column: usize,
    /// The number of cells in a row, with the index.
    cells: usize,
}

impl Body {
    fn find(table: &Table, sample: &[Row]) -> Result<Self, Fault> {
        let last = sample.last().ok_or(Fault::Empty)?;
        let is_number = |cell: &String| parse(cell).is_some();
        // A row of data with a typing error must be reported, and not be taken for a header.
        let is_data = |row: &Row| {
            let cells = &row.cells;
            let is_title = cells.len() < last.cells.len() && !is_number(&cells[0]);
            let is_header =
                names_index(&cells[0]) && (cells[1..] == ["0"] || counts_from_zero(&cells[1..]));
            let could_be_data = cells.len() == last.cells.len() && cells[1..].iter().all(is_number);
            let is_sentence = table.separator.is_none() && !is_number(&cells[0]) && !could_be_data;
            !is_title && !is_header && !is_sentence && cells.iter().any(is_number)
        };
        let mut first_row = sample.iter().position(is_data).ok_or_else(|| {
            table.fault_at(last.offset, format!("`{:.40}` is not a number", last.cells[0]))
        })?;
        let (first, later) = (&sample[first_row].cells, &sample[first_row + 1..]);
        // `0,1` is also a row of a 0/1 matrix, so it is a header only above fractions.
        let is_fraction = |cell: &String| parse(cell).is_some_and(|value| value.fract() != 0.0);
        let has_fractions = later.iter().flat_map(|row| &row.cells).any(is_fraction);
        if counts_from_zero(first) && !later.is_empty() && (first.len() > 2 || has_fractions) {
            first_row += 1;
        }

        let cells = sample[first_row].cells.len();
        let header = first_row.checked_sub(1).map(|row| &sample[row].cells);
        let is_index = |header: &Vec<String>| header.len() == cells && names_index(&header[0]);
        let has_index = cells > 1 && header.is_some_and(is_index);
        Ok(Self { first_row, first_column: usize::from(has_index), cells })
    }
}
