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

/// An imported item, as a later row of its name sees it.
#[derive(Clone, Copy)]
pub(crate) struct EarlierItem {
    pub id: ItemId,
    pub digest: u128,
    /// The import whose vector it has.
    pub import: ImportId,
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

    /// The item `name`, if it was imported.
    pub fn imported(&self, view: View, name: &[u8]) -> Result<Option<EarlierItem>> {
        let sql = "SELECT id, digest, import FROM items
                   WHERE view = ? AND name = ? AND import NOT NULL";
        let read = |row: &rusqlite::Row| {
            let (id, digest, import) = row.try_into()?;
            Ok(EarlierItem { id, digest: u128::from_be_bytes(digest), import })
        };
        Ok(self.db.prepare_cached(sql)?.query_row((view, name), read).optional()?)
    }

    /// Adds an item in place of any with the same name, and tells whether there was one.
    pub fn put_imported(&self, item: &ImportedItem, content: Content) -> Result<(ItemId, bool)> {
        let ImportedItem { import, view, name, digest, given_id, caption } = *item;
        let (mut images, mut claims) = (Vec::new(), Vec::new());
        if let Some(earlier) = self.id_of(view, name)? {
            // A text is the caption of the same images, whatever its vector.
            let sql = "SELECT image FROM links WHERE text = ?";
            images = self.select(sql, [earlier], |row| row.get(0))?;
            claims = self.claimants(earlier)?;
        }
        let replaced = self.remove_named(view, name)?;
        self.execute(
            "INSERT INTO items (view, name, digest, import, given_id, caption) VALUES (?, ?, ?, ?, ?, ?)",
            (view, name, digest.to_be_bytes(), import, given_id, caption),
        )?;
        let id = self.db.last_insert_rowid().cast_unsigned();
        self.set_place(id, view, name, true)?;
        self.set_member(Group::Import(import), id, true)?;
        images.into_iter().try_for_each(|image| self.link(image, id))?;
        claims.into_iter().filter(|&x| x != import).try_for_each(|other| self.claim(id, other))?;
        match content {
            Content::Vector(vector) => self.put_vector(id, vector)?,
            Content::BareCode(code) => {
                self.execute("INSERT INTO bare_codes VALUES (?, ?)", (id, code))?
            }
        }
        Ok((id, replaced))
    }

    /// Records that `import` has a row for another import's item.
    pub fn claim(&self, item: ItemId, import: ImportId) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO claims VALUES (?, ?)", (item, import))
    }

    /// The imports that have a row for `item`, other than the one that it came from.
    pub fn claimants(&self, item: ItemId) -> Result<Vec<ImportId>> {
        self.select("SELECT import FROM claims WHERE item = ?", [item], |row| row.get(0))
    }

    /// Makes `import` give up its items and claims, except those in `kept`. Returns the items that
    /// no import has a row for any more.
    pub fn release(&self, import: ImportId, kept: &RoaringTreemap) -> Result<RoaringTreemap> {
        let disclaim = "DELETE FROM claims WHERE item = ? AND import = ?";
        let sql = "SELECT item FROM claims WHERE import = ?";
        let claimed: RoaringTreemap = self.select(sql, [import], |row| row.get::<_, ItemId>(0))?;
        (claimed - kept).iter().try_for_each(|item| self.execute(disclaim, (item, import)))?;
        let mut unclaimed = RoaringTreemap::new();
        for item in self.members(Group::Import(import))? - kept {
            let Some(&heir) = self.claimants(item)?.first() else {
                unclaimed.insert(item);
                continue;
            };
            self.execute(disclaim, (item, heir))?;
            self.execute("UPDATE items SET import = ? WHERE id = ?", (heir, item))?;
            self.set_member(Group::Import(import), item, false)?;
            self.set_member(Group::Import(heir), item, true)?;
        }
        Ok(unclaimed)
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
