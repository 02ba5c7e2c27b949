//! A collection's codes as a folder of files for Faiss, NumPy and pgvector.

mod view;

use std::any::Any;
use std::path::{Path, PathBuf};

use serde_json::json;
use twinbit_core::sealed::TEMPORARY_PREFIX;
use twinbit_core::{Matrix, Progress};
use twinbit_formats::export::npy;
use twinbit_hash::additive::AdditiveModel;
use twinbit_hash::{Hasher, model};

use self::view::ViewExport;
use crate::code_set::{self, DEFAULT_SET};
use crate::store::Store;
use crate::{Collection, Error, Result, View};

/// What to export.
#[derive(Clone, Debug, Default)]
pub struct ExportOptions {
    /// A code set in place of the default one.
    pub using: Option<String>,
}

/// What an export wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exported {
    /// The new folder.
    pub folder: PathBuf,
    /// The length of a code.
    pub bits: usize,
    /// The number of images.
    pub images: usize,
    /// The number of texts.
    pub texts: usize,
    /// Whether the images' ids are the whole numbers that they were imported with. Otherwise they
    /// are twinbit's own.
    pub given_ids: bool,
    /// The names of the files, in alphabetical order.
    pub files: Vec<String>,
}

impl Collection {
    /// Writes the codes and ids of all items that searches can find, and the model that makes
    /// query codes, into `folder`. That must be new or empty, and gets no file until all are whole.
    ///
    /// A collection that is too small to have codes gets some for this export alone.
    pub fn export(
        &self,
        folder: impl AsRef<Path>,
        options: &ExportOptions,
        progress: &dyn Progress,
    ) -> Result<Exported> {
        let folder = folder.as_ref();
        let store = self.open_store()?;
        options
            .using
            .iter()
            .filter(|&name| name != DEFAULT_SET)
            .try_for_each(|name| code_set::require(&store, name))?;
        let is_empty = folder.read_dir().is_ok_and(|mut entries| entries.next().is_none());
        if !is_empty && folder.symlink_metadata().is_ok() {
            return Err(Error::ExportExists(folder.into()));
        }
        let target =
            if is_empty { dunce::canonicalize(folder) } else { std::path::absolute(folder) };
        let target = target.map_err(Error::io(folder))?;
        let parent = target.parent().unwrap_or(&target);
        std::fs::create_dir_all(parent).map_err(Error::io(parent))?;
        // A folder that exists may be the current one or a mount point, so it has to stay.
        let draft = tempfile::Builder::new().prefix(TEMPORARY_PREFIX).tempdir_in(if is_empty {
            &target
        } else {
            parent
        });
        let draft = draft.map_err(Error::io(folder))?;

        let mut exported =
            store.read(|| self.write_export(&store, draft.path(), options, progress))?;
        std::fs::create_dir_all(&target).map_err(Error::io(folder))?;
        for entry in draft.path().read_dir().map_err(Error::io(folder))?.collect::<Vec<_>>() {
            let entry = entry.map_err(Error::io(folder))?;
            let path = target.join(entry.file_name());
            tempfile::TempPath::try_from_path(entry.path())
                .and_then(|file| Ok(file.persist_noclobber(&path)?))
                .map_err(Error::io(&path))?;
            exported.files.push(entry.file_name().to_string_lossy().into());
        }
        exported.files.sort();
        Ok(Exported { folder: folder.into(), ..exported })
    }

    fn write_export(
        &self,
        store: &Store,
        folder: &Path,
        options: &ExportOptions,
        progress: &dyn Progress,
    ) -> Result<Exported> {
        let settings = store.settings()?;
        let shown = [store.shown_ids(View::Image)?, store.shown_ids(View::Text)?];
        let widths = store.widths()?.filter(|_| shown.iter().any(|ids| !ids.is_empty()));
        let widths = widths.ok_or(Error::NothingToExport)?;
        let set = self.code_sets.get(store, options.using.as_deref().unwrap_or(DEFAULT_SET))?;
        let fitted;
        let hasher: &dyn Hasher = match &set {
            Some(set) => &*set.model,
            None => {
                fitted = code_set::fit_default(
                    &settings,
                    &code_set::training_samples(store, widths)?,
                    progress,
                )?;
                &fitted
            }
        };
        let write = |name: &str, bytes: &[u8]| {
            std::fs::write(folder.join(name), bytes).map_err(Error::io(&folder.join(name)))
        };

        let mut given_ids = false;
        for (view, ids) in View::ALL.into_iter().zip(&shown).filter(|(_, ids)| !ids.is_empty()) {
            let ids = Vec::from_iter(ids);
            let export = ViewExport { store, set: set.as_deref(), hasher, view, ids: &ids };
            given_ids |= export.write(folder, progress)?;
            if let Some(probe) = probe_matrix(hasher, view)? {
                let header = npy::header("<f4", &[probe.len(), probe.width()]);
                write(
                    &format!("{}s.probe.npy", view.name()),
                    &[&header, bytemuck::cast_slice(probe.values())].concat(),
                )?;
            }
        }
        write("model.twinbit", &model::to_bytes(hasher, &View::ALL.map(View::name)))?;
        let [images, texts] = shown.map(|ids| ids.len() as usize);
        let manifest = json!({
            "method": hasher.method(),
            "bits": hasher.bits(),
            "bit_order": "big",
            "embedder": self.model_name(&settings),
            "dimensions": {"image": widths[0], "text": widths[1]},
            "images": images,
            "texts": texts,
            "given_ids": given_ids,
        });
        write("export.json", format!("{manifest:#}\n").as_bytes())?;
        Ok(Exported {
            folder: folder.into(),
            bits: hasher.bits(),
            images,
            texts,
            given_ids,
            files: Vec::new(),
        })
    }
}

/// The P for which a query q has the weights q P against the codes of `view`, if they are linear.
fn probe_matrix(hasher: &dyn Hasher, view: View) -> Result<Option<Matrix>> {
    if !(hasher as &dyn Any).is::<AdditiveModel>() {
        return Ok(None);
    }
    let (view, width) = (view.number(), hasher.widths()[view.number()]);
    let mut probe = Matrix::with_capacity(width, hasher.bits());
    // The identity of a wide view is too large to hold whole.
    for axes in Vec::from_iter(0..width).chunks(256) {
        let units =
            Matrix::from_fn(axes.len(), width, |row, column| f32::from(axes[row] == column));
        probe.push(hasher.probe(view, view, units.rows())?.values());
    }
    Ok(Some(probe))
}
