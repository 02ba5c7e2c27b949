//! Runs independent jobs on all cores and hands their results to one consumer, in order.

use std::sync::mpsc::sync_channel;
use std::sync::{Mutex, PoisonError};

/// How many jobs a worker may run ahead of the consumer. It bounds memory, and lets the other
/// workers go on while one job is slow.
const JOBS_AHEAD_PER_WORKER: usize = 16;

/// Calls `work` on every job, on as many threads as the current Rayon pool has, and `consume` on
/// each result in the jobs' order, on the calling thread. The first error stops the workers.
///
/// Each worker is a one-thread pool of its own. Libraries that use Rayon inside `work` then stay
/// on that core with warm caches, and never start a second job on top of an unfinished one.
pub fn for_each_in_order<Job: Send, Output: Send, E>(
    jobs: impl ExactSizeIterator<Item = Job> + Send,
    work: impl Fn(Job) -> Output + Sync,
    mut consume: impl FnMut(Output) -> Result<(), E>,
) -> Result<(), E> {
    let workers = rayon::current_num_threads().min(jobs.len());
    if workers <= 1 {
        return jobs.map(work).try_for_each(consume);
    }
    // Each job posts the receiving end of its result before it starts, which fixes the order.
    let (post, posted) = sync_channel(workers * JOBS_AHEAD_PER_WORKER);
    let queue = std::sync::Arc::new(Mutex::new((jobs, post)));
    std::thread::scope(|scope| {
        for queue in std::iter::repeat_n(queue, workers) {
            let work = &work;
            let run_jobs = move || {
                loop {
                    let (deliver, result) = sync_channel(1);
                    let mut queue = queue.lock().unwrap_or_else(PoisonError::into_inner);
                    let Some(job) = queue.0.next() else { return };
                    if queue.1.send(result).is_err() {
                        return;
                    }
                    drop(queue);
                    // The consumer may have stopped meanwhile.
                    let _ = deliver.send(work(job));
                }
            };
            scope.spawn(|| match rayon::ThreadPoolBuilder::new().num_threads(1).build() {
                Ok(pool) => pool.install(run_jobs),
                Err(_) => run_jobs(),
            });
        }
        // A result goes missing only if its worker panicked, which the scope then passes on.
        posted.into_iter().map_while(|result| result.recv().ok()).try_for_each(&mut consume)
    })
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    fn on_four_threads(test: impl FnOnce() + Send) {
        rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap().install(test);
    }

    #[test]
    fn results_arrive_in_order() {
        on_four_threads(|| {
            let mut seen = Vec::new();
            let consume = |result| {
                seen.push(result);
                Ok::<_, ()>(())
            };
            for_each_in_order(0..1000, |job| job * 2, consume).unwrap();
            assert!(seen.into_iter().eq((0..1000).map(|job| job * 2)));
        });
    }

    #[test]
    fn an_error_stops_the_workers() {
        on_four_threads(|| {
            let started = AtomicUsize::new(0);
            let work = |_| started.fetch_add(1, Ordering::Relaxed);
            assert_eq!(for_each_in_order(0..100_000, work, |_| Err("full")), Err("full"));
            assert!(started.into_inner() < 1000);
        });
    }
}
