//! Turns image files and texts into unit-length vectors.

mod error;
pub mod picture;
pub mod siglip;

pub use error::Error;
pub use image::RgbImage;
use twinbit_core::Matrix;

/// Vectors of texts, one a row.
pub struct TextVectors {
    /// The vectors.
    pub vectors: Matrix,
    /// The rows whose text was longer than the model reads.
    pub truncated: Vec<usize>,
}

/// Maps images and texts to unit-length vectors. A vector depends on its own input alone, never
/// on the rest of the batch. An input in which it finds nothing to describe gets zeros.
pub trait Embedder: Send + Sync {
    /// Identifies the weights. Vectors with different fingerprints cannot be compared.
    fn fingerprint(&self) -> u64;

    /// The shortest side, in pixels, that an image needs. Decoders may drop detail beyond it.
    fn resolution(&self) -> u32;

    /// Shrinks a decoded image to the form that [`Embedder::images`] takes, so that batches of
    /// large photos need little memory.
    fn prepare(&self, image: &RgbImage) -> Result<RgbImage, Error>;

    /// One vector for each prepared image.
    fn images(&self, prepared: &[RgbImage]) -> Result<Matrix, Error>;

    /// One vector for each text.
    fn texts(&self, texts: &[&str]) -> Result<TextVectors, Error>;
}

/// The number of images that one core embeds fastest at a time.
pub const IMAGE_BATCH: usize = 2;
/// The number of texts that one core embeds fastest at a time.
pub const TEXT_BATCH: usize = 8;
