//! Whether long calls show their progress.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicBool, Ordering};

use pyo3::prelude::*;
use twinbit::{Progress, Silent};
use twinbit_cli::StderrProgress;

use crate::arguments;

static IN_TERMINAL: AtomicBool = AtomicBool::new(true);
static ELSEWHERE: AtomicBool = AtomicBool::new(false);

/// Shows or hides the progress of long calls, on stderr. `None` shows it only in a terminal.
#[pyfunction]
pub fn set_progress(show: Option<&Bound<PyAny>>) -> PyResult<()> {
    let show = show.map(|show| arguments::flag(show, "show")).transpose()?;
    IN_TERMINAL.store(show.unwrap_or(true), Ordering::Relaxed);
    ELSEWHERE.store(show.unwrap_or(false), Ordering::Relaxed);
    Ok(())
}

/// Where one call reports its progress.
pub fn progress() -> Box<dyn Progress> {
    let is_shown = if std::io::stderr().is_terminal() { &IN_TERMINAL } else { &ELSEWHERE };
    if is_shown.load(Ordering::Relaxed) {
        Box::<StderrProgress>::default()
    } else {
        Box::new(Silent)
    }
}
