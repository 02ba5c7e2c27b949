//! The layout that scans read: blocks of codes, transposed byte by byte.
//!
//! A block holds [`BLOCK`] codes as one [`Plane`] for each byte of a code. A vector load thus
//! brings the same byte of many codes, every lane works on a code of its own, and no sum across
//! lanes is ever needed. Codes of any length are stored without padding.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::Error;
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
        Self { planes: Buffer::default(), code_bytes, len: 0 }
    }

    pub fn block_count(&self) -> usize {
        self.len.div_ceil(BLOCK)
    }

    /// Appends codes, given one after another.
    pub fn extend(&mut self, codes: &[u8]) {
        let code_bytes = self.code_bytes;
        let new_len = self.len + codes.len() / code_bytes;
        let plane_count = new_len.div_ceil(BLOCK) * code_bytes;
        let planes = self.planes.make_room(plane_count - self.planes.len());
        let mut rest = codes;
        while !rest.is_empty() {
            let (start, lane) = (self.len / BLOCK * code_bytes, self.len % BLOCK);
            let codes;
            (codes, rest) = rest.split_at(rest.len().min((BLOCK - lane) * code_bytes));
            planes.resize(start + code_bytes, Plane::zeroed());
            for (byte, plane) in planes[start..].iter_mut().enumerate() {
                for (slot, code) in plane.0[lane..].iter_mut().zip(codes.chunks_exact(code_bytes)) {
                    *slot = code[byte];
                }
            }
            self.len += codes.len() / code_bytes;
        }
    }

    /// Keeps the codes at the positions in `runs`, which must rise.
    pub fn keep(&mut self, runs: &[Range<usize>]) {
        let code_bytes = self.code_bytes;
        let planes = self.planes.make_room(0);
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(planes);
        let offset = |position: usize| position / BLOCK * BLOCK * code_bytes + position % BLOCK;
        let mut len = 0;
        for mut run in runs.iter().cloned() {
            while !run.is_empty() {
                let count = run.len().min(BLOCK - run.start % BLOCK).min(BLOCK - len % BLOCK);
                for plane in (0..code_bytes * BLOCK).step_by(BLOCK) {
                    let from = offset(run.start) + plane;
                    bytes.copy_within(from..from + count, offset(len) + plane);
                }
                (run.start, len) = (run.start + count, len + count);
            }
        }
        planes.truncate(len.div_ceil(BLOCK) * code_bytes);
        // Removed codes must not linger in a saved file.
        planes[len / BLOCK * code_bytes..].iter_mut().for_each(|p| p.0[len % BLOCK..].fill(0));
        self.len = len;
    }

    /// The bytes of the code at `position`.
    pub fn code(&self, position: usize) -> Result<impl Iterator<Item = u8>, Error> {
        let start = position / BLOCK * self.code_bytes;
        let block = start..start + self.code_bytes;
        self.planes.verify_part(block.clone())?;
        Ok(self.planes[block].iter().map(move |plane| plane.0[position % BLOCK]))
    }
}
