//! The transformer that both towers share: layers of attention and a two-layer perceptron, each
//! reading a normalised copy of the tokens and adding its result to them.

use rayon::prelude::*;
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{ApproxGelu, Normalize, NormalizeOptions, Sum, SumSquareSub};
use twinbit_core::vector::add_scaled;

use super::attention::{Attention, Spaced};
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
        Ok(Encoder { layers: layers.collect::<Result<_, _>>()?, width, heads })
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
            ApproxGelu {}.map_mut(&mut row);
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
}

impl Encoder {
    /// Transforms sequences of `length` tokens each, in place.
    pub fn apply(&self, tokens: &mut [f32], length: usize, work: &mut [Workspace; 2]) {
        let width = self.width;
        let mut attention = Attention::new(width, self.heads);
        let mut projected = vec![0.0; length * 3 * width];
        let mut attended = vec![0.0; length * width];
        for layer in &self.layers {
            let [wide, narrow] = work;
            layer.norm.feed(tokens, &layer.project, wide);
            for start in (0..tokens.len() / width).step_by(length) {
                for (index, row) in (start..).zip(projected.chunks_mut(3 * width)) {
                    layer.project.output(wide, index, row);
                }
                let part = |part| Spaced { values: &projected[part * width..], stride: 3 * width };
                attention.apply(part(0), part(1), part(2), &mut attended);
                for (index, row) in (start..).zip(attended.chunks_mut(width)) {
                    layer.combine.set_input(narrow, index, row);
                }
            }
            multiply_onto(tokens, &layer.combine, narrow);
            layer.perceptron.apply(tokens, work);
        }
    }
}
