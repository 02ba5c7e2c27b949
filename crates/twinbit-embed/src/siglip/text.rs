//! The text tower: token rows, the encoder, and a projection of the last token.

use std::path::Path;

use twinbit_core::Matrix;
use twinbit_core::vector::add_scaled;

use super::config::TowerConfig;
use super::encoder::{Encoder, LayerNorm, Loader, Wanted};
use super::linear::{Linear, Precision};
use super::weights::Weights;
use crate::Error;

const TOKEN_TABLE: &str = "text_model.embeddings.token_embedding.weight";

pub struct TextTower {
    /// The token table is half of the file, so its rows are read as texts need them.
    token_table: Weights,
    vocabulary: usize,
    length: usize,
    positions: Vec<f32>,
    encoder: Encoder,
    norm: LayerNorm,
    head: Linear,
    merges_padding: bool,
}

impl TextTower {
    pub fn load(folder: &Path, config: &TowerConfig, precision: Precision) -> Result<Self, Error> {
        // A mapping of its own, whose pages are released once they are converted.
        let weights = &Weights::open(folder)?;
        let loader = Loader { weights, config, precision };
        let (width, length) = (config.hidden_size, config.max_position_embeddings);
        let positions = "text_model.embeddings.position_embedding.weight";
        Ok(Self {
            token_table: Weights::open(folder)?,
            vocabulary: config.vocab_size,
            length,
            merges_padding: precision != Precision::F32,
            positions: weights.matrix(positions, [length, width])?.into_owned(),
            encoder: loader.encoder("text_model")?,
            norm: loader.norm("text_model.final_layer_norm")?,
            head: Loader { precision: Precision::F32, ..loader }.linear(
                "text_model.head".into(),
                [config.projection_size.unwrap_or(width), width],
            )?,
        })
    }

    /// `ids` holds the padded tokens of each text in turn.
    pub fn embed(&self, ids: &[u32]) -> Result<Matrix, Error> {
        let width = self.encoder.width;
        let mut vectors = Matrix::with_capacity(ids.len() / self.length, self.head.outputs());
        for ids in ids.chunks(crate::TEXT_BATCH * self.length) {
            let mut tokens = Vec::with_capacity(ids.len() * width);
            for &id in ids {
                let row = id as usize..id as usize + 1;
                tokens.extend(&*self.token_table.rows(
                    TOKEN_TABLE,
                    [self.vocabulary, width],
                    row,
                )?);
            }
            for text in tokens.chunks_mut(self.positions.len()) {
                add_scaled(text, 1.0, &self.positions);
            }
            // One more, since the end mark can be the same token as the padding.
            let count = |text: &[u32]| {
                text.iter().rposition(|id| Some(id) != text.last()).map_or(1, |at| at + 2)
            };
            let words: Vec<usize> = ids.chunks(self.length).map(count).collect();
            let wanted =
                if self.merges_padding { Wanted::LastRoughly(&words) } else { Wanted::Last };
            self.encoder.with_buffers(|buffers| {
                let mut last = self.encoder.apply(tokens, self.length, wanted, buffers);
                last.chunks_mut(width).for_each(|token| self.norm.apply(token));
                vectors.push(&self.head.apply(&mut last, &mut buffers.work[0]));
            });
        }
        Ok(vectors)
    }
}
