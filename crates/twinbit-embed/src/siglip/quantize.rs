//! Rounds rows to 8 bits, each with a step of its own.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

/// The size of each row's step, and then the rows in 8 bits.
pub fn quantize_weights(weights: &[f32], inputs: usize) -> Vec<u32> {
    let outputs = weights.len() / inputs;
    let mut words = vec![0u32; outputs + weights.len().div_ceil(4)];
    let (scales, bytes) = words.split_at_mut(outputs);
    let bytes = bytemuck::cast_slice_mut(bytes).chunks_mut(inputs);
    let mut row = vec![0.0; inputs];
    for ((weights, bytes), scale) in weights.chunks(inputs).zip(bytes).zip(scales) {
        row.copy_from_slice(weights);
        *scale = quantize(&mut row, bytes, 0).to_bits();
    }
    words
}

/// Rotates `row`, rounds it to −127..=127 plus `zero_point`, and returns the size of one step.
pub fn quantize(row: &mut [f32], bytes: &mut [u8], zero_point: u8) -> f32 {
    dispatch!(Level::new(), simd => {
        spread_outliers(simd, row);
        // The bits of non-negative floats order as the floats do, and integer maxima vectorise.
        let largest = f32::from_bits(row.iter().fold(0, |max, x| x.abs().to_bits().max(max)));
        let step = (largest / 127.0).max(f32::MIN_POSITIVE);
        let inverse = step.recip();
        // Adding 1.5 × 2²³ rounds to an integer and leaves it in the lowest bits.
        let rounder = 12_582_912.0 + f32::from(zero_point);
        for (byte, value) in bytes.iter_mut().zip(row) {
            *byte = (*value * inverse + rounder).to_bits() as u8;
        }
        step
    })
}

/// Mixes groups of 16 values with an orthonormal Hadamard matrix. A transformer has a few huge
/// channels, which would leave few steps for all others. Inputs and weights get the same rotation,
/// so their products do not change.
#[inline(always)]
fn spread_outliers<S: Simd>(simd: S, row: &mut [f32]) {
    for block in row.as_chunks_mut::<16>().0.as_chunks_mut::<16>().0 {
        let mut v = [f32x16::splat(simd, 0.0); 16];
        for i in 0..16 {
            v[i] = f32x16::load_array_ref(simd, &block[i]) * 0.25;
        }
        for _ in 0..4 {
            let before = v;
            for i in 0..8 {
                v[i] = before[2 * i] + before[2 * i + 1];
                v[i + 8] = before[2 * i] - before[2 * i + 1];
            }
        }
        for i in 0..16 {
            v[i].store_array(&mut block[i]);
        }
    }
}
