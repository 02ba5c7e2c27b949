//! What has been converted from a model's files before, kept in the cache. Converting takes about a
//! second, and a search from the shell should not.

use std::fs::{self, File};
use std::ops::Deref;
use std::path::Path;

use memmap2::Mmap;
use twinbit_core::sealed::{self, Format, HEADER_BYTES};

use super::hub;
use crate::Error;

const FORMAT: Format = Format { name: "converted model part", magic: *b"TWBTPART", version: 1 };
/// Converting fewer bytes than this is as quick as opening a file.
const MIN_SOURCE_BYTES: usize = 1 << 20;

/// Bytes that are aligned for `u32`.
pub enum Part {
    Mapped(Mmap),
    Fresh(Vec<u32>),
}

impl Deref for Part {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        match self {
            Self::Mapped(map) => bytemuck::cast_slice(&map[HEADER_BYTES..]),
            Self::Fresh(words) => words,
        }
    }
}

/// The part `name` of the source with this fingerprint. A stored one that is missing or damaged is
/// converted again, and a cache that cannot be written costs only time.
pub fn part(
    fingerprint: u64,
    name: &str,
    source_bytes: usize,
    convert: impl FnOnce() -> Result<Vec<u32>, Error>,
) -> Result<Part, Error> {
    let Some(cache) = hub::cache_folder().filter(|_| source_bytes >= MIN_SOURCE_BYTES) else {
        return convert().map(Part::Fresh);
    };
    let folder = format!("converted/{fingerprint:016x}-{}", FORMAT.version);
    stored(&cache.join(folder), name, convert)
}

fn stored(
    folder: &Path,
    name: &str,
    convert: impl FnOnce() -> Result<Vec<u32>, Error>,
) -> Result<Part, Error> {
    let path = folder.join(name);
    // SAFETY: the file must not change while it is mapped. It is only ever replaced by renaming.
    let map = File::open(&path).and_then(|file| unsafe { Mmap::map(&file) });
    if let Ok(map) = map
        && FORMAT.unseal(&map).is_ok_and(|payload| payload.len().is_multiple_of(4))
    {
        return Ok(Part::Mapped(map));
    }
    let words = convert()?;
    let payload = bytemuck::cast_slice(&words);
    let _ = fs::create_dir_all(folder)
        .and_then(|()| sealed::write_atomically(&path, &[&FORMAT.header(&[payload]), payload]));
    Ok(Part::Fresh(words))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_is_converted_again_only_when_it_is_damaged() {
        let folder = tempfile::tempdir().unwrap();
        let get = |folder: &Path, fresh| stored(folder, "part", || Ok(vec![fresh])).unwrap()[0];
        assert_eq!([get(folder.path(), 1), get(folder.path(), 2)], [1, 1]);
        let path = folder.path().join("part");
        let mut bytes = fs::read(&path).unwrap();
        bytes[HEADER_BYTES] ^= 4;
        fs::write(&path, bytes).unwrap();
        assert_eq!([get(folder.path(), 3), get(folder.path(), 4)], [3, 3]);
        assert_eq!(get(&path.join("no folder"), 5), 5);
    }
}
