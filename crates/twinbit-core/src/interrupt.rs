//! Stops long work from another thread.
//!
//! Long loops call [`checkpoint`], which unwinds the stack once the flag that their thread watches
//! is raised. Unwinding crosses Rayon's joins, rolls transactions back and frees locks, so no
//! algorithm needs an error path for it. On a thread that watches no flag it does nothing.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    static WATCHED: OnceCell<Interrupt> = const { OnceCell::new() };
}

/// A flag that stops the threads that watch it. Clones share the flag.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<AtomicBool>);

/// What [`std::panic::catch_unwind`] gets from interrupted work.
#[derive(Debug)]
pub struct Interrupted;

impl Interrupt {
    /// Makes this thread watch the flag for the rest of its life, unless it watches another.
    pub fn watch(&self) {
        WATCHED.with(|watched| drop(watched.set(self.clone())));
    }

    /// Stops each watching thread at its next [`checkpoint`].
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether the flag has been raised.
    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Unwinds with [`Interrupted`] if this thread's flag is raised. No panic hook runs.
pub fn checkpoint() {
    if WATCHED.with(|watched| watched.get().is_some_and(Interrupt::is_raised)) {
        std::panic::resume_unwind(Box::new(Interrupted));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_watching_threads_are_stopped() {
        let interrupt = Interrupt::default();
        interrupt.raise();
        checkpoint();
        let watcher = std::thread::spawn(move || {
            interrupt.watch();
            checkpoint();
        });
        assert!(watcher.join().unwrap_err().is::<Interrupted>());
    }
}
