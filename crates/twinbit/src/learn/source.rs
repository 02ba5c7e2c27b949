//! Rows to train or evaluate on, from a collection, a pairs table or matrix files.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use twinbit_core::{Dataset, Matrix, Progress};
use twinbit_embed::Embedder;
use twinbit_embed::siglip::{DEFAULT_MODEL, Siglip};
use twinbit_formats::matrices::{self, MatrixRef};
use twinbit_formats::pairs;

use super::paired::{self, Annotated, LabelTexts};
use crate::item::ItemId;
use crate::store::Store;
use crate::{Collection, Error, Result, View, embedding};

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
    /// Reads it.
    pub fn dataset(&self, progress: &dyn Progress) -> Result<Dataset> {
        match self {
            Self::Collection(collection) => {
                collection.dataset(&collection.open_store()?, LabelTexts::WithoutCaptions, progress)
            }
            Self::Table { path, model } => {
                table_dataset(path, model.as_deref().unwrap_or(DEFAULT_MODEL), progress)
            }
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
        label_texts: LabelTexts,
        progress: &dyn Progress,
    ) -> Result<Dataset> {
        let (images, texts, annotated) = store.read(|| {
            let shown = |view| Ok::<_, Error>(store.ids(view)? - store.hidden_ids(view)?);
            let (image_ids, text_ids) = (shown(View::Image)?, shown(View::Text)?);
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
            let width =
                store.width()?.filter(|_| !annotated.is_empty()).ok_or(Error::NothingToLearn)?;
            let (ids, annotated): (Vec<_>, Vec<_>) = annotated.into_iter().unzip();
            Ok((store.vectors(&ids, width)?.1, store.vectors(&captions, width)?.1, annotated))
        })?;
        let embed =
            |names: &[&str]| Ok(self.embedder(&store.settings()?, progress)?.texts(names)?.vectors);
        paired::dataset(images, texts, &annotated, label_texts, embed)
    }
}

fn table_dataset(table: &Path, model: &str, progress: &dyn Progress) -> Result<Dataset> {
    let rows = pairs::read(table)?;
    let folder = table.parent().unwrap_or(Path::new(""));
    let mut by_path: BTreeMap<PathBuf, Annotated> = BTreeMap::new();
    let (mut texts, mut text_rows) = (Vec::new(), HashMap::new());
    for row in rows.iter().filter(|row| !row.texts.is_empty() || !row.labels.is_empty()) {
        let Some(image) = &row.image else { continue };
        let path = folder.join(image.replace('\\', "/"));
        // One image under two spellings must not end up on both sides of a split.
        let annotated = by_path.entry(dunce::canonicalize(&path).unwrap_or(path)).or_default();
        annotated.labels.extend(row.labels.iter().cloned());
        for text in &row.texts {
            annotated.captions.insert(*text_rows.entry(text).or_insert_with(|| {
                texts.push(text.as_str());
                texts.len() - 1
            }));
        }
    }
    if !by_path.keys().any(|path| path.is_file()) {
        let first = rows.iter().find_map(|row| row.image.clone());
        return Err(first.filter(|_| !by_path.is_empty()).map_or(Error::NothingToLearn, |first| {
            Error::UnrelatedTable { table: table.into(), first }
        }));
    }

    let embedder = Siglip::open(model, progress)?;
    let (paths, mut pending): (Vec<PathBuf>, Vec<Annotated>) = by_path.into_iter().unzip();
    let (mut values, mut annotated, mut notes) = (Vec::new(), Vec::new(), Vec::new());
    embedding::images(&embedder, &paths, progress, |position, embedded| {
        match embedded {
            Ok((_, vector)) => {
                values.extend(vector);
                annotated.push(std::mem::take(&mut pending[position]));
            }
            Err(error) => notes.push(format!("skipped {}: {error}", paths[position].display())),
        }
        Ok(())
    })?;
    let width = values.len().checked_div(annotated.len()).ok_or(Error::NothingToLearn)?;
    let (mut images, mut text_vectors) =
        (Matrix::with_capacity(0, width), Matrix::with_capacity(0, width));
    images.push(&values);
    embedding::texts(&embedder, &texts, progress, |_, (vector, _)| {
        text_vectors.push(&vector);
        Ok(())
    })?;
    let embed = |names: &[&str]| Ok(embedder.texts(names)?.vectors);
    let mut dataset =
        paired::dataset(images, text_vectors, &annotated, LabelTexts::WithoutCaptions, embed)?;
    dataset.notes.extend(notes);
    Ok(dataset)
}
