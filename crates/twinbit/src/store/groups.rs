//! The ids of each view, label, folder and import as one bitmap, so that a search reads one row
//! for each of its filters. They change in the same commit as the items.

use std::collections::hash_map::{Entry, HashMap};

use bstr::ByteSlice;
use roaring::RoaringTreemap;
use rusqlite::OptionalExtension;

use super::imports::ImportId;
use super::{Store, damaged};
use crate::item::{ItemId, Name};
use crate::{Result, View};

#[derive(Clone, Copy)]
pub(crate) enum Group<'a> {
    /// Hidden items too.
    View(View),
    Label(&'a str),
    /// The images at any depth below a folder.
    Folder(&'a [u8]),
    Import(ImportId),
}

impl<'a> Group<'a> {
    /// The folders above the image `name`.
    pub(super) fn folders_of(name: &'a [u8]) -> impl Iterator<Item = Self> {
        name.find_iter("/").map(|slash| Self::Folder(&name[..slash]))
    }

    fn key(self) -> Vec<u8> {
        match self {
            Self::View(view) => [b"view:", view.name().as_bytes()].concat(),
            Self::Label(label) => [b"label:", label.as_bytes()].concat(),
            Self::Folder(folder) => [b"folder:", folder].concat(),
            Self::Import(id) => format!("import:{id}").into(),
        }
    }
}

/// The groups that the open transaction has changed, by key.
pub(super) type ChangedGroups = HashMap<Vec<u8>, RoaringTreemap>;

impl Store {
    /// The members of `group` as of the last commit.
    pub fn members(&self, group: Group) -> Result<RoaringTreemap> {
        self.load_group(&group.key())
    }

    /// Every label, in alphabetical order.
    pub(super) fn label_names(&self) -> Result<Vec<String>> {
        let sql = "SELECT CAST(substr(key, 7) AS TEXT) FROM groups
                   WHERE key >= CAST('label:' AS BLOB) AND key < CAST('label;' AS BLOB) ORDER BY key";
        self.select(sql, [], |row| row.get(0))
    }

    pub(super) fn set_member(&self, group: Group, id: ItemId, is_member: bool) -> Result<()> {
        let mut changed = self.changed_groups.borrow_mut();
        let ids = match changed.entry(group.key()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let ids = self.load_group(entry.key())?;
                entry.insert(ids)
            }
        };
        let _ = if is_member { ids.insert(id) } else { ids.remove(id) };
        Ok(())
    }

    pub(super) fn save_changed_groups(&self) -> Result<()> {
        for (key, mut ids) in self.changed_groups.take() {
            if ids.is_empty() {
                self.execute("DELETE FROM groups WHERE key = ?", [key])?;
                continue;
            }
            ids.optimize();
            let mut bytes = Vec::with_capacity(ids.serialized_size());
            ids.serialize_into(&mut bytes).map_err(|_| damaged())?;
            self.execute("INSERT OR REPLACE INTO groups VALUES (?, ?)", (key, bytes))?;
        }
        Ok(())
    }

    /// Whether the stored groups are those that the items and labels give.
    pub fn groups_are_right(&self) -> Result<bool> {
        let derived = self.derive_groups()?;
        let is_stored = |(key, ids): (&Vec<u8>, _)| self.load_group(key).is_ok_and(|x| &x == ids);
        Ok(self.select_number("SELECT count(*) FROM groups", [])? == derived.len() as u64
            && derived.iter().all(is_stored))
    }

    pub fn rebuild_groups(&self) -> Result<()> {
        self.clear_groups()?;
        self.changed_groups.replace(self.derive_groups()?);
        Ok(())
    }

    fn derive_groups(&self) -> Result<ChangedGroups> {
        let mut groups = ChangedGroups::new();
        let mut enter = |group: Group, id| groups.entry(group.key()).or_default().insert(id);
        let mut statement = self.db.prepare("SELECT id, view, name, import FROM items")?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let (id, view, name, import): (ItemId, usize, Name, Option<_>) = row.try_into()?;
            let view = *View::ALL.get(view).ok_or_else(damaged)?;
            let folders = Group::folders_of(&name).filter(|_| view == View::Image);
            for group in folders.chain([Group::View(view)]).chain(import.map(Group::Import)) {
                enter(group, id);
            }
        }
        for (id, label) in self.labels()? {
            enter(Group::Label(&label), id);
        }
        Ok(groups)
    }

    pub(super) fn clear_groups(&self) -> Result<()> {
        self.changed_groups.take();
        self.execute("DELETE FROM groups", [])
    }

    fn load_group(&self, key: &[u8]) -> Result<RoaringTreemap> {
        let mut statement = self.db.prepare_cached("SELECT ids FROM groups WHERE key = ?")?;
        let read = |row: &rusqlite::Row| {
            let bytes = row.get_ref(0)?.as_bytes().map_err(|_| damaged())?;
            RoaringTreemap::deserialize_from(bytes).map_err(|_| damaged())
        };
        Ok(statement.query_row([key], read).optional()?.unwrap_or_default())
    }
}
