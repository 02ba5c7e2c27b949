//! The records of code sets, and their models.

use std::path::PathBuf;

use super::{Journal, Store};
use crate::item::ItemId;
use crate::{Result, View};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CodeSetRecord {
    pub name: String,
    pub method: String,
    pub bits: usize,
    pub fingerprint: u64,
    pub fitted_through: ItemId,
    pub coded_through: ItemId,
    /// Names the main code files, which cover the items up to `main_through`.
    pub edition: u32,
    pub main_through: ItemId,
    /// Names the code files of later items.
    pub recent_edition: Option<u32>,
}

impl CodeSetRecord {
    /// The main edition, then the recent one if there is one.
    pub fn editions(&self) -> impl Iterator<Item = u32> + use<> {
        std::iter::once(self.edition).chain(self.recent_edition)
    }
}

const CODE_FILE_PREFIX: &str = "twinbit-";
const CODE_FILE_SUFFIX: &str = ".codes";

impl Store {
    pub fn code_sets(&self) -> Result<Vec<CodeSetRecord>> {
        self.select("SELECT * FROM code_sets ORDER BY name", [], |row| {
            Ok(CodeSetRecord {
                name: row.get("name")?,
                method: row.get("method")?,
                bits: row.get("bits")?,
                fingerprint: i64::cast_unsigned(row.get("fingerprint")?),
                fitted_through: row.get("fitted_through")?,
                coded_through: row.get("coded_through")?,
                edition: row.get("edition")?,
                main_through: row.get("main_through")?,
                recent_edition: row.get("recent_edition")?,
            })
        })
    }

    pub fn code_set(&self, name: &str) -> Result<Option<CodeSetRecord>> {
        Ok(self.code_sets()?.into_iter().find(|record| record.name == name))
    }

    pub fn put_code_set(&self, record: &CodeSetRecord) -> Result<()> {
        self.execute(
            "INSERT INTO code_sets VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT DO UPDATE SET
             (method, bits, fingerprint, fitted_through, coded_through, edition, main_through, recent_edition)
             = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
            (
                &record.name,
                &record.method,
                record.bits,
                record.fingerprint.cast_signed(),
                record.fitted_through,
                record.coded_through,
                record.edition,
                record.main_through,
                record.recent_edition,
            ),
        )
    }

    pub fn remove_code_set(&self, name: &str) -> Result<()> {
        self.execute("DELETE FROM code_sets WHERE name = ?", [name])
    }

    pub fn model(&self, code_set: &str) -> Result<Vec<u8>> {
        Ok(self.db.query_row("SELECT data FROM models WHERE code_set = ?", [code_set], |row| {
            row.get(0)
        })?)
    }

    pub fn put_model(&self, code_set: &str, model: &[u8]) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO models VALUES (?, ?)", (code_set, model))
    }

    pub fn code_file(&self, edition: u32, view: View) -> PathBuf {
        self.folder
            .join(format!("{CODE_FILE_PREFIX}{edition:08x}-{}{CODE_FILE_SUFFIX}", view.number()))
    }

    pub fn code_files(&self, record: &CodeSetRecord) -> Vec<PathBuf> {
        let files = |edition| View::ALL.map(|view| self.code_file(edition, view));
        record.editions().flat_map(files).collect()
    }

    /// Deletes code files that no set names, kept steps, and writes that were cut off. The folder may
    /// hold the user's files too, so only names of twinbit's own making are touched.
    pub fn delete_stale_files(&self) -> Result<()> {
        let current: Vec<PathBuf> =
            self.code_sets()?.iter().flat_map(|record| self.code_files(record)).collect();
        for entry in self.folder.read_dir().into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let edition = name
                .strip_prefix(CODE_FILE_PREFIX)
                .and_then(|rest| u32::from_str_radix(rest.get(..8)?, 16).ok());
            let is_code_file = edition.is_some_and(|edition| {
                View::ALL.iter().any(|&view| self.code_file(edition, view) == entry.path())
            });
            let is_partial = name.starts_with(twinbit_core::sealed::TEMPORARY_PREFIX);
            if (is_code_file || is_partial || Journal::is_its_file(&name))
                && !current.contains(&entry.path())
            {
                // Windows refuses while a search has it mapped; the next update tries again.
                let _ = std::fs::remove_file(entry.path());
            }
        }
        Ok(())
    }
}
