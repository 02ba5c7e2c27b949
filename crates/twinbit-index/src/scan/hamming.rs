//! Hamming queries: a byte costs its differing bits, and the cost is the rank.

use fearless_simd::prelude::*;

use super::Query;
use crate::blocks::Plane;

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
    const BYTES: usize = 1;
    const GROUP: usize = 16;

    #[inline(always)]
    fn terms(&self) -> &[u32] {
        &self.bytes
    }

    #[inline(always)]
    fn add_cost<S: Simd>(simd: S, sums: S::u8s, term: &u32, [bytes, _]: [S::u8s; 2]) -> S::u8s {
        sums + (bytes ^ S::u32s::splat(simd, *term).to_bytes()).count_ones()
    }

    #[inline(always)]
    fn scales(&self) -> impl Iterator<Item = u16> {
        std::iter::repeat(1)
    }

    #[inline(always)]
    fn rank<S: Simd>(&self, _simd: S, cost: u16, _block: &[Plane], _lane: usize) -> u32 {
        cost.into()
    }

    fn likely_rank(&self, cost: u16) -> u32 {
        cost.into()
    }

    fn cost_limit(&self, rank: u32) -> Option<u16> {
        Some(rank.try_into().unwrap_or(u16::MAX))
    }
}
