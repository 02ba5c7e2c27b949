//! Sparse matrices, which are made dense only a few rows at a time.

use std::io;
use std::ops::Range;

use twinbit_core::{Matrix, RowSource};

use super::fault::Fault;
use super::grid::{Grid, Shape, Storage};

/// A stored value. With coordinates, memory follows the values and not the declared shape.
pub struct Entry {
    row: u32,
    column: u32,
    value: f32,
}

impl Entry {
    /// A value inside `shape`, with positions from 0.
    pub fn new(shape: Shape, row: usize, column: usize, value: f32) -> Result<Self, Fault> {
        match (u32::try_from(row), u32::try_from(column)) {
            (Ok(short_row), Ok(short_column)) if row < shape.rows && column < shape.columns => {
                Ok(Self { row: short_row, column: short_column, value })
            }
            _ => Err(Fault::damaged("a sparse value lies outside its matrix")),
        }
    }

    /// Exchanges its row and column.
    pub fn transpose(&mut self) {
        std::mem::swap(&mut self.row, &mut self.column);
    }
}

/// From MATLAB's form: column j has `rows` and `values` from `starts[j]` up to `starts[j + 1]`.
pub fn from_columns(
    shape: Shape,
    starts: &[usize],
    rows: &[usize],
    values: &[f32],
) -> Result<Grid, Fault> {
    let stored = rows.len().min(values.len());
    let fits = starts.last().is_some_and(|&end| end <= stored);
    if !fits || starts.len() - 1 != shape.columns || !starts.is_sorted() {
        return Err(Fault::damaged("the columns of a sparse matrix are inconsistent"));
    }
    let entries = starts.windows(2).enumerate().flat_map(|(column, span)| {
        (span[0]..span[1]).map(move |index| Entry::new(shape, rows[index], column, values[index]))
    });
    Ok(Grid { shape, storage: Storage::Sparse(entries.collect::<Result<_, _>>()?) })
}

/// Entries in the order of their rows.
pub struct SparseRows {
    shape: Shape,
    entries: Vec<Entry>,
}

impl SparseRows {
    /// Refuses values that are not finite.
    pub fn new(shape: Shape, mut entries: Vec<Entry>) -> Result<Self, Fault> {
        entries.sort_unstable_by_key(|entry| (entry.row, entry.column));
        match entries.iter().find(|entry| !entry.value.is_finite()) {
            Some(entry) => Err(Fault::NotFinite(entry.row as usize)),
            None => Ok(Self { shape, entries }),
        }
    }
}

impl RowSource for SparseRows {
    fn count(&self) -> usize {
        self.shape.rows
    }

    fn width(&self) -> usize {
        self.shape.columns
    }

    fn append_to(&self, rows: Range<usize>, target: &mut Matrix) -> io::Result<()> {
        let first = self.entries.partition_point(|entry| (entry.row as usize) < rows.start);
        let mut entries = self.entries[first..].iter().peekable();
        let zeros = vec![0.0; self.width()];
        for row in rows {
            target.push(&zeros);
            let values = target.row_mut(target.len() - 1);
            while let Some(entry) = entries.next_if(|entry| entry.row as usize == row) {
                values[entry.column as usize] = entry.value;
            }
        }
        Ok(())
    }
}
