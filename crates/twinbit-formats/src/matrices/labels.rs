//! Names, class numbers and 0/1 matrices, brought into one form.

use std::collections::BTreeSet;

use twinbit_core::{Labels, RowSource};

use super::fault::{Origin, listing};
use super::file::Loaded;
use super::grid::Array;
use crate::Error;
use crate::labels::{LabelForm, flag, split_labels};

/// From here on, `f32` cannot tell neighbouring whole numbers apart.
const CLASS_LIMIT: f32 = (1 << 24) as f32;
/// So many values of a label matrix are made dense at a time.
const BLOCK_VALUES: usize = 1 << 16;

/// The labels in one variable, which has a row for each item.
pub struct LabelPart {
    origin: Origin,
    labels: Labels,
    /// The number of columns of a 0/1 matrix.
    columns: Option<usize>,
}

impl LabelPart {
    /// Reads strings as names, one column as class numbers, and more columns as a 0/1 matrix.
    pub fn read(Loaded { origin, content }: Loaded<Array>) -> Result<Self, Error> {
        match content {
            Array::Strings(rows) => {
                let mut form = LabelForm::default();
                for row in &rows {
                    form.see(&split_labels(row)).map_err(|cause| origin.error(cause))?;
                }
                let labels = Labels::from_rows(rows.iter().map(|row| {
                    let mut row = split_labels(row);
                    form.resolve(&mut row);
                    row
                }));
                Ok(Self { origin, labels, columns: form.matrix_columns() })
            }
            Array::Numbers(grid) => Self::from_numbers(grid.into_rows(&origin)?.as_ref(), origin),
        }
    }

    fn from_numbers(rows: &dyn RowSource, origin: Origin) -> Result<Self, Error> {
        let columns = Some(rows.width()).filter(|&columns| columns > 1);
        let read = if columns.is_some() { from_indicators } else { from_class_numbers };
        Ok(Self { labels: read(rows, &origin)?, origin, columns })
    }
}

/// Reads one column as class numbers and more as a 0/1 matrix, as if they came from a file. The
/// error is the cause.
pub fn numeric_labels(rows: &dyn RowSource) -> Result<Labels, String> {
    let part = LabelPart::from_numbers(rows, Origin { path: Default::default(), variable: None });
    part.and_then(|part| join(&[part], &mut Vec::new())).map_err(|error| error.reason)
}

/// Calls `visit` with the number, from 1, and the values of each row.
fn for_each_row(
    source: &dyn RowSource,
    origin: &Origin,
    mut visit: impl FnMut(usize, &[f32]) -> Result<(), String>,
) -> Result<(), Error> {
    let block_rows = BLOCK_VALUES.div_ceil(source.width());
    for first in (0..source.count()).step_by(block_rows) {
        let block = source
            .read(first..source.count().min(first + block_rows))
            .map_err(|error| error.downcast().unwrap_or_else(|error| origin.error(error)))?;
        let mut rows = (first + 1..).zip(block.rows().iter());
        rows.try_for_each(|(row, values)| visit(row, values))
            .map_err(|cause| origin.error(cause))?;
    }
    Ok(())
}

fn from_class_numbers(source: &dyn RowSource, origin: &Origin) -> Result<Labels, Error> {
    let mut numbers = Vec::new();
    for_each_row(source, origin, |row, values| {
        let value = values[0];
        if value.fract() != 0.0 || !(-1.0..CLASS_LIMIT).contains(&value) {
            return Err(format!("row {row} holds {value}, which is not a class number"));
        }
        numbers.push(value);
        Ok(())
    })?;
    let has_negative_class = LabelForm::of_numbers(numbers.chunks(1)).is_minus_one_a_class();
    // As class 0, it sorts first.
    let name = |&x: &f32| (x >= 0.0 || has_negative_class).then(|| (x as u32).to_string());
    Ok(Labels::from_rows(numbers.iter().map(name)))
}

fn from_indicators(source: &dyn RowSource, origin: &Origin) -> Result<Labels, Error> {
    let (mut classes, mut starts) = (Vec::new(), vec![0]);
    for_each_row(source, origin, |row, values| {
        for (class, &value) in (1_u32..).zip(values) {
            let refuse = || format!("row {row} holds {value}, but a label matrix holds 0 and 1");
            classes.extend(flag(value).ok_or_else(refuse)?.then_some(class));
        }
        starts.push(classes.len());
        Ok(())
    })?;
    let rows = starts.windows(2).map(|span| classes[span[0]..span[1]].iter().map(u32::to_string));
    Ok(Labels::from_rows(rows))
}

/// The labels of all `parts` in turn, of which there is at least one.
pub fn join(parts: &[LabelPart], notes: &mut Vec<String>) -> Result<Labels, Error> {
    let first = &parts[0];
    if let Some(other) = parts.iter().find(|part| part.columns != first.columns) {
        let [found, expected] = [other, first].map(|part| part.columns.unwrap_or(1));
        let cause = format!("it has {found} columns, but {} has {expected}", first.origin);
        return Err(other.origin.error(cause));
    }
    let names = parts.iter().flat_map(|part| part.labels.names());
    let numbers: Option<BTreeSet<usize>> = names.map(|name| name.parse().ok()).collect();
    let numbers = numbers.unwrap_or_default();
    // Padded numbers sort alphabetically as they do numerically.
    let digits = numbers.last().map(|largest| largest.to_string().len());
    let padded = |name: String| match digits {
        Some(digits) => format!("{:0>digits$}", name.trim_start_matches(['+', '0'])),
        None => name,
    };
    let labels = Labels::from_rows(parts.iter().flat_map(|LabelPart { labels, .. }| {
        (0..labels.len()).map(|row| labels.named(labels.of(row)).into_iter().map(padded))
    }));

    let declared = match first.columns {
        Some(columns) => 1..columns + 1,
        None => numbers.first().map_or(0, |&n| n.min(1))..numbers.last().copied().unwrap_or(0),
    };
    let mut unused = declared.filter(|class| !numbers.contains(class)).peekable();
    if unused.peek().is_some() {
        notes.push(format!("{}: no row has class {}", first.origin, listing(unused)));
    }
    Ok(labels)
}
