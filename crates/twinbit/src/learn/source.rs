//! Rows to train or evaluate on, from a collection, a pairs table or matrix files.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use fastrand::Rng;
use twinbit_core::{Dataset, Matrix, NamedView, Progress};
use twinbit_embed::siglip::{DEFAULT_MODEL, Siglip};
use twinbit_eval::{Evaluation, Results};
use twinbit_formats::matrices::{self, MatrixRef};
use twinbit_hash::DEFAULT_SEED;

use super::paired::{self, Annotated, ExtraTexts};
use super::table::Table;
use crate::code_set::CHUNK;
use crate::item::ItemId;
use crate::store::{Store, digest};
use crate::{ClassicOptions, Collection, Error, Result, View};

/// Where paired rows come from. Reading one writes nothing.
pub enum Source {
    /// The images of a collection that have captions or labels, as they are stored.
    Collection(Box<Collection>),
    /// A pairs table, whose images and texts are embedded afresh.
    Table {
        /// The table.
        path: PathBuf,
        /// The SigLIP model, if not the default one.
        model: Option<String>,
    },
    /// A pairs table for the classic Embedder. It can only be evaluated: to train on it, index it.
    ClassicTable {
        /// The table.
        path: PathBuf,
        /// The Embedder's choices.
        options: ClassicOptions,
    },
    /// A `.mat` or `.npz` file whose variables have the usual names.
    Archive(PathBuf),
    /// A matrix for each view.
    Matrices {
        /// Each view's name and rows.
        views: Vec<(String, MatrixRef)>,
        /// The rows' labels.
        labels: Option<MatrixRef>,
    },
}

impl Source {
    /// Runs an evaluation on it.
    pub fn evaluate(&self, evaluation: &Evaluation, progress: &dyn Progress) -> Result<Results> {
        match self {
            Self::ClassicTable { path, options } => {
                Table::read(path)?.evaluate_classic(options, evaluation, progress)
            }
            _ => Ok(evaluation.run(&self.dataset(progress)?, progress)?),
        }
    }

    /// Reads it.
    pub fn dataset(&self, progress: &dyn Progress) -> Result<Dataset> {
        match self {
            Self::Collection(collection) => collection.dataset(
                &collection.open_store()?,
                ExtraTexts::LabelsIfUncaptioned,
                usize::MAX,
                progress,
            ),
            Self::Table { path, model } => {
                let table = Table::read(path)?;
                table.embed(
                    &Siglip::open(model.as_deref().unwrap_or(DEFAULT_MODEL), progress)?,
                    progress,
                )
            }
            Self::ClassicTable { .. } => Err(Error::ClassicNeedsCollection),
            Self::Archive(path) => Ok(matrices::open_dataset(path)?),
            Self::Matrices { views, labels } => {
                Ok(matrices::assemble_dataset(views, labels.as_ref())?)
            }
        }
    }
}

impl Collection {
    pub(super) fn dataset(
        &self,
        store: &Store,
        extra_texts: ExtraTexts,
        most_links: usize,
        progress: &dyn Progress,
    ) -> Result<Dataset> {
        let settings = store.settings()?;
        let embed = |names: &[&str]| {
            Ok(self.embedder(Some(store), &settings, progress)?.texts(names)?.vectors)
        };
        let mut dataset = stored_dataset(store, extra_texts, most_links, embed)?;
        if settings.is_classic() && extra_texts == ExtraTexts::LabelsIfUncaptioned {
            dataset.notes.push(
                "the collection's features were fitted on all its items; a pairs table avoids that"
                    .into(),
            );
        }
        Ok(dataset)
    }
}

/// Tells `data` from any other rows that a fit could be given.
pub(crate) fn digest_of(data: &Dataset) -> Result<u128> {
    let mut all = digest((&data.labels, &data.groups));
    for NamedView { rows, .. } in &data.views {
        for start in (0..rows.count()).step_by(CHUNK) {
            let chunk = rows.read(start..rows.count().min(start + CHUNK));
            let chunk = chunk.map_err(twinbit_hash::Error::from)?;
            all = digest((all, bytemuck::cast_slice::<_, u32>(chunk.values())));
        }
    }
    Ok(all)
}

/// The images that have captions or labels, as paired rows, or a sample of them with about
/// `most_links` captions, where an image counts as at least one. `embed` is given the extra texts.
pub(crate) fn stored_dataset(
    store: &Store,
    extra_texts: ExtraTexts,
    most_links: usize,
    embed: impl FnOnce(&[&str]) -> Result<Matrix>,
) -> Result<Dataset> {
    let (images, texts, words, annotated) = store.read(|| {
        if store.has_bare_codes()? {
            return Err(Error::NeedsVectors("training"));
        }
        let (image_ids, text_ids) = (store.shown_ids(View::Image)?, store.shown_ids(View::Text)?);
        let mut annotated: BTreeMap<ItemId, Annotated> = BTreeMap::new();
        let (mut captions, mut caption_rows) = (Vec::new(), HashMap::new());
        for (image, text) in store.links()? {
            if image_ids.contains(image) && text_ids.contains(text) {
                let row = caption_rows.entry(text).or_insert_with(|| {
                    captions.push(text);
                    captions.len() - 1
                });
                annotated.entry(image).or_default().captions.insert(*row);
            }
        }
        for (image, label) in
            store.labels()?.into_iter().filter(|(item, _)| image_ids.contains(*item))
        {
            annotated.entry(image).or_default().labels.insert(label);
        }
        let links: usize = annotated.values().map(|image| image.captions.len().max(1)).sum();
        let (share, mut rng) = (most_links as f64 / links as f64, Rng::with_seed(DEFAULT_SEED));
        annotated.retain(|_, _| rng.f64() < share);
        let [image_width, text_width] =
            store.widths()?.filter(|_| !annotated.is_empty()).ok_or(Error::NothingToLearn)?;
        let (ids, annotated): (Vec<_>, Vec<_>) = annotated.into_iter().unzip();
        let words = captions
            .iter()
            .map(|&id| Ok(String::from_utf8_lossy(&store.name(id)?).into_owned()))
            .collect::<Result<Vec<_>>>()?;
        Ok((
            store.vectors(&ids, image_width)?.1,
            store.vectors(&captions, text_width)?.1,
            words,
            annotated,
        ))
    })?;
    paired::dataset(images, (texts, &words), &annotated, extra_texts, embed)
}
