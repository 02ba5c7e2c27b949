//! Reads plain arguments. Unlike PyO3's own errors, these name the argument and are twinbit's.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyString};

use crate::errors::{bad_type, bad_value};

/// `value` is not what the argument `name` takes.
pub fn unexpected(value: &Bound<PyAny>, name: &str, expected: &str) -> PyErr {
    match value.get_type().name() {
        Ok(found) => bad_type(name, format_args!("expected {expected}, not {found}")),
        Err(error) => error,
    }
}

/// An integer of Python or NumPy that lies in `range`.
pub fn integer(value: &Bound<PyAny>, name: &str, range: RangeInclusive<usize>) -> PyResult<usize> {
    match value.extract::<usize>() {
        _ if value.is_instance_of::<PyBool>() => Err(unexpected(value, name, "an integer")),
        Ok(number) if range.contains(&number) => Ok(number),
        Err(error) if !error.is_instance_of::<PyOverflowError>(value.py()) => {
            Err(unexpected(value, name, "an integer"))
        }
        _ => Err(match range.into_inner() {
            (least, usize::MAX) if value.lt(least)? => {
                bad_value(name, format_args!("expected {least} or more, not {value}"))
            }
            (least, most) => {
                bad_value(name, format_args!("expected {least} to {most}, not {value}"))
            }
        }),
    }
}

/// A code length.
pub fn bits(value: &Bound<PyAny>) -> PyResult<usize> {
    integer(value, "bits", 1..=twinbit::index::MAX_BITS)
}

pub fn flag(value: &Bound<PyAny>, name: &str) -> PyResult<bool> {
    value.extract().map_err(|_| unexpected(value, name, "True or False"))
}

pub fn text(value: &Bound<PyAny>, name: &str) -> PyResult<String> {
    let text = value.cast::<PyString>().map_err(|_| unexpected(value, name, "a string"))?;
    Ok(text.to_string_lossy().into_owned())
}

pub fn path(value: &Bound<PyAny>, name: &str) -> PyResult<PathBuf> {
    value.extract().map_err(|_| unexpected(value, name, "a path"))
}

/// The value that one of the names in `choices` stands for.
pub fn choice<T: Copy>(value: &Bound<PyAny>, name: &str, choices: &[(&str, T)]) -> PyResult<T> {
    let given = text(value, name)?;
    let chosen = choices.iter().find(|(known, _)| known.eq_ignore_ascii_case(&given));
    chosen.map(|&(_, chosen)| chosen).ok_or_else(|| {
        let known: Vec<_> = choices.iter().map(|(known, _)| format!("{known:?}")).collect();
        bad_value(name, format_args!("expected {}, not {given:?}", known.join(" or ")))
    })
}

pub fn seed(value: &Bound<PyAny>) -> PyResult<u64> {
    Ok(integer(value, "seed", 0..=usize::MAX)? as u64)
}

/// A model's name, or its folder.
pub fn model(value: &Bound<PyAny>) -> PyResult<String> {
    Ok(path(value, "model")?.to_string_lossy().into_owned())
}

/// Reads an argument that may be `None`.
pub fn optional<'py, T>(
    value: Option<Bound<'py, PyAny>>,
    read: impl FnOnce(&Bound<'py, PyAny>) -> PyResult<T>,
) -> PyResult<Option<T>> {
    value.as_ref().map(read).transpose()
}

/// Reads each item of the list `name`.
pub fn each<T>(
    values: &[Bound<PyAny>],
    name: &str,
    read: impl Fn(&Bound<PyAny>, &str) -> PyResult<T>,
) -> PyResult<Vec<T>> {
    values.iter().enumerate().map(|(at, value)| read(value, &format!("{name}[{at}]"))).collect()
}
