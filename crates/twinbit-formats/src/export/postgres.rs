//! PostgreSQL's binary `COPY` format, for a table of `(id bigint, name text, code bit(n))`.
//!
//! Fields carry their length, so no name needs quoting and none can be taken for a command.

/// The signature, no flags and no extension.
pub const HEADER: &[u8] = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0";
/// What follows the last row.
pub const TRAILER: &[u8] = &(-1i16).to_be_bytes();

/// One row. PostgreSQL's text cannot hold a zero character, so that becomes U+FFFD.
pub fn row(id: i64, name: &str, code: &[u8], bits: usize) -> Vec<u8> {
    let name = name.replace('\0', "\u{fffd}");
    let code = [&(bits as i32).to_be_bytes(), code].concat();
    let fields = [&id.to_be_bytes(), name.as_bytes(), &code];
    let mut row = (fields.len() as i16).to_be_bytes().to_vec();
    for field in fields {
        row.extend((field.len() as i32).to_be_bytes());
        row.extend(field);
    }
    row
}
