//! Merges tokens that have become nearly the same.
//!
//! A text is padded to 64 tokens and has no mask, so most of the work goes to padding, whose tokens
//! soon differ very little. A merged token stands for all its parts in attention, by its size.
//!
//! With weights wᵢ (the attention that a token gets) and normalised tokens fᵢ, merging i and j loses
//! |fᵢ − fⱼ|² wᵢ wⱼ / (wᵢ + wⱼ) of the variance Σ wᵢ |fᵢ − mean|². The cheapest merges are taken
//! until a fixed share is lost. The text's own tokens are never merged.

use rten_tensor::NdTensorView;

use super::attention::multiply;

/// The share of the variance that one round may lose.
const BUDGET: f32 = 0.001;

/// The tokens of one sequence.
pub struct Sequence<'a> {
    pub tokens: &'a mut [f32],
    /// How many original tokens each stands for.
    pub sizes: &'a mut [f32],
    pub weights: &'a mut [f32],
    /// How many tokens at the start are the text itself.
    pub words: usize,
}

/// Merges within the padding, whose last token is left alone. Returns which tokens remain.
pub fn merge(
    Sequence { tokens, sizes, weights, words }: Sequence,
    normalised: &[f32],
) -> Vec<bool> {
    let (count, width) = (sizes.len(), tokens.len() / sizes.len());
    let features = NdTensorView::from_data([count, width], normalised);
    let mut dots = Vec::new();
    multiply(&mut dots, features, features.transposed(), 1.0);
    weights.iter_mut().for_each(|weight| *weight = weight.max(1e-9));
    let distance = |i: usize, j: usize| {
        (dots[i * count + i] + dots[j * count + j] - 2.0 * dots[i * count + j]).max(0.0)
    };
    let pairs = (0..count).flat_map(|i| (0..i).map(move |j| (i, j)));
    let variance = pairs.map(|(i, j)| distance(i, j) * weights[i] * weights[j]).sum::<f32>()
        / weights.iter().sum::<f32>();

    let cheapest = |i: usize| {
        let loss = |j: usize| distance(i, j) * weights[i] * weights[j] / (weights[i] + weights[j]);
        let others = (words..count - 1).filter(|&j| j != i);
        others.map(|j| (loss(j), i, j)).min_by(|a, b| a.0.total_cmp(&b.0))
    };
    let mut merges: Vec<_> = (words..count - 1).filter_map(cheapest).collect();
    merges.sort_by(|a, b| a.0.total_cmp(&b.0));

    let (mut remains, mut has_grown) = (vec![true; count], vec![false; count]);
    let mut allowance = BUDGET * variance;
    for (loss, from, into) in merges {
        if has_grown[from] || !remains[into] {
            continue;
        }
        allowance -= loss;
        if allowance < 0.0 {
            break;
        }
        weights[into] += weights[from];
        sizes[into] += sizes[from];
        let share = weights[from] / weights[into];
        for at in 0..width {
            tokens[into * width + at] +=
                share * (tokens[from * width + at] - tokens[into * width + at]);
        }
        (remains[from], has_grown[into]) = (false, true);
    }
    remains
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_near_twins_merge_and_never_the_last_token() {
        let mut tokens = [[0.0, 9.0], [5.0, 1.0], [9.0, 0.0], [5.0, 1.04], [0.0, 9.0]].concat();
        let (normalised, mut sizes) = (tokens.clone(), [1.0, 2.0, 1.0, 1.0, 1.0]);
        let weights = &mut [1.0, 1.0, 1.0, 3.0, 1.0];
        let remains = merge(
            Sequence { tokens: &mut tokens, sizes: &mut sizes, weights, words: 1 },
            &normalised,
        );
        assert_eq!(remains, [true, false, true, true, true]);
        assert!(sizes[3] == 3.0 && (tokens[7] - 1.03).abs() < 1e-6);
    }
}
