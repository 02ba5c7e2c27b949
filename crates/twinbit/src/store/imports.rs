//! Items that came from files of vectors, and those files.

use roaring::RoaringTreemap;
use rusqlite::OptionalExtension;

use super::{Group, Store};
use crate::item::{ItemId, Name};
use crate::{Result, View};

pub(crate) type ImportId = u64;

/// A file of vectors that has been imported.
pub(crate) struct ImportRecord {
    pub id: ImportId,
    /// What the names of its unnamed rows start with.
    pub name: String,
    pub path: Name,
    pub digest: u128,
}

/// What is kept of an imported row's vector.
#[derive(Clone, Copy)]
pub(crate) enum Content<'a> {
    Vector(&'a [f32]),
    /// Its code in the default set.
    BareCode(&'a [u8]),
}

pub(crate) struct ImportedItem<'a> {
    pub import: ImportId,
    pub view: View,
    pub name: &'a [u8],
    pub digest: u128,
    pub given_id: Option<&'a str>,
    pub caption: Option<&'a str>,
}

impl Store {
    pub fn imports(&self) -> Result<Vec<ImportRecord>> {
        self.select("SELECT id, name, path, digest FROM imports ORDER BY id", [], |row| {
            let (id, name, path, digest) = row.try_into()?;
            Ok(ImportRecord { id, name, path, digest: u128::from_be_bytes(digest) })
        })
    }

    pub fn put_import(&self, ImportRecord { id, name, path, digest }: &ImportRecord) -> Result<()> {
        let sql = "INSERT INTO imports VALUES (?1, ?2, ?3, ?4)
                   ON CONFLICT DO UPDATE SET (path, digest) = (?3, ?4)";
        self.execute(sql, (id, name, path, digest.to_be_bytes()))
    }

    pub fn imported_ids(&self, view: View) -> Result<RoaringTreemap> {
        let mut ids = RoaringTreemap::new();
        for import in self.imports()? {
            ids |= self.members(Group::Import(import.id))?;
        }
        Ok(ids & self.ids(view)?)
    }

    /// The id and digest of the item `name`, if it was imported.
    pub fn imported(&self, view: View, name: &[u8]) -> Result<Option<(ItemId, u128)>> {
        let sql = "SELECT id, digest FROM items WHERE view = ? AND name = ? AND import NOT NULL";
        let read = |row: &rusqlite::Row| Ok((row.get(0)?, u128::from_be_bytes(row.get(1)?)));
        Ok(self.db.prepare_cached(sql)?.query_row((view, name), read).optional()?)
    }

    /// Adds an item in place of any with the same name, and tells whether there was one.
    pub fn put_imported(&self, item: &ImportedItem, content: Content) -> Result<(ItemId, bool)> {
        let ImportedItem { import, view, name, digest, given_id, caption } = *item;
        let replaced = self.remove_named(view, name)?;
        self.execute(
            "INSERT INTO items (view, name, digest, import, given_id, caption) VALUES (?, ?, ?, ?, ?, ?)",
            (view, name, digest.to_be_bytes(), import, given_id, caption),
        )?;
        let id = self.db.last_insert_rowid().cast_unsigned();
        self.set_place(id, view, name, true)?;
        self.set_member(Group::Import(import), id, true)?;
        match content {
            Content::Vector(vector) => self.put_vector(id, vector)?,
            Content::BareCode(code) => {
                self.execute("INSERT INTO bare_codes VALUES (?, ?)", (id, code))?
            }
        }
        Ok((id, replaced))
    }

    /// The id that the item's row had, if it was imported with one.
    pub fn given_id(&self, id: ItemId) -> Result<Option<String>> {
        let mut statement = self.db.prepare_cached("SELECT given_id FROM items WHERE id = ?")?;
        Ok(statement.query_row([id], |row| row.get(0))?)
    }

    /// Whether some items have a code and no vector, so that the default model must not change.
    pub fn has_bare_codes(&self) -> Result<bool> {
        Ok(self.select_number("SELECT EXISTS (SELECT 1 FROM bare_codes)", [])? != 0)
    }

    pub fn bare_code(&self, id: ItemId) -> Result<Option<Vec<u8>>> {
        let mut statement = self.db.prepare_cached("SELECT data FROM bare_codes WHERE item = ?")?;
        Ok(statement.query_row([id], |row| row.get(0)).optional()?)
    }
}
