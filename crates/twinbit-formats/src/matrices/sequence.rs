//! Columns that are read once from top to bottom, which even compressed files allow in little memory.

use std::ops::Range;

use super::fault::{Fault, Origin};
use super::grid::{Grid, Order, Shape, Storage, to_row_major};

/// Gives the values of some rows, row after row. Each range must start where the last one ended.
pub type RowSequence = Box<dyn FnMut(Range<usize>) -> Result<Vec<f32>, Fault>>;
/// Gives the next so many cells, each with any number of values.
pub type CellSequence = Box<dyn FnMut(usize) -> Result<Vec<Vec<String>>, Fault>>;

impl Grid {
    pub fn into_sequence(self, origin: &Origin) -> Result<RowSequence, Fault> {
        let shape = self.shape;
        let Storage::Streamed(stream, order) = self.storage else {
            let source = self.try_into_rows(origin)?;
            return Ok(Box::new(move |rows| Ok(source.read(rows)?.into_values())));
        };
        Ok(Box::new(move |rows| {
            let mut values = Vec::with_capacity(rows.len() * shape.columns);
            if order == Order::RowMajor {
                stream.append(rows.start * shape.columns..rows.end * shape.columns, &mut values)?;
                return Ok(values);
            }
            for top in (0..shape.columns).map(|column| column * shape.rows) {
                stream.append(top + rows.start..top + rows.end, &mut values)?;
            }
            to_row_major(&values, Shape { rows: rows.len(), ..shape })
        }))
    }
}

/// The numbers in one cell as text. NaN stands for a missing value.
pub fn print_numbers(numbers: &[f32]) -> Vec<String> {
    numbers.iter().filter(|number| !number.is_nan()).map(f32::to_string).collect()
}

/// The cells of numbers for `count` items, which may run along either side, and how many there are.
pub fn number_cells(mut grid: Grid, count: usize) -> Result<Option<(usize, CellSequence)>, Fault> {
    if grid.shape.rows != count && grid.shape.columns == count {
        grid.transpose();
    }
    let shape = grid.shape;
    let values = match grid.storage {
        Storage::Dense(values, Order::RowMajor) => values,
        Storage::Dense(values, Order::ColumnMajor) => to_row_major(&values, shape)?,
        Storage::Sparse(_) | Storage::Streamed(..) => return Ok(None),
    };
    let mut rows = 0..shape.rows;
    let next = move |count| {
        let cell = |row| print_numbers(&values[row * shape.columns..][..shape.columns]);
        Ok(rows.by_ref().take(count).map(cell).collect())
    };
    Ok(Some((shape.rows, Box::new(next))))
}
