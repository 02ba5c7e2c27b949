//! The files that hold one run of rows, opened as columns that are read side by side.

use std::ops::Range;
use std::path::{Path, PathBuf};

use twinbit_core::Matrix;
use twinbit_core::vector::normalize_any;

use super::RowFacts;
use super::table::{Fact, Table};
use crate::Error;
use crate::matrices::MatrixRef;
use crate::matrices::fault::{Fault, Origin};
use crate::matrices::file::MatrixFile;
use crate::matrices::grid::Shape;
use crate::matrices::orientation::unpaired;
use crate::matrices::sequence::{CellSequence, RowSequence};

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
}

pub struct Vectors {
    pub origin: Origin,
    pub shape: Shape,
    pub rows: RowSequence,
}

pub struct FactColumn {
    pub origin: Origin,
    pub fact: Fact,
    pub count: usize,
    pub cells: CellSequence,
}

impl Shard {
    pub fn open(&self) -> Result<Opened, Error> {
        let table = |path: &Path| MatrixFile::open(path).map(Table::new);
        let opened = match self {
            Self::File(MatrixRef { path, variable }) => {
                let mut table = table(path)?;
                let images = table.images(variable.as_deref())?;
                // Naming a variable asks for that one alone.
                let texts = if variable.is_none() { table.texts(&images)? } else { None };
                Opened { images, texts, facts: table.facts()? }
            }
            Self::Partition { images, texts, metadata } => Opened {
                images: table(images)?.images(None)?,
                texts: texts.as_deref().map(|path| table(path)?.images(None)).transpose()?,
                facts: metadata.as_deref().map_or(Ok(Vec::new()), |path| table(path)?.facts())?,
            },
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

impl FactColumn {
    /// Enters the next cells into `rows`.
    pub fn fill(&mut self, rows: &mut [RowFacts]) -> Result<(), Error> {
        let cells = (self.cells)(rows.len()).map_err(|fault| self.origin.error(fault))?;
        if cells.len() != rows.len() {
            return Err(self.origin.error(Fault::cut_short()));
        }
        rows.iter_mut().zip(cells).for_each(|(row, cell)| self.fact.enter(cell, row));
        Ok(())
    }
}
