//! Pairs in JSON: an object on each line, a list of objects, or an object keyed by file name.

use serde_json::{Deserializer, Map, Value};

use super::coco::Coco;
use super::columns::{Columns, NAME_THEM};
use super::ignored::Ignored;
use super::{Pair, by_column};
use crate::columns::{CONTENT_FIELDS, is_image_name};

/// Where an object that wraps the whole table has its rows.
const ROWS_KEYS: [&str; 5] = ["images", "annotations", "data", "rows", "items"];

pub fn read(text: &str, ignored: &mut Ignored) -> Result<Vec<Pair>, String> {
    let coco_fault = match serde_json::from_str::<Coco>(text) {
        Ok(coco) => return coco.into_pairs(),
        Err(fault) => fault,
    };
    let mut records =
        Records { pairs: Vec::new(), any_known: false, last: Default::default(), ignored };
    let mut documents = Deserializer::from_str(text).into_iter::<Value>().enumerate().peekable();
    while let Some((position, value)) = documents.next() {
        let value = value.map_err(|error| format!("it is not valid JSON: {error}"))?;
        if value["images"].is_array() && value["annotations"].is_array() {
            return Err(format!("it is not valid COCO: {coco_fault}"));
        }
        records.add_document(value, position == 0 && documents.peek().is_none())?;
    }
    if !records.any_known {
        return Err(format!("no key has a known name; call them {NAME_THEM}"));
    }
    Ok(records.pairs)
}

/// The key of the rows, if `object` wraps a table and is no row with a list of its own.
fn rows_key(object: &Map<String, Value>, is_alone: bool) -> Option<&'static str> {
    let holds_rows = |key: &&str| object.get(*key).is_some_and(|rows| rows[0].is_object());
    let key = ROWS_KEYS.into_iter().find(holds_rows)?;
    let others: Vec<String> = object.keys().filter(|other| *other != key).cloned().collect();
    let own = Columns::find(&others, |column| text_in(&object[&others[column]]));
    // A whole data set can have a `description`, or the `path` of its folder.
    let names_an_image =
        |&column: &usize| object[&others[column]].as_str().is_some_and(is_image_name);
    let is_row = if is_alone { own.images.iter().any(names_an_image) } else { own.is_usable() };
    (!is_row).then_some(key)
}

fn text_in(cell: &Value) -> Vec<String> {
    cell.as_str().map(str::to_owned).into_iter().collect()
}

struct Records<'a> {
    pairs: Vec<Pair>,
    any_known: bool,
    /// The keys of the last record and their columns, which the next one nearly always shares.
    last: (Vec<String>, Columns),
    ignored: &'a mut Ignored,
}

impl Records<'_> {
    /// `is_alone` unless it is one line of several.
    fn add_document(&mut self, mut document: Value, is_alone: bool) -> Result<(), String> {
        if let Some(key) = document.as_object().and_then(|object| rows_key(object, is_alone)) {
            document = document[key].take();
        }
        if let Some(records) =
            document.as_object().filter(|_| is_alone).and_then(by_column::records)
        {
            document = records.into();
        }
        match document {
            Value::Array(records) => records.into_iter().try_for_each(|record| self.add(record)),
            Value::Object(by_name) if by_name.keys().next().is_some_and(|x| is_image_name(x)) => {
                by_name.into_iter().try_for_each(|(name, about)| {
                    let mut record = match about {
                        Value::Object(record) => record,
                        texts => Map::from_iter([("text".into(), texts)]),
                    };
                    record.insert("image path".into(), name.into());
                    self.add(record.into())
                })
            }
            record => self.add(record),
        }
    }

    fn add(&mut self, record: Value) -> Result<(), String> {
        let number = self.pairs.len() + 1;
        let Value::Object(record) = record else {
            return Err(format!(
                "record {number} is not an object with keys such as `image` and `text`"
            ));
        };
        let (keys, cells): (Vec<String>, Vec<Value>) = record.into_iter().unzip();
        if self.last.0 != keys || self.last.1.images.is_empty() {
            let columns = Columns::find(&keys, |column| text_in(&cells[column]));
            self.ignored.add_all(&columns, &keys);
            self.last = (keys, columns);
        }
        let (keys, columns) = &self.last;
        self.any_known |= columns.known() > 0;
        let mut unreadable = None;
        let pair = columns.pair(|column| {
            values(&cells[column]).unwrap_or_else(|| {
                unreadable = Some(&keys[column]);
                Vec::new()
            })
        });
        if let Some(key) = unreadable {
            return Err(format!(
                "record {number}: `{key:.40}` holds an object; give text or a list of texts"
            ));
        }
        self.pairs.push(pair.map_err(|cause| format!("record {number}: {cause}"))?);
        Ok(())
    }
}

/// The values in a cell, unless it holds an object of an unknown shape.
fn values(cell: &Value) -> Option<Vec<String>> {
    match cell {
        Value::Null => Some(Vec::new()),
        Value::String(text) => Some(vec![text.clone()]),
        Value::Bool(_) | Value::Number(_) => Some(vec![cell.to_string()]),
        Value::Array(list) => Some(list.iter().map(values).collect::<Option<Vec<_>>>()?.concat()),
        Value::Object(object) => values(CONTENT_FIELDS.iter().find_map(|&key| object.get(key))?),
    }
}
