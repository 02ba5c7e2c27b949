//! Progress on stderr: a bar in a terminal, and a line now and then in a log.

use std::io::IsTerminal;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressState, ProgressStyle};
use twinbit::{Progress, Unit};

use crate::output::tell;

const LOG_INTERVAL: Duration = Duration::from_secs(10);

/// Shows progress on stderr.
#[derive(Default)]
pub struct StderrProgress(Mutex<Option<Running>>);

struct Running {
    bar: ProgressBar,
    unit: Unit,
    last_logged: Instant,
}

fn rate(per_second: f64, unit: Unit) -> String {
    match unit {
        Unit::Bytes => format!(", {:.1} MB/s", per_second / 1e6),
        Unit::Items => format!(", {per_second:.1}/s"),
        Unit::Steps => String::new(),
    }
}

impl Progress for StderrProgress {
    fn begin(&self, name: &str, total: u64, unit: Unit) {
        let amount = match unit {
            Unit::Bytes => "{decimal_bytes} of {decimal_total_bytes}",
            Unit::Items => "{human_pos} of {human_len}",
            Unit::Steps => "{percent}%",
        };
        let write_rate = move |state: &ProgressState, out: &mut dyn std::fmt::Write| {
            let _ = out.write_str(&rate(state.per_sec(), unit));
        };
        let style = ProgressStyle::with_template(&format!(
            "{{msg}} {{wide_bar}} {amount}{{rate}}, {{eta}} left"
        ))
        .unwrap_or_else(|_| ProgressStyle::default_bar())
        .with_key("rate", write_rate);
        let bar = ProgressBar::with_draw_target(Some(total), ProgressDrawTarget::stderr());
        let bar = bar.with_style(style).with_message(name.to_owned());
        bar.tick();
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) =
            Some(Running { bar, unit, last_logged: Instant::now() });
    }

    fn advance(&self, units: u64) {
        let mut running = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(Running { bar, unit, last_logged }) = &mut *running else { return };
        bar.inc(units);
        if last_logged.elapsed() >= LOG_INTERVAL && !std::io::stderr().is_terminal() {
            *last_logged = Instant::now();
            let percent = 100 * bar.position() / bar.length().unwrap_or(0).max(1);
            let (rate, left) = (rate(bar.per_sec(), *unit), HumanDuration(bar.eta()));
            tell(format_args!("{}: {percent}%{rate}, {left} left", bar.message()));
        }
    }

    fn end(&self) {
        if let Some(running) = self.0.lock().unwrap_or_else(PoisonError::into_inner).take() {
            running.bar.finish_and_clear();
        }
    }
}
