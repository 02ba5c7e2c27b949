//! Embeds what a plan calls for, and commits the results as they come.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use twinbit_core::Progress;
use twinbit_core::vector::is_zero;
use twinbit_embed::Embedder;
use twinbit_embed::picture::PictureError;

use super::plan::{PendingImage, Plan};
use super::{Report, Skipped};
use crate::embedding::{self, EmbeddedFile, EmbeddedText};
use crate::store::{Failure, Store};
use crate::{Date, Result, View};

/// About the most work that a crash can lose.
const COMMIT_INTERVAL: Duration = Duration::from_secs(2);

/// Loads what `plan` needs, so that a broken model is noticed before anything is written.
/// Returns the widths of image and text vectors, which differ only if `views_differ`.
pub(super) fn load_towers(
    embedder: &dyn Embedder,
    plan: &Plan,
    views_differ: bool,
) -> Result<[usize; 2]> {
    let images =
        (views_differ || !plan.images.is_empty()).then(|| embedder.images(&[])).transpose()?;
    let texts =
        (views_differ || !plan.texts.is_empty()).then(|| embedder.texts(&[])).transpose()?;
    let (image, text) = (images.map(|rows| rows.width()), texts.map(|texts| texts.vectors.width()));
    Ok([image.or(text), text.or(image)].map(|width| width.unwrap_or(1)))
}

/// Returns whether every file could be read, be it only to find it damaged.
pub(super) fn images(
    root: &Path,
    store: &Store,
    embedder: &dyn Embedder,
    pending: &[PendingImage],
    report: &mut Report,
    progress: &dyn Progress,
) -> Result<bool> {
    let mut all_read = true;
    let save = |position: usize, (embedded, taken): (EmbeddedFile, Option<Date>)| {
        let PendingImage { file, previous } = &pending[position];
        let has_features = |(digest, vector): (u128, Vec<f32>)| {
            if is_zero(&vector) { Err(PictureError::Featureless) } else { Ok((digest, vector)) }
        };
        match embedded.and_then(has_features) {
            Ok((digest, vector)) => {
                *(if previous.is_some() { &mut report.updated } else { &mut report.added }) += 1;
                store.put_item(View::Image, &file.name, Some((file.state, digest)), &vector)?;
                taken.map_or(Ok(()), |date| store.set_taken(&file.name, date))
            }
            Err(error) => {
                report.skipped.push(Skipped::new(&file.name, &error));
                // Permissions and drives can recover without the file changing.
                if matches!(error, PictureError::Io(_)) {
                    all_read = false;
                    return Ok(());
                }
                store.put_failure(
                    &file.name,
                    &Failure { state: file.state, reason: error.to_string() },
                )
            }
        }
    };
    let paths: Vec<PathBuf> =
        pending.iter().map(|image| root.join(image.file.name.to_path_lossy())).collect();
    let mut commit = in_commits(store, paths.len(), save);
    let paths = &paths;
    embedding::images(embedder, paths, progress, move |position, embedded| {
        let taken = embedded.is_ok().then(|| Date::taken(&paths[position])).flatten();
        commit(position, (embedded, taken))
    })?;
    Ok(all_read)
}

pub(super) fn texts(
    store: &Store,
    embedder: &dyn Embedder,
    pending: &[&str],
    report: &mut Report,
    progress: &dyn Progress,
) -> Result<()> {
    let save = |position: usize, (vector, truncated): EmbeddedText| {
        report.texts_added += 1;
        report.texts_unknown += usize::from(is_zero(&vector));
        report.texts_truncated += usize::from(truncated);
        store.put_item(View::Text, pending[position].as_bytes(), None, &vector)
    };
    embedding::texts(embedder, pending, progress, in_commits(store, pending.len(), save))
}

/// Holds `count` outputs back and saves them in bursts, so the database is locked only for moments.
fn in_commits<Output>(
    store: &Store,
    count: usize,
    mut save: impl FnMut(usize, Output) -> Result<()>,
) -> impl FnMut(usize, Output) -> Result<()> {
    let (mut waiting, mut last_commit) = (Vec::new(), Instant::now());
    move |position, output| {
        waiting.push((position, output));
        if position + 1 == count || last_commit.elapsed() >= COMMIT_INTERVAL {
            store.write(|| {
                waiting.drain(..).try_for_each(|(position, output)| save(position, output))
            })?;
            last_commit = Instant::now();
        }
        Ok(())
    }
}
