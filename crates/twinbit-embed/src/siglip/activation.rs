//! GELU and the softmax's exponentials, to about four digits. Their results are rounded to 8 bits
//! next, so the library's exact versions would only take longer.

use fearless_simd::{Level, dispatch};

/// 2ˣ, with a relative error under 10⁻⁵. Arguments are clamped to ±100.
#[inline(always)]
fn exp2(x: f32) -> f32 {
    // Adding 1.5 × 2²³ rounds to an integer and leaves it in the lowest bits.
    const ROUNDER: f32 = 12_582_912.0;
    let x = x.clamp(-100.0, 100.0);
    let shifted = x + ROUNDER;
    let f = x - (shifted - ROUNDER);
    let power =
        1.0 + f * (0.693_124_2 + f * (0.240_240_99 + f * (0.055_906_42 + f * 0.009_582_85)));
    power * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

/// x ← x σ(2 √(2/π) (x + 0.044715 x³)), which is GELU's tanh form.
pub fn gelu(row: &mut [f32]) {
    const LINEAR: f32 = -1.595_769_2 * std::f32::consts::LOG2_E;
    const CUBIC: f32 = LINEAR * 0.044_715;
    dispatch!(Level::new(), _ => for x in row {
        *x /= 1.0 + exp2(*x * (LINEAR + CUBIC * *x * *x));
    });
}

/// Turns each row of scores s into weights × 2^(s − max s), and writes 1 / their sum to `inverses`.
pub fn exponentiate(scores: &mut [f32], weights: &[f32], inverses: &mut Vec<f32>) {
    const LANES: usize = 16;
    #[inline(always)]
    fn fold(row: &[f32], start: f32, join: impl Fn(f32, f32) -> f32) -> f32 {
        let (vectors, rest) = row.as_chunks::<LANES>();
        let mut lanes = [start; LANES];
        for vector in vectors {
            lanes = std::array::from_fn(|lane| join(lanes[lane], vector[lane]));
        }
        for width in [8, 4, 2, 1] {
            (0..width).for_each(|lane| lanes[lane] = join(lanes[lane], lanes[lane + width]));
        }
        rest.iter().fold(lanes[0], |all, &x| join(all, x))
    }
    inverses.resize(scores.len() / weights.len(), 0.0);
    dispatch!(Level::new(), _ => for (row, inverse) in scores.chunks_mut(weights.len()).zip(inverses) {
        let top = fold(row, f32::MIN, |a, b| if a > b { a } else { b });
        for (score, weight) in row.iter_mut().zip(weights) {
            *score = exp2(*score - top) * weight;
        }
        *inverse = fold(row, 0.0, |a, b| a + b).recip();
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_match_the_plain_formulas() {
        let inputs: Vec<f32> = (-3000..3000).map(|x| (x as f32 / 500.0).powi(3)).collect();
        let mut fast = inputs.clone();
        gelu(&mut fast);
        for (x, fast) in inputs.iter().zip(fast) {
            let plain = 0.5 * x * (1.0 + (0.797_884_6 * (x + 0.044_715 * x.powi(3))).tanh());
            assert!((fast - plain).abs() <= 1e-5 * x.abs(), "GELU of {x}");
        }

        let weights: Vec<f32> = (1..=40).map(|weight| weight as f32).collect();
        let (mut fast, mut inverses) = (inputs.clone(), Vec::new());
        exponentiate(&mut fast, &weights, &mut inverses);
        for ((row, fast), inverse) in inputs.chunks(40).zip(fast.chunks(40)).zip(inverses) {
            let term = |at: usize| f64::from(weights[at]) * f64::from(row[at]).exp2();
            let sum: f64 = (0..40).map(term).sum();
            assert!(
                (0..40).all(|at| (f64::from(fast[at] * inverse) - term(at) / sum).abs() < 1e-5)
            );
        }
    }
}
