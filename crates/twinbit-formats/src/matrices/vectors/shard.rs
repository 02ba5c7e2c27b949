//! The files that hold one run of rows, opened as columns that are read side by side.

use std::ops::Range;
use std::path::{Path, PathBuf};

use twinbit_core::Matrix;
use twinbit_core::vector::normalize_any;

use super::facts::{Fact, FactColumn};
use super::table::Table;
use super::{BATCH_ROWS, RowFacts};
use crate::Error;
use crate::labels::LabelForm;
use crate::matrices::MatrixRef;
use crate::matrices::fault::{Fault, Origin, listing};
use crate::matrices::file::MatrixFile;
use crate::matrices::grid::Shape;
use crate::matrices::orientation::unpaired;
use crate::matrices::sequence::RowSequence;

/// Wider rows are almost surely a matrix on its side, and codes could not be learned for them.
const MAX_WIDTH: usize = 16_384;

pub enum Shard {
    /// One file with everything.
    File(MatrixRef),
    /// A file for each part.
    Partition { images: PathBuf, texts: Option<PathBuf>, metadata: Option<PathBuf> },
}

pub struct Opened {
    pub images: Vectors,
    pub texts: Option<Vectors>,
    pub facts: Vec<FactColumn>,
    pub notes: Vec<String>,
}

pub struct Vectors {
    pub origin: Origin,
    pub shape: Shape,
    pub rows: RowSequence,
}

impl Shard {
    pub fn open(&self) -> Result<Opened, Error> {
        let table = |path: &Path| MatrixFile::open(path).map(Table::new);
        let mut notes = Vec::new();
        let opened = match self {
            Self::File(MatrixRef { path, variable }) => {
                let mut table = table(path)?;
                let images = table.images(variable.as_deref(), &mut notes)?;
                // Naming a variable asks for that one alone.
                let texts =
                    if variable.is_none() { table.texts(&images, &mut notes)? } else { None };
                let facts = table.facts(images.shape.rows)?;
                let vectors = texts.iter().chain([&images]).map(|vectors| &vectors.origin);
                let read: Vec<_> = vectors.chain(facts.iter().map(|x| &x.origin)).collect();
                let ignored = table.ignored(&read);
                if variable.is_none() && !ignored.is_empty() {
                    notes.push(format!(
                        "{}: these are ignored: {}",
                        path.display(),
                        listing(ignored)
                    ));
                }
                Opened { images, texts, facts, notes }
            }
            Self::Partition { images, texts, metadata } => {
                let mut vectors = |path| table(path)?.images(None, &mut notes);
                let images = vectors(images)?;
                let texts = texts.as_deref().map(vectors).transpose()?;
                let facts = metadata.as_deref().map(|path| table(path)?.facts(images.shape.rows));
                Opened { facts: facts.transpose()?.unwrap_or_default(), images, texts, notes }
            }
        };
        let images = &opened.images;
        let texts = opened.texts.iter().map(|texts| (&texts.origin, texts.shape));
        let facts = opened
            .facts
            .iter()
            .map(|column| (&column.origin, Shape { rows: column.count, columns: 1 }));
        match texts.chain(facts).find(|(_, shape)| shape.rows != images.shape.rows) {
            Some(other) => Err(unpaired((&images.origin, images.shape), other)),
            None => Ok(opened),
        }
    }
}

impl Opened {
    /// Reads as many of the labels as can still change `form`.
    pub fn survey_labels(mut self, form: &mut LabelForm) -> Result<(), Error> {
        self.facts.retain(|column| column.fact == Fact::Labels);
        let count = self.images.shape.rows;
        for start in (0..count).step_by(BATCH_ROWS) {
            if self.facts.is_empty() || form.is_settled() {
                break;
            }
            let mut rows = vec![RowFacts::default(); BATCH_ROWS.min(count - start)];
            self.facts.iter_mut().try_for_each(|column| column.fill(&mut rows))?;
            let seen = rows.iter().try_for_each(|row| form.see(&row.labels));
            seen.map_err(|cause| self.facts[0].origin.error(cause))?;
        }
        Ok(())
    }

    pub fn check_width(&self, width: usize) -> Result<(), Error> {
        for Vectors { origin, shape, .. } in [&self.images].into_iter().chain(&self.texts) {
            if shape.columns > MAX_WIDTH {
                return Err(origin.error(format!(
                    "it is {shape}, but a vector has at most {MAX_WIDTH} values; each row must be one vector"
                )));
            }
            if shape.columns != width {
                let found = shape.columns;
                return Err(origin.error(format!(
                    "its rows have {found} values, but the first vectors have {width}"
                )));
            }
        }
        Ok(())
    }
}

impl Vectors {
    /// Reads `rows`, which must follow those that were read last.
    pub fn next(&mut self, rows: Range<usize>) -> Result<Matrix, Error> {
        let mut read = || {
            let values = (self.rows)(rows.clone())?;
            let matrix = Matrix::new(values, self.shape.columns).ok();
            let mut matrix =
                matrix.filter(|matrix| matrix.len() == rows.len()).ok_or_else(Fault::cut_short)?;
            if let Some(row) = matrix.rows().first_non_finite() {
                return Err(Fault::NotFinite(rows.start + row));
            }
            matrix.iter_mut().for_each(normalize_any);
            Ok(matrix)
        };
        read().map_err(|fault| self.origin.error(fault))
    }
}
