//! Rows of CSV and its relatives.

/// The separators that people use, most telling first.
pub const SEPARATORS: [u8; 4] = *b"\t;,|";

/// A row that is not empty.
pub struct Row {
    /// Where it starts in the text, in bytes.
    pub offset: usize,
    pub cells: Vec<String>,
}

/// The rows of `text`, with cells trimmed and empty cells at the end left out.
pub fn rows(text: &str, separator: u8, quoting: bool) -> impl Iterator<Item = Row> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true).quoting(quoting);
    // Reading valid UTF-8 from memory cannot fail.
    reader.from_reader(text.as_bytes()).into_records().flatten().filter_map(|record| {
        let mut cells: Vec<String> = record.iter().map(|cell| cell.trim().to_owned()).collect();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty())? + 1);
        Some(Row { offset: record.position()?.byte() as usize, cells })
    })
}

/// The line number, from 1, of the first character at or after `offset` that is no line break.
pub fn line_at(text: &str, offset: usize) -> usize {
    let start = text.len() - text[offset..].trim_start_matches(['\r', '\n']).len();
    text[..start].matches('\n').count().max(text[..start].matches('\r').count()) + 1
}

/// The offset of the first cell that opens a quote and does not end with its closing one. The CSV
/// reader would silently swallow the following rows into such a cell.
pub fn first_stray_quote(text: &str, separator: u8) -> Option<usize> {
    let bytes = text.as_bytes();
    let is_boundary = |byte: &u8| [separator, b'\r', b'\n'].contains(byte);
    let mut quotes = text.match_indices('"').map(|(offset, _)| offset);
    while let Some(open) = quotes.next() {
        let before = text[..open].trim_end_matches(' ').as_bytes();
        if !before.last().is_none_or(is_boundary) {
            continue;
        }
        // After a space, the reader takes a quote as text, and would split what it encloses.
        let enclosed = || text[open + 1..].split(['"', '\n']).next().unwrap_or("");
        if before.len() < open {
            if enclosed().as_bytes().contains(&separator) {
                return Some(open);
            }
            continue;
        }
        loop {
            let Some(close) = quotes.next() else { return Some(open) };
            let rest = &bytes[close + 1..];
            if rest.first() == Some(&b'"') {
                quotes.next();
            } else if rest.iter().find(|&&byte| byte != b' ').is_none_or(is_boundary) {
                break;
            } else {
                return Some(open);
            }
        }
    }
    None
}
