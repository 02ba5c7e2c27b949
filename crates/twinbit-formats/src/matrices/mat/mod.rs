//! MATLAB's `.mat` files, which are three unrelated formats.

mod early_layout;
mod v4;
mod v5;
mod v73;

use std::fs::File;

use super::fault::Fault;
use super::file::Archive;

/// The length of the header that versions 5 and 7.3 share.
pub const HEADER_BYTES: usize = 128;

/// Opens a file that begins with `start`.
pub fn open(file: File, start: &[u8]) -> Result<Box<dyn Archive>, Fault> {
    Ok(match start.get(HEADER_BYTES - 4..HEADER_BYTES) {
        // Version 4 starts with a small number where the others have text.
        _ if start.iter().take(4).any(|&byte| byte == 0) => Box::new(v4::Mat::open(file)?),
        Some(b"\x00\x01IM") => Box::new(v5::Mat::open(file, false)?),
        Some(b"\x01\x00MI") => Box::new(v5::Mat::open(file, true)?),
        Some(b"\x00\x02IM" | b"\x02\x00MI") => Box::new(v73::Mat::open(file)?),
        _ => return Err(Fault::Unusable("it is not a MAT file; save it with -v7 or -v7.3".into())),
    })
}
