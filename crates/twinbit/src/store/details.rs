//! What is shown of an item besides its name, and the dates of photos.

use roaring::RoaringTreemap;
use rusqlite::OptionalExtension;

use super::{Store, damaged};
use crate::item::{ItemId, Name};
use crate::{Date, Result, View};

pub(crate) struct Details {
    pub view: View,
    pub name: Name,
    pub imported: bool,
    pub given_id: Option<String>,
    pub taken: Option<Date>,
    /// Of the file or the imported row.
    pub digest: Option<u128>,
}

impl Store {
    /// Nothing, if the item is hidden or gone.
    pub fn details(&self, id: ItemId) -> Result<Option<Details>> {
        let sql = "SELECT view, name, import NOT NULL, given_id, taken, digest FROM items
                   WHERE id = ? AND NOT hidden";
        let read = |row: &rusqlite::Row| {
            Ok(Details {
                view: *View::ALL.get(row.get::<_, usize>(0)?).ok_or_else(damaged)?,
                name: row.get(1)?,
                imported: row.get(2)?,
                given_id: row.get(3)?,
                taken: row.get::<_, Option<_>>(4)?.map(Date),
                digest: row.get::<_, Option<_>>(5)?.map(u128::from_be_bytes),
            })
        };
        Ok(self.db.prepare_cached(sql)?.query_row([id.cast_signed()], read).optional()?)
    }

    pub fn set_taken(&self, name: &[u8], Date(day): Date) -> Result<()> {
        let sql = "UPDATE items SET taken = ? WHERE view = ? AND name = ?";
        self.execute(sql, (day, View::Image, name))
    }

    /// The images taken from `first` to `last`, both included.
    pub fn taken_between(&self, first: Option<Date>, last: Option<Date>) -> Result<RoaringTreemap> {
        let days = (first.map_or(0, |date| date.0), last.map_or(u32::MAX, |date| date.0));
        let sql = "SELECT id FROM items INDEXED BY dated_items WHERE taken BETWEEN ? AND ?";
        self.select(sql, days, |row| row.get::<_, ItemId>(0))
    }

    /// The first and the last day on which an image was taken.
    pub fn taken_range(&self) -> Result<Option<(Date, Date)>> {
        let day = |end| {
            let sql = format!("SELECT coalesce({end}(taken), 0) FROM items WHERE taken NOT NULL");
            self.select_number(&sql, []).map(|day| (day > 0).then_some(Date(day as u32)))
        };
        Ok(day("min")?.zip(day("max")?))
    }

    /// The first `limit` folders that hold images, in alphabetical order.
    pub fn folder_names(&self, limit: usize) -> Result<Vec<Name>> {
        let sql = "SELECT substr(key, 8) FROM groups
                   WHERE key > CAST('folder:' AS BLOB) AND key < CAST('folder;' AS BLOB)
                   ORDER BY key LIMIT ?";
        self.select(sql, [limit], |row| row.get(0))
    }
}
