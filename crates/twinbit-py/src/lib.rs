//! `twinbit._native`, on which the classes in `python/twinbit` stand. Its signatures are in
//! `_native.pyi`.

mod arguments;
mod arrays;
mod collection;
mod embedder;
mod embedder_choice;
mod errors;
mod evaluation;
mod features;
mod index;
mod labels;
mod model;
mod progress;
mod record;
mod runtime;
mod sums;
mod training;

use pyo3::prelude::*;

// `runtime` relies on the GIL to keep its lock free during a fork.
#[pymodule(gil_used = true)]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::collection::Collection;
    #[pymodule_export]
    use crate::embedder::Embedder;
    #[pymodule_export]
    use crate::evaluation::Results;
    #[pymodule_export]
    use crate::index::{IdFilter, Index};
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::progress::set_progress;
    #[pymodule_export]
    use crate::runtime::{get_threads, set_threads};
    #[pymodule_export]
    use crate::sums::Sums;

    /// Runs the command line and returns its exit status.
    #[pyfunction]
    fn run_command(py: Python, words: Vec<OsString>) -> u8 {
        py.detach(|| twinbit_cli::main(words))
    }

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        twinbit_cli::silence_panics();
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}
