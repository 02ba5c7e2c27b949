//! An index on disk. The file holds the index's own memory, so opening it maps it.
//!
//! A sealed head holds eight `u64` and a checksum for each piece of the body. The body is the
//! blocks, then the ids. A piece is verified when it is first read, so opening reads only the head.

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bytemuck::{Pod, Zeroable};
use memmap2::Mmap;
use rayon::prelude::*;
use twinbit_core::sealed::{self, Format, HEADER_BYTES, SealError};

use crate::blocks::{BLOCK, Blocks};
use crate::buffer::Buffer;
use crate::ids::Ids;
use crate::{Error, Index};

const FORMAT: Format = Format { name: "code file", magic: *b"TWBTCODE", version: 1 };
/// The bytes of the body that one checksum covers.
const PIECE: usize = 1 << 20;
/// Checksums are padded to a multiple of this, so that the body starts on a cache line.
const CHECKSUMS_PER_LINE: usize = 16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Fields {
    bits: u64,
    codes: u64,
    /// 0 where ids are positions, and else the number of codes.
    ids: u64,
    tag: u64,
    unordered: u64,
    has_highest_id: u64,
    highest_id: u64,
    reserved: u64,
}

const _: () = assert!(cfg!(target_endian = "little"), "stored codes are little-endian");

impl Index {
    /// Writes the index to `path` in one step. `tag` is stored with it, for the owner to say
    /// which model made the codes.
    pub fn save(&self, path: &Path, tag: u64) -> Result<(), Error> {
        let (head, body) = self.stored(tag)?;
        sealed::write_atomically(path, &[&head, body[0], body[1]])
            .map_err(|source| Error::Io { path: path.into(), source })
    }

    /// What [`save`](Self::save) would write.
    pub fn to_bytes(&self, tag: u64) -> Result<Vec<u8>, Error> {
        let (head, body) = self.stored(tag)?;
        Ok([&head, body[0], body[1]].concat())
    }

    /// Maps a saved index, and returns it with its tag. Damage to the codes is reported by the
    /// first call that reads them.
    pub fn open(path: &Path) -> Result<(Self, u64), Error> {
        // SAFETY: the file must not change while it is mapped. `save` never writes into an
        // existing file: it renames a new one over it.
        Self::from_map(File::open(path).and_then(|file| unsafe { Mmap::map(&file) }), path)
    }

    /// Whether a file that starts with these bytes claims to be an index.
    pub fn is_saved(start: &[u8]) -> bool {
        start.starts_with(&FORMAT.magic)
    }

    /// Undoes [`to_bytes`](Self::to_bytes).
    pub fn from_bytes(bytes: &[u8]) -> Result<(Self, u64), Error> {
        let map = memmap2::MmapMut::map_anon(bytes.len()).and_then(|mut map| {
            map.copy_from_slice(bytes);
            map.make_read_only()
        });
        Self::from_map(map, Path::new("the stored index"))
    }

    fn stored(&self, tag: u64) -> Result<(Vec<u8>, [&[u8]; 2]), Error> {
        self.verify()?;
        let fields = Fields {
            bits: self.bits as u64,
            codes: self.len() as u64,
            ids: self.ids.listed.len() as u64,
            tag,
            unordered: self.ids.unordered.into(),
            has_highest_id: self.ids.highest.is_some().into(),
            highest_id: self.ids.highest.unwrap_or(0),
            reserved: 0,
        };
        let body: [&[u8]; 2] =
            [bytemuck::cast_slice(&self.blocks.planes), bytemuck::cast_slice(&self.ids.listed)];
        let mut checksums: Vec<u32> =
            body.iter().flat_map(|part| part.chunks(PIECE)).map(crc32fast::hash).collect();
        checksums.resize(checksums.len().next_multiple_of(CHECKSUMS_PER_LINE), 0);
        let head = [bytemuck::bytes_of(&fields), bytemuck::cast_slice(&checksums)].concat();
        Ok((FORMAT.seal(&head), body))
    }

