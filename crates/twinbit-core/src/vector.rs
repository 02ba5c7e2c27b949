//! Arithmetic on single vectors.

/// The dot product. Its order of summation is fixed, so every CPU gives the same result.
#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    // Independent sums let the compiler use vector instructions.
    const LANES: usize = 16;
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// The cosine of the angle between two vectors, or zero if either is zero.
pub fn cosine(a: &[f32], b: &[f32]) -> f32 {
    let lengths = dot(a, a).sqrt() * dot(b, b).sqrt();
    if lengths > 0.0 { dot(a, b) / lengths } else { 0.0 }
}

/// Scales a vector to unit length. A zero vector stays zero.
pub fn normalize(vector: &mut [f32]) {
    let length = dot(vector, vector).sqrt();
    if length > 0.0 {
        vector.iter_mut().for_each(|value| *value /= length);
    }
}

/// As [`normalize`], for finite values of any size, whose squares may not fit an `f32`.
pub fn normalize_any(vector: &mut [f32]) {
    if !dot(vector, vector).is_normal() {
        let largest = vector.iter().fold(f32::MIN_POSITIVE, |largest, x| largest.max(x.abs()));
        vector.iter_mut().for_each(|value| *value /= largest);
    }
    normalize(vector);
}

/// Whether all values are zero. An Embedder gives such a vector to an item without features.
pub fn is_zero(vector: &[f32]) -> bool {
    vector.iter().all(|&value| value == 0.0)
}

/// Adds `factor` times `other` to `target`.
#[inline(always)]
pub fn add_scaled(target: &mut [f32], factor: f32, other: &[f32]) {
    target.iter_mut().zip(other).for_each(|(target, other)| *target += factor * other);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dot_covers_every_length() {
        for length in 0..40 {
            let values: Vec<f32> = (0..length).map(|i| i as f32).collect();
            assert_eq!(dot(&values, &values), values.iter().map(|x| x * x).sum::<f32>());
        }
    }

    #[test]
    fn huge_and_tiny_vectors_keep_their_direction() {
        for scale in [1e30, 1e-30] {
            let mut vector = [3.0 * scale, -4.0 * scale];
            normalize_any(&mut vector);
            assert!((vector[0] - 0.6).abs() < 1e-6 && (vector[1] + 0.8).abs() < 1e-6);
        }
    }

    #[test]
    fn zero_vectors_give_no_nan() {
        let mut zero = [0.0; 3];
        normalize(&mut zero);
        assert_eq!(zero, [0.0; 3]);
        assert_eq!(cosine(&zero, &[1.0, 2.0, 3.0]), 0.0);
    }
}
