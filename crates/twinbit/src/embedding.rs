//! Embeds many files or texts on all cores, and hands each result to the calling thread in order.

use std::path::PathBuf;

use twinbit_core::{Progress, Task, Unit, pipeline};
use twinbit_embed::picture::{self, PictureError};
use twinbit_embed::{Embedder, IMAGE_BATCH, RgbImage, TEXT_BATCH};
use xxhash_rust::xxh3::xxh3_128;

use crate::Result;

/// A file's digest and its vector.
pub(crate) type EmbeddedFile = Result<(u128, Vec<f32>), PictureError>;
/// A text's vector, and whether the text was cut.
pub(crate) type EmbeddedText = (Vec<f32>, bool);

pub(crate) fn images(
    embedder: &dyn Embedder,
    paths: &[PathBuf],
    progress: &dyn Progress,
    consume: impl FnMut(usize, EmbeddedFile) -> Result<()>,
) -> Result<()> {
    let read = |path: &PathBuf| {
        let bytes = picture::read(path)?;
        Ok((xxh3_128(&bytes), picture::decode(&bytes, embedder.resolution())?))
    };
    pictures(embedder, paths, read, progress, consume)
}

/// Embeds the pixels that `read` gives, and passes on whatever else it has found out.
pub(crate) fn pictures<Input: Sync, Digest: Send>(
    embedder: &dyn Embedder,
    inputs: &[Input],
    read: impl Fn(&Input) -> Result<(Digest, RgbImage), PictureError> + Sync,
    progress: &dyn Progress,
    consume: impl FnMut(usize, Result<(Digest, Vec<f32>), PictureError>) -> Result<()>,
) -> Result<()> {
    let embed = |inputs: &[Input]| {
        let (mut digests, mut prepared) = (Vec::new(), Vec::new());
        for input in inputs {
            match read(input) {
                Ok((digest, decoded)) => {
                    prepared.push(embedder.prepare(&decoded)?);
                    digests.push(Ok(digest));
                }
                Err(error) => digests.push(Err(error)),
            }
        }
        let vectors = embedder.images(&prepared)?;
        let mut vectors = vectors.rows().iter();
        let mut with_vector = |digest| (digest, vectors.next().unwrap_or_default().to_vec());
        Ok(digests.into_iter().map(|digest| digest.map(&mut with_vector)).collect())
    };
    run("Embedding images", inputs, IMAGE_BATCH, embed, progress, consume)
}

pub(crate) fn texts(
    embedder: &dyn Embedder,
    texts: &[&str],
    progress: &dyn Progress,
    consume: impl FnMut(usize, EmbeddedText) -> Result<()>,
) -> Result<()> {
    let embed = |texts: &[&str]| {
        let embedded = embedder.texts(texts)?;
        let rows = embedded.vectors.rows().iter().enumerate();
        Ok(rows.map(|(row, vector)| (vector.to_vec(), embedded.truncated.contains(&row))).collect())
    };
    run("Embedding texts", texts, TEXT_BATCH, embed, progress, consume)
}

fn run<Input: Sync, Output: Send>(
    name: &str,
    inputs: &[Input],
    batch: usize,
    embed: impl Fn(&[Input]) -> Result<Vec<Output>> + Sync,
    progress: &dyn Progress,
    mut consume: impl FnMut(usize, Output) -> Result<()>,
) -> Result<()> {
    if inputs.is_empty() {
        return Ok(());
    }
    // An empty batch loads the model here, on all cores, and not in the first worker.
    embed(&[])?;
    let task = Task::begin(progress, name, inputs.len(), Unit::Items);
    let mut positions = 0..;
    pipeline::for_each_in_order(inputs.chunks(batch), embed, |outputs| {
        let outputs = outputs?;
        task.advance(outputs.len());
        outputs
            .into_iter()
            .zip(&mut positions)
            .try_for_each(|(output, position)| consume(position, output))
    })
}
