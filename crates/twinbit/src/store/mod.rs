//! The SQLite database that holds a collection's truth. All SQL lives in this folder.

mod annotations;
mod code_sets;
mod details;
mod entered;
mod file_state;
mod groups;
mod imports;
mod integrity;
mod items;
mod journal;
mod settings;
mod vectors;
mod words;

use std::cell::RefCell;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::{Connection, OpenFlags, Params, Row, Transaction, TransactionBehavior};

pub(crate) use self::code_sets::CodeSetRecord;
pub(crate) use self::file_state::FileState;
use self::groups::ChangedGroups;
pub(crate) use self::groups::Group;
pub(crate) use self::imports::{Content, ImportRecord, ImportedItem};
pub(crate) use self::items::{Failure, KnownItem};
pub(crate) use self::journal::{Journal, digest};
pub(crate) use self::settings::Settings;
use crate::{Error, Result};

/// The version of the schema, kept in SQLite's `user_version`.
pub(crate) const FORMAT_VERSION: u32 = 1;
/// "TWBT", kept in SQLite's `application_id`.
const APPLICATION_ID: i32 = 0x5457_4254;
const DATABASE_FILE: &str = "twinbit.sqlite";
const LOCK_FILE: &str = "twinbit.lock";
/// Five 768-d vectors fill 94% of such a page; two fill 75% of the default one.
const PAGE_BYTES: u32 = 8192;
/// How long a search and a commit wait for each other.
const BUSY_TIMEOUT: Duration = Duration::from_secs(120);
/// How long a second writer waits before it gives up.
const WRITER_PATIENCE: Duration = Duration::from_secs(1);

/// One connection. The journal is SQLite's rollback journal, not its write-ahead log, so that
/// collections work on network shares and can be searched on read-only media.
pub(crate) struct Store {
    db: Connection,
    pub folder: PathBuf,
    changed_groups: RefCell<ChangedGroups>,
}

/// The error for a stored value that makes no sense.
pub(crate) fn damaged() -> rusqlite::Error {
    rusqlite::Error::SqliteFailure(rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_CORRUPT), None)
}

/// The right to change a collection. The system takes it back when the process dies.
pub(crate) struct WriterLock(#[allow(dead_code, reason = "held for its lock")] File);

impl WriterLock {
    /// Fails if a store could not be made in `folder`, and leaves nothing behind.
    pub fn probe(folder: &Path) -> Result<()> {
        let existing = folder.ancestors().find(|ancestor| ancestor.exists()).unwrap_or(folder);
        tempfile::tempfile_in(existing).map(drop).map_err(Error::writing(folder))
    }
    /// Locks the store in `folder`, making the folder if need be.
    pub fn take(folder: &Path) -> Result<Self> {
        std::fs::create_dir_all(folder).map_err(Error::writing(folder))?;
        let file =
            File::options().create(true).append(true).read(true).open(folder.join(LOCK_FILE));
        let file = file.map_err(Error::writing(folder))?;
        let start = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self(file)),
                Err(TryLockError::Error(error)) => return Err(Error::io(folder)(error)),
                Err(_) if start.elapsed() > WRITER_PATIENCE => {
                    return Err(Error::Busy(folder.into()));
                }
                Err(_) => std::thread::sleep(WRITER_PATIENCE / 50),
            }
        }
    }
}

impl Store {
    pub fn exists(folder: &Path) -> bool {
        folder.join(DATABASE_FILE).is_file()
    }

    /// The store in `folder`, if there is one.
    pub fn open(folder: &Path) -> Result<Option<Self>> {
        if !Self::exists(folder) {
            return Ok(None);
        }
        let store = Self::connect(folder, OpenFlags::empty())?;
        match store.version()? {
            // Its creation was interrupted.
            0 => Ok(None),
            FORMAT_VERSION => Ok(Some(store)),
            found => Err(Error::TooNew { found, known: FORMAT_VERSION }),
        }
    }

    pub fn create(folder: &Path, settings: &Settings, _lock: &WriterLock) -> Result<Self> {
        let store = Self::connect(folder, OpenFlags::SQLITE_OPEN_CREATE)?;
        if store.version()? != 0 {
            return Err(Error::Busy(folder.into()));
        }
        store.db.pragma_update(None, "page_size", PAGE_BYTES)?;
        store.write(|| {
            store.db.execute_batch(include_str!("schema.sql"))?;
            store.db.pragma_update(None, "application_id", APPLICATION_ID)?;
            store.db.pragma_update(None, "user_version", FORMAT_VERSION)?;
            store.save_settings(settings)
        })?;
        Ok(store)
    }

    /// Runs `change` as one commit.
    pub fn write<T>(&self, change: impl FnOnce() -> Result<T>) -> Result<T> {
        self.in_transaction(TransactionBehavior::Immediate, || {
            // A change that failed has left its groups behind.
            self.changed_groups.take();
            let value = change()?;
            self.take_in_new_items()?;
            self.save_changed_groups().map(|()| value)
        })
    }

    /// Runs `look` on one state of the collection. Commits wait meanwhile, so it should be short.
    pub fn read<T>(&self, look: impl FnOnce() -> Result<T>) -> Result<T> {
        self.in_transaction(TransactionBehavior::Deferred, look)
    }

    /// Gives the space of deleted rows back to the system.
    pub fn shrink(&self) -> Result<()> {
        self.execute("VACUUM", [])
    }

    pub fn database_bytes(&self) -> Result<u64> {
        let path = self.folder.join(DATABASE_FILE);
        Ok(path.metadata().map_err(Error::io(&path))?.len())
    }

    /// Does for all of a commit's new items at once what would be slow for each.
    fn take_in_new_items(&self) -> Result<()> {
        let (earlier, last) = (self.get("worded_through")?.unwrap_or(0), self.last_id()?);
        if last > earlier {
            self.index_words(earlier)?;
            self.adopt_entered_labels(earlier)?;
            self.set("worded_through", last)?;
        }
        Ok(())
    }

    fn connect(folder: &Path, extra: OpenFlags) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX | extra;
        let db = Connection::open_with_flags(folder.join(DATABASE_FILE), flags)?;
        db.busy_timeout(BUSY_TIMEOUT)?;
        db.pragma_update(None, "foreign_keys", true)?;
        // What the user excludes must not linger in free pages.
        db.pragma_update(None, "secure_delete", true)?;
        Ok(Self { db, folder: folder.into(), changed_groups: RefCell::default() })
    }

    fn version(&self) -> Result<u32> {
        Ok(self.db.pragma_query_value(None, "user_version", |row| row.get(0))?)
    }

    /// Runs `look` under one lock, inside or outside a transaction. That saves locking for each row.
    pub fn batch<T>(&self, look: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.db.is_autocommit() { self.read(look) } else { look() }
    }

    fn in_transaction<T>(
        &self,
        behavior: TransactionBehavior,
        run: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let transaction = Transaction::new_unchecked(&self.db, behavior)?;
        let value = run()?;
        transaction.commit()?;
        Ok(value)
    }

    fn execute(&self, sql: &str, params: impl Params) -> Result<()> {
        self.db.prepare_cached(sql)?.execute(params)?;
        Ok(())
    }

    fn select<T, All: FromIterator<T>>(
        &self,
        sql: &str,
        params: impl Params,
        convert: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<All> {
        Ok(self.db.prepare_cached(sql)?.query_map(params, convert)?.collect::<Result<_, _>>()?)
    }

    fn select_number(&self, sql: &str, params: impl Params) -> Result<u64> {
        Ok(self.db.prepare_cached(sql)?.query_row(params, |row| row.get(0))?)
    }
}
