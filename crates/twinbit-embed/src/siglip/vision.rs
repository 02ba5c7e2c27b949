//! The image tower: patches, the encoder, and a learned query that pools the tokens.

use image::RgbImage;
use twinbit_core::Matrix;
use twinbit_core::vector::add_scaled;

use super::attention::{Attention, Spaced};
use super::config::Config;
use super::encoder::{Buffers, Encoder, LayerNorm, Loader, Perceptron, Wanted};
use super::linear::{Linear, Precision};
use super::weights::Weights;
use crate::Error;

pub struct VisionTower {
    patch_size: usize,
    patches_per_side: usize,
    /// For each colour, the model's input for each value of a byte.
    levels: [[f32; 256]; 3],
    embed_patch: Linear,
    positions: Vec<f32>,
    encoder: Encoder,
    norm: LayerNorm,
    pool_query: Vec<f32>,
    pool_keys_and_values: Linear,
    pool_combine: Linear,
    pool_perceptron: Perceptron,
}

impl VisionTower {
    pub fn load(weights: &Weights, config: &Config, precision: Precision) -> Result<Self, Error> {
        let (pixels, config) = (&config.pixels, &config.vision);
        let loader = Loader { weights, config, precision };
        // These layers do little of the work, and their errors would reach the vector undiluted.
        let exact = Loader { precision: Precision::F32, ..loader };
        let (width, patch_size) = (config.hidden_size, config.patch_size);
        let patches_per_side = config.image_size / patch_size;

        let head = "vision_model.head";
        let projection = format!("{head}.attention.in_proj");
        let pool_weights = weights.matrix(&format!("{projection}_weight"), [3 * width, width])?;
        let (query_weights, other_weights) = pool_weights.split_at(width * width);
        let mut query_bias = weights.vector(&format!("{projection}_bias"), 3 * width)?;
        let other_bias = query_bias.split_off(width);
        let mut probe = weights.vector(&format!("{head}.probe"), width)?;

        let level = |colour: usize, byte: usize| {
            (byte as f32 * pixels.rescale_factor - pixels.image_mean[colour])
                / pixels.image_std[colour]
        };
        let embeddings = "vision_model.embeddings";
        let positions = format!("{embeddings}.position_embedding.weight");
        Ok(Self {
            patch_size,
            patches_per_side,
            levels: [0, 1, 2].map(|colour| std::array::from_fn(|byte| level(colour, byte))),
            embed_patch: exact
                .linear(format!("{embeddings}.patch_embedding"), [width, 3 * patch_size.pow(2)])?,
            positions: weights.matrix(&positions, [patches_per_side.pow(2), width])?.into_owned(),
            encoder: loader.encoder("vision_model")?,
            norm: loader.norm("vision_model.post_layernorm")?,
            pool_query: Linear::new(query_weights, query_bias, Precision::F32)
                .apply(&mut probe, &mut Default::default()),
            pool_keys_and_values: Linear::new(other_weights, other_bias, precision),
            pool_combine: exact.linear(format!("{head}.attention.out_proj"), [width, width])?,
            pool_perceptron: exact.perceptron(head, "layernorm")?,
        })
    }

    pub fn embed(&self, images: &[RgbImage]) -> Matrix {
        let mut vectors = Matrix::with_capacity(images.len(), self.encoder.width);
        for images in images.chunks(crate::IMAGE_BATCH) {
            vectors.push(&self.encoder.with_buffers(|buffers| self.embed_batch(images, buffers)));
        }
        vectors
    }

    fn embed_batch(&self, images: &[RgbImage], buffers: &mut Buffers) -> Vec<f32> {
        let (width, length) = (self.encoder.width, self.patches_per_side.pow(2));
        let mut tokens = self.embed_patch.apply(&mut self.patches(images), &mut buffers.work[0]);
        for image in tokens.chunks_mut(self.positions.len()) {
            add_scaled(image, 1.0, &self.positions);
        }
        let tokens = self.encoder.apply(tokens, length, Wanted::All, buffers);

        let work = &mut buffers.work;
        self.norm.feed(&tokens, &self.pool_keys_and_values, &mut work[0]);
        let mut attention = Attention::new(width, self.encoder.heads);
        let (mut pooled, mut inputs) = (vec![0.0; images.len() * width], tokens);
        inputs.resize(length * 2 * width, 0.0);
        for (image, pooled) in pooled.chunks_mut(width).enumerate() {
            for (index, row) in (image * length..).zip(inputs.chunks_mut(2 * width)) {
                self.pool_keys_and_values.output(&work[0], index, row);
            }
            let query = Spaced { values: &self.pool_query, stride: width };
            let part = |part| Spaced { values: &inputs[part * width..], stride: 2 * width };
            attention.apply([query, part(0), part(1)], &vec![1.0; length], pooled, None);
        }
        let mut pooled = self.pool_combine.apply(&mut pooled, &mut work[0]);
        self.pool_perceptron.apply(&mut pooled, work);
        pooled
    }

    /// One row for each patch, ordered by colour, then line, then column, as the weights are.
    fn patches(&self, images: &[RgbImage]) -> Vec<f32> {
        let (size, per_side) = (self.patch_size, self.patches_per_side);
        let mut rows = Vec::with_capacity(images.len() * 3 * (size * per_side).pow(2));
        for image in images {
            let pixels = image.as_raw().as_chunks::<3>().0;
            for patch in 0..per_side * per_side {
                let (top, left) = (patch / per_side * size, patch % per_side * size);
                for (colour, levels) in self.levels.iter().enumerate() {
                    for y in top..top + size {
                        let line = &pixels[y * image.width() as usize + left..][..size];
                        rows.extend(line.iter().map(|pixel| levels[usize::from(pixel[colour])]));
                    }
                }
            }
        }
        rows
    }
}
