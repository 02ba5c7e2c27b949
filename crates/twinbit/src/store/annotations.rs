//! Links between images and texts, and labels.

use std::collections::BTreeSet;

use roaring::RoaringTreemap;

use super::Store;
use crate::item::ItemId;
use crate::{Result, View};

impl Store {
    /// Every (image, text).
    pub fn links(&self) -> Result<BTreeSet<(ItemId, ItemId)>> {
        self.select("SELECT image, text FROM links", [], |row| row.try_into())
    }

    pub fn set_links(&self, wanted: &BTreeSet<(ItemId, ItemId)>) -> Result<()> {
        let stored = self.links()?;
        for &link in stored.difference(wanted) {
            self.execute("DELETE FROM links WHERE image = ? AND text = ?", link)?;
        }
        wanted
            .difference(&stored)
            .try_for_each(|&link| self.execute("INSERT INTO links VALUES (?, ?)", link))
    }

    /// Every (item, label).
    pub fn labels(&self) -> Result<BTreeSet<(ItemId, String)>> {
        self.select("SELECT item, label FROM labels", [], |row| row.try_into())
    }

    pub fn set_labels(&self, wanted: &BTreeSet<(ItemId, String)>) -> Result<()> {
        let stored = self.labels()?;
        for (item, label) in stored.difference(wanted) {
            self.execute("DELETE FROM labels WHERE item = ? AND label = ?", (item, label))?;
        }
        let insert = |(item, label): &(_, _)| {
            self.execute("INSERT INTO labels VALUES (?, ?)", (item, label))
        };
        wanted.difference(&stored).try_for_each(insert)
    }

    pub fn labels_of(&self, id: ItemId) -> Result<Vec<String>> {
        self.select("SELECT label FROM labels WHERE item = ? ORDER BY label", [id], |row| {
            row.get(0)
        })
    }

    /// The items of either view that have `label`.
    pub fn labelled(&self, label: &str) -> Result<RoaringTreemap> {
        self.select("SELECT item FROM labels WHERE label = ?", [label], |row| {
            row.get::<_, ItemId>(0)
        })
    }

    /// Each label with the number of images that have it, in alphabetical order.
    pub fn label_counts(&self) -> Result<Vec<(String, u64)>> {
        let sql = "SELECT label, sum(view = ?) FROM labels JOIN items ON id = item GROUP BY label";
        self.select(sql, [View::Image], |row| row.try_into())
    }

    pub fn captions_of(&self, image: ItemId) -> Result<Vec<String>> {
        let sql = "SELECT CAST(name AS TEXT) FROM links JOIN items ON id = text WHERE image = ? ORDER BY id";
        self.select(sql, [image], |row| row.get(0))
    }

    pub fn link_count(&self) -> Result<u64> {
        self.select_number("SELECT count(*) FROM links", [])
    }
}
