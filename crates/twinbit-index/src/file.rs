//! An index on disk. The payload is the index's own memory, so opening it maps it.
//!
//! Eight `u64` (bits, codes, ids, the owner's tag, four zeros), then the blocks, then the ids.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use memmap2::Mmap;
use twinbit_core::sealed::{self, Format, HEADER_BYTES, SealError};

use crate::blocks::{BLOCK, Blocks};
use crate::buffer::Buffer;
use crate::{Error, Index};

const FORMAT: Format = Format { name: "code file", magic: *b"TWBTCODE", version: 1 };

type Fields = [u64; 8];

const _: () = assert!(cfg!(target_endian = "little"), "stored codes are little-endian");

impl Index {
    /// Writes the index to `path` in one step. `tag` is stored with it, for the owner to say
    /// which model made the codes.
    pub fn save(&self, path: &Path, tag: u64) -> Result<(), Error> {
        let fields: Fields =
            [self.bits as u64, self.len() as u64, self.ids.len() as u64, tag, 0, 0, 0, 0];
        let fields = bytemuck::bytes_of(&fields);
        let planes = bytemuck::cast_slice(&self.blocks.planes);
        let ids = bytemuck::cast_slice(&self.ids);
        let header = FORMAT.header(&[fields, planes, ids]);
        sealed::write_atomically(path, &[&header, fields, planes, ids])
            .map_err(|source| Error::Io { path: path.into(), source })
    }

    /// Maps a saved index, verifies it, and returns it with its tag.
    pub fn open(path: &Path) -> Result<(Self, u64), Error> {
        // SAFETY: the file must not change while it is mapped. `save` never writes into an
        // existing file: it renames a new one over it.
        let map = File::open(path).and_then(|file| unsafe { Mmap::map(&file) });
        let map = map.map_err(|source| Error::Io { path: path.into(), source })?;
        FORMAT
            .unseal(&map)
            .map(drop)
            .and_then(|()| Self::from_map(Arc::new(map)).ok_or(SealError::Damaged))
            .map_err(|source| Error::File { path: path.into(), source })
    }

    fn from_map(map: Arc<Mmap>) -> Option<(Self, u64)> {
        let planes_start = HEADER_BYTES + size_of::<Fields>();
        let [bits, len, id_count, tag, ..]: Fields =
            bytemuck::pod_read_unaligned(map.get(HEADER_BYTES..planes_start)?);
        let empty = Self::new(bits.try_into().ok()?).ok()?;
        let ids_are_whole = id_count == 0 || id_count == len;
        let len = u32::try_from(len).ok().filter(|_| ids_are_whole)? as usize;
        let planes_end = planes_start + len.next_multiple_of(BLOCK) * empty.blocks.code_bytes;
        if map.len() != planes_end + id_count as usize * size_of::<u64>() {
            return None;
        }
        let planes = Buffer::Mapped(map.clone(), planes_start..planes_end);
        let ids = Buffer::Mapped(map.clone(), planes_end..map.len());
        Some((Self { blocks: Blocks { planes, len, ..empty.blocks }, ids, ..empty }, tag))
    }
}
