//! Items, and the files that failed to become items.

use std::collections::HashMap;

use roaring::RoaringTreemap;

use rusqlite::OptionalExtension;

use super::{FileState, Group, Store};
use crate::item::{ItemId, Name};
use crate::{Result, View};

#[derive(Clone, Copy)]
pub(crate) struct KnownItem {
    pub id: ItemId,
    pub hidden: bool,
    /// Zeros for a text.
    pub state: FileState,
    pub digest: u128,
}

pub(crate) struct Failure {
    pub state: FileState,
    pub reason: String,
}

const VERSION: &str = env!("CARGO_PKG_VERSION");

impl Store {
    /// The items that came from the folder and its tables, and not from an import.
    pub fn own_items(&self, view: View) -> Result<HashMap<Name, KnownItem>> {
        let sql = "SELECT name, id, hidden, digest, size, modified, mark
                   FROM items INDEXED BY own_items WHERE import IS NULL AND view = ?";
        self.select(sql, [view], |row| {
            let state = FileState::from_row(row, 4)?;
            let digest = row.get::<_, Option<_>>(3)?.map_or(0, u128::from_be_bytes);
            Ok((row.get(0)?, KnownItem { id: row.get(1)?, hidden: row.get(2)?, state, digest }))
        })
    }

    /// The ids in `view`, hidden ones too.
    pub fn ids(&self, view: View) -> Result<RoaringTreemap> {
        self.members(Group::View(view))
    }

    /// The ids in `view` that searches can find.
    pub fn shown_ids(&self, view: View) -> Result<RoaringTreemap> {
        Ok(self.ids(view)? - self.hidden_ids(view)?)
    }

    /// Those ids with their names, in the order of the ids.
    pub fn shown_names(&self, view: View) -> Result<Vec<(ItemId, Name)>> {
        let sql = "SELECT id, name FROM items WHERE view = ? AND NOT hidden ORDER BY id";
        self.select(sql, [view], |row| row.try_into())
    }

    pub fn id_of(&self, view: View, name: &[u8]) -> Result<Option<ItemId>> {
        let mut statement =
            self.db.prepare_cached("SELECT id FROM items WHERE view = ? AND name = ?")?;
        Ok(statement.query_row((view, name), |row| row.get(0)).optional()?)
    }

    pub fn hidden_ids(&self, view: View) -> Result<RoaringTreemap> {
        let sql = "SELECT id FROM items INDEXED BY hidden_items WHERE hidden AND view = ?";
        self.select(sql, [view], |row| row.get::<_, ItemId>(0))
    }

    /// The images whose name passes `keep`. It reads every name.
    pub fn images_where(&self, keep: impl Fn(&[u8]) -> bool) -> Result<RoaringTreemap> {
        let mut statement = self.db.prepare_cached("SELECT id, name FROM items WHERE view = ?")?;
        let mut rows = statement.query([View::Image])?;
        let mut ids = RoaringTreemap::new();
        while let Some(row) = rows.next()? {
            if keep(row.get_ref(1)?.as_bytes().unwrap_or_default()) {
                ids.insert(row.get(0)?);
            }
        }
        Ok(ids)
    }

    pub fn name(&self, id: ItemId) -> Result<Name> {
        let mut statement = self.db.prepare_cached("SELECT name FROM items WHERE id = ?")?;
        Ok(statement.query_row([id], |row| row.get(0))?)
    }

    /// The number of items in `view`, hidden ones too.
    pub fn count(&self, view: View) -> Result<u64> {
        Ok(self.ids(view)?.len())
    }

    pub fn has_any(&self, view: View) -> Result<bool> {
        Ok(self.select_number("SELECT EXISTS (SELECT 1 FROM items WHERE view = ?)", [view])? != 0)
    }

    /// The highest id, or zero.
    pub fn last_id(&self) -> Result<ItemId> {
        self.select_number("SELECT coalesce(max(id), 0) FROM items", [])
    }

    /// Adds an item, in place of any with the same name.
    pub fn put_item(
        &self,
        view: View,
        name: &[u8],
        file: Option<(FileState, u128)>,
        vector: &[f32],
    ) -> Result<()> {
        self.remove_named(view, name)?;
        let (state, digest) = file.unzip();
        self.execute(
            "INSERT INTO items (view, name, size, modified, mark, digest) VALUES (?, ?, ?, ?, ?, ?)",
            (
                view,
                name,
                state.map(|s| s.size),
                state.map(|s| s.modified),
                state.map(|s| s.mark),
                digest.map(u128::to_be_bytes),
            ),
        )?;
        let id = self.db.last_insert_rowid().cast_unsigned();
        self.set_place(id, view, name, true)?;
        self.put_vector(id, vector)
    }

