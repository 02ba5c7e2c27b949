//! Pairs in JSON: an object on each line, a list of objects, or an object keyed by file name.

use serde_json::{Deserializer, Map, Value};

use super::Pair;
use super::coco::Coco;
use super::columns::{Columns, NAME_THEM, is_image_name};

/// Where an object in a cell has its content, as in `{"raw": "A dog", "tokens": [...]}`.
const CONTENT_KEYS: [&str; 5] = ["path", "raw", "text", "caption", "name"];
/// Where an object that wraps the whole table has its rows.
const ROWS_KEYS: [&str; 5] = ["images", "annotations", "data", "rows", "items"];

pub fn read(text: &str) -> Result<Vec<Pair>, String> {
    let coco_fault = match serde_json::from_str::<Coco>(text) {
        Ok(coco) => return coco.into_pairs(),
        Err(fault) => fault,
    };
    let mut records = Records::default();
    for value in Deserializer::from_str(text).into_iter::<Value>() {
        let value = value.map_err(|error| format!("it is not valid JSON: {error}"))?;
        if value["images"].is_array() && value["annotations"].is_array() {
            return Err(format!("it is not valid COCO: {coco_fault}"));
        }
        records.add_document(value)?;
    }
    if !records.any_known {
        return Err(format!("no key has a known name; call them {NAME_THEM}"));
    }
    Ok(records.pairs)
}

#[derive(Default)]
struct Records {
    pairs: Vec<Pair>,
    any_known: bool,
}

impl Records {
    fn add_document(&mut self, mut document: Value) -> Result<(), String> {
        if let Some(key) = ROWS_KEYS.into_iter().find(|key| document[key][0].is_object()) {
            document = document[key].take();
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
        let mut columns = Columns::from_header(&keys);
        columns.find_images(cells.iter().map(|cell| cell.as_str().unwrap_or("")));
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
        self.pairs.push(pair);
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
        Value::Object(object) => values(CONTENT_KEYS.iter().find_map(|&key| object.get(key))?),
    }
}
