//! Shares numbered pieces of work among threads, of which the calling one is the first.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::{Scope, ThreadPool};

/// The numbers of the pieces that no thread has taken yet.
pub(super) struct Claims {
    next: AtomicUsize,
    count: usize,
}

impl Claims {
    pub fn of(count: usize) -> Self {
        Self { next: AtomicUsize::new(0), count }
    }

    /// Takes one piece at a time, in rising order, so a thread that starts late does less.
    pub fn take(&self) -> impl Iterator<Item = usize> {
        std::iter::repeat_with(|| self.next.fetch_add(1, Ordering::Relaxed))
            .take_while(|&number| number < self.count)
    }
}

/// What `work` returns on each of `threads` threads. The calling one starts at once, and those of
/// `pool`, or of the current pool, join in as they wake.
pub(super) fn on_threads<T: Send>(
    pool: Option<&ThreadPool>,
    threads: usize,
    work: impl Fn() -> T + Sync,
) -> impl Iterator<Item = T> {
    let mut others: Vec<Option<T>> = (1..threads).map(|_| None).collect();
    let own = match pool {
        _ if others.is_empty() => work(),
        Some(pool) => pool.in_place_scope(|scope| start(scope, &mut others, &work)),
        None => rayon::in_place_scope(|scope| start(scope, &mut others, &work)),
    };
    std::iter::once(own).chain(others.into_iter().flatten())
}

fn start<'a, T: Send>(
    scope: &Scope<'a>,
    others: &'a mut [Option<T>],
    work: &'a (impl Fn() -> T + Sync),
) -> T {
    for other in others {
        scope.spawn(|_| *other = Some(work()));
    }
    work()
}
