//! The layout that scans read: blocks of codes, transposed byte by byte.
//!
//! A block holds [`BLOCK`] codes as one [`Plane`] for each byte of a code. A vector load thus
//! brings the same byte of many codes, every lane works on a code of its own, and no sum across
//! lanes is ever needed. Codes of any length are stored without padding.

use bytemuck::{Pod, Zeroable};

use crate::buffer::Buffer;

/// Codes in a block: four vectors of the widest kind.
pub(crate) const BLOCK: usize = 256;

/// One byte of each code in a block.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Plane(pub [u8; BLOCK]);

#[derive(Clone)]
pub(crate) struct Blocks {
    pub planes: Buffer<Plane>,
    pub code_bytes: usize,
    /// The number of codes. The rest of the last block is zeros.
    pub len: usize,
}

impl Blocks {
    pub fn new(code_bytes: usize) -> Self {
        Self { planes: Buffer::Owned(Vec::new()), code_bytes, len: 0 }
    }

    pub fn block_count(&self) -> usize {
        self.len.div_ceil(BLOCK)
    }

    /// Appends codes, given one after another.
    pub fn extend(&mut self, codes: &[u8]) {
        let code_bytes = self.code_bytes;
        let new_len = self.len + codes.len() / code_bytes;
        let planes = self.planes.to_mut();
        planes.resize(new_len.div_ceil(BLOCK) * code_bytes, Plane::zeroed());
        for (position, code) in (self.len..).zip(codes.chunks_exact(code_bytes)) {
            for (plane, &byte) in planes[position / BLOCK * code_bytes..].iter_mut().zip(code) {
                plane.0[position % BLOCK] = byte;
            }
        }
        self.len = new_len;
    }

    /// The bytes of the code at `position`.
    pub fn code(&self, position: usize) -> impl Iterator<Item = u8> {
        let block = &self.planes[position / BLOCK * self.code_bytes..][..self.code_bytes];
        block.iter().map(move |plane| plane.0[position % BLOCK])
    }
}
