//! Multi-head attention within one image or text, with no mask.

use rten_gemm::{GemmInputA, GemmInputB, GemmOptions};
use rten_tensor::prelude::*;
use rten_tensor::{Matrix as Strided, NdTensorView};
use twinbit_core::vector::add_scaled;

use super::activation::exponentiate;
use super::linear::FLOAT_GEMM;

pub struct Attention {
    heads: usize,
    head_width: usize,
    scores: Vec<f32>,
    inverse_sums: Vec<f32>,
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
        let [scores, inverse_sums, mixed] = Default::default();
        Self { heads, head_width: width / heads, scores, inverse_sums, mixed }
    }

    /// Writes softmax(Q Kᵀ / √d) V of each head, side by side, to one row of `output` per query.
    ///
    /// Each token counts as often as its size says. The attention that it gets is added to `received`.
    pub fn apply(
        &mut self,
        [queries, keys, values]: [Spaced; 3],
        sizes: &[f32],
        output: &mut [f32],
        mut received: Option<&mut [f32]>,
    ) {
        let width = self.head_width;
        for head in 0..self.heads {
            let [queries, keys, values] =
                [queries, keys, values].map(|rows| rows.head(head, width));
            let shape @ [_, tokens] = [queries.size(0), keys.size(0)];
            let scale = std::f32::consts::LOG2_E / (width as f32).sqrt();
            multiply(&mut self.scores, queries, keys.transposed(), scale);
            exponentiate(&mut self.scores, sizes, &mut self.inverse_sums);
            if let Some(received) = &mut received {
                for ((row, inverse), size) in
                    self.scores.chunks(tokens).zip(&self.inverse_sums).zip(sizes)
                {
                    add_scaled(received, inverse * size, row);
                }
            }
            multiply(
                &mut self.mixed,
                NdTensorView::from_data(shape, &self.scores[..]),
                values,
                1.0,
            );
            let rows = output.chunks_mut(self.heads * width).zip(self.mixed.chunks(width));
            for ((row, mixed), inverse) in rows.zip(&self.inverse_sums) {
                row[head * width..].iter_mut().zip(mixed).for_each(|(to, x)| *to = x * inverse);
            }
        }
    }
}

pub fn multiply(product: &mut Vec<f32>, left: Strided, right: Strided, alpha: f32) {
    product.resize(left.size(0) * right.size(1), 0.0);
    let options = GemmOptions { alpha, ..GemmOptions::default() };
    FLOAT_GEMM
        .with(|gemm| {
            gemm.gemm(product, GemmInputA::Unpacked(left), GemmInputB::Unpacked(right), options)
        })
        .expect("the shapes were just derived from each other");
}
