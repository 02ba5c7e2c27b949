//! Tables that turn two bytes of a code into their cost, in a few shuffles.
//!
//! An AVX-512 shuffle reads six bits of an index, so three tables do: one for the low six bits of
//! each byte, and one for the four bits left. Other shuffles read four bits, and need four tables.

use fearless_simd::{prelude::*, u8x16, u16x8};

/// A bit's loss is given in this many parts of a step.
pub(super) const PARTS: f32 = 256.0;
/// Two entries must add up within a byte.
const MAX_LOSS: u16 = u16::MAX / 2;

/// What each bit of two bytes loses in one state. The first byte's lowest bit comes first.
type Losses = [u16; 16];

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Tables([[u8; 64]; 3]);

impl Tables {
    /// How many entries make up a cost. Each of them was rounded down.
    #[inline(always)]
    pub fn look_ups<S: Simd>() -> usize {
        if is_wide::<S>() { 3 } else { 4 }
    }

    /// Only the instruction set `S` can read these tables.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, if_clear: &Losses, if_set: &Losses) -> Self {
        let (losses, mut tables) = ([if_clear, if_set], [[0; 64]; 3]);
        if is_wide::<S>() {
            fill::<S, S::u16s>(simd, &mut tables[0], losses, &[0, 1, 2, 3, 4, 5]);
            fill::<S, S::u16s>(simd, &mut tables[1], losses, &[8, 9, 10, 11, 12, 13]);
            fill::<S, S::u16s>(simd, &mut tables[2], losses, &[6, 7, 14, 15]);
        } else {
            for (first, table) in (0..).step_by(4).zip(tables[0].chunks_exact_mut(16)) {
                fill::<S, u16x8<S>>(simd, table, losses, &[first, first + 1, first + 2, first + 3]);
            }
        }
        Self(tables)
    }

    /// `sums` plus the cost of each pair of bytes, up to 255.
    #[inline(always)]
    pub fn add_cost<S: Simd>(&self, simd: S, sums: S::u8s, [first, second]: [S::u8s; 2]) -> S::u8s {
        if is_wide::<S>() {
            let table = |number: usize| S::u8s::from_slice(simd, &self.0[number][..S::u8s::LEN]);
            // Whatever the shifts bring in from neighbouring lanes lands in bits that do not count.
            let (low, high): (S::u16s, S::u16s) = (first.bitcast(), second.bitcast());
            let tops = ((low >> 2) & 0x3f3f | high & 0xc0c0) >> 4;
            sums.saturating_add(table(0).swizzle_dyn(first) + table(1).swizzle_dyn(second))
                .saturating_add(table(2).swizzle_dyn(tops.to_bytes()))
        } else {
            let tables = self.0[0].as_chunks().0;
            sums.saturating_add(nibble_costs(simd, [&tables[0], &tables[1]], first))
                .saturating_add(nibble_costs(simd, [&tables[2], &tables[3]], second))
        }
    }
}

#[inline(always)]
fn is_wide<S: Simd>() -> bool {
    S::u8s::LEN == 64
}

#[inline(always)]
fn nibble_costs<S: Simd>(simd: S, [low, high]: [&[u8; 16]; 2], bytes: S::u8s) -> S::u8s {
    let low = S::u8s::block_splat(u8x16::load_array_ref(simd, low));
    let high = S::u8s::block_splat(u8x16::load_array_ref(simd, high));
    high.swizzle_dyn_within_blocks(bytes >> 4) + low.swizzle_dyn_within_blocks(bytes & 0xf)
}

/// Writes the whole steps lost by each state of `bits`, which are the low bits of an index. A lane
/// of `V` makes two neighbouring entries.
#[inline(always)]
fn fill<S: Simd, V: SimdInt<S, Element = u16>>(
    simd: S,
    table: &mut [u8],
    [if_clear, if_set]: [&Losses; 2],
    bits: &[usize],
) {
    let mut losses = V::splat(simd, 0);
    for (&bit, has_bit) in bits[1..].iter().zip(&LANE_BITS) {
        let has_bit = V::from_slice(simd, &has_bit[..V::LEN]);
        losses = losses.saturating_add(has_bit & if_set[bit] | !has_bit & if_clear[bit]);
    }
    let even = losses.saturating_add(if_clear[bits[0]]).min(MAX_LOSS);
    let odd = losses.saturating_add(if_set[bits[0]]).min(MAX_LOSS);
    table.copy_from_slice(bytemuck::cast_slice((even >> 8 | odd & 0xff00).as_slice()));
}

/// For each bit of a lane's number, all ones in the lanes that have it.
const LANE_BITS: [[u16; 32]; 5] = {
    let mut masks = [[0; 32]; 5];
    let mut at = 0;
    while at < 5 * 32 {
        masks[at / 32][at % 32] = u16::MAX * ((at % 32) >> (at / 32) & 1) as u16;
        at += 1;
    }
    masks
};
