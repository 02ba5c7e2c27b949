//! The envelope of every binary file that twinbit stores: a magic number, a version and a checksum.
//!
//! | Bytes | Holds |
//! |---|---|
//! | 0..8 | the magic number |
//! | 8..12 | the format version |
//! | 12..16 | CRC-32 of the payload |
//! | 16..24 | the payload's length |
//! | 24..64 | zeros, so that a mapped payload starts on a cache line |

use std::io::{self, Write};
use std::path::Path;

/// The offset of the payload.
pub const HEADER_BYTES: usize = 64;

/// Why stored bytes cannot be used.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SealError {
    /// The magic number is wrong.
    #[error("it is not a twinbit {0}")]
    Foreign(&'static str),
    /// The format is from a later release.
    #[error("it has format version {found}, and this twinbit reads up to {known}; upgrade twinbit")]
    TooNew {
        /// The stored version.
        found: u32,
        /// The latest version that this release reads.
        known: u32,
    },
    /// The length or the checksum is wrong.
    #[error("it is damaged or cut short")]
    Damaged,
}

/// A kind of sealed file.
pub struct Format {
    /// What users call it.
    pub name: &'static str,
    /// Its first eight bytes.
    pub magic: [u8; 8],
    /// The version that this release writes.
    pub version: u32,
}

impl Format {
    /// The header that must precede the concatenation of `payload`.
    pub fn header(&self, payload: &[&[u8]]) -> [u8; HEADER_BYTES] {
        let mut checksum = crc32fast::Hasher::new();
        payload.iter().for_each(|part| checksum.update(part));
        let length: u64 = payload.iter().map(|part| part.len() as u64).sum();
        let mut header = [0; HEADER_BYTES];
        header[..8].copy_from_slice(&self.magic);
        header[8..12].copy_from_slice(&self.version.to_le_bytes());
        header[12..16].copy_from_slice(&checksum.finalize().to_le_bytes());
        header[16..24].copy_from_slice(&length.to_le_bytes());
        header
    }

    /// The header followed by `payload`.
    pub fn seal(&self, payload: &[u8]) -> Vec<u8> {
        [&self.header(&[payload]), payload].concat()
    }

    /// Checks sealed bytes and returns their payload.
    pub fn unseal<'a>(&self, bytes: &'a [u8]) -> Result<&'a [u8], SealError> {
        let payload = self.unseal_head(bytes)?;
        (HEADER_BYTES + payload.len() == bytes.len()).then_some(payload).ok_or(SealError::Damaged)
    }

    /// Likewise, where more bytes may follow the payload.
    pub fn unseal_head<'a>(&self, bytes: &'a [u8]) -> Result<&'a [u8], SealError> {
        if !bytes.starts_with(&self.magic) {
            return Err(SealError::Foreign(self.name));
        }
        let (header, rest) = bytes.split_at_checked(HEADER_BYTES).ok_or(SealError::Damaged)?;
        let found = u32::from_le_bytes([header[8], header[9], header[10], header[11]]);
        if found > self.version {
            return Err(SealError::TooNew { found, known: self.version });
        }
        let length = usize::try_from(u64::from_le_bytes(header.as_chunks().0[2]));
        let payload =
            length.ok().and_then(|length| rest.get(..length)).ok_or(SealError::Damaged)?;
        if header[12..] != self.header(&[payload])[12..] || found == 0 {
            return Err(SealError::Damaged);
        }
        Ok(payload)
    }
}

/// Writes the concatenation of `parts` to `path`, which holds either its old bytes or all the new
/// ones, whenever the process dies.
pub fn write_atomically(path: &Path, parts: &[&[u8]]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut builder = tempfile::Builder::new();
    // Temporary files are private by default; the result should follow the user's umask.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.prefix(TEMPORARY_PREFIX).tempfile_in(folder)?;
    parts.iter().try_for_each(|part| file.write_all(part))?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

/// How the name of a file starts while [`write_atomically`] is writing it.
pub const TEMPORARY_PREFIX: &str = ".twinbit-partial-";

#[cfg(test)]
mod tests {
    use super::*;

    const FORMAT: Format = Format { name: "sample", magic: *b"TWBTTEST", version: 1 };

    #[test]
    fn every_flipped_byte_and_every_cut_is_noticed() {
        let sealed = FORMAT.seal(b"payload");
        assert_eq!(FORMAT.unseal(&sealed), Ok(&b"payload"[..]));
        for position in 0..sealed.len() {
            let mut damaged = sealed.clone();
            damaged[position] ^= 1;
            assert!(FORMAT.unseal(&damaged).is_err(), "flip at {position}");
            assert!(FORMAT.unseal(&sealed[..position]).is_err(), "cut at {position}");
        }
    }

    #[test]
    fn a_later_version_asks_for_an_upgrade() {
        let sealed = Format { version: 2, ..FORMAT }.seal(b"");
        assert_eq!(FORMAT.unseal(&sealed), Err(SealError::TooNew { found: 2, known: 1 }));
    }
}
