//! Runs Rust work without the GIL, on as many threads as the user allows, until Ctrl-C.
//!
//! Rayon's global pool is never used: it cannot be resized, and a fork leaves it without threads.
//! Each running call has a pool to itself, so a search never waits behind a fit, and an interrupt
//! stops one call only.

use std::any::Any;
use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use twinbit_core::interrupt::Interrupt;

use crate::arguments;
use crate::errors::{Failure, InternalError, TwinbitError};

/// Less work than this ends before a second thread would be awake.
const MIN_PARALLEL_WORK: usize = 1 << 22;
/// Less work than this ends too soon for Ctrl-C to matter.
const MIN_INTERRUPTIBLE_WORK: usize = 1 << 30;
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
const MAX_THREADS: usize = 1024;
const MAX_IDLE_POOLS: usize = 16;

/// Zero until it is set or first needed.
static THREADS: AtomicUsize = AtomicUsize::new(0);
static IDLE_POOLS: Mutex<Vec<Pool>> = Mutex::new(Vec::new());

/// Runs `job`, which takes about `work` multiplications or bytes read. A small one stays on the
/// calling thread.
pub fn run_sized<T: Send>(
    py: Python,
    work: usize,
    job: impl FnOnce() -> Result<T, Failure> + Send,
) -> PyResult<T> {
    if work < MIN_PARALLEL_WORK || (work < MIN_INTERRUPTIBLE_WORK && get_threads() == 1) {
        settle(py.detach(|| on_this_thread(job))?)
    } else {
        run(py, job)
    }
}

/// As [`run_sized`], for a job that takes threads only from the pool that it is given. It starts on
/// the calling thread, and so waits for none to wake.
pub fn run_beside_pool<T: Send>(
    py: Python,
    work: usize,
    job: impl FnOnce(Option<&ThreadPool>) -> Result<T, Failure> + Send,
) -> PyResult<T> {
    if work >= MIN_INTERRUPTIBLE_WORK {
        return run(py, || job(None));
    }
    let pool = Pool::lease(py)?;
    let outcome = py.detach(|| catch_unwind(AssertUnwindSafe(|| job(Some(&pool.threads)))));
    pool.give_back(py);
    settle(outcome)
}

/// Runs `job` on a pool, while the calling thread listens for signals.
pub fn run<T: Send>(py: Python, job: impl FnOnce() -> Result<T, Failure> + Send) -> PyResult<T> {
    let pool = Pool::lease(py)?;
    let (deliver, delivered) = sync_channel(1);
    let outcome = py.detach(|| {
        pool.threads.in_place_scope(|scope| {
            scope.spawn(move |_| drop(deliver.send(catch_unwind(AssertUnwindSafe(job)))));
            let delivered = delivered;
            loop {
                match delivered.recv_timeout(SIGNAL_INTERVAL) {
                    Ok(outcome) => return Ok(outcome),
                    Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                        .inspect_err(|_| pool.interrupt.raise())?,
                    Err(lost) => return Err(InternalError::new_err(lost.to_string())),
                }
            }
        })
    })?;
    pool.give_back(py);
    settle(outcome)
}

/// Makes the calling thread the only worker of a pool that lasts for one job. Rayon calls inside
/// the job then stay on this thread.
fn on_this_thread<T: Send>(job: impl FnOnce() -> T + Send) -> PyResult<std::thread::Result<T>> {
    let (mut worker, mut outcome) = (None, None);
    let keep_worker = |thread| {
        worker = Some(thread);
        Ok(())
    };
    let pool = ThreadPoolBuilder::new().num_threads(1).spawn_handler(keep_worker).build();
    let pool = pool.map_err(cannot_start)?;
    let task: Box<dyn FnOnce() + Send> =
        Box::new(|| outcome = Some(catch_unwind(AssertUnwindSafe(job))));
    // SAFETY: only the lifetime changes. The pool's one worker is this thread, so the task can run
    // only inside `run` below, which returns when the pool is dropped and its tasks are done.
    pool.spawn(unsafe {
        std::mem::transmute::<Box<dyn FnOnce() + Send + '_>, Box<dyn FnOnce() + Send>>(task)
    });
    drop(pool);
    worker.expect("the pool has one thread").run();
    Ok(outcome.expect("a pool ends after its tasks"))
}

fn settle<T>(outcome: std::thread::Result<Result<T, Failure>>) -> PyResult<T> {
    Ok(outcome.map_err(bug)??)
}

fn bug(panic: Box<dyn Any + Send>) -> PyErr {
    let cause = panic.downcast_ref::<String>().map(String::as_str);
    let cause = cause.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
    InternalError::new_err(format!("twinbit hit a bug; please report it: {cause}"))
}

fn cannot_start(error: rayon::ThreadPoolBuildError) -> PyErr {
    TwinbitError::new_err(format!("cannot start the threads: {error}"))
}

struct Pool {
    threads: ThreadPool,
    interrupt: Interrupt,
    /// The process that has its threads.
    process: u32,
}

impl Pool {
    fn lease(py: Python) -> PyResult<Self> {
        let (count, process) = (get_threads(), std::process::id());
        while let Some(pool) = idle_pools(py).pop() {
            if pool.process != process {
                // Dropping it would wait for locks that threads of the parent may have held.
                std::mem::forget(pool);
            } else if pool.threads.current_num_threads() == count {
                return Ok(pool);
            }
        }
        let interrupt = Interrupt::default();
        let watched = interrupt.clone();
        let builder = ThreadPoolBuilder::new()
            .num_threads(count)
            .thread_name(|number| format!("twinbit-{number}"))
            .start_handler(move |_| watched.watch());
        Ok(Self { threads: builder.build().map_err(cannot_start)?, interrupt, process })
    }

    fn give_back(self, py: Python) {
        let mut idle = idle_pools(py);
        if idle.len() < MAX_IDLE_POOLS {
            idle.push(self);
        }
    }
}

/// A fork holds the GIL too, so it never copies this lock while it is taken.
fn idle_pools(_gil: Python) -> MutexGuard<'static, Vec<Pool>> {
    IDLE_POOLS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Sets how many threads each later call may use. `None` means all cores.
#[pyfunction]
pub fn set_threads(threads: Option<&Bound<PyAny>>) -> PyResult<()> {
    let count = threads.map(|count| arguments::integer(count, "threads", 1..=MAX_THREADS));
    THREADS.store(count.transpose()?.unwrap_or(0), Ordering::Relaxed);
    Ok(())
}

/// How many threads a call may use.
#[pyfunction]
pub fn get_threads() -> usize {
    if THREADS.load(Ordering::Relaxed) == 0 {
        let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|count| count.parse().ok());
        let count = asked.or_else(|| std::thread::available_parallelism().ok());
        THREADS.store(count.map_or(1, NonZero::get), Ordering::Relaxed);
    }
    THREADS.load(Ordering::Relaxed).max(1)
}
