//! SigLIP and SigLIP 2 at a fixed resolution: an image tower and a text tower with one space.

mod activation;
mod attention;
mod batch;
mod byte_pairs;
mod config;
mod converted;
mod encoder;
mod hub;
mod linear;
mod merging;
mod quantize;
mod text;
mod tokens;
mod vision;
mod weights;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use image::RgbImage;
use twinbit_core::{Matrix, Progress};

use self::config::Config;
pub use self::linear::Precision;
use self::text::TextTower;
use self::tokens::Tokenizer;
use self::vision::VisionTower;
use self::weights::Weights;
use crate::{Embedder, Error, TextVectors, picture};

/// The model that is used unless another is named. It reads many languages.
pub const DEFAULT_MODEL: &str = "google/siglip2-base-patch16-224";

/// A SigLIP model. Each tower is loaded when it is first needed.
pub struct Siglip {
    folder: PathBuf,
    config: Config,
    fingerprint: u64,
    precision: Precision,
    vision: OnceLock<Result<VisionTower, Error>>,
    text: OnceLock<Result<(Tokenizer, TextTower), Error>>,
}

impl Siglip {
    /// Opens a folder, or a model on huggingface.co by name. A named model is downloaded once,
    /// and needs no network afterwards.
    pub fn open(model: &str, progress: &dyn Progress) -> Result<Self, Error> {
        let folder =
            if Path::new(model).is_dir() { model.into() } else { hub::fetch(model, progress)? };
        Ok(Self {
            config: Config::read(&folder)?,
            fingerprint: Weights::open(&folder)?.fingerprint(),
            folder,
            precision: Precision::Int8,
            vision: OnceLock::new(),
            text: OnceLock::new(),
        })
    }

    /// Computes in `precision` in place of the fastest accurate one.
    pub fn with_precision(self, precision: Precision) -> Self {
        Self { precision, vision: OnceLock::new(), text: OnceLock::new(), ..self }
    }

    /// The padded token ids that the text tower reads for `text`.
    pub fn token_ids(&self, text: &str) -> Result<Vec<u32>, Error> {
        Ok(self.text()?.0.encode(text)?.ids)
    }

    fn vision(&self) -> Result<&VisionTower, Error> {
        load_once(&self.vision, || {
            VisionTower::load(&Weights::open(&self.folder)?, &self.config, self.precision)
        })
    }

    fn text(&self) -> Result<&(Tokenizer, TextTower), Error> {
        load_once(&self.text, || {
            let config = &self.config.text;
            let (tokenizer, tower) = rayon::join(
                || Tokenizer::load(&self.folder, config.max_position_embeddings),
                || TextTower::load(&self.folder, config, self.precision),
            );
            Ok((tokenizer?, tower?))
        })
    }
}

/// Loads on a pool of its own. On the caller's pool, a thread that waits for part of the load
/// could pick up another job that needs the same tower, and then wait for itself.
fn load_once<T: Send>(
    slot: &OnceLock<Result<T, Error>>,
    load: impl FnOnce() -> Result<T, Error> + Send,
) -> Result<&T, Error> {
    let threads = rayon::current_num_threads();
    let load_apart = move || match rayon::ThreadPoolBuilder::new().num_threads(threads).build() {
        Ok(pool) => pool.install(load),
        Err(_) => load(),
    };
    let loaded = slot.get_or_init(|| {
        std::thread::scope(|scope| scope.spawn(load_apart).join())
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    loaded.as_ref().map_err(Error::clone)
}

impl Embedder for Siglip {
    fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    fn resolution(&self) -> u32 {
        self.config.vision.image_size as u32
    }

    fn prepare(&self, image: &RgbImage) -> Result<RgbImage, Error> {
        // SigLIP was trained on squashed images, not on crops.
        picture::resize(image, self.resolution(), self.resolution(), self.config.pixels.filter())
            .ok_or_else(|| Error::Input("the image has no pixels".into()))
    }

    fn images(&self, prepared: &[RgbImage]) -> Result<Matrix, Error> {
        let side = self.resolution();
        if prepared.iter().any(|image| image.dimensions() != (side, side)) {
            return Err(Error::Input(format!("images must be prepared to {side} × {side} pixels")));
        }
        self.to_unit_length(self.vision()?.embed(prepared))
    }

    fn texts(&self, texts: &[&str]) -> Result<TextVectors, Error> {
        let (tokenizer, tower) = self.text()?;
        let (mut ids, mut truncated) = (Vec::new(), Vec::new());
        for (row, text) in texts.iter().enumerate() {
            let tokens = tokenizer.encode(text)?;
            ids.extend(tokens.ids);
            truncated.extend(tokens.truncated.then_some(row));
        }
        Ok(TextVectors { vectors: self.to_unit_length(tower.embed(&ids)?)?, truncated })
    }
}

impl Siglip {
    fn to_unit_length(&self, mut vectors: Matrix) -> Result<Matrix, Error> {
        vectors.iter_mut().for_each(twinbit_core::vector::normalize);
        match vectors.rows().first_non_finite() {
            None => Ok(vectors),
            Some(_) => Err(Error::model_file(&self.folder.join(weights::FILE), "it yields NaN")),
        }
    }
}
