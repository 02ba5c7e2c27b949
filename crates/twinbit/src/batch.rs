//! Embeds a user's own lists of images or texts on all cores, without a collection.

use std::path::Path;

use twinbit_core::{Matrix, Progress};
use twinbit_embed::{Embedder, IMAGE_BATCH, RgbImage, TEXT_BATCH, TextVectors, picture};

use crate::embedding::{self, run};
use crate::{Error, Result};

/// An image in one of the forms that [`embed_images`] takes.
#[derive(Clone, Copy, Debug)]
pub enum ImageInput<'a> {
    /// An image file.
    File(&'a Path),
    /// The content of an image file.
    Encoded(&'a [u8]),
    /// A decoded image.
    Pixels(&'a RgbImage),
}

/// A vector for each image. The first one that cannot be read is an error.
pub fn embed_images(
    embedder: &dyn Embedder,
    images: &[ImageInput],
    progress: &dyn Progress,
) -> Result<Matrix> {
    let decode = |bytes: &[u8]| picture::decode(bytes, embedder.resolution());
    let prepare = |&(position, image): &(usize, &ImageInput)| {
        let decoded = match *image {
            ImageInput::Pixels(pixels) => return Ok(embedder.prepare(pixels)?),
            ImageInput::Encoded(bytes) => {
                decode(bytes).map_err(|source| Error::EncodedImage { position, source })
            }
            ImageInput::File(path) => picture::read(path)
                .and_then(|bytes| decode(&bytes))
                .map_err(|source| Error::QueryImage { path: path.into(), source }),
        };
        Ok(embedder.prepare(&decoded?)?)
    };
    let embed = |images: &[(usize, &ImageInput)]| {
        let prepared = images.iter().map(prepare).collect::<Result<Vec<_>>>()?;
        Ok(embedder.images(&prepared)?.rows().iter().map(<[f32]>::to_vec).collect())
    };
    let mut vectors = Matrix::with_capacity(images.len(), embedder.images(&[])?.width());
    let numbered: Vec<_> = images.iter().enumerate().collect();
    run("Embedding images", &numbered, IMAGE_BATCH, embed, progress, |_, vector: Vec<f32>| {
        vectors.push(&vector);
        Ok(())
    })?;
    Ok(vectors)
}

/// A vector for each text.
pub fn embed_texts(
    embedder: &dyn Embedder,
    texts: &[&str],
    progress: &dyn Progress,
) -> Result<TextVectors> {
    if texts.len() <= TEXT_BATCH {
        return Ok(embedder.texts(texts)?);
    }
    let mut embedded = embedder.texts(&[])?;
    embedding::texts(embedder, texts, progress, |position, (vector, is_truncated)| {
        embedded.vectors.push(&vector);
        embedded.truncated.extend(is_truncated.then_some(position));
        Ok(())
    })?;
    Ok(embedded)
}
