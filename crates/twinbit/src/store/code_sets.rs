//! The records of code sets, and their models.

use std::path::PathBuf;

use super::Store;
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
    pub edition: u32,
}

const CODE_FILE_PREFIX: &str = "twinbit-";
const CODE_FILE_SUFFIX: &str = ".codes";

impl Store {
    pub fn code_sets(&self) -> Result<Vec<CodeSetRecord>> {
        let sql = "SELECT name, method, bits, fingerprint, fitted_through, coded_through, edition
                   FROM code_sets ORDER BY name";
        self.select(sql, [], |row| {
            let (name, method, bits, fingerprint, fitted_through, coded_through, edition) =
                row.try_into()?;
            let fingerprint = i64::cast_unsigned(fingerprint);
            Ok(CodeSetRecord {
                name,
                method,
                bits,
                fingerprint,
                fitted_through,
                coded_through,
                edition,
            })
        })
    }

    pub fn code_set(&self, name: &str) -> Result<Option<CodeSetRecord>> {
        Ok(self.code_sets()?.into_iter().find(|record| record.name == name))
    }

    pub fn put_code_set(&self, record: &CodeSetRecord) -> Result<()> {
        let CodeSetRecord {
            name,
            method,
            bits,
            fingerprint,
            fitted_through,
            coded_through,
            edition,
        } = record;
        self.execute(
            "INSERT INTO code_sets VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE SET
             (method, bits, fingerprint, fitted_through, coded_through, edition) = (?2, ?3, ?4, ?5, ?6, ?7)",
            (name, method, bits, fingerprint.cast_signed(), fitted_through, coded_through, edition),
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

    /// Deletes code files that no set names, and writes that were cut off. The folder may hold the
    /// user's files too, so only names of twinbit's own making are touched.
    pub fn delete_stale_files(&self) -> Result<()> {
        let files =
            |record: CodeSetRecord| View::ALL.map(|view| self.code_file(record.edition, view));
        let current: Vec<PathBuf> = self.code_sets()?.into_iter().flat_map(files).collect();
        for entry in self.folder.read_dir().into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let edition = name
                .strip_prefix(CODE_FILE_PREFIX)
                .and_then(|rest| u32::from_str_radix(rest.get(..8)?, 16).ok());
            let is_code_file = edition.is_some_and(|edition| {
                View::ALL.iter().any(|&view| self.code_file(edition, view) == entry.path())
            });
            if (is_code_file || name.starts_with(twinbit_core::sealed::TEMPORARY_PREFIX))
                && !current.contains(&entry.path())
            {
                // Windows refuses while a search has it mapped; the next update tries again.
                let _ = std::fs::remove_file(entry.path());
            }
        }
        Ok(())
    }
}
