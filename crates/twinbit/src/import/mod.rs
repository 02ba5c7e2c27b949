//! Items from a user's own vectors, which need no files and no model.
//!
//! The rows are streamed twice. The first pass only checks them, so bad input changes nothing.
//! The second commits them in batches and passes over those that are stored already, so a run
//! that is killed resumes.

mod names;
mod origin;
mod survey;
mod write;

use twinbit_core::{Progress, Task, Unit};
use twinbit_embed::siglip::DEFAULT_MODEL;
use twinbit_formats::matrices::{MatrixRef, VectorFiles};

use self::survey::Survey;
use self::write::Writer;
use crate::code_set::{self, DEFAULT_SET};
use crate::store::{Settings, Store, WriterLock};
use crate::{Collection, Error, NO_MODEL, Report, Result, View, classic};

/// Known here so that vectors of another width need not download the model to learn it.
const DEFAULT_MODEL_WIDTH: usize = 768;

/// How vectors are imported.
#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    /// Keeps each row's code and not its vector. Nothing can then be rescored or learned anew.
    pub codes_only: bool,
    /// The length of the default set's codes, which the collection remembers.
    pub bits: Option<usize>,
    /// Removes the items that came from the same file earlier and are no longer in it.
    pub prune: bool,
    /// Lets a row take the place of an image of its name that another file gave another vector.
    pub replace: bool,
}

impl Collection {
    /// Adds an image item for each row of `vectors`, which is a matrix file, a Parquet file or an
    /// output folder of clip-retrieval. Rows that are stored already are left alone, and changed
    /// ones are replaced. Creates the collection if need be.
    ///
    /// The vectors are taken to come from the collection's model; see
    /// [`with_model`](Self::with_model). A new collection whose vectors do not have the default
    /// model's width gets [`NO_MODEL`].
    pub fn import(
        &self,
        vectors: &MatrixRef,
        options: &ImportOptions,
        progress: &dyn Progress,
    ) -> Result<Report> {
        code_set::check_bits(options.bits)?;
        let files = VectorFiles::open(vectors)?;
        let existing = match Store::open(&self.store)? {
            Some(store) => Some((store, WriterLock::take(&self.store)?)),
            None => WriterLock::probe(&self.store).map(|()| None)?,
        };
        let known = existing.as_ref().map(|(store, _)| store);
        let settings = self.settings_for_import(known, &files, options, progress)?;
        // While the default set can still change, it is fitted for the rows that it will stand for.
        let needs_model = options.codes_only && !known.map_or(Ok(false), Store::has_bare_codes)?;
        let survey = Survey::of(&files, needs_model, progress)?;

        let (store, _lock) = match existing {
            Some(existing) => existing,
            None => {
                let lock = WriterLock::take(&self.store)?;
                (Store::create(&self.store, &settings, &lock)?, lock)
            }
        };
        let import = origin::identify(&store, &self.root, vectors, survey.digest)?;
        store.write(|| {
            store.save_settings(&settings)?;
            store.set_widths([files.width(); 2])?;
            // Rows may take the place of the folder's own items.
            store.set_listing_digest(None)?;
            store.put_import(&import)
        })?;
        if let Some(mut samples) = survey.samples {
            let stored = code_set::training_samples(&store, [files.width(); 2])?;
            for (sample, stored) in samples.iter_mut().zip(stored) {
                if stored.len() > sample.len() {
                    *sample = stored;
                }
            }
            code_set::install_default(&store, &settings, &samples, progress)?;
        }

        let encoder =
            if options.codes_only { self.code_sets.get(&store, DEFAULT_SET)? } else { None };
        let mut writer = Writer::new(&store, &self.root, &import, encoder.as_deref(), options);
        let task = Task::begin(progress, "Importing", files.count(), Unit::Items);
        files.for_each_batch(|batch| {
            task.advance(batch.images.len());
            writer.write(batch)
        })?;
        drop(task);
        let report = Report { notes: files.notes().to_vec(), ..writer.finish()? };
        code_set::maintain(&store, progress)?;
        if options.codes_only && report.updated > report.unchanged {
            store.shrink()?;
        }
        Ok(report)
    }

    /// The collection's settings once it holds `files`, or the reason why it cannot.
    fn settings_for_import(
        &self,
        store: Option<&Store>,
        files: &VectorFiles,
        options: &ImportOptions,
        progress: &dyn Progress,
    ) -> Result<Settings> {
        let remembered = store.map(Store::settings).transpose()?.unwrap_or_default();
        if remembered.is_classic() || self.model_name(&remembered) == classic::NAME {
            return Err(Error::ClassicImport);
        }
        let found = files.width();
        let stored = store.map(Store::widths).transpose()?.flatten().map(|[image, _]| image);
        if let Some(expected) = stored.filter(|&expected| expected != found) {
            return Err(Error::VectorWidth { found, expected });
        }
        let mut model = self.model_name(&remembered);
        if remembered.fingerprint.is_some() && self.model.is_some() {
            self.embedder(store, &remembered, progress)?;
        } else if self.model.is_none()
            && model == DEFAULT_MODEL
            && stored.is_none()
            && found != DEFAULT_MODEL_WIDTH
        {
            model = NO_MODEL;
        }
        let settings = Settings {
            root: self.root_to_remember(),
            model: Some(model.into()),
            bits: options.bits.or(remembered.bits),
            has_imports: true,
            ..remembered.clone()
        };
        if let Some(store) = store {
            code_set::check_refit(store, &settings)?;
            if options.codes_only {
                check_codes_only(store, files)?;
            }
        }
        Ok(settings)
    }
}

fn check_codes_only(store: &Store, files: &VectorFiles) -> Result<()> {
    if !store.code_sets()?.iter().all(|set| code_set::is_automatic(&set.name)) {
        return Err(Error::NeedsVectors("a trained code set"));
    }
    if files.has_texts() && store.has_bare_codes()? && !store.has_any(View::Text)? {
        return Err(Error::NeedsVectors("learning codes for the first texts"));
    }
    Ok(())
}
