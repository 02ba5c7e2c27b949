//! Dicts of results, whose keys are the fields of the classes in `twinbit/_records.py`.

/// `record!(py; name = value, ...)` is a `PyResult` of the dict with those entries.
macro_rules! record {
    ($py:expr; $($name:ident = $value:expr),+ $(,)?) => {{
        let dict = pyo3::types::PyDict::new($py);
        $(dict.set_item(pyo3::intern!($py, stringify!($name)), $value)?;)+
        PyResult::Ok(dict)
    }};
}

pub(crate) use record;
