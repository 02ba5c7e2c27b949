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
