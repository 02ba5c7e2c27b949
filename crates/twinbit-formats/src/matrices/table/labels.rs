//! Labels in a text file: a column of a table, a matrix of numbers, or a list on each line.
//!
//! The text alone does not tell these apart, nor whether an empty line is a row without a label.
//! So the reading wins that gives as many rows as the views have items.

use std::collections::HashSet;

use super::{SAMPLE_ROWS, Table, Wanted, names_index, numbers};
use crate::delimited::SEPARATORS;
use crate::matrices::fault::Fault;
use crate::matrices::grid::{Array, Grid, Shape, Storage};
use crate::pairs::{is_label_name, split_labels};

/// Reads the labels for a view of the shape `view`.
pub fn read(table: &Table, view: Shape, notes: &mut Vec<String>) -> Result<Array, Fault> {
    let counts = [view.rows, view.columns];
    if has_only_ids(&table.text) {
        return Err(Fault::Unusable("it has ids but no labels; add a column `label`".into()));
    }
    let mut number_notes = Vec::new();
    let numbers = numbers::read(table, Wanted::AllButIndex, &mut number_notes);
    let is_plain = numbers.as_ref().is_ok_and(|grid| is_label_matrix(grid, counts));
    if !is_plain {
        if let Some(column) = label_column(table) {
            return table.column(&column).map(Array::Strings);
        }
        let lists = lists(&table.text, counts);
        // A list names each class once, so repeats show a matrix that has an error to report.
        let is_matrix = lists.iter().any(|list| repeats_a_number(list));
        if !is_matrix && (numbers.is_err() || counts.contains(&lists.len())) {
            return if lists.is_empty() { Err(Fault::Empty) } else { Ok(Array::Strings(lists)) };
        }
    }
    notes.append(&mut number_notes);
    numbers.map(Array::Numbers)
}

/// With no labels beside them, ids would pass for class numbers.
fn has_only_ids(text: &str) -> bool {
    let separators = SEPARATORS.map(char::from);
    let mut lines = text.lines().map(|x| x.trim_end_matches(separators)).filter(|x| !x.is_empty());
    let first_name = lines.next().and_then(|header| header.split(separators).next());
    first_name.is_some_and(names_index) && lines.all(|line| line.parse::<u64>().is_ok())
}

/// Whether `grid` is class numbers for all items, or a 0/1 matrix, or no lists of classes either.
fn is_label_matrix(Grid { shape, storage }: &Grid, counts: [usize; 2]) -> bool {
    let Storage::Dense(values, _) = storage else { return false };
    if values.iter().any(|value| value.fract() != 0.0) {
        true
    } else if shape.rows == 1 || shape.columns == 1 {
        counts.contains(&shape.len())
    } else {
        values.iter().all(|value| value.abs() <= 1.0)
    }
}

/// The header cell above the labels, in a table that has other columns too.
fn label_column(table: &Table) -> Option<String> {
    let header = table.rows().take(SAMPLE_ROWS).find(|row| row.cells.len() > 1)?.cells;
    let beside_index = (header.len() == 2 && names_index(&header[0])).then(|| &header[1]);
    header.iter().find(|cell| is_label_name(cell)).or(beside_index).cloned()
}

/// One list of labels for each line below the header.
fn lists(text: &str, counts: [usize; 2]) -> Vec<String> {
    let lines: Vec<String> =
        text.lines().map(|line| line.trim().trim_matches('"').replace('\t', ",")).collect();
    let header = lines.iter().take(SAMPLE_ROWS).position(|line| is_label_name(line));
    let body = &lines[header.map_or(0, |header| header + 1)..];
    let filled = body.iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1);
    let without_gaps = || body.iter().filter(|line| !line.is_empty());
    for count in counts {
        if (filled..=body.len()).contains(&count) {
            return body[..count].to_vec();
        } else if without_gaps().count() == count {
            return without_gaps().cloned().collect();
        } else if header.is_some_and(|header| header > 0) && lines.len() == count {
            // What looked like a header is a class of that name.
            return lines;
        }
    }
    body[..filled].to_vec()
}

fn repeats_a_number(list: &str) -> bool {
    let mut seen = HashSet::new();
    let mut numbers = split_labels(&list.replace(' ', ",")).collect::<Vec<_>>().into_iter();
    numbers.any(|label| label.parse::<f32>().is_ok() && !seen.insert(label))
}
