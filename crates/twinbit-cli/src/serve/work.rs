//! Runs the collection's work off the thread that serves the sockets.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use tokio::sync::{Semaphore, oneshot};
use twinbit::{Progress, Query, SearchOptions};

use super::activity::Job;
use super::{Problem, Server};
use crate::commands::index::{list_skipped, summary};
use crate::output::{tell, warn};

const SKIPPED_SHOWN: usize = 5;

/// A queue for short work, which bounds its memory. A request that is dropped while it waits, as
/// when the user types on, costs nothing.
pub struct Lane(Arc<Semaphore>);

impl Lane {
    pub fn new() -> Self {
        Self(Arc::new(Semaphore::new(rayon::current_num_threads())))
    }

    pub async fn run<T: Send + 'static>(
        &self,
        server: &Arc<Server>,
        work: impl FnOnce(&Server) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let turn = self.0.clone().acquire_owned().await.map_err(|_| Problem::bug())?;
        let server = server.clone();
        let (outcome, _turn) = tokio::task::spawn_blocking(move || (work(&server), turn))
            .await
            .map_err(|_| Problem::bug())?;
        outcome
    }
}

/// Long work that has started.
pub struct Pending<T>(oneshot::Receiver<Result<T, Problem>>);

impl<T> Pending<T> {
    pub async fn outcome(self) -> Result<T, Problem> {
        self.0.await.unwrap_or(Err(Problem::bug()))
    }
}

impl Server {
    /// Starts long work, unless other long work is running. It goes on if nobody awaits the result.
    pub(super) fn start<T: Send + 'static>(
        self: &Arc<Self>,
        job: Job,
        work: impl FnOnce(&Self, &dyn Progress) -> twinbit::Result<T> + Send + 'static,
    ) -> Result<Pending<T>, Problem> {
        // In a pool of its own, or its tasks would queue before those of searches.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads());
        let pool = pool.build().map_err(Problem::internal)?;
        self.activity.start(job)?;
        let (server, (deliver, result)) = (self.clone(), oneshot::channel());
        std::thread::spawn(move || {
            let run = || pool.install(|| Ok(work(&server, &server.activity)?));
            let outcome = catch_unwind(AssertUnwindSafe(run)).unwrap_or(Err(Problem::bug()));
            server.activity.finish(outcome.as_ref().err());
            let _ = deliver.send(outcome);
        });
        Ok(Pending(result))
    }

    /// Picks up new and changed files in the background.
    pub(super) fn start_refresh(self: &Arc<Self>) -> Result<(), Problem> {
        let started = self.start(Job::Indexing, |server, progress| {
            let report = server.collection.refresh(progress).inspect_err(|error| warn(error))?;
            if let Some(report) = report {
                list_skipped(&report, SKIPPED_SHOWN);
                tell(summary(&report));
            }
            Ok(())
        });
        started.map(drop)
    }

    /// Does in the background what the first search would otherwise wait for.
    pub fn start_up(self: &Arc<Self>, refresh: bool) {
        if refresh && let Err(problem) = self.start_refresh() {
            warn(problem.cause);
        }
        let server = self.clone();
        std::thread::spawn(move || {
            // Whatever fails here fails again in a search, where it is reported.
            let _ = server.collection.search(
                Query::Text("a"),
                &SearchOptions::default(),
                &server.activity,
            );
        });
    }
}
