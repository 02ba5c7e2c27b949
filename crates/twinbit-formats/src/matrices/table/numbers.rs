//! A table of numbers below any titles and header.

use super::body::{self, counts_from_zero};
use super::marks::Marks;
use super::{Table, TextColumn};
use crate::columns::{self, SAMPLE_ROWS};
use crate::delimited::Row;
use crate::matrices::fault::{Fault, listing};
use crate::matrices::grid::{Grid, Order, Shape};
use crate::text::number;

/// Which columns are read as numbers.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    AllButNames,
    Features,
}

/// The numbers, and the other columns.
pub fn read(
    table: &Table,
    wanted: Wanted,
    notes: &mut Vec<String>,
) -> Result<(Grid, Vec<TextColumn>), Fault> {
    let split = |mut row: Row| {
        if table.separator.is_none() {
            row.cells = row.cells.join(" ").split_whitespace().map(str::to_owned).collect();
        }
        row
    };
    let mut rows = table.rows().map(split).filter(|row| !is_comment(&row.cells));
    let sample: Vec<Row> = rows.by_ref().take(SAMPLE_ROWS).collect();
    let first_row = body::first_row(table, &sample)?;
    let cells = sample[first_row].cells.len();
    let above = first_row.checked_sub(1).map(|row| sample[row].cells.clone());
    if above.as_ref().is_some_and(|cells| cells.len() > 1 && counts_from_zero(cells)) {
        notes.push("the row 0, 1, ... is read as a header".into());
    }
    let header = above.as_deref().filter(|header| header.len() >= cells && cells > 1);
    let columns = match header {
        Some(header) => choose(header, &sample[first_row..], wanted)?,
        None => (0..cells).collect(),
    };
    let mut others: Vec<(usize, TextColumn)> = (header.into_iter().flatten().enumerate())
        .filter(|&(column, _)| column < cells || wanted == Wanted::Features)
        .filter(|(column, _)| columns.binary_search(column).is_err())
        .map(|(column, name)| (column, TextColumn { name: name.clone(), cells: Vec::new() }))
        .collect();
    if !others.is_empty() {
        let names =
            others.iter().map(|(_, x)| if x.name.is_empty() { "the index" } else { &x.name });
        notes.push(format!("these columns are not read as numbers: {}", listing(names)));
    }
    let widths = columns.last().map_or(0, |last| last + 1)..=columns.len() + others.len();

    let (mut values, mut marks) = (Vec::new(), Marks::default());
    for row in sample.into_iter().skip(first_row).chain(rows) {
        let fault = |cause: String| table.fault_at(row.offset, cause);
        // Joined files repeat their header.
        if above.as_ref().is_some_and(|header| *header == row.cells && !counts_from_zero(header)) {
            continue;
        }
        if !widths.contains(&row.cells.len()) {
            return Err(fault(format!("it has {} cells, not {}", row.cells.len(), widths.end())));
        }
        values.try_reserve(cells).map_err(|_| Fault::TooLarge)?;
        for (column, cell) in columns.iter().map(|&column| (column + 1, &row.cells[column])) {
            values.push(number(cell).ok_or_else(|| match cell.as_str() {
                "" => fault(format!("column {column} is empty")),
                _ => fault(format!("column {column} holds `{cell:.40}`, which is not a number")),
            })?);
            marks.see(cell).map_err(fault)?;
        }
        // Only the cells that a row has are stored, so short rows cost no more than they hold.
        let number = values.len() / columns.len() - 1;
        for (column, other) in others.iter_mut().take_while(|(x, _)| *x < row.cells.len()) {
            other.cells.push((number, row.cells[*column].clone()));
        }
    }
    marks.check(table.separator).map_err(Fault::Unusable)?;
    let shape = Shape::new(&[values.len() / columns.len(), columns.len()])?;
    let others = others.into_iter().map(|(_, column)| column).collect();
    Ok((Grid::dense(shape, values, Order::RowMajor)?, others))
}

/// The columns that are `wanted`, in rising order. There is at least one.
fn choose(header: &[String], rows: &[Row], wanted: Wanted) -> Result<Vec<usize>, Fault> {
    // Only at the start does a column without a name hold an index.
    let leading = header.iter().take_while(|name| name.is_empty()).count();
    let name = |(column, name): (usize, &String)| match name.is_empty() && column > leading {
        true => column.to_string(),
        false => name.clone(),
    };
    let mut names: Vec<String> = header.iter().enumerate().map(name).collect();
    let widest = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    names.truncate(widest);
    let chosen: Vec<usize> = match wanted {
        Wanted::Features => columns::features(&names, |column| !holds_words(rows, column)),
        Wanted::AllButNames => {
            (0..rows[0].cells.len()).filter(|&x| !columns::names_rows(&names[x])).collect()
        }
    };
    if chosen.is_empty() {
        return Err(Fault::Unusable(format!("it has no features, but only {}", listing(header))));
    }
    Ok(chosen)
}

/// `#N/A` and its like start as a comment does, but stand for a number that is missing.
fn is_comment(cells: &[String]) -> bool {
    let is_error = |cell: &str| {
        cell.strip_prefix('#').is_some_and(|name| {
            name.starts_with(char::is_uppercase)
                && !name.contains(|c: char| c.is_lowercase() || c == ' ')
        })
    };
    let is_data =
        || is_error(&cells[0]) && cells.iter().all(|x| is_error(x) || number(x).is_some());
    cells.first().is_none_or(|first| first.starts_with('#') && !is_data())
}

fn holds_words(rows: &[Row], column: usize) -> bool {
    let cells = rows.iter().filter_map(|row| row.cells.get(column)).filter(|x| !x.is_empty());
    cells.map(|x| x.contains(char::is_alphabetic) && number(x).is_none()).min() == Some(true)
}
