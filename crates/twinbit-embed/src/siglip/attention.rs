//! Multi-head attention within one image or text, with no mask.

use rten_gemm::{GemmInputA, GemmInputB, GemmOptions};
use rten_simd::SimdOp;
use rten_tensor::prelude::*;
use rten_tensor::{Matrix as Strided, NdTensorView};
use rten_vecmath::Softmax;

use super::linear::FLOAT_GEMM;

pub struct Attention {
    heads: usize,
    head_width: usize,
    scores: Vec<f32>,
    mixed: Vec<f32>,
}

/// Rows that lie `stride` values apart, from the start of `values` to its end.
#[derive(Clone, Copy)]
pub struct Spaced<'a> {
    pub values: &'a [f32],
    pub stride: usize,
}

impl<'a> Spaced<'a> {
    fn head(self, head: usize, width: usize) -> Strided<'a> {
        let shape = [self.values.len().div_ceil(self.stride), width];
        NdTensorView::from_slice_with_strides(shape, &self.values[head * width..], [self.stride, 1])
            .expect("every row holds every head")
    }
}

impl Attention {
    pub fn new(width: usize, heads: usize) -> Self {
        Self { heads, head_width: width / heads, scores: Vec::new(), mixed: Vec::new() }
    }

    /// Writes softmax(Q Kᵀ / √d) V of each head, side by side, to one row of `output` per query.
    pub fn apply(&mut self, queries: Spaced, keys: Spaced, values: Spaced, output: &mut [f32]) {
        let width = self.head_width;
        for head in 0..self.heads {
            let [queries, keys, values] =
                [queries, keys, values].map(|rows| rows.head(head, width));
            let shape @ [_, tokens] = [queries.size(0), keys.size(0)];
            multiply(&mut self.scores, queries, keys.transposed(), (width as f32).sqrt().recip());
            for scores in self.scores.chunks_mut(tokens) {
                Softmax::new_mut(scores).dispatch();
            }
            multiply(
                &mut self.mixed,
                NdTensorView::from_data(shape, &self.scores[..]),
                values,
                1.0,
            );
            for (row, mixed) in output.chunks_mut(self.heads * width).zip(self.mixed.chunks(width))
            {
                row[head * width..][..width].copy_from_slice(mixed);
            }
        }
    }
}

fn multiply(product: &mut Vec<f32>, left: Strided, right: Strided, alpha: f32) {
    product.resize(left.size(0) * right.size(1), 0.0);
    let options = GemmOptions { alpha, ..GemmOptions::default() };
    FLOAT_GEMM
        .with(|gemm| {
            gemm.gemm(product, GemmInputA::Unpacked(left), GemmInputB::Unpacked(right), options)
        })
        .expect("the shapes were just derived from each other");
}
