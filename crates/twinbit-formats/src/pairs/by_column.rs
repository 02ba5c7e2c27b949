//! JSON that has a table column by column: `{"image": [...], "text": [...]}`, or with objects keyed
//! by row in place of the lists, as pandas' `to_json` writes it.

use serde_json::{Map, Value};

use super::columns::Columns;
use crate::columns::is_image_name;

/// The records of `table`, if it is laid out so.
pub fn records(table: &Map<String, Value>) -> Option<Vec<Value>> {
    let names: Vec<String> = table.keys().cloned().collect();
    let used = Columns::find(&names, |_| Vec::new()).used();
    // In an object keyed by file name, `image_1.jpg` is no column.
    if names.iter().any(|name| is_image_name(name)) {
        return None;
    }
    let keys = row_keys(&table[&names[*used.first()?]])?;
    let is_column = |cells: &Value| row_keys(cells).is_some_and(|others| others == keys);
    if !used.iter().all(|&column| is_column(&table[&names[column]])) {
        return None;
    }
    let columns: Vec<_> = table.iter().filter(|(_, cells)| is_column(cells)).collect();
    let record = |(row, key): (usize, &String)| {
        let cell = |cells: &Value| cells.get(row).unwrap_or(&cells[key]).clone();
        let cells = columns.iter().map(|&(name, cells)| (name.clone(), cell(cells)));
        Value::Object(cells.chain([(String::new(), key.as_str().into())]).collect())
    };
    Some(keys.iter().enumerate().map(record).collect())
}

/// The numbers or file names of a column's rows.
fn row_keys(cells: &Value) -> Option<Vec<String>> {
    let names_a_row = |key: &String| key.parse::<u64>().is_ok() || is_image_name(key);
    match cells {
        Value::Array(list) => Some((0..list.len()).map(|row| row.to_string()).collect()),
        Value::Object(by_row) if by_row.keys().all(names_a_row) => {
            Some(by_row.keys().cloned().collect())
        }
        _ => None,
    }
}
