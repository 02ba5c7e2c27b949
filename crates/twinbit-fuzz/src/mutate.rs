//! Small changes to a file, aimed at lengths, counts and punctuation.

use fastrand::Rng;

#[rustfmt::skip]
const TOKENS: &[&str] = &[
    "\"", "\"\"", ",", ";", "\t", "|", "\n", "\r", "\r\n", " ", "#", "\u{feff}", "é", "\u{2028}", "-",
    ".", "e39", "nan", "0", "1", "-1", "4294967296", "18446744073709551615", "[", "]", "{", "}", "(",
    ")", ":", "null", "image", "label", "text", "id", "a.jpg",
];

/// A changed copy of one of `corpus`, which is not empty.
pub fn mutant(corpus: &[Vec<u8>], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = corpus[rng.usize(..corpus.len())].clone();
    for _ in 0..1 << rng.u8(..3) {
        let start = rng.usize(..=bytes.len());
        let span = start..bytes.len().min(start + rng.usize(1..=32));
        match rng.u8(..16) {
            0 => bytes.truncate(start),
            1 => drop(bytes.drain(span)),
            2 => drop(bytes.splice(start..start, bytes[span].repeat(rng.usize(1..8)))),
            3 => {
                let other = &corpus[rng.usize(..corpus.len())];
                let piece = other[rng.usize(..=other.len())..].iter().take(rng.usize(..200));
                drop(bytes.splice(span, piece.copied()));
            }
            4..=6 => drop(bytes.splice(start..start, TOKENS[rng.usize(..TOKENS.len())].bytes())),
            7 => overwrite(&mut bytes, start, TOKENS[rng.usize(..TOKENS.len())].as_bytes()),
            8..=9 => overwrite(&mut bytes, start, &[rng.u8(..)]),
            10..=11 => bytes.get_mut(start).into_iter().for_each(|byte| *byte ^= 1 << rng.u8(..8)),
            _ => {
                let number = edge_number(rng);
                // Fields mostly lie at a multiple of their size.
                let start = if rng.bool() { start - start % number.len() } else { start };
                overwrite(&mut bytes, start, &number);
            }
        }
    }
    bytes
}

fn overwrite(bytes: &mut [u8], start: usize, with: &[u8]) {
    bytes[start..].iter_mut().zip(with).for_each(|(byte, new)| *byte = *new);
}

/// A number at or next to a power of two, in one to eight bytes of either order.
fn edge_number(rng: &mut Rng) -> Vec<u8> {
    let size = 1 << rng.u8(..4);
    let power = 1_u128 << rng.usize(..=8 * size);
    let mut bytes = (power + rng.u128(..3) - 1).to_le_bytes()[..size].to_vec();
    if rng.u8(..4) == 0 {
        bytes.reverse();
    }
    bytes
}
