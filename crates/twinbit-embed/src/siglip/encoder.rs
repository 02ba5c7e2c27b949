//! The transformer that both towers share: layers of attention and a two-layer perceptron, each
//! reading a normalised copy of the tokens and adding its result to them.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use rten_simd::SimdOp;
use rten_vecmath::{Normalize, NormalizeOptions, Sum, SumSquareSub};
use twinbit_core::vector::add_scaled;

use super::activation::gelu;
use super::attention::{Attention, Spaced};
use super::batch::Batch;
use super::config::TowerConfig;
use super::linear::{Linear, Precision, Workspace};
use super::weights::Weights;
use crate::Error;

/// Loads the parts of one tower.
#[derive(Clone, Copy)]
pub struct Loader<'a> {
    pub weights: &'a Weights,
    pub config: &'a TowerConfig,
    pub precision: Precision,
}

impl Loader<'_> {
    pub fn linear(self, name: String, shape: [usize; 2]) -> Result<Linear, Error> {
        Linear::load(self.weights, &[name], shape, self.precision)
    }

    pub fn norm(self, name: &str) -> Result<LayerNorm, Error> {
        Ok(LayerNorm {
            scale: self.weights.vector(&format!("{name}.weight"), self.config.hidden_size)?,
            bias: self.weights.vector(&format!("{name}.bias"), self.config.hidden_size)?,
            epsilon: self.config.layer_norm_eps,
        })
    }

    pub fn perceptron(self, prefix: &str, norm: &str) -> Result<Perceptron, Error> {
        let (width, inner) = (self.config.hidden_size, self.config.intermediate_size);
        Ok(Perceptron {
            norm: self.norm(&format!("{prefix}.{norm}"))?,
            widen: self.linear(format!("{prefix}.mlp.fc1"), [inner, width])?,
            narrow: self.linear(format!("{prefix}.mlp.fc2"), [width, inner])?,
        })
    }

    pub fn encoder(self, tower: &str) -> Result<Encoder, Error> {
        let width = self.config.hidden_size;
        let layer = |number| {
            let prefix = format!("{tower}.encoder.layers.{number}");
            let names = ["q", "k", "v"].map(|part| format!("{prefix}.self_attn.{part}_proj"));
            Ok(Layer {
                norm: self.norm(&format!("{prefix}.layer_norm1"))?,
                project: Linear::load(self.weights, &names, [width, width], self.precision)?,
                combine: self.linear(format!("{prefix}.self_attn.out_proj"), [width, width])?,
                perceptron: self.perceptron(&prefix, "layer_norm2")?,
            })
        };
        let layers = (0..self.config.num_hidden_layers).into_par_iter().map(layer);
        let heads = self.config.num_attention_heads;
        Ok(Encoder {
            layers: layers.collect::<Result<_, _>>()?,
            width,
            heads,
            spare: Mutex::default(),
        })
    }
}

pub struct LayerNorm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl LayerNorm {
    pub fn apply(&self, row: &mut [f32]) {
        let mean = Sum::new(row).dispatch() / row.len() as f32;
        let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
        let options = NormalizeOptions {
            pre_scale_bias: mean,
            scale: (variance + self.epsilon).sqrt().recip(),
            element_scale: Some(&self.scale),
            bias: 0.0,
            element_bias: Some(&self.bias),
        };
        Normalize::new_mut(row, options).dispatch();
    }

    /// Multiplies normalised copies of `tokens` by `linear`.
    pub fn feed(&self, tokens: &[f32], linear: &Linear, work: &mut Workspace) {
        let mut row = vec![0.0; self.scale.len()];
        for (index, token) in tokens.chunks(row.len()).enumerate() {
            row.copy_from_slice(token);
            self.apply(&mut row);
            linear.set_input(work, index, &mut row);
        }
        linear.multiply(work);
    }
}

/// Multiplies the rows that were set, and adds the results to `tokens`.
fn multiply_onto(tokens: &mut [f32], linear: &Linear, work: &mut Workspace) {
    linear.multiply(work);
    let mut row = vec![0.0; linear.outputs()];
    for (index, token) in tokens.chunks_mut(row.len()).enumerate() {
        linear.output(work, index, &mut row);
        add_scaled(token, 1.0, &row);
    }
}

