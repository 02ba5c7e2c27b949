//! The one piece of long work that may run at a time, and how far it has come.

use std::sync::{Mutex, MutexGuard, PoisonError};

use axum::http::StatusCode;
use serde::Serialize;
use twinbit::{Progress, Unit};

use super::Problem;
use crate::StderrProgress;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Job {
    Indexing,
    Training,
    Comparing,
}

#[derive(Clone, Serialize)]
struct Step {
    name: String,
    done: u64,
    total: u64,
}

#[derive(Clone, Default, Serialize)]
pub struct Snapshot {
    job: Option<Job>,
    step: Option<Step>,
    /// Nobody waits for indexing, so its failure is kept here.
    indexing_error: Option<String>,
}

#[derive(Default)]
pub struct Activity {
    now: Mutex<Snapshot>,
    terminal: StderrProgress,
}

impl Activity {
    pub fn snapshot(&self) -> Snapshot {
        self.now().clone()
    }

    pub fn is_indexing(&self) -> bool {
        self.now().job == Some(Job::Indexing)
    }

    pub fn start(&self, job: Job) -> Result<(), Problem> {
        let mut now = self.now();
        let running = match now.job {
            None => {
                now.job = Some(job);
                return Ok(());
            }
            Some(Job::Indexing) => "indexing",
            Some(Job::Training) => "training",
            Some(Job::Comparing) => "looking for duplicates",
        };
        let cause = format!("twinbit is still {running}; try again when it has finished");
        Err(Problem::new(StatusCode::CONFLICT, cause))
    }

    pub fn finish(&self, problem: Option<&Problem>) {
        let mut now = self.now();
        if now.job.take() == Some(Job::Indexing) {
            now.indexing_error = problem.map(|problem| problem.cause.clone());
        }
    }

    fn now(&self) -> MutexGuard<'_, Snapshot> {
        self.now.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Progress for Activity {
    fn begin(&self, name: &str, total: u64, unit: Unit) {
        self.now().step = Some(Step { name: name.into(), done: 0, total });
        self.terminal.begin(name, total, unit);
    }

    fn advance(&self, units: u64) {
        self.now().step.iter_mut().for_each(|step| step.done += units);
        self.terminal.advance(units);
    }

    fn end(&self) {
        self.now().step = None;
        self.terminal.end();
    }
}
