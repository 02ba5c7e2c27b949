//! What a collection remembers of how it was made.

use std::path::PathBuf;

use bstr::ByteSlice;
use rusqlite::OptionalExtension;
use rusqlite::types::{FromSql, ToSql};

use super::Store;
use crate::item::{Name, path_to_name};
use crate::{ClassicOptions, Result};
use twinbit_classic::{Architecture, Sampling};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Settings {
    /// The folder, if the store does not lie in it.
    pub root: Option<PathBuf>,
    pub model: Option<String>,
    /// The fingerprint of the model, once it has made a vector.
    pub fingerprint: Option<u64>,
    /// Relative to the folder if it lies in it, so that they can move together.
    pub pairs: Option<PathBuf>,
    /// The way from the folder to a table outside it, which is tried first.
    pub pairs_nearby: Option<PathBuf>,
    pub labels_from_folders: bool,
    pub exclude: Vec<String>,
    pub classic: ClassicOptions,
    /// The numbers of images and texts when the classic Embedder was fitted.
    pub fitted_on: [u64; 2],
    /// The length of the default set's codes, if the user chose one.
    pub bits: Option<usize>,
    /// Whether vectors have been imported.
    pub has_imports: bool,
}

impl Store {
    pub fn settings(&self) -> Result<Settings> {
        let path = |key| {
            Ok::<_, crate::Error>(self.get::<Name>(key)?.map(|name| name.to_path_lossy().into()))
        };
        let exclude = self.get::<String>("exclude")?.unwrap_or_default();
        Ok(Settings {
            classic: ClassicOptions {
                words: path("words")?,
                sampling: self.get("keypoints")?.unwrap_or(false).then_some(Sampling::Keypoints),
                architecture: self.get("cbow")?.unwrap_or(false).then_some(Architecture::Cbow),
            },
            fitted_on: [
                self.get("fitted_images")?.unwrap_or(0),
                self.get("fitted_texts")?.unwrap_or(0),
            ],
            bits: self.get("bits")?,
            has_imports: self.get("has_imports")?.unwrap_or(false),
            root: path("root")?,
            model: self.get("model")?,
            fingerprint: self.get("fingerprint")?.map(i64::cast_unsigned),
            pairs: path("pairs")?,
            pairs_nearby: path("pairs_nearby")?,
            labels_from_folders: self.get("labels_from_folders")?.unwrap_or(false),
            exclude: exclude.split_terminator('\0').map(String::from).collect(),
        })
    }

    pub fn save_settings(&self, settings: &Settings) -> Result<()> {
        self.set("root", settings.root.as_deref().map(path_to_name))?;
        self.set("model", &settings.model)?;
        self.set("bits", settings.bits)?;
        self.set("has_imports", settings.has_imports)?;
        self.set("words", settings.classic.words.as_deref().map(path_to_name))?;
        self.set("keypoints", settings.classic.sampling == Some(Sampling::Keypoints))?;
        self.set("cbow", settings.classic.architecture == Some(Architecture::Cbow))?;
        self.set("fitted_images", settings.fitted_on[0])?;
        self.set("fitted_texts", settings.fitted_on[1])?;
        self.set("fingerprint", settings.fingerprint.map(u64::cast_signed))?;
        self.set("pairs", settings.pairs.as_deref().map(path_to_name))?;
        self.set("pairs_nearby", settings.pairs_nearby.as_deref().map(path_to_name))?;
        self.set("labels_from_folders", settings.labels_from_folders)?;
        self.set(
            "exclude",
            settings.exclude.iter().flat_map(|glob| [glob, "\0"]).collect::<String>(),
        )
    }

    /// The stored classic Embedder.
    pub fn embedder(&self) -> Result<Vec<u8>> {
        Ok(self.get("embedder")?.unwrap_or_default())
    }

    /// Stores a new classic Embedder, and drops all that the earlier one made.
    pub fn replace_embedder(&self, bytes: &[u8]) -> Result<()> {
        self.db.execute_batch("DELETE FROM code_sets; DELETE FROM items; DELETE FROM failures")?;
        self.clear_groups()?;
        self.set("embedder", bytes)
    }

    /// The widths of image and text vectors, once there is an Embedder.
    pub fn widths(&self) -> Result<Option<[usize; 2]>> {
        Ok(self.get("image_width")?.zip(self.get("text_width")?).map(Into::into))
    }

    pub fn set_widths(&self, [image, text]: [usize; 2]) -> Result<()> {
        self.set("image_width", image)?;
        self.set("text_width", text)
    }

    /// A digest of the folder's listing as the last update saw it, if that update finished.
    pub fn listing_digest(&self) -> Result<Option<u64>> {
        Ok(self.get("listing_digest")?.map(i64::cast_unsigned))
    }

    pub fn set_listing_digest(&self, digest: Option<u64>) -> Result<()> {
        self.set("listing_digest", digest.map(u64::cast_signed))
    }

    pub(super) fn get<T: FromSql>(&self, key: &str) -> Result<Option<T>> {
        let mut statement = self.db.prepare_cached("SELECT value FROM meta WHERE key = ?")?;
        Ok(statement.query_row([key], |row| row.get(0)).optional()?.flatten())
    }

    pub(super) fn set(&self, key: &str, value: impl ToSql) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, value))
    }
}
