//! `fuzz SECONDS SEED FOLDER [TARGET...]` gives each target that much CPU time. The
//! input that ends a run early stays in `FOLDER/TARGET`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::{ExitCode, abort};
use std::sync::Mutex;
use std::time::Duration;

use cpu_time::ProcessTime;
use twinbit_fuzz::{Fuzzer, TARGETS, cap_memory};

/// CPU time, so that a busy machine causes no false alarm.
const HANG: Duration = Duration::from_secs(10);

static LAST_PANIC: Mutex<String> = Mutex::new(String::new());
static STEP_STARTED: Mutex<Duration> = Mutex::new(Duration::ZERO);

fn cpu_time() -> Duration {
    ProcessTime::now().as_duration()
}

fn main() -> ExitCode {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let number = |position: usize| words.get(position)?.parse::<u64>().ok();
    let is_known = |name: &String| TARGETS.iter().any(|target| target.name == name);
    let (Some(seconds), Some(seed), Some(names)) =
        (number(0), number(1), words.get(3..).filter(|names| names.iter().all(is_known)))
    else {
        let names: Vec<_> = TARGETS.iter().map(|target| target.name).collect();
        eprintln!("usage: fuzz SECONDS SEED FOLDER [{}]...", names.join("|"));
        return ExitCode::from(2);
    };
    std::thread::spawn(watch_for_hangs);
    // Other crates' panics are caught and become errors, so only one that escapes is shown.
    std::panic::set_hook(Box::new(|panic| *LAST_PANIC.lock().unwrap() = panic.to_string()));
    for target in TARGETS.iter().filter(|x| names.is_empty() || names.iter().any(|n| n == x.name)) {
        cap_memory(target.memory_cap);
        let mut fuzzer = Fuzzer::new(target, seed, &Path::new(&words[2]).join(target.name));
        let started = cpu_time();
        while cpu_time() - started < Duration::from_secs(seconds) {
            *STEP_STARTED.lock().unwrap() = cpu_time();
            if catch_unwind(AssertUnwindSafe(|| fuzzer.step())).is_err() {
                eprintln!("{}: {}", target.name, LAST_PANIC.lock().unwrap());
                return ExitCode::FAILURE;
            }
        }
        let Fuzzer { tried, accepted, .. } = fuzzer;
        println!("{}: {seconds} s, {tried} inputs, {accepted} accepted", target.name);
    }
    ExitCode::SUCCESS
}

fn watch_for_hangs() {
    loop {
        std::thread::sleep(Duration::from_secs(1));
        let started = *STEP_STARTED.lock().unwrap();
        if cpu_time() - started > HANG {
            eprintln!("one input has taken more than {HANG:?}");
            abort();
        }
    }
}
