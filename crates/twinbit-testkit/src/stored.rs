//! Looks into a collection's database, past the code under test.

use std::collections::BTreeSet;
use std::path::Path;

use rusqlite::Connection;

/// The database of the collection that is stored in `folder`.
pub fn database(folder: &Path) -> Connection {
    Connection::open(folder.join("twinbit.sqlite")).unwrap()
}

/// A line for each item with its vector, each link, each label and each model, without any ids.
/// An image counts with its content, since an edited one is a new item.
pub fn facts(folder: &Path) -> BTreeSet<String> {
    let is_created = |database: &Connection| database.table_exists(None, "items").unwrap();
    let database = folder.join("twinbit.sqlite").exists().then(|| database(folder));
    let Some(database) = database.filter(is_created) else { return BTreeSet::new() };
    let sql = "SELECT concat_ws(' ', 'item', name, hidden, hex(data)) FROM items JOIN vectors ON item = id
         UNION SELECT concat_ws(' ', 'link', a.name, hex(a.digest), b.name) FROM links
               JOIN items a ON a.id = image JOIN items b ON b.id = text
         UNION SELECT concat_ws(' ', 'label', name, hex(digest), label) FROM labels JOIN items ON item = id
         UNION SELECT concat_ws(' ', 'set', name, fingerprint) FROM code_sets";
    let mut statement = database.prepare(sql).unwrap();
    statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}
