//! What tells that a file has changed, short of reading it.

use std::fs::Metadata;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct FileState {
    pub size: u64,
    pub modified: i64,
    /// Tells it from other files of its size and time, or is zero.
    pub mark: i64,
}

impl FileState {
    pub fn of(metadata: &Metadata) -> Self {
        Self {
            size: metadata.len(),
            modified: nanoseconds(metadata.modified()),
            mark: mark(metadata),
        }
    }

    /// What a faithful copy has too.
    pub fn as_copied(self) -> Self {
        Self { mark: 0, ..self }
    }

    /// Reads the three columns from `first` on.
    pub(super) fn from_row(row: &rusqlite::Row, first: usize) -> rusqlite::Result<Self> {
        let number = |at| row.get::<_, Option<i64>>(first + at).map(Option::unwrap_or_default);
        Ok(Self { size: number(0)?.cast_unsigned(), modified: number(1)?, mark: number(2)? })
    }
}

fn nanoseconds(time: std::io::Result<std::time::SystemTime>) -> i64 {
    match time.map(|time| time.duration_since(std::time::UNIX_EPOCH)) {
        Ok(Ok(after)) => after.as_nanos() as i64,
        Ok(Err(before)) => (before.duration().as_nanos() as i64).wrapping_neg(),
        Err(_) => 0,
    }
}

/// When it was last changed or renamed. Inode numbers would not last from one mount to the next.
#[cfg(unix)]
fn mark(metadata: &Metadata) -> i64 {
    use std::os::unix::fs::MetadataExt;
    metadata.ctime().wrapping_mul(1_000_000_000).wrapping_add(metadata.ctime_nsec())
}

#[cfg(not(unix))]
fn mark(metadata: &Metadata) -> i64 {
    nanoseconds(metadata.created())
}
