//! Pairs tables: an image path, texts and labels in each row, any of which may be missing.

use std::path::Path;

use crate::delimited::{self, Row, SEPARATORS};
use crate::{Error, text};

/// The largest table.
pub const MAX_TABLE_BYTES: u64 = 2 << 30;
/// The header is looked for among this many rows, below titles and notes.
const HEADER_ROWS: usize = 50;

/// Column names without case, digits, punctuation or a plural s. For the image, earlier names win.
const IMAGE_NAMES: &[&str] = &[
    "imagepath",
    "imgpath",
    "filepath",
    "path",
    "imagefile",
    "imagefilename",
    "filename",
    "file",
    "image",
    "img",
    "imagename",
    "photo",
    "picture",
];
const TEXT_NAMES: &[&str] = &[
    "text",
    "caption",
    "description",
    "title",
    "sentence",
    "comment",
    "tag",
    "keyword",
    "alttext",
];
const LABEL_NAMES: &[&str] = &["label", "class", "classes", "classname", "category", "categories"];

const NUMBER_WORDS: &[&str] = &["id", "index", "number", "count", "length", "score"];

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

fn simplify(name: &str) -> String {
    let letters: String = name.chars().filter(|c| c.is_alphabetic()).collect();
    letters.to_lowercase().trim_end_matches('s').to_owned()
}

fn is_among(simplified: &str, known: &[&str]) -> bool {
    known.iter().any(|known| known.trim_end_matches('s') == simplified)
}

#[derive(Default)]
struct Columns {
    image: Option<usize>,
    texts: Vec<usize>,
    labels: Vec<usize>,
    count: usize,
}

impl Columns {
    fn from_header(cells: &[String]) -> Self {
        let names: Vec<String> = cells.iter().map(|cell| simplify(cell)).collect();
        let named = |known: &[&str]| {
            (0..cells.len()).filter(|&column| is_among(&names[column], known)).collect::<Vec<_>>()
        };
        // Failing an exact name, `caption_en` will do, but `caption_id` will not.
        let named_or_qualified = |known: &[&str]| {
            let qualifies = |&column: &usize| {
                let words: Vec<String> =
                    cells[column].split(['_', '-', ' ', '.']).map(simplify).collect();
                words.len() == 2
                    && words.iter().any(|word| is_among(word, known))
                    && !is_among(&words[1], NUMBER_WORDS)
            };
            Some(named(known))
                .filter(|exact| !exact.is_empty())
                .unwrap_or_else(|| (0..cells.len()).filter(qualifies).collect())
        };
        Self {
            image: IMAGE_NAMES.iter().find_map(|&name| named(&[name]).first().copied()),
            texts: named_or_qualified(TEXT_NAMES),
            labels: named_or_qualified(LABEL_NAMES),
            count: cells.len(),
        }
    }

    fn known(&self) -> usize {
        usize::from(self.image.is_some()) + self.texts.len() + self.labels.len()
    }

    fn pair(&self, cells: &[String]) -> Pair {
        let cell = |&column: &usize| cells.get(column).filter(|cell| !cell.is_empty());
        Pair {
            image: self.image.as_ref().and_then(cell).cloned(),
            texts: self.texts.iter().filter_map(cell).cloned().collect(),
            labels: self
                .labels
                .iter()
                .filter_map(cell)
                .flat_map(|cell| split_labels(cell))
                .collect(),
        }
    }
}

/// A label as it is stored and compared.
pub fn normalize_label(label: &str) -> String {
    label.trim().to_lowercase()
}

/// Whether a column of this name holds labels.
pub(crate) fn is_label_name(name: &str) -> bool {
    is_among(normalize_label(name).trim_end_matches('s'), LABEL_NAMES)
}

/// Reads `a, b`, `a; b`, `a|b` and `["a", "b"]`.
pub(crate) fn split_labels(cell: &str) -> impl Iterator<Item = String> {
    let list = cell.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(cell);
    list.split([',', ';', '|', '\n'])
        .map(|label| normalize_label(label.trim().trim_matches(['"', '\''])))
        .filter(|label| !label.is_empty())
}

/// Reads a CSV or TSV file with a header that names its columns.
pub fn read(path: &Path) -> Result<Vec<Pair>, Error> {
    parse(&text::read(path, MAX_TABLE_BYTES)?).map_err(|reason| Error::new(path, reason))
}

fn parse(text: &str) -> Result<Vec<Pair>, String> {
    let (separator, header, mut columns) = find_header(text).ok_or(
        "no header row names its columns; add one with `image`, `text` and `label`, \
         of which `label` and one other may be left out",
    )?;
    let line = |offset| delimited::line_at(text, header + offset);
    let body = &text[header..];
    let stray_quote = delimited::first_stray_quote(body, separator);
    // Tab-separated files are often written with no quoting at all, and then quotes are just text.
    if let Some(offset) = stray_quote.filter(|_| separator != b'\t') {
        return Err(format!(
            "line {}: a cell starts with a quote but does not end with one, or has a space before it; \
             put quotes around the whole cell and double those inside it",
            line(offset)
        ));
    }
    let mut rows = delimited::rows(body, separator, stray_quote.is_none());
    let header = rows.next().map(|row| row.cells).unwrap_or_default();
    let mut rows = rows.peekable();
    // Whatever a column of file names is called, it holds the images.
    columns.image = columns.image.or_else(|| {
        let cells = &rows.peek()?.cells;
        (0..cells.len())
            .find(|column| has_extension(&cells[*column]) && !columns.texts.contains(column))
    });
    let to_pair = |Row { offset, cells }| match cells.len() {
        count if count <= columns.count => Ok(columns.pair(&cells)),
        count => Err(format!(
            "line {} has {count} cells, but the header names {}; put quotes around text that holds {:?}",
            line(offset),
            columns.count,
            char::from(separator)
        )),
    };
    // Joined files repeat their header.
    rows.filter(|row| row.cells != header).map(to_pair).collect()
}

fn has_extension(cell: &str) -> bool {
    let extension = cell.rsplit_once('.').map_or("", |(_, extension)| extension).to_lowercase();
    ["jpg", "jpeg", "png", "gif", "webp", "tif", "tiff", "bmp", "heic"]
        .contains(&extension.as_str())
}

/// The separator and the row that name the most known columns, with the row's offset.
fn find_header(text: &str) -> Option<(u8, usize, Columns)> {
    let candidates = SEPARATORS.into_iter().flat_map(|separator| {
        let with_columns =
            move |row: Row| (separator, row.offset, Columns::from_header(&row.cells));
        let rows = delimited::rows(text, separator, true).take(HEADER_ROWS);
        // `a.jpg,photo` is data, although `photo` could name a column.
        rows.filter(|row| !row.cells.iter().any(|cell| has_extension(cell))).map(with_columns)
    });
    let is_usable = |columns: &Columns| columns.image.is_some() || !columns.texts.is_empty();
    candidates
        .filter(|(.., columns)| is_usable(columns))
        .min_by_key(|(_, offset, columns)| (std::cmp::Reverse(columns.known()), *offset))
}
