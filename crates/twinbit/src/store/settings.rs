//! What a collection remembers of how it was made.

use std::path::PathBuf;

use bstr::ByteSlice;
use rusqlite::OptionalExtension;
use rusqlite::types::{FromSql, ToSql};

use super::Store;
use crate::Result;
use crate::item::{Name, path_to_name};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Settings {
    /// The folder, if the store does not lie in it.
    pub root: Option<PathBuf>,
    pub model: Option<String>,
    /// The fingerprint of the model, once it has made a vector.
    pub fingerprint: Option<u64>,
    /// Relative to the folder if it lies in it, so that they can move together.
    pub pairs: Option<PathBuf>,
    pub labels_from_folders: bool,
    pub exclude: Vec<String>,
}

impl Store {
    pub fn settings(&self) -> Result<Settings> {
        let path = |key| {
            Ok::<_, crate::Error>(self.get::<Name>(key)?.map(|name| name.to_path_lossy().into()))
        };
        let exclude = self.get::<String>("exclude")?.unwrap_or_default();
        Ok(Settings {
            root: path("root")?,
            model: self.get("model")?,
            fingerprint: self.get("fingerprint")?.map(i64::cast_unsigned),
            pairs: path("pairs")?,
            labels_from_folders: self.get("labels_from_folders")?.unwrap_or(false),
            exclude: exclude.split_terminator('\0').map(String::from).collect(),
        })
    }

    pub fn save_settings(&self, settings: &Settings) -> Result<()> {
        self.set("root", settings.root.as_deref().map(path_to_name))?;
        self.set("model", &settings.model)?;
        self.set("fingerprint", settings.fingerprint.map(u64::cast_signed))?;
        self.set("pairs", settings.pairs.as_deref().map(path_to_name))?;
        self.set("labels_from_folders", settings.labels_from_folders)?;
        self.set(
            "exclude",
            settings.exclude.iter().flat_map(|glob| [glob, "\0"]).collect::<String>(),
        )
    }

    /// A digest of the folder's listing as the last update saw it, if that update finished.
    pub fn listing_digest(&self) -> Result<Option<u64>> {
        Ok(self.get("listing_digest")?.map(i64::cast_unsigned))
    }

    pub fn set_listing_digest(&self, digest: Option<u64>) -> Result<()> {
        self.set("listing_digest", digest.map(u64::cast_signed))
    }

    fn get<T: FromSql>(&self, key: &str) -> Result<Option<T>> {
        let mut statement = self.db.prepare_cached("SELECT value FROM meta WHERE key = ?")?;
        Ok(statement.query_row([key], |row| row.get(0)).optional()?.flatten())
    }

    fn set(&self, key: &str, value: impl ToSql) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, value))
    }
}
