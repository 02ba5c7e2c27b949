//! Labels in a text file: a column of a table, a matrix of numbers, or a list on each line.
//!
//! The text alone does not tell these apart, nor whether an empty line is a row without a label.
//! So the reading wins that gives as many rows as the views have items.

use std::collections::HashSet;

use super::body::counts_from_zero;
use super::{Table, Wanted, numbers};
use crate::columns::{self, SAMPLE_ROWS};
use crate::delimited::SEPARATORS;
use crate::labels::{LabelForm, split_labels};
use crate::matrices::fault::Fault;
use crate::matrices::grid::{Array, Grid, Shape, Storage};
use crate::text::number;

/// Reads the labels for a view of the shape `view`.
pub fn read(table: &Table, view: Shape, notes: &mut Vec<String>) -> Result<Array, Fault> {
    let counts = [view.rows, view.columns];
    if has_only_ids(&table.text) {
        return Err(Fault::Unusable("it has ids but no labels; add a column `label`".into()));
    }
    let named = match named_columns(table)? {
        Some(rows) if counts.contains(&rows.len()) => return Ok(Array::Strings(rows)),
        misfit => misfit,
    };
    let mut number_notes = Vec::new();
    let numbers = numbers::read(table, Wanted::AllButNames, &mut number_notes).map(|(x, _)| x);
    if marks_gaps(&table.text) || !numbers.as_ref().is_ok_and(|grid| is_label_matrix(grid, counts))
    {
        if let Some(rows) = named {
            return Ok(Array::Strings(rows));
        }
        let mut list_notes = Vec::new();
        let lists = lists(&table.text, counts, &mut list_notes);
        // A list names each class once, so repeats show a matrix that has an error to report.
        let is_matrix = lists.iter().any(|list| !list.starts_with('[') && repeats_a_number(list));
        if !is_matrix && (numbers.is_err() || counts.contains(&lists.len())) {
            notes.append(&mut list_notes);
            return if lists.is_empty() { Err(Fault::Empty) } else { Ok(Array::Strings(lists)) };
        }
    }
    notes.append(&mut number_notes);
    numbers.map(Array::Numbers)
}

/// pandas writes a missing value on a line of its own as `""`, which is a row and no mere gap.
fn marks_gaps(text: &str) -> bool {
    text.lines().any(|line| line == "\"\"")
}

/// With no labels beside them, ids would pass for class numbers.
fn has_only_ids(text: &str) -> bool {
    let separators = SEPARATORS.map(char::from);
    let mut lines = text.lines().map(|x| x.trim_end_matches(separators)).filter(|x| !x.is_empty());
    let first_name = lines.next().and_then(|header| header.split(separators).next());
    first_name.is_some_and(columns::names_rows) && lines.all(|line| line.parse::<u64>().is_ok())
}

/// Whether `grid` is class numbers for all items, or a 0/1 matrix, or no lists of classes either.
fn is_label_matrix(Grid { shape, storage }: &Grid, counts: [usize; 2]) -> bool {
    let Storage::Dense(values, _) = storage else { return false };
    if values.iter().any(|value| value.fract() != 0.0) {
        true
    } else if shape.rows == 1 || shape.columns == 1 {
        counts.contains(&shape.len())
    } else {
        let fits = counts.contains(&shape.rows) || counts.contains(&shape.columns);
        fits && LabelForm::of_numbers(values.chunks(shape.columns)).matrix_columns().is_some()
    }
}

/// The labels in a table that has other columns too: those named so, or the one beside the ids.
fn named_columns(table: &Table) -> Result<Option<Vec<String>>, Fault> {
    let Some(header) = table.rows().take(SAMPLE_ROWS).find(|row| row.cells.len() > 1) else {
        return Ok(None);
    };
    let names = &header.cells;
    let mut chosen = columns::exact_labels(names);
    if chosen.is_empty() {
        chosen.extend((0..names.len()).filter(|&column| !columns::names_rows(&names[column])));
        if chosen.len() != 1 {
            return Ok(None);
        }
    }
    let find =
        |cells: &[String]| if cells == names { Ok(chosen.clone()) } else { Err(Fault::Empty) };
    table.cells_below(find).map(Some)
}

/// One list of labels for each line below the header.
fn lists(text: &str, counts: [usize; 2], notes: &mut Vec<String>) -> Vec<String> {
    let lines: Vec<String> =
        text.lines().map(|line| line.trim().trim_matches('"').replace('\t', ",")).collect();
    let header = lines.iter().take(SAMPLE_ROWS).position(|line| columns::is_label(line));
    let body = &lines[header.map_or(0, |header| header + 1)..];
    let filled = body.iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1);
    let without_gaps = || body.iter().filter(|line| !line.is_empty());
    for count in counts {
        if (filled..=body.len()).contains(&count) {
            return body[..count].to_vec();
        } else if without_gaps().count() == count && !marks_gaps(text) {
            return without_gaps().cloned().collect();
        } else if header.is_some_and(|header| header > 0) && lines.len() == count {
            // What looked like a header is a class of that name.
            return lines;
        }
    }
    if let (None, [first, rest @ ..]) = (header, body)
        && let Some(count) =
            counts.into_iter().find(|count| (filled..=body.len()).contains(&(count + 1)))
        && could_be_header(first, rest)
    {
        notes.push(format!("the first line, `{first:.40}`, is read as a header"));
        return rest[..count].to_vec();
    }
    body[..filled].to_vec()
}

/// Whether a line too many is pandas' `0` for a column without a name, or a word that is no class.
fn could_be_header(line: &str, others: &[String]) -> bool {
    let words = split_labels(line);
    let is_a_class = |word| others.iter().any(|other| split_labels(other).contains(word));
    match &words[..] {
        [] => false,
        [word] if number(word).is_none() => !is_a_class(word),
        _ => counts_from_zero(&words),
    }
}

fn repeats_a_number(list: &str) -> bool {
    let mut seen = HashSet::new();
    let mut numbers = split_labels(&list.replace(' ', ",")).into_iter();
    numbers.any(|label| label.parse::<f32>().is_ok() && !seen.insert(label))
}
