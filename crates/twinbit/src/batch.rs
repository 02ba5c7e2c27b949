//! Embeds a user's own lists of images or texts on all cores, without a collection.

use std::path::Path;

use twinbit_core::{Matrix, Progress};
use twinbit_embed::picture::{self, PictureError};
use twinbit_embed::{Embedder, RgbImage, TEXT_BATCH, TextVectors};

use crate::{Error, Result, embedding};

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
    embed_readable_images(embedder, images, progress, |position, source| {
        Err(match images[position] {
            ImageInput::File(path) => Error::QueryImage { path: path.into(), source },
            _ => Error::EncodedImage { position, source },
        })
    })
}

/// A vector for each image that can be read. `unreadable` is told the position of every other.
pub fn embed_readable_images(
    embedder: &dyn Embedder,
    images: &[ImageInput],
    progress: &dyn Progress,
    mut unreadable: impl FnMut(usize, PictureError) -> Result<()>,
) -> Result<Matrix> {
    let mut vectors = Matrix::with_capacity(images.len(), embedder.images(&[])?.width());
    let decode = |bytes: &[u8]| picture::decode(bytes, embedder.resolution());
    let read = |image: &ImageInput<'_>| match *image {
        ImageInput::Pixels(pixels) => Ok(((), pixels.clone())),
        ImageInput::Encoded(bytes) => Ok(((), decode(bytes)?)),
        ImageInput::File(path) => Ok(((), decode(&picture::read(path)?)?)),
    };
    embedding::pictures(embedder, images, read, progress, |position, embedded| match embedded {
        Ok(((), vector)) => {
            vectors.push(&vector);
            Ok(())
        }
        Err(error) => unreadable(position, error),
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
