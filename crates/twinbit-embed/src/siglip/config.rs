//! A model's JSON settings. Files omit whatever equals the defaults of Hugging Face transformers.

use std::path::Path;

use fast_image_resize::FilterType;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::Error;

pub const MODEL_FILE: &str = "config.json";
pub const PIXELS_FILE: &str = "preprocessor_config.json";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Config {
    model_type: String,
    #[serde(rename = "vision_config")]
    pub vision: TowerConfig,
    #[serde(rename = "text_config")]
    pub text: TowerConfig,
    #[serde(skip)]
    pub pixels: PixelConfig,
}

#[derive(Deserialize)]
#[serde(default)]
pub struct TowerConfig {
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    pub layer_norm_eps: f32,
    hidden_act: String,
    pub image_size: usize,
    pub patch_size: usize,
    pub vocab_size: usize,
    pub max_position_embeddings: usize,
    pub projection_size: Option<usize>,
}

impl Default for TowerConfig {
    fn default() -> Self {
        Self {
            hidden_size: 768,
            intermediate_size: 3072,
            num_hidden_layers: 12,
            num_attention_heads: 12,
            layer_norm_eps: 1e-6,
            hidden_act: ACTIVATION.into(),
            image_size: 224,
            patch_size: 16,
            vocab_size: 32_000,
            max_position_embeddings: 64,
            projection_size: None,
        }
    }
}

const ACTIVATION: &str = "gelu_pytorch_tanh";

#[derive(Deserialize)]
#[serde(default)]
pub struct PixelConfig {
    pub image_mean: [f32; 3],
    pub image_std: [f32; 3],
    pub rescale_factor: f32,
    /// Pillow's number for the filter.
    resample: u8,
}

impl Default for PixelConfig {
    fn default() -> Self {
        Self { image_mean: [0.5; 3], image_std: [0.5; 3], rescale_factor: 1.0 / 255.0, resample: 3 }
    }
}

impl PixelConfig {
    pub fn filter(&self) -> FilterType {
        match self.resample {
            1 => FilterType::Lanczos3,
            2 => FilterType::Bilinear,
            3 => FilterType::CatmullRom,
            5 => FilterType::Hamming,
            _ => FilterType::Box,
        }
    }
}

impl Config {
    pub fn read(folder: &Path) -> Result<Self, Error> {
        let config = Self::read_model_file(folder)?;
        Ok(Self { pixels: read_json(&folder.join(PIXELS_FILE))?, ..config })
    }

    /// Reads `config.json` alone, which is enough to tell whether the model can be used.
    pub fn read_model_file(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(MODEL_FILE);
        let config: Self = read_json(&path)?;
        match config.fault() {
            None => Ok(config),
            Some(fault) => Err(Error::model_file(&path, fault)),
        }
    }

    fn fault(&self) -> Option<String> {
        if self.model_type != "siglip" {
            let found = &self.model_type;
            return Some(format!(
                "its model_type is {found:?}, and only \"siglip\" is supported: \
                 SigLIP, or SigLIP 2 at a fixed resolution"
            ));
        }
        let (vision, text) = (&self.vision, &self.text);
        if let Some(tower) = [vision, text].iter().find(|tower| tower.hidden_act != ACTIVATION) {
            return Some(format!("the activation {:?} is not supported", tower.hidden_act));
        }
        let sizes_fit = [vision, text].iter().all(|tower| {
            tower.hidden_size > 0
                && tower.intermediate_size > 0
                && tower.hidden_size.is_multiple_of(tower.num_attention_heads)
        }) && (1..=vision.image_size).contains(&vision.patch_size)
            && text.max_position_embeddings > 0
            && text.projection_size.unwrap_or(text.hidden_size) == vision.hidden_size;
        (!sizes_fit).then(|| "its sizes do not fit together".into())
    }
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    let bytes = std::fs::read(path).map_err(|error| Error::model_file(path, error))?;
    serde_json::from_slice(&bytes).map_err(|error| Error::model_file(path, error))
}
