//! Printing. File names and captions are the user's text: they never reach a terminal as commands.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use bstr::ByteSlice;
use serde_json::{Map, Value};

/// `text` on one line, with control characters spelled out.
pub fn inert(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for character in text.chars() {
        // The two ranges reorder the text around them.
        if character.is_control()
            || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        {
            line.extend(character.escape_default());
        } else {
            line.push(character);
        }
    }
    line
}

/// As [`inert`], but bytes that are not UTF-8 pass through, so that the name still opens its file.
pub fn inert_bytes(bytes: &[u8]) -> Vec<u8> {
    let chunk =
        |chunk: std::str::Utf8Chunk| [inert(chunk.valid()).as_bytes(), chunk.invalid()].concat();
    <[u8]>::utf8_chunks(bytes).flat_map(chunk).collect()
}

/// Prints a line to stderr, if anyone is still listening.
pub fn tell(message: impl Display) {
    let _ = writeln!(io::stderr(), "{}", inert(&message.to_string()));
}

/// Prints a warning to stderr.
pub fn warn(message: impl Display) {
    tell(format_args!("warning: {message}"));
}

/// Prints a remark to stderr.
pub fn note(message: impl Display) {
    tell(format_args!("note: {message}"));
}

pub fn print_json(object: impl Into<Value>) -> io::Result<()> {
    writeln!(io::stdout(), "{}", object.into())
}

/// `path`, and `path_bytes` too where JSON's Unicode cannot hold the name.
pub fn path_fields(path: &Path) -> Map<String, Value> {
    let bytes = path.as_os_str().as_encoded_bytes();
    let mut fields = Map::from_iter([("path".into(), path.to_string_lossy().into())]);
    if !bytes.is_utf8() {
        fields.insert("path_bytes".into(), bytes.into());
    }
    fields
}

/// An `f32` with the digits that it has, not those of its widening to `f64`.
pub fn short_float(value: f32) -> Value {
    value.to_string().parse::<f64>().map_or(Value::Null, Value::from)
}
