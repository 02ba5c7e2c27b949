//! Reports from long work to whoever shows them.

/// What a task counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Bytes of a download.
    Bytes,
    /// Images, texts or rows.
    Items,
    /// Steps of an algorithm, whose rate means nothing to the user.
    Steps,
}

/// Hears how long work is going, and may keep its steps so that it can [resume](crate::resume).
/// Tasks never overlap.
pub trait Progress: Sync {
    /// A task of `total` units starts.
    fn begin(&self, _name: &str, _total: u64, _unit: Unit) {}
    /// The current task has done `units` more.
    fn advance(&self, _units: u64) {}
    /// The current task is over, finished or not.
    fn end(&self) {}
    /// What an earlier run of the same work kept for `step`.
    fn recall(&self, _step: &str) -> Option<Vec<u8>> {
        None
    }
    /// `step` has a result, which is worked out only if it is to be kept.
    fn keep(&self, _step: &str, _result: &dyn Fn() -> Vec<u8>) {}
}

/// Shows nothing.
pub struct Silent;

impl Progress for Silent {}

/// A running task. Dropping it ends the task, on error paths too.
pub struct Task<'a>(&'a dyn Progress);

impl<'a> Task<'a> {
    /// Starts a task of `total` units.
    pub fn begin(progress: &'a dyn Progress, name: &str, total: usize, unit: Unit) -> Self {
        progress.begin(name, total as u64, unit);
        Self(progress)
    }

    /// Counts `units` more as done. It is also a [checkpoint](crate::interrupt).
    pub fn advance(&self, units: usize) {
        crate::interrupt::checkpoint();
        self.0.advance(units as u64);
    }
}

impl Drop for Task<'_> {
    fn drop(&mut self) {
        self.0.end();
    }
}
