//! Where the numbers start, below any titles and header.

use super::Table;
use crate::columns;
use crate::delimited::Row;
use crate::matrices::fault::Fault;
use crate::text::number;

/// pandas calls columns without names 0, 1, 2 and so on.
pub fn counts_from_zero(cells: &[impl AsRef<str>]) -> bool {
    cells.iter().enumerate().all(|(column, cell)| cell.as_ref() == column.to_string())
}

/// Whether `cells` are such numbers with names before or after them, as `,0,1,2,label` is.
fn is_partly_numbered_header(cells: &[String]) -> bool {
    let named = &cells[cells.iter().take_while(|cell| cell.is_empty()).count()..];
    let (numbers, names): (Vec<_>, Vec<_>) = named.iter().partition(|x| number(x).is_some());
    // `a.jpg,0,1` is data, so few numbers need names that are known.
    let is_name = |cell: &&String| {
        cell.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && (numbers.len() > 2 && !columns::is_image_name(cell)
                || columns::names_rows(cell)
                || columns::is_label(cell))
    };
    numbers.len() < cells.len() && counts_from_zero(&numbers) && names.iter().all(is_name)
}

/// The position of the first row of data in `sample`.
pub fn first_row(table: &Table, sample: &[Row]) -> Result<usize, Fault> {
    let last = sample.last().ok_or(Fault::Empty)?;
    let is_number = |cell: &String| number(cell).is_some();
    // A row of data with a typing error must be reported, and not be taken for a header.
    let is_data = |Row { cells, .. }: &Row| {
        let is_title = cells.len() < last.cells.len() && !is_number(&cells[0]);
        let could_be_data = cells.len() == last.cells.len() && cells[1..].iter().all(is_number);
        let is_sentence = table.separator.is_none() && !is_number(&cells[0]) && !could_be_data;
        !is_title && !is_sentence && cells.iter().any(is_number)
    };
    let first_row = sample.iter().position(is_data).ok_or_else(|| {
        table.fault_at(last.offset, format!("`{:.40}` is not a number", last.cells[0]))
    })?;
    let (first, later) = (&sample[first_row].cells, &sample[first_row + 1..]);
    // `0,1` is also a row of a 0/1 matrix, so it is a header only above fractions.
    let is_fraction = |cell: &String| number(cell).is_some_and(|value| value.fract() != 0.0);
    let has_fractions = later.iter().flat_map(|row| &row.cells).any(is_fraction);
    let is_numbered = counts_from_zero(first) && first.len() > if has_fractions { 1 } else { 2 };
    let above = first_row.checked_sub(1).map(|row| &sample[row].cells);
    let has_header = above.is_some_and(|above| above.len() == first.len());
    let is_header = !has_header && (is_numbered || is_partly_numbered_header(first));
    Ok(first_row + usize::from(is_header && !later.is_empty()))
}
