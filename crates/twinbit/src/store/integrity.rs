//! Looks for damage in the database.

use half::f16;

use super::Store;
use crate::item::Name;
use crate::{Result, View};

/// Rounding to `f16` changes a unit vector's squared length by a twentieth of this at most.
const LENGTH_TOLERANCE: f32 = 0.02;

/// An item that has neither a sound vector nor a code in its place.
pub(crate) struct UnsoundItem {
    pub view: View,
    pub name: Name,
    pub is_imported: bool,
}

impl Store {
    /// What SQLite finds wrong with its pages, indexes and references, if anything.
    pub fn first_inconsistency(&self) -> Result<Option<String>> {
        let sql = "SELECT * FROM pragma_integrity_check(1) WHERE integrity_check != 'ok' UNION ALL
                   SELECT 'a row of ' || \"table\" || ' has no owner' FROM pragma_foreign_key_check LIMIT 1";
        Ok(self.select::<String, Vec<_>>(sql, [], |row| row.get(0))?.pop())
    }

    /// Calls `visit` for each item, since this takes a while.
    pub fn unsound_items(&self, visit: impl Fn()) -> Result<Vec<UnsoundItem>> {
        let widths = self.widths()?.unwrap_or_default();
        let mut statement = self.db.prepare(
            "SELECT view = 1, name, import NOT NULL, vectors.data, bare_codes.item NOT NULL FROM items
             LEFT JOIN vectors ON vectors.item = id LEFT JOIN bare_codes ON bare_codes.item = id",
        )?;
        let (mut rows, mut unsound) = (statement.query([])?, Vec::new());
        while let Some(row) = rows.next()? {
            visit();
            let view = if row.get(0)? { View::Text } else { View::Image };
            let vector = row.get_ref(3)?.as_bytes().unwrap_or_default();
            if !is_sound(vector, widths[view.number()]) && !row.get::<_, bool>(4)? {
                unsound.push(UnsoundItem { view, name: row.get(1)?, is_imported: row.get(2)? });
            }
        }
        Ok(unsound)
    }
}

/// Whether it has unit length, or is the zeros of an item without features.
fn is_sound(vector: &[u8], width: usize) -> bool {
    let values = vector.as_chunks().0.iter().map(|&bytes| f16::from_le_bytes(bytes).to_f32());
    let squared_length: f32 = values.map(|value| value * value).sum();
    vector.len() == width * size_of::<f16>()
        && (squared_length == 0.0 || (squared_length - 1.0).abs() < LENGTH_TOLERANCE)
}
