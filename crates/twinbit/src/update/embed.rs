//! Reads, decodes and embeds on all cores, while the calling thread commits the results.

use std::path::Path;
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use twinbit_core::{Progress, Task, Unit, pipeline};
use twinbit_embed::picture::{self, PictureError};
use twinbit_embed::{Embedder, IMAGE_BATCH, TEXT_BATCH};
use xxhash_rust::xxh3::xxh3_128;

use super::plan::{PendingImage, Plan};
use super::{Report, Skipped};
use crate::store::{Failure, Store};
use crate::{Result, View};

/// About the most work that a crash can lose.
const COMMIT_INTERVAL: Duration = Duration::from_secs(2);

/// Loads what `plan` needs, so that a broken model is noticed before anything is written.
pub(super) fn load_towers(embedder: &dyn Embedder, plan: &Plan) -> Result<()> {
    if !plan.images.is_empty() {
        embedder.images(&[])?;
    }
    if !plan.texts.is_empty() {
        embedder.texts(&[])?;
    }
    Ok(())
}

/// A file's digest and its vector.
type Embedded = Result<(u128, Vec<f32>), PictureError>;

pub(super) fn images(
    root: &Path,
    store: &Store,
    embedder: &dyn Embedder,
    pending: &[PendingImage],
    report: &mut Report,
    progress: &dyn Progress,
) -> Result<()> {
    let save = |PendingImage { file, previous }: &PendingImage, embedded: Embedded| match embedded {
        Ok((digest, vector)) => {
            *(if previous.is_some() { &mut report.updated } else { &mut report.added }) += 1;
            store.put_item(View::Image, &file.name, Some((file.state, digest)), &vector)
        }
        Err(error) => {
            report.skipped.push(Skipped::new(&file.name, &error));
            match error {
                // Permissions and drives can recover without the file changing.
                PictureError::Io(_) => Ok(()),
                _ => store.put_failure(
                    &file.name,
                    &Failure { state: file.state, reason: error.to_string() },
                ),
            }
        }
    };
    let task = || Task::begin(progress, "Embedding images", pending.len(), Unit::Items);
    run(store, pending, IMAGE_BATCH, |batch| embed_files(root, embedder, batch), save, task)
}

fn embed_files(
    root: &Path,
    embedder: &dyn Embedder,
    batch: &[PendingImage],
) -> Result<Vec<Embedded>> {
    let (mut digests, mut prepared) = (Vec::new(), Vec::new());
    for image in batch {
        let bytes = picture::read(&root.join(image.file.name.to_path_lossy()));
        match bytes.and_then(|bytes| {
            Ok((xxh3_128(&bytes), picture::decode(&bytes, embedder.resolution())?))
        }) {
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
}

pub(super) fn texts(
    store: &Store,
    embedder: &dyn Embedder,
    pending: &[&str],
    report: &mut Report,
    progress: &dyn Progress,
) -> Result<()> {
    let embed = |batch: &[&str]| {
        let embedded = embedder.texts(batch)?;
        let rows = embedded.vectors.rows().iter().enumerate();
        Ok(rows.map(|(row, vector)| (vector.to_vec(), embedded.truncated.contains(&row))).collect())
    };
    let save = |text: &&str, (vector, truncated): (Vec<f32>, bool)| {
        report.texts_added += 1;
        report.texts_truncated += usize::from(truncated);
        store.put_item(View::Text, text.as_bytes(), None, &vector)
    };
    let task = || Task::begin(progress, "Embedding texts", pending.len(), Unit::Items);
    run(store, pending, TEXT_BATCH, embed, save, task)
}

/// Embeds `inputs` in batches and saves the outputs in order. Outputs wait in memory between
/// commits, so the database is locked only for moments.
fn run<'a, Input: Sync, Output: Send>(
    store: &Store,
    inputs: &[Input],
    batch: usize,
    embed: impl Fn(&[Input]) -> Result<Vec<Output>> + Sync,
    mut save: impl FnMut(&Input, Output) -> Result<()>,
    task: impl FnOnce() -> Task<'a>,
) -> Result<()> {
    if inputs.is_empty() {
        return Ok(());
    }
    let task = task();
    let (mut waiting, mut saved, mut last_commit) = (Vec::new(), 0, Instant::now());
    pipeline::for_each_in_order(inputs.chunks(batch), embed, |outputs| {
        let outputs = outputs?;
        task.advance(outputs.len());
        waiting.extend(outputs);
        let done = saved + waiting.len();
        if done == inputs.len() || last_commit.elapsed() >= COMMIT_INTERVAL {
            let mut ready = inputs[saved..].iter().zip(waiting.drain(..));
            store.write(|| ready.try_for_each(|(input, output)| save(input, output)))?;
            (saved, last_commit) = (done, Instant::now());
        }
        Ok(())
    })
}
