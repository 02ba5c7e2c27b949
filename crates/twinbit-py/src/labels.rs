//! The `labels` argument.

use pyo3::prelude::*;
use pyo3::types::PyList;
use twinbit::Labels;
use twinbit::formats::matrices::numeric_labels;

use crate::errors::{Failure, bad_value};
use crate::features::Features;
use crate::runtime;

/// Takes names, lists of names, class numbers or a 0/1 matrix, for each of `rows` rows.
pub fn extract(value: &Bound<PyAny>, rows: usize) -> PyResult<Labels> {
    let py = value.py();
    let given = py.import("twinbit._inputs")?.call_method1("as_labels", (value,))?;
    let labels = if given.is_instance_of::<PyList>() {
        Labels::from_rows(given.extract::<Vec<Vec<String>>>()?)
    } else {
        let numbers = Features::extract(&given, "labels")?;
        runtime::run(py, || {
            let refuse = |cause| Failure::argument("labels", format!("counting from 1, {cause}"));
            numeric_labels(&numbers).map_err(refuse)
        })?
    };
    match labels.len() {
        found if found == rows => Ok(labels),
        found => Err(bad_value("labels", format_args!("expected {rows} rows, not {found}"))),
    }
}
