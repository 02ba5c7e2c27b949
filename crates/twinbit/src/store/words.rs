//! The index of the words in paths and captions.

use roaring::RoaringTreemap;

use super::Store;
use crate::Result;
use crate::item::ItemId;

impl Store {
    /// Takes in the items above `after`. One statement for all is many times faster than a trigger.
    pub(super) fn index_words(&self, after: ItemId) -> Result<()> {
        self.execute("INSERT INTO words (rowid, text) SELECT * FROM worded WHERE id > ?", [after])
    }

    /// The items that hold every word of `text`, and the images of such texts, unless there are
    /// `limit` or more.
    pub fn with_words(&self, text: &str, limit: Option<u32>) -> Result<Option<RoaringTreemap>> {
        // In quotes nothing is an operator, and the parts of IMG_0042 must follow each other.
        let quoted = |word: &str| format!("\"{}\" ", word.replace(['"', '\0'], " "));
        let pattern: String = text.split_whitespace().map(quoted).collect();
        let sql = "SELECT rowid FROM words(?1) UNION ALL
                   SELECT image FROM words(?1) CROSS JOIN links ON links.text = words.rowid
                   LIMIT ?2";
        let limit = limit.map_or(i64::MAX, i64::from);
        let ids: Vec<ItemId> = self.select(sql, (pattern, limit), |row| row.get(0))?;
        Ok(((ids.len() as i64) < limit).then(|| ids.into_iter().collect()))
    }
}
