//! Adds up the costs of a strip of codes, each in a lane of its own.

use fearless_simd::prelude::*;

use super::Query;
use crate::blocks::Plane;

/// Vectors of codes in flight: enough independent sums to keep the vector units busy.
pub(super) const STRIP: usize = 4;

/// Asks for the cache line some way past `line`. A scan that also computes gives the hardware too
/// few loads to keep memory busy.
#[inline(always)]
fn fetch_ahead(line: &[u8]) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has the instruction, and it may be given any address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(line.as_ptr().wrapping_add(8 << 10).cast());
    }
    let _ = line;
}

/// The costs of the strip that starts at lane `first`, over one group of planes.
#[inline(always)]
pub(super) fn byte_sums<S: Simd, Q: Query, const FETCH: bool>(
    simd: S,
    terms: &[Q::Term],
    planes: &[Plane],
    first: usize,
) -> [S::u8s; STRIP] {
    let lanes = S::u8s::LEN;
    let mut sums = [S::u8s::splat(simd, 0); STRIP];
    for (term, planes) in terms.iter().zip(planes.chunks(Q::BYTES)) {
        if FETCH {
            for plane in planes {
                plane.0[first..][..STRIP * lanes].chunks(64).for_each(fetch_ahead);
            }
        }
        for (vector, sum) in sums.iter_mut().enumerate() {
            let bytes = [&planes[0], &planes[planes.len() - 1]].map(
                #[inline(always)]
                |plane| S::u8s::from_slice(simd, &plane.0[first + vector * lanes..][..lanes]),
            );
            *sum = Q::add_cost(simd, *sum, term, bytes);
        }
    }
    sums
}

/// The costs of a strip over any number of planes: those of its even lanes, then of its odd ones.
#[inline(always)]
pub(super) fn wide_sums<S: Simd, Q: Query, const FETCH: bool>(
    simd: S,
    query: &Q,
    terms: &[Q::Term],
    planes: &[Plane],
    first: usize,
) -> [[S::u16s; STRIP]; 2] {
    // Two neighbouring byte sums, read as one u16, are even + 256 × odd. Adding those up with
    // wrap-around and taking the odd part out at the end is cheaper than widening each time.
    let mut sums = [[S::u16s::splat(simd, 0); STRIP]; 2];
    let (groups, mut scales) = (planes.chunks_exact(Q::GROUP * Q::BYTES), query.scales());
    let (rest, later_terms) = (groups.remainder(), &terms[groups.len() * Q::GROUP..]);
    for ((planes, terms), scale) in groups.zip(terms.chunks_exact(Q::GROUP)).zip(&mut scales) {
        widen::<S>(&mut sums, byte_sums::<S, Q, FETCH>(simd, terms, planes, first), scale);
    }
    if let ([_, ..], Some(scale)) = (rest, scales.next()) {
        widen::<S>(&mut sums, byte_sums::<S, Q, FETCH>(simd, later_terms, rest, first), scale);
    }
    let [mut even, odd] = sums;
    for vector in 0..STRIP {
        even[vector] -= odd[vector] << 8;
    }
    [even, odd]
}

#[inline(always)]
fn widen<S: Simd>([mixed, odd]: &mut [[S::u16s; STRIP]; 2], bytes: [S::u8s; STRIP], scale: u16) {
    for vector in 0..STRIP {
        let pairs: S::u16s = bytes[vector].bitcast();
        mixed[vector] += pairs * scale;
        odd[vector] += (pairs >> 8) * scale;
    }
}
