//! Pairs tables: an image path, texts and labels in each row, any of which may be missing.

mod by_column;
mod coco;
mod columns;
mod delimited;
mod ignored;
mod json;
mod parquet;

use std::path::Path;

use delimited::Layout;
use ignored::Ignored;

use crate::Error;
use crate::labels::LabelForm;
pub use crate::labels::normalize_label;
use crate::table::{self, Content};

/// One row of a pairs table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pair {
    /// The image's path as written.
    pub image: Option<String>,
    /// Its texts.
    pub texts: Vec<String>,
    /// Its labels, in lower case.
    pub labels: Vec<String>,
}

/// What a pairs table holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PairsTable {
    /// Its rows.
    pub pairs: Vec<Pair>,
    /// What the user should know about how it was read.
    pub notes: Vec<String>,
}

/// Reads CSV, TSV, JSON Lines, JSON, COCO annotations, Parquet or xlsx, told apart by content.
pub fn read(path: &Path) -> Result<PairsTable, Error> {
    let mut table = table::read(path).and_then(parse).map_err(|reason| Error::new(path, reason))?;
    table.notes.iter_mut().for_each(|note| *note = format!("{}: {note}", path.display()));
    Ok(table)
}

pub(crate) fn parse(content: Content) -> Result<PairsTable, String> {
    let ignored = &mut Ignored::default();
    let mut pairs = match content {
        Content::Delimited(text) => Layout::find(&text)?.read(&text, ignored),
        Content::Json(text) => json::read(&text, ignored),
        Content::Parquet(file) => parquet::read(file, ignored).map_err(|fault| fault.to_string()),
        Content::Sheets(sheets) => read_sheets(&sheets, ignored),
    }?;
    let mut form = LabelForm::default();
    pairs.iter().try_for_each(|pair| form.see(&pair.labels))?;
    pairs.iter_mut().for_each(|pair| form.resolve(&mut pair.labels));
    Ok(PairsTable { notes: ignored.note(&pairs).into_iter().collect(), pairs })
}

/// Every sheet that has a header. The others hold notes.
fn read_sheets(sheets: &[(String, String)], ignored: &mut Ignored) -> Result<Vec<Pair>, String> {
    let (mut pairs, mut refusal) = (None, "it is empty".to_owned());
    for (name, text) in sheets {
        match Layout::find(text) {
            Ok(layout) => pairs.get_or_insert_with(Vec::new).extend(
                layout.read(text, ignored).map_err(|cause| format!("sheet `{name}`: {cause}"))?,
            ),
            Err(cause) => refusal = cause,
        }
    }
    pairs.ok_or(refusal)
}
