//! The first MATLAB releases with `-v7.3` say where an array lies in versions 1 and 2 of HDF5's
//! layout message. The HDF5 reader knows only later ones, so they are rewritten as it reads them.

use hdf5_pure::{FormatError, Source};

/// A message's type, length and flags, in a version 1 object header.
const MESSAGE_HEAD: usize = 8;
const LAYOUT_TYPE: [u8; 2] = [8, 0];
const COMPACT: u8 = 0;
const CONTIGUOUS: u8 = 1;
const CHUNKED: u8 = 2;
const ADDRESS_BYTES: usize = 8;

/// A file whose layout messages all have version 3 or later.
pub struct Modernised<S>(pub S);

impl<S: Source> Source for Modernised<S> {
    fn len(&self) -> u64 {
        self.0.len()
    }

    fn read_at(&self, offset: u64, target: &mut [u8]) -> Result<(), FormatError> {
        self.0.read_at(offset, target)
    }

    fn read_metadata_at(&self, offset: u64, length: usize) -> Result<Vec<u8>, FormatError> {
        let bytes = self.0.read_metadata_at(offset, length)?;
        Ok(modernise_messages(&bytes).unwrap_or(bytes))
    }
}

/// `None` unless `block` is a run of whole messages, which the other metadata is not.
fn modernise_messages(mut block: &[u8]) -> Option<Vec<u8>> {
    let mut modern = Vec::new();
    while !block.is_empty() {
        let (head, rest) = block.split_first_chunk::<MESSAGE_HEAD>()?;
        let (body, rest) = rest.split_at_checked(u16::from_le_bytes([head[2], head[3]]).into())?;
        let rewritten = (head[..2] == LAYOUT_TYPE).then(|| modernise_layout(body)).flatten();
        modern.extend(head);
        modern.extend(rewritten.as_deref().unwrap_or(body));
        block = rest;
    }
    Some(modern)
}

/// Version 3 of an early message, which is never longer.
fn modernise_layout(early: &[u8]) -> Option<Vec<u8>> {
    let (&[1 | 2, rank, class, ..], rest) = early.split_first_chunk::<8>()? else { return None };
    let (address, rest) =
        rest.split_at_checked(if class == COMPACT { 0 } else { ADDRESS_BYTES })?;
    // The last of these is the size of a value.
    let (dimensions, rest) = rest.split_at_checked(4 * usize::from(rank))?;
    let mut modern = match class {
        COMPACT => [&[3, class], rest.get(..2)?, rest.get(4..)?].concat(),
        CONTIGUOUS => {
            let mut sizes = dimensions.as_chunks().0.iter().map(|&size| u32::from_le_bytes(size));
            let bytes = sizes.try_fold(1_u64, |bytes, size| bytes.checked_mul(size.into()))?;
            [&[3, class], address, &bytes.to_le_bytes()].concat()
        }
        CHUNKED => [&[3, class, rank], address, dimensions].concat(),
        _ => return None,
    };
    modern.resize(early.len(), 0);
    Some(modern)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn early_layouts_become_version_3() {
        let (address, sizes) = (&[0, 14, 0, 0, 0, 0, 0, 0][..], &[9, 0, 0, 0, 8, 0, 0, 0][..]);
        let message = |parts: &[&[u8]]| {
            let mut message = [&[8, 0, 24, 0, 1, 0, 0, 0], &parts.concat()[..]].concat();
            message.resize(32, 0);
            message
        };
        type Parts<'a> = &'a [&'a [u8]];
        let cases: [(Parts, Parts); 3] = [
            (&[&[2, 2, 1, 0, 0, 0, 0, 0], address, sizes], &[&[3, 1], address, &[72]]),
            (&[&[1, 2, 2, 0, 0, 0, 0, 0], address, sizes], &[&[3, 2, 2], address, sizes]),
            (&[&[2, 2, 0, 0, 0, 0, 0, 0], sizes, &[2, 0, 0, 0, 7, 7]], &[&[3, 0, 2, 0, 7, 7]]),
        ];
        for (early, modern) in cases {
            assert_eq!(modernise_messages(&message(early)), Some(message(modern)));
            assert_eq!(modernise_messages(&message(modern)), Some(message(modern)));
        }
        assert_eq!(modernise_messages(b"TREE\0\0\x01\0"), None);
    }
}