    fn from_map(map: std::io::Result<Mmap>, path: &Path) -> Result<(Self, u64), Error> {
        let map = Arc::new(map.map_err(|source| Error::Io { path: path.into(), source })?);
        FORMAT
            .unseal_head(&map)
            .and_then(|head| Self::from_head(head, &map, path).ok_or(SealError::Damaged))
            .map_err(|source| Error::File { path: path.into(), source })
    }

    fn from_head(head: &[u8], map: &Arc<Mmap>, path: &Path) -> Option<(Self, u64)> {
        let (fields, checksums) = head.split_at_checked(size_of::<Fields>())?;
        let fields: Fields = bytemuck::pod_read_unaligned(fields);
        let empty = Self::new(fields.bits.try_into().ok()?).ok()?;
        let len = u32::try_from(fields.codes).ok()? as usize;
        let id_count = [0, len].into_iter().find(|&count| count as u64 == fields.ids)?;
        let sizes = [len.next_multiple_of(BLOCK) * empty.blocks.code_bytes, id_count * 8];
        let pieces = sizes.map(|size| size.div_ceil(PIECE));
        let checksums: &[u32] = bytemuck::try_cast_slice(checksums).ok()?;
        let start = HEADER_BYTES + head.len();
        if checksums.len() != (pieces[0] + pieces[1]).next_multiple_of(CHECKSUMS_PER_LINE)
            || map.len() != start + sizes[0] + sizes[1]
        {
            return None;
        }
        let part = |range, checksums: &[u32]| {
            let pieces = checksums.iter().map(|&checksum| (checksum, false.into())).collect();
            let (map, path, all_sound) = (map.clone(), path.into(), false.into());
            Arc::new(Mapping { map, range, path, pieces, all_sound })
        };
        let planes = Buffer::Mapped(part(start..start + sizes[0], &checksums[..pieces[0]]));
        let ids = part(start + sizes[0]..map.len(), &checksums[pieces[0]..][..pieces[1]]);
        let highest = (fields.has_highest_id != 0).then_some(fields.highest_id);
        let ids = Ids::new(Buffer::Mapped(ids), fields.unordered != 0 && id_count > 0, highest);
        Some((Self { blocks: Blocks { planes, len, ..empty.blocks }, ids, ..empty }, fields.tag))
    }
}

/// The blocks or the ids of a mapped file.
pub(crate) struct Mapping {
    map: Arc<Mmap>,
    range: Range<usize>,
    path: PathBuf,
    /// Each piece's checksum, and whether it has been found right.
    pieces: Vec<(u32, AtomicBool)>,
    all_sound: AtomicBool,
}

impl Mapping {
    pub fn bytes(&self) -> &[u8] {
        &self.map[self.range.clone()]
    }

    pub fn is_verified(&self) -> bool {
        self.all_sound.load(Relaxed)
    }

    /// Checks the pieces that hold these of the [bytes](Self::bytes), each only once.
    pub fn verify(&self, bytes: Range<usize>) -> Result<(), Error> {
        if self.is_verified() {
            return Ok(());
        }
        let is_sound = |number: usize| {
            let (checksum, sound) = &self.pieces[number];
            if !sound.load(Relaxed) {
                let piece = self.bytes().chunks(PIECE).nth(number);
                sound.store(piece.map(crc32fast::hash) == Some(*checksum), Relaxed);
            }
            sound.load(Relaxed)
        };
        let mut numbers = bytes.start / PIECE..bytes.end.div_ceil(PIECE);
        let whole = numbers.len() == self.pieces.len();
        let few = numbers.len() <= 2;
        if !(if few { numbers.all(is_sound) } else { numbers.into_par_iter().all(is_sound) }) {
            return Err(Error::File { path: self.path.clone(), source: SealError::Damaged });
        }
        self.all_sound.fetch_or(whole, Relaxed);
        Ok(())
    }
}
