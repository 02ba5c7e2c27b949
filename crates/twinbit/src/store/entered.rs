//! Labels that the user entered. They exist nowhere else, so they outlive their items.

use super::{Group, Store};
use crate::Result;
use crate::item::{ItemId, Name};

impl Store {
    pub fn enter_label(&self, item: ItemId, label: &str) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO entered_labels SELECT id, ?, name, digest, 0
                   FROM items WHERE id = ?";
        self.execute(sql, (label, item))?;
        self.show_entered(item, label)
    }

    /// A label that the table or the folder gives too stays on the item.
    pub fn withdraw_label(&self, item: ItemId, label: &str) -> Result<()> {
        self.execute("DELETE FROM entered_labels WHERE item = ? AND label = ?", (item, label))?;
        self.drop_if_unclaimed(item, label)
    }

    /// Each entered label with its image's name and, if that still exists, its id.
    pub fn entered_labels(&self) -> Result<Vec<(Name, String, Option<ItemId>)>> {
        let sql = "SELECT name, label, item FROM entered_labels ORDER BY name, label";
        self.select(sql, [], |row| row.try_into())
    }

    /// The entered labels that some item has, in alphabetical order.
    pub fn entered_label_names(&self) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT label FROM entered_labels WHERE item NOT NULL ORDER BY label";
        self.select(sql, [], |row| row.get(0))
    }

    pub(super) fn drop_if_unclaimed(&self, item: ItemId, label: &str) -> Result<()> {
        let sql = "DELETE FROM labels WHERE item = ?1 AND label = ?2 AND NOT from_source
                   AND NOT EXISTS (SELECT 1 FROM entered_labels WHERE item = ?1 AND label = ?2)";
        self.execute(sql, (item, label))?;
        match self.db.changes() {
            0 => Ok(()),
            _ => self.set_member(Group::Label(label), item, false),
        }
    }

    /// Gives labels without an item to the images above `after` that have their content, or that
    /// replaced their item. A name alone proves nothing later on, since cameras use names again.
    pub(super) fn adopt_entered_labels(&self, after: ItemId) -> Result<()> {
        for (same, condition) in [("digest", "TRUE"), ("name", "NOT was_removed")] {
            let sql = format!(
                "SELECT id, label, entered.rowid FROM items NOT INDEXED
                 CROSS JOIN entered_labels AS entered INDEXED BY orphans_by_{same} USING ({same})
                 WHERE id > ? AND view = 0 AND item IS NULL AND {condition}"
            );
            let found: Vec<(ItemId, String, i64)> =
                self.select(&sql, [after], |row| row.try_into())?;
            for (item, label, orphan) in found {
                self.execute(
                    "DELETE FROM entered_labels WHERE rowid = ? AND item IS NULL",
                    [orphan],
                )?;
                self.enter_label(item, &label)?;
            }
        }
        Ok(())
    }

    fn show_entered(&self, item: ItemId, label: &str) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO labels VALUES (?, ?, 0)", (item, label))?;
        self.set_member(Group::Label(label), item, true)
    }
}
