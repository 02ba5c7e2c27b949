//! Tells the formats apart by their first lines.

use super::text::{self, Line};
use crate::error::Cause;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
const FASTTEXT_MAGIC: [u8; 4] = 793_712_314_u32.to_le_bytes();

/// The signature, name and unpacking command of the archives that vectors are published in.
const ARCHIVES: [(&[u8], &str, &str); 4] = [
    (b"\x1f\x8b", "gzip", "gunzip"),
    (b"PK\x03\x04", "zip", "unzip"),
    (b"\xfd7zXZ\0", "xz", "unxz"),
    (b"BZh91AY&SY", "bzip2", "bunzip2"),
];

/// How the values are written.
pub(super) enum Encoding {
    Binary,
    Text,
}

/// What the start of a file says about the rest.
pub(super) struct Layout {
    pub encoding: Encoding,
    pub width: usize,
    /// The number of words that the header promises. GloVe has no header.
    pub declared: Option<usize>,
    /// The offset of the first word, or of blanks before it.
    pub body: usize,
}

impl Layout {
    pub fn detect(file: &[u8]) -> Result<Self, Cause> {
        if let Some(&(_, format, tool)) = ARCHIVES.iter().find(|kind| file.starts_with(kind.0)) {
            return Err(Cause::Packed { format, tool });
        }
        if file.starts_with(&FASTTEXT_MAGIC) {
            return Err(Cause::FastTextModel);
        }
        let start = if file.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let mut lines = text::lines(file, start);
        let first = lines.next().ok_or(Cause::Empty)?;
        let layout = match header(first.bytes) {
            Some((declared, width)) => Self {
                encoding: encoding(file, lines.next().ok_or(Cause::Empty)?, width),
                width,
                declared: Some(declared),
                body: first.start + first.bytes.len(),
            },
            None => {
                let width = text::trailing_numbers(first.bytes);
                Self { encoding: Encoding::Text, width, declared: None, body: start }
            }
        };
        if layout.width == 0 {
            return Err(Cause::UnknownFormat { line: first.number });
        }
        Ok(layout)
    }
}

/// The number of words and the width, if the line holds just those.
fn header(line: &[u8]) -> Option<(usize, usize)> {
    let mut fields = text::fields(line);
    let sizes = (text::parse(fields.next()?)?, text::parse(fields.next()?)?);
    fields.next().is_none().then_some(sizes)
}

/// Text and binary word2vec share their header, so the first vector decides.
fn encoding(file: &[u8], first: Line, width: usize) -> Encoding {
    const SAMPLE_BYTES: usize = 1024;
    if text::trailing_numbers(first.bytes) >= width {
        return Encoding::Text;
    }
    // Damaged text is still text, and should be refused with a line number.
    let sample = &file[first.start..file.len().min(first.start + SAMPLE_BYTES)];
    let has_controls = sample.iter().any(|byte| *byte < b' ' && !byte.is_ascii_whitespace());
    let is_malformed = str::from_utf8(sample).is_err_and(|error| error.error_len().is_some());
    if has_controls || is_malformed { Encoding::Binary } else { Encoding::Text }
}