    /// Enters an item into the groups of its view and folders, or takes it out of them.
    pub(super) fn set_place(&self, id: ItemId, view: View, name: &[u8], is_in: bool) -> Result<()> {
        let folders = Group::folders_of(name).filter(|_| view == View::Image);
        folders.chain([Group::View(view)]).try_for_each(|group| self.set_member(group, id, is_in))
    }

    /// Records the file in which each image's content now lies. Images may take each other's names.
    pub fn relocate<'a>(
        &self,
        places: impl Iterator<Item = (ItemId, &'a [u8], FileState)> + Clone,
    ) -> Result<()> {
        for (id, ..) in places.clone() {
            self.set_place(id, View::Image, &self.name(id)?, false)?;
            // Names must be unique after each statement, and no file has a zero byte in its own.
            let parked = format!("\0{id}").into_bytes();
            self.execute("UPDATE items SET name = ? WHERE id = ?", (parked, id))?;
        }
        for (id, name, state) in places {
            self.set_place(id, View::Image, name, true)?;
            let sql = "UPDATE items SET (name, size, modified, mark, hidden) = (?, ?, ?, ?, 0)
                       WHERE id = ?";
            self.execute(sql, (name, state.size, state.modified, state.mark, id))?;
        }
        Ok(())
    }

    /// Each former name of an image, with its current one.
    pub fn renames(&self) -> Result<HashMap<Name, Name>> {
        self.select("SELECT former, current FROM renames", [], |row| row.try_into())
    }

    /// Records `moves`, which all happened at once, from former names to current ones.
    pub fn put_renames(&self, moves: &HashMap<Name, Name>) -> Result<()> {
        let earlier = if moves.is_empty() { HashMap::new() } else { self.renames()? };
        let moved_on = earlier.iter().filter_map(|(former, then)| Some((former, moves.get(then)?)));
        let put = |names| self.execute("INSERT OR REPLACE INTO renames VALUES (?, ?)", names);
        moved_on.chain(moves).try_for_each(put)
    }

    pub fn set_hidden(&self, id: ItemId, hidden: bool) -> Result<()> {
        self.execute("UPDATE items SET hidden = ? WHERE id = ?", (hidden, id))
    }

    pub fn remove(&self, id: ItemId) -> Result<()> {
        self.execute(
            "DELETE FROM renames WHERE current = (SELECT name FROM items WHERE id = ?)",
            [id],
        )?;
        self.execute("UPDATE entered_labels SET was_removed = 1 WHERE item = ?", [id])?;
        self.delete(id)
    }

    /// Removes an image in favour of `heir`, which has the same content and takes its entered labels.
    pub fn merge(&self, id: ItemId, heir: ItemId) -> Result<()> {
        let sql = "DELETE FROM entered_labels WHERE item = ? RETURNING label";
        let labels: Vec<String> = self.select(sql, [id], |row| row.get(0))?;
        labels.iter().try_for_each(|label| self.enter_label(heir, label))?;
        self.delete(id)
    }

    /// Makes way for a new item of this name, and tells whether there was an old one.
    pub fn remove_named(&self, view: View, name: &[u8]) -> Result<bool> {
        self.id_of(view, name)?.map_or(Ok(false), |id| self.delete(id).map(|()| true))
    }

    fn delete(&self, id: ItemId) -> Result<()> {
        for label in self.labels_of(id)? {
            self.set_member(Group::Label(&label), id, false)?;
        }
        let sql = "DELETE FROM items WHERE id = ? RETURNING view, name, import";
        let deleted: Vec<(usize, Name, Option<_>)> =
            self.select(sql, [id], |row| row.try_into())?;
        for (view, name, import) in deleted {
            self.set_place(id, *View::ALL.get(view).ok_or_else(super::damaged)?, &name, false)?;
            import.map_or(Ok(()), |import| self.set_member(Group::Import(import), id, false))?;
        }
        Ok(())
    }

    /// The failures of this version of twinbit.
    pub fn failures(&self) -> Result<HashMap<Name, Failure>> {
        let sql = "SELECT name, reason, size, modified, mark FROM failures WHERE version = ?";
        self.select(sql, [VERSION], |row| {
            Ok((row.get(0)?, Failure { state: FileState::from_row(row, 2)?, reason: row.get(1)? }))
        })
    }

    pub fn put_failure(&self, name: &[u8], Failure { state, reason }: &Failure) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO failures VALUES (?, ?, ?, ?, ?, ?)";
        self.execute(sql, (name, state.size, state.modified, state.mark, reason, VERSION))
    }

    pub fn forget_failures(&self, names: &[Name]) -> Result<()> {
        self.execute("DELETE FROM failures WHERE version != ?", [VERSION])?;
        names
            .iter()
            .try_for_each(|name| self.execute("DELETE FROM failures WHERE name = ?", [name]))
    }
}
