//! Rows that may be too many for memory.

use std::io;
use std::ops::Range;

use crate::{Matrix, Rows};

/// Rows of equal, non-zero width that can be read in any order, from many threads.
pub trait RowSource: Send + Sync {
    /// The number of rows.
    fn count(&self) -> usize;

    /// The number of values in a row.
    fn width(&self) -> usize;

    /// Appends `rows` to `target`, which must be equally wide.
    fn append_to(&self, rows: Range<usize>, target: &mut Matrix) -> io::Result<()>;

    /// A copy of `rows`.
    fn read(&self, rows: Range<usize>) -> io::Result<Matrix> {
        let mut matrix = Matrix::with_capacity(rows.len(), self.width());
        self.append_to(rows, &mut matrix)?;
        Ok(matrix)
    }

    /// A copy of the rows at `indices`, in that order.
    fn gather(&self, indices: &[usize]) -> io::Result<Matrix> {
        let mut matrix = Matrix::with_capacity(indices.len(), self.width());
        append_runs(self, indices, &mut matrix)?;
        Ok(matrix)
    }
}

fn append_runs(
    source: &(impl RowSource + ?Sized),
    indices: &[usize],
    target: &mut Matrix,
) -> io::Result<()> {
    let mut runs = indices.chunk_by(|a, b| a + 1 == *b);
    runs.try_for_each(|run| source.append_to(run[0]..run[0] + run.len(), target))
}

impl RowSource for Rows<'_> {
    fn count(&self) -> usize {
        self.len()
    }

    fn width(&self) -> usize {
        Rows::width(*self)
    }

    fn append_to(&self, rows: Range<usize>, target: &mut Matrix) -> io::Result<()> {
        target.push(&self.values()[rows.start * self.width()..rows.end * self.width()]);
        Ok(())
    }
}

impl RowSource for Matrix {
    fn count(&self) -> usize {
        self.len()
    }

    fn width(&self) -> usize {
        Matrix::width(self)
    }

    fn append_to(&self, rows: Range<usize>, target: &mut Matrix) -> io::Result<()> {
        self.rows().append_to(rows, target)
    }
}

/// Some rows of another source, without a copy.
pub struct Subset<'a> {
    /// The whole.
    pub source: &'a dyn RowSource,
    /// Its rows, in the order in which the subset has them.
    pub indices: &'a [usize],
}

impl RowSource for Subset<'_> {
    fn count(&self) -> usize {
        self.indices.len()
    }

    fn width(&self) -> usize {
        self.source.width()
    }

    fn append_to(&self, rows: Range<usize>, target: &mut Matrix) -> io::Result<()> {
        append_runs(self.source, &self.indices[rows], target)
    }
}
