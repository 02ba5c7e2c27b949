//! Hamming queries: a byte costs its differing bits, and the cost is the rank.

use fearless_simd::prelude::*;

use super::Query;

pub(crate) struct HammingQuery {
    /// Each byte four times over, since x86 broadcasts 32 bits from memory for free.
    bytes: Vec<u32>,
}

impl HammingQuery {
    pub fn new(code: &[u8]) -> Self {
        Self { bytes: code.iter().map(|&byte| u32::from_ne_bytes([byte; 4])).collect() }
    }
}

impl Query for HammingQuery {
    type Term = u32;
    const TERMS_PER_BYTE: usize = u8::MAX as usize / 8;

    #[inline(always)]
    fn terms(&self) -> &[u32] {
        &self.bytes
    }

    #[inline(always)]
    fn cost<S: Simd>(simd: S, term: &u32, bytes: S::u8s) -> S::u8s {
        (bytes ^ S::u32s::splat(simd, *term).to_bytes()).count_ones()
    }

    #[inline(always)]
    fn rank(&self, cost: u16, _code: impl Iterator<Item = u8>) -> u32 {
        cost.into()
    }

    fn cost_limit(&self, rank: u32) -> Option<u16> {
        (rank as u16).checked_sub(1)
    }
}