pub struct Perceptron {
    norm: LayerNorm,
    widen: Linear,
    narrow: Linear,
}

impl Perceptron {
    pub fn apply(&self, tokens: &mut [f32], [wide, narrow]: &mut [Workspace; 2]) {
        self.norm.feed(tokens, &self.widen, wide);
        let mut row = vec![0.0; self.widen.outputs()];
        for index in 0..tokens.len() / self.narrow.outputs() {
            self.widen.output(wide, index, &mut row);
            gelu(&mut row);
            self.narrow.set_input(narrow, index, &mut row);
        }
        multiply_onto(tokens, &self.narrow, narrow);
    }
}

struct Layer {
    norm: LayerNorm,
    /// Queries, keys and values, side by side.
    project: Linear,
    combine: Linear,
    perceptron: Perceptron,
}

pub struct Encoder {
    layers: Vec<Layer>,
    pub width: usize,
    pub heads: usize,
    /// Buffers of earlier calls. Fresh ones would cost a page fault for every 4 KB.
    spare: Mutex<Vec<Buffers>>,
}

#[derive(Default)]
pub struct Buffers {
    pub work: [Workspace; 2],
    projected: Vec<f32>,
    attended: Vec<f32>,
}

/// Which tokens of each sequence the caller needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted<'a> {
    All,
    Last,
    /// The last. Each sequence has so many tokens and then padding, which may be [merged](super::merging).
    LastRoughly(&'a [usize]),
}

impl Encoder {
    /// Lends buffers to `task`.
    pub fn with_buffers<T>(&self, task: impl FnOnce(&mut Buffers) -> T) -> T {
        let spare = || self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        let mut buffers = spare().pop().unwrap_or_default();
        let result = task(&mut buffers);
        spare().push(buffers);
        result
    }

    /// Transforms sequences of `length` tokens each, and returns the wanted tokens.
    pub fn apply(
        &self,
        tokens: Vec<f32>,
        length: usize,
        wanted: Wanted,
        Buffers { work, projected, attended }: &mut Buffers,
    ) -> Vec<f32> {
        let width = self.width;
        let count = tokens.len() / width;
        let mut batch =
            Batch { tokens, sizes: vec![1.0; count], lengths: vec![length; count / length] };
        let mut attention = Attention::new(width, self.heads);
        projected.resize(length * 3 * width, 0.0);
        attended.resize(length * width, 0.0);
        for (number, layer) in self.layers.iter().enumerate() {
            let only_last = wanted != Wanted::All && number + 1 == self.layers.len();
            let merges = matches!(wanted, Wanted::LastRoughly(_))
                && number > 0
                && number % 2 == 0
                && !only_last;
            let mut received = merges.then(|| vec![0.0; batch.sizes.len()]);
            let [wide, narrow] = work;
            layer.norm.feed(&batch.tokens, &layer.project, wide);
            let mut combined = 0;
            for range in batch.ranges() {
                let projected = &mut projected[..range.len() * 3 * width];
                for (index, row) in range.clone().zip(projected.chunks_mut(3 * width)) {
                    layer.project.output(wide, index, row);
                }
                let queries = if only_last { 1 } else { range.len() };
                let starts = [(range.len() - queries) * 3 * width, width, 2 * width];
                let parts = starts.map(|at| Spaced { values: &projected[at..], stride: 3 * width });
                let received = received.as_mut().map(|all| &mut all[range.clone()]);
                attention.apply(parts, &batch.sizes[range], attended, received);
                for row in attended.chunks_mut(width).take(queries) {
                    layer.combine.set_input(narrow, combined, row);
                    combined += 1;
                }
            }
            if only_last {
                batch.keep_last();
            }
            multiply_onto(&mut batch.tokens, &layer.combine, narrow);
            if let (Some(received), Wanted::LastRoughly(words)) = (&mut received, wanted) {
                batch.merge(&layer.perceptron.norm, received, words);
            }
            layer.perceptron.apply(&mut batch.tokens, work);
        }
        batch.tokens
    }
}
