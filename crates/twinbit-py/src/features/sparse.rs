//! A SciPy matrix in compressed sparse rows. Only a block at a time is made dense.

use std::ops::Range;

use numpy::{Element, PyArray1, PyArrayMethods};
use pyo3::prelude::*;
use twinbit::Matrix;

use crate::errors::bad_value;

pub struct Sparse {
    /// Where each row starts in `columns` and `values`, and where the last one ends.
    starts: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f32>,
}

impl Sparse {
    /// A copy of the entries of `matrix`, and its shape.
    pub fn new(matrix: &Bound<PyAny>, name: &str) -> PyResult<(Self, [usize; 2])> {
        let [count, width]: [usize; 2] = matrix.getattr("shape")?.extract()?;
        let starts: Vec<usize> = part(matrix, "indptr")?;
        let (columns, values) = (part::<u32>(matrix, "indices")?, part(matrix, "data")?);
        let is_sound = starts.len() == count + 1
            && starts.is_sorted()
            && starts[count] <= columns.len().min(values.len())
            && columns.iter().all(|&column| (column as usize) < width);
        if !is_sound {
            return Err(bad_value(name, "the sparse matrix has indices beyond its shape"));
        }
        Ok((Self { starts, columns, values }, [count, width]))
    }

    /// Adds `rows` to `block`, which has their shape. Repeated entries add up, as in SciPy.
    pub fn fill(&self, rows: Range<usize>, block: &mut Matrix) {
        for (row, target) in rows.zip(block.iter_mut()) {
            for entry in self.starts[row]..self.starts[row + 1] {
                target[self.columns[entry] as usize] += self.values[entry];
            }
        }
    }
}

fn part<T: Element>(matrix: &Bound<PyAny>, attribute: &str) -> PyResult<Vec<T>> {
    let array = matrix.getattr(attribute)?.call_method1("astype", (T::get_dtype(matrix.py()),))?;
    Ok(array.cast::<PyArray1<T>>()?.to_vec()?)
}
