//! The tokens of several sequences, which can each lose some on the way through the layers.

use std::ops::Range;

use super::encoder::LayerNorm;
use super::merging::{self, Sequence};

/// Sequences, one after another.
pub struct Batch {
    pub tokens: Vec<f32>,
    /// How many original tokens each stands for.
    pub sizes: Vec<f32>,
    pub lengths: Vec<usize>,
}

impl Batch {
    pub fn ranges(&self) -> Vec<Range<usize>> {
        let next = |end: &mut usize, length: &usize| {
            *end += length;
            Some(*end - length..*end)
        };
        self.lengths.iter().scan(0, next).collect()
    }

    fn retain(&mut self, remains: &[bool]) {
        let width = self.tokens.len() / self.sizes.len();
        let count = |range: Range<usize>| remains[range].iter().filter(|&&is| is).count();
        self.lengths = self.ranges().into_iter().map(count).collect();
        let mut kept = 0;
        for from in (0..remains.len()).filter(|&token| remains[token]) {
            self.tokens.copy_within(from * width..(from + 1) * width, kept * width);
            self.sizes[kept] = self.sizes[from];
            kept += 1;
        }
        self.tokens.truncate(kept * width);
        self.sizes.truncate(kept);
    }

    pub fn merge(&mut self, norm: &LayerNorm, weights: &mut [f32], words: &[usize]) {
        let width = self.tokens.len() / self.sizes.len();
        let mut remains = Vec::with_capacity(weights.len());
        for (range, &words) in self.ranges().into_iter().zip(words) {
            let tokens = &mut self.tokens[range.start * width..range.end * width];
            let mut normalised = tokens.to_vec();
            normalised.chunks_mut(width).for_each(|token| norm.apply(token));
            let (sizes, weights) = (&mut self.sizes[range.clone()], &mut weights[range]);
            remains.extend(merging::merge(Sequence { tokens, sizes, weights, words }, &normalised));
        }
        self.retain(&remains);
    }

    pub fn keep_last(&mut self) {
        let mut remains = vec![false; self.sizes.len()];
        self.ranges().into_iter().for_each(|range| remains[range.end - 1] = true);
        self.retain(&remains);
    }
}
