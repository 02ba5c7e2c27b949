//! A pairs table as a source: its images and texts are embedded afresh, and nothing is stored.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use twinbit_classic::ClassicSettings;
use twinbit_core::vector::is_zero;
use twinbit_core::{Dataset, Matrix, Progress, Silent};
use twinbit_embed::{Embedder, picture};
use twinbit_eval::{Evaluation, Results};
use twinbit_formats::pairs;

use super::paired::{self, Annotated, ExtraTexts};
use crate::{ClassicOptions, Error, Result, embedding, source};

/// The rows of a table, gathered by image.
pub(super) struct Table {
    paths: Vec<PathBuf>,
    annotated: Vec<Annotated>,
    texts: Vec<String>,
    notes: Vec<String>,
}

impl Table {
    /// Leaves out the images that cannot be decoded, so that every later pass sees the same rows.
    pub fn read(table: &Path) -> Result<Self> {
        let pairs::PairsTable { pairs: rows, notes } = pairs::read(table)?;
        let cells: Vec<_> = rows.iter().map(|row| row.image.as_deref()).collect();
        let files = source::files_of(table, &cells)?;
        let mut by_path: BTreeMap<PathBuf, Annotated> = BTreeMap::new();
        let (mut texts, mut text_rows) = (Vec::new(), HashMap::new());
        for (row, path) in rows.iter().zip(files) {
            let is_annotated = !row.texts.is_empty() || !row.labels.is_empty();
            let Some(path) = path.filter(|_| is_annotated) else { continue };
            // One image under two spellings must not end up on both sides of a split.
            let annotated = by_path.entry(dunce::canonicalize(&path).unwrap_or(path)).or_default();
            annotated.labels.extend(row.labels.iter().cloned());
            for text in &row.texts {
                annotated.captions.insert(*text_rows.entry(text).or_insert_with(|| {
                    texts.push(text.clone());
                    texts.len() - 1
                }));
            }
        }
        let fault = |path: &PathBuf| {
            twinbit_core::interrupt::checkpoint();
            picture::read(path).and_then(|bytes| picture::decode(&bytes, 1)).err()
        };
        let faults: Vec<_> = by_path.par_iter().map(|(path, _)| fault(path)).collect();
        let has_faults = faults.iter().any(Option::is_some);
        let mut read = Self { paths: Vec::new(), annotated: Vec::new(), texts, notes };
        for ((path, annotated), fault) in by_path.into_iter().zip(faults) {
            match fault {
                Some(fault) => read.notes.push(format!("skipped {}: {fault}", path.display())),
                None => {
                    read.paths.push(path);
                    read.annotated.push(annotated);
                }
            }
        }
        match rows.into_iter().find_map(|row| row.image) {
            _ if !read.paths.is_empty() => Ok(read),
            Some(first) if has_faults => Err(Error::UnrelatedTable { table: table.into(), first }),
            _ => Err(Error::NothingToLearn),
        }
    }

    pub fn embed(&self, embedder: &dyn Embedder, progress: &dyn Progress) -> Result<Dataset> {
        let (mut images, mut texts) = (embedder.images(&[])?, embedder.texts(&[])?.vectors);
        embedding::images(embedder, &self.paths, progress, |position, embedded| {
            let unreadable =
                |source| Error::QueryImage { path: self.paths[position].clone(), source };
            images.push(&embedded.map_err(unreadable)?.1);
            Ok(())
        })?;
        embedding::texts(
            embedder,
            &self.texts.iter().map(String::as_str).collect::<Vec<_>>(),
            progress,
            |_, (vector, _)| {
                texts.push(&vector);
                Ok(())
            },
        )?;
        let blanks =
            [(&images, "images without a descriptor"), (&texts, "texts without a known word")].map(
                |(vectors, what)| (vectors.rows().iter().filter(|row| is_zero(row)).count(), what),
            );
        let mut dataset = self.pair(images, texts, |names| Ok(embedder.texts(names)?.vectors))?;
        dataset.notes.extend(
            blanks
                .iter()
                .filter(|(count, _)| *count > 0)
                .map(|(count, what)| format!("{what}, which match nothing: {count}")),
        );
        Ok(dataset)
    }

    /// Fits the classic Embedder anew in each run, on that run's training rows alone.
    pub fn evaluate_classic(
        &self,
        options: &ClassicOptions,
        evaluation: &Evaluation,
        progress: &dyn Progress,
    ) -> Result<Results> {
        let settings = options.open()?;
        let blank = |rows| Matrix::zeros(rows, 1);
        let outline = self.pair(blank(self.paths.len()), blank(self.texts.len()), |names| {
            Ok(blank(names.len()))
        })?;
        let embed = |training: &[usize], seed| {
            let images: BTreeSet<u32> = outline
                .groups
                .iter()
                .flat_map(|groups| training.iter().map(|&row| groups[row]))
                .collect();
            let paths: Vec<_> =
                images.into_iter().map(|image| self.paths[image as usize].clone()).collect();
            let texts: Vec<&str> = outline
                .texts
                .iter()
                .flat_map(|texts| training.iter().map(|&row| texts[row].as_str()))
                .collect();
            let embedder =
                ClassicSettings { seed, ..settings.clone() }.fit(&paths, &texts, &Silent)?;
            self.embed(&embedder, &Silent).map(Some)
        };
        evaluation.run_with(&outline, embed, progress)
    }

    fn pair(
        &self,
        images: Matrix,
        texts: Matrix,
        embed: impl FnOnce(&[&str]) -> Result<Matrix>,
    ) -> Result<Dataset> {
        let mut dataset = paired::dataset(
            images,
            (texts, &self.texts),
            &self.annotated,
            ExtraTexts::LabelsIfUncaptioned,
            embed,
        )?;
        dataset.notes.extend(self.notes.iter().cloned());
        Ok(dataset)
    }
}
