//! A Python matrix as rows of `f32`. It is read where it lies, a block at a time, whatever its
//! type of number, its strides or its sparsity.

mod dense;
mod sparse;

use std::io;
use std::ops::Range;

use numpy::PyUntypedArray;
use pyo3::prelude::*;
use twinbit::{Matrix, RowSource, Rows};
use twinbit_core::interrupt::checkpoint;

use self::dense::Dense;
use self::sparse::Sparse;
use crate::errors::{Failure, bad_value};

/// The most rows, and values, in a block. They bound memory and the wait after Ctrl-C.
const BLOCK_ROWS: usize = 4096;
const BLOCK_VALUES: usize = 1 << 23;

/// A matrix argument. It can be read without the GIL.
pub struct Features {
    /// The argument's name, for errors.
    name: String,
    count: usize,
    width: usize,
    storage: Storage,
}

enum Storage {
    Dense(Dense),
    Sparse(Sparse),
}

impl Features {
    /// Takes an array of two dimensions, whatever NumPy can make one from, or a SciPy sparse matrix.
    pub fn extract(value: &Bound<PyAny>, name: &str) -> PyResult<Self> {
        let in_place = value.cast_exact::<PyUntypedArray>().ok().and_then(Dense::new);
        let (storage, [count, width]) = match in_place {
            Some((dense, shape)) => (Storage::Dense(dense), shape),
            None => Self::convert(value, name)?,
        };
        if width == 0 {
            return Err(bad_value(name, "the matrix has no columns"));
        }
        Ok(Self { name: name.into(), count, width, storage })
    }

    fn convert(value: &Bound<PyAny>, name: &str) -> PyResult<(Storage, [usize; 2])> {
        let inputs = value.py().import("twinbit._inputs")?;
        let matrix = inputs.call_method1("as_matrix", (value, name))?;
        match matrix.cast::<PyUntypedArray>().ok().and_then(Dense::new) {
            Some((dense, shape)) => Ok((Storage::Dense(dense), shape)),
            None => Sparse::new(&matrix, name).map(|(rows, shape)| (Storage::Sparse(rows), shape)),
        }
    }

    /// Calls `visit` with all rows in order, a block at a time, and at least once. The rows are
    /// checked to be finite. C-ordered `float32` is not copied.
    pub fn for_each_block(
        &self,
        mut visit: impl FnMut(Rows) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let step = (BLOCK_VALUES / self.width).clamp(1, BLOCK_ROWS);
        (0..self.count.max(1)).step_by(step).try_for_each(|start| {
            checkpoint();
            self.with_rows(start..self.count.min(start + step), &mut visit)
        })
    }

    /// Calls `visit` with the rows in `range`, as [`Features::for_each_block`] does.
    pub fn with_rows<T>(
        &self,
        range: Range<usize>,
        visit: impl FnOnce(Rows) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let mut copy = None;
        let borrowed = match &self.storage {
            Storage::Dense(dense) => dense.borrow(range.clone()),
            Storage::Sparse(_) => None,
        };
        let rows = match borrowed {
            Some(rows) => rows,
            None => copy.insert(self.copy(range.clone())).rows(),
        };
        let Some(row) = rows.first_non_finite() else { return visit(rows) };
        let row = range.start + row;
        let cause = format_args!("row {row} holds NaN, infinity or a number too large for float32");
        Err(Failure::argument(&self.name, cause))
    }

    /// Refuses NaN and infinity in any row, also in those that a method would not sample.
    pub fn check_finite(&self) -> Result<(), Failure> {
        self.for_each_block(|_| Ok(()))
    }

    fn copy(&self, range: Range<usize>) -> Matrix {
        let mut block = Matrix::zeros(range.len(), self.width);
        match &self.storage {
            Storage::Dense(dense) => dense.fill(range, &mut block),
            Storage::Sparse(sparse) => sparse.fill(range, &mut block),
        }
        block
    }
}

impl RowSource for Features {
    fn count(&self) -> usize {
        self.count
    }

    fn width(&self) -> usize {
        self.width
    }

    fn append_to(&self, rows: Range<usize>, target: &mut Matrix) -> io::Result<()> {
        checkpoint();
        if let Storage::Dense(dense) = &self.storage
            && let Some(borrowed) = dense.borrow(rows.clone())
        {
            target.push(borrowed.values());
        } else {
            target.push(self.copy(rows).values());
        }
        Ok(())
    }
}
