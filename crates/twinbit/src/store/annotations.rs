//! Links between images and texts, and labels.

use std::collections::BTreeSet;

use roaring::RoaringTreemap;

use super::{Group, Store};
use crate::item::ItemId;
use crate::{Result, View};

impl Store {
    /// Every (image, text).
    pub fn links(&self) -> Result<BTreeSet<(ItemId, ItemId)>> {
        self.select("SELECT image, text FROM links", [], |row| row.try_into())
    }

    /// Replaces the links of the folder's own images.
    pub fn set_own_links(&self, wanted: &BTreeSet<(ItemId, ItemId)>) -> Result<()> {
        let sql =
            "SELECT image, text FROM items INDEXED BY own_items CROSS JOIN links ON image = id
                   WHERE import IS NULL AND view = ?";
        let stored: BTreeSet<_> = self.select(sql, [View::Image], |row| row.try_into())?;
        stored.difference(wanted).try_for_each(|&(image, text)| self.unlink(image, text))?;
        wanted.difference(&stored).try_for_each(|&(image, text)| self.link(image, text))
    }

    pub fn link(&self, image: ItemId, text: ItemId) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO links VALUES (?, ?)", (image, text))
    }

    pub fn unlink(&self, image: ItemId, text: ItemId) -> Result<()> {
        self.execute("DELETE FROM links WHERE image = ? AND text = ?", (image, text))
    }

    /// The texts that are linked to any of `images`.
    pub fn texts_of(&self, images: &RoaringTreemap) -> Result<RoaringTreemap> {
        let mut texts = RoaringTreemap::new();
        for image in images {
            let sql = "SELECT text FROM links WHERE image = ?";
            texts.extend(self.select::<ItemId, Vec<_>>(sql, [image], |row| row.get(0))?);
        }
        Ok(texts)
    }

    /// Every (item, label).
    pub fn labels(&self) -> Result<BTreeSet<(ItemId, String)>> {
        self.select("SELECT item, label FROM labels", [], |row| row.try_into())
    }

    /// Replaces the labels that sources give the folder's own items.
    pub fn set_own_labels(&self, wanted: &BTreeSet<(ItemId, String)>) -> Result<()> {
        let sql =
            "SELECT item, label FROM items INDEXED BY own_items CROSS JOIN labels ON item = id
                   WHERE import IS NULL AND from_source";
        let stored: BTreeSet<(ItemId, String)> = self.select(sql, [], |row| row.try_into())?;
        stored.difference(wanted).try_for_each(|(item, label)| self.unlabel(*item, label))?;
        wanted.difference(&stored).try_for_each(|(item, label)| self.label(*item, label))
    }

    pub fn label(&self, item: ItemId, label: &str) -> Result<()> {
        let sql = "INSERT INTO labels VALUES (?, ?, 1)
                   ON CONFLICT DO UPDATE SET from_source = 1 WHERE NOT from_source";
        self.execute(sql, (item, label))?;
        if self.db.changes() == 0 {
            Ok(())
        } else {
            self.set_member(Group::Label(label), item, true)
        }
    }

    /// Undoes [`label`](Self::label). A label that the user entered too stays.
    pub fn unlabel(&self, item: ItemId, label: &str) -> Result<()> {
        let sql = "UPDATE labels SET from_source = 0 WHERE item = ? AND label = ?";
        self.execute(sql, (item, label))?;
        self.drop_if_unclaimed(item, label)
    }

    pub fn labels_of(&self, id: ItemId) -> Result<Vec<String>> {
        self.select("SELECT label FROM labels WHERE item = ? ORDER BY label", [id], |row| {
            row.get(0)
        })
    }

    /// Each label with the number of images that have it, in alphabetical order.
    pub fn label_counts(&self) -> Result<Vec<(String, u64)>> {
        let images = self.ids(View::Image)?;
        let count = |label: String| {
            let count = self.members(Group::Label(&label))?.intersection_len(&images);
            Ok((label, count))
        };
        self.label_names()?.into_iter().map(count).collect()
    }

    pub fn captions_of(&self, image: ItemId) -> Result<Vec<String>> {
        let sql = "SELECT caption, 0 FROM items WHERE id = ?1 AND caption NOT NULL UNION ALL
                   SELECT CAST(name AS TEXT), id FROM links JOIN items ON id = text WHERE image = ?1
                   ORDER BY 2";
        self.select(sql, [image], |row| row.get(0))
    }

    pub fn link_count(&self) -> Result<u64> {
        self.select_number("SELECT count(*) FROM links", [])
    }
}
