//! Results as NumPy arrays, which take over their buffers.

use numpy::ndarray::Array2;
use numpy::{Element, IntoPyArray, PyArray2};
use pyo3::prelude::*;

use crate::errors::InternalError;

/// `values` in the shape `[rows, width]`, without a copy.
pub fn matrix<T: Element>(
    py: Python,
    shape: [usize; 2],
    values: Vec<T>,
) -> PyResult<Bound<PyArray2<T>>> {
    let array = Array2::from_shape_vec(shape, values);
    Ok(array.map_err(|error| InternalError::new_err(error.to_string()))?.into_pyarray(py))
}
