//! Keeps the steps of a long fit or encoding in files, so that a run that is killed loses only the
//! last one. A step's file is named by a digest of all that its result depends on.

use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use twinbit_core::sealed::{Format, write_atomically};
use twinbit_core::{Progress, Unit};
use xxhash_rust::xxh3::Xxh3Default;

const FORMAT: Format = Format { name: "step", magic: *b"TWBTSTEP", version: 1 };
const PREFIX: &str = "twinbit-";
const SUFFIX: &str = ".step";
/// Work that has taken less than this is as quickly done again.
const WORTH_KEEPING: Duration = Duration::from_secs(1);

pub(crate) struct Journal<'a> {
    shown: &'a dyn Progress,
    folder: &'a Path,
    work: u128,
    keeps_from: Instant,
}

impl<'a> Journal<'a> {
    /// `work` holds all inputs and settings. `folder` is the store's, and is made if need be.
    pub fn new(folder: &'a Path, work: impl Hash, shown: &'a dyn Progress) -> Self {
        let work = digest((env!("CARGO_PKG_VERSION"), work));
        Self { shown, folder, work, keeps_from: Instant::now() + WORTH_KEEPING }
    }

    pub(super) fn is_its_file(name: &str) -> bool {
        let digest = name.strip_prefix(PREFIX).and_then(|rest| rest.strip_suffix(SUFFIX));
        digest.is_some_and(|digest| digest.len() == 32 && u128::from_str_radix(digest, 16).is_ok())
    }

    fn file(&self, step: &str) -> PathBuf {
        self.folder.join(format!("{PREFIX}{:032x}{SUFFIX}", digest((self.work, step))))
    }
}

/// Stands for `value` among the inputs of some work.
pub(crate) fn digest(value: impl Hash) -> u128 {
    let mut digest = Xxh3Default::new();
    value.hash(&mut digest);
    digest.digest128()
}

impl Progress for Journal<'_> {
    fn begin(&self, name: &str, total: u64, unit: Unit) {
        self.shown.begin(name, total, unit);
    }

    fn advance(&self, units: u64) {
        self.shown.advance(units);
    }

    fn end(&self) {
        self.shown.end();
    }

    fn recall(&self, step: &str) -> Option<Vec<u8>> {
        Some(FORMAT.unseal(&std::fs::read(self.file(step)).ok()?).ok()?.to_vec())
    }

    fn keep(&self, step: &str, result: &dyn Fn() -> Vec<u8>) {
        if Instant::now() >= self.keeps_from {
            let result = result();
            // The work itself does not need the file.
            let _ = std::fs::create_dir_all(self.folder).and_then(|()| {
                write_atomically(&self.file(step), &[&FORMAT.header(&[&result]), &result])
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use twinbit_core::{Silent, resume};

    use super::*;

    #[test]
    fn a_step_comes_back_whole_and_only_to_the_same_work() {
        let folder = tempfile::tempdir().unwrap();
        let journal = |work| Journal {
            keeps_from: Instant::now(),
            ..Journal::new(folder.path(), work, &Silent)
        };
        resume::keep(&journal("fit"), "first", &7);
        assert_eq!(resume::recall(&journal("fit"), "first"), Some(7));
        assert_eq!(resume::recall::<u8>(&journal("fit"), "second"), None);
        assert_eq!(resume::recall::<u8>(&journal("another fit"), "first"), None);

        let file = journal("fit").file("first");
        assert!(Journal::is_its_file(file.file_name().unwrap().to_str().unwrap()));
        assert!(!Journal::is_its_file("twinbit-bracket.step"));
        let mut bytes = std::fs::read(&file).unwrap();
        *bytes.last_mut().unwrap() ^= 1;
        std::fs::write(&file, bytes).unwrap();
        assert_eq!(resume::recall::<u8>(&journal("fit"), "first"), None);
    }
}
