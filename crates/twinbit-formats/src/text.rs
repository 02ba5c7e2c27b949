//! Text files in whatever encoding they were saved.

use std::io::Read;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

use crate::Error;

/// Reads a text file of at most `max_bytes`.
pub fn read(path: &Path, max_bytes: u64) -> Result<String, Error> {
    let file = std::fs::File::open(path).map_err(|error| Error::new(path, error))?;
    if file.metadata().is_ok_and(|metadata| metadata.len() > max_bytes) {
        return Err(Error::new(path, format!("it is larger than {} MiB", max_bytes >> 20)));
    }
    let mut bytes = Vec::new();
    file.take(max_bytes).read_to_end(&mut bytes).map_err(|error| Error::new(path, error))?;
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes, true);
    // A byte order mark overrides the guess.
    let (text, ..) = Encoding::decode(detector.guess(None, Utf8Detection::Allow), &bytes);
    if text.contains('\0') {
        return Err(Error::new(path, "it is not text; save it as CSV or plain text in UTF-8"));
    }
    Ok(text.into_owned())
}

/// The number in a cell. A comma that is left in it is a decimal comma.
pub(crate) fn number(cell: &str) -> Option<f32> {
    cell.parse().or_else(|_| cell.replace(',', ".").replace('−', "-").parse()).ok().or_else(|| {
        let truth = ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(cell));
        truth.map(|truth| truth as f32)
    })
}
