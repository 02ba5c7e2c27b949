//! A user's own embeddings, streamed in batches with whatever names and describes each row.

mod clip_retrieval;
mod facts;
mod shard;
mod table;

use twinbit_core::Matrix;

use self::shard::{Opened, Shard};
use super::MatrixRef;
use crate::Error;
use crate::labels::LabelForm;

/// A batch holds about this many values of each view...
const BATCH_VALUES: usize = 1 << 22;
/// ...and at most this many rows.
const BATCH_ROWS: usize = 16_384;

/// What the files say about one row. Empty cells count as missing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RowFacts {
    /// Its id, be it a number or a text.
    pub id: Option<String>,
    /// Its image's path.
    pub path: Option<String>,
    /// Its caption.
    pub caption: Option<String>,
    /// Its labels, in lower case.
    pub labels: Vec<String>,
}

/// Consecutive rows. All vectors are finite, and are scaled to unit length unless they are zero.
pub struct VectorBatch {
    /// The number of the first row, counted from 0 through all files.
    pub first_row: usize,
    /// The images' vectors.
    pub images: Matrix,
    /// The vectors of their captions.
    pub texts: Option<Matrix>,
    /// The rest of each row.
    pub facts: Vec<RowFacts>,
}

/// The Parquet files in a folder, as Spark writes them, unless the folder is clip-retrieval's.
fn parquet_shards(source: &MatrixRef) -> Result<Vec<Shard>, Error> {
    let fail = |error| Error::new(&source.path, error);
    let mut paths = Vec::new();
    for entry in source.path.read_dir().map_err(fail)? {
        let entry = entry.map_err(fail)?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if name == "img_emb" {
            return Ok(Vec::new());
        }
        if name.ends_with(".parquet") && !name.starts_with(['.', '_']) {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths.into_iter().map(|path| Shard::File(MatrixRef { path, ..source.clone() })).collect())
}

/// A matrix file, or a folder of Parquet files or of clip-retrieval's output, which can be read many times.
pub struct VectorFiles {
    shards: Vec<Shard>,
    count: usize,
    width: usize,
    has_texts: bool,
    labels: LabelForm,
    notes: Vec<String>,
}

impl VectorFiles {
    /// Finds the vectors and checks their shapes.
    pub fn open(source: &MatrixRef) -> Result<Self, Error> {
        let shards = match source.path.is_dir() {
            true => match parquet_shards(source)? {
                none if none.is_empty() => clip_retrieval::shards(&source.path)?,
                shards => shards,
            },
            false => vec![Shard::File(source.clone())],
        };
        let mut files = Self {
            shards: Vec::new(),
            count: 0,
            width: 0,
            has_texts: false,
            labels: LabelForm::default(),
            notes: Vec::new(),
        };
        for shard in shards {
            let opened = shard.open()?;
            if files.shards.is_empty() {
                files.width = opened.images.shape.columns;
                files.notes.clone_from(&opened.notes);
            }
            opened.check_width(files.width)?;
            files.count += opened.images.shape.rows;
            files.has_texts |= opened.texts.is_some();
            opened.survey_labels(&mut files.labels)?;
            files.shards.push(shard);
        }
        Ok(files)
    }

    /// The number of rows.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The number of values in a vector.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Whether rows have text vectors too.
    pub fn has_texts(&self) -> bool {
        self.has_texts
    }

    /// What the user should know about how the first file is read.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The image vector in row `row`, counted from 0, if there are that many.
    pub fn vector(&self, row: usize) -> Result<Option<Vec<f32>>, Error> {
        enum Stop {
            Found(Vec<f32>),
            Failed(Error),
        }
        impl From<Error> for Stop {
            fn from(error: Error) -> Self {
                Self::Failed(error)
            }
        }
        let look = |batch: &VectorBatch| match batch.images.rows().iter().nth(row - batch.first_row)
        {
            Some(vector) => Err(Stop::Found(vector.to_vec())),
            None => Ok(()),
        };
        match if row < self.count { self.for_each_batch(look) } else { Ok(()) } {
            Ok(()) => Ok(None),
            Err(Stop::Found(vector)) => Ok(Some(vector)),
            Err(Stop::Failed(error)) => Err(error),
        }
    }

    /// Hands all rows to `visit`, in order.
    pub fn for_each_batch<E: From<Error>>(
        &self,
        mut visit: impl FnMut(&VectorBatch) -> Result<(), E>,
    ) -> Result<(), E> {
        let batch_rows = (BATCH_VALUES / self.width).clamp(1, BATCH_ROWS);
        let mut first_row = 0;
        for shard in &self.shards {
            let mut opened = shard.open()?;
            opened.check_width(self.width)?;
            let Opened { images, texts, facts, .. } = &mut opened;
            let count = images.shape.rows;
            for start in (0..count).step_by(batch_rows) {
                let rows = start..count.min(start + batch_rows);
                let mut batch = VectorBatch {
                    first_row,
                    images: images.next(rows.clone())?,
                    texts: texts.as_mut().map(|texts| texts.next(rows.clone())).transpose()?,
                    facts: vec![RowFacts::default(); rows.len()],
                };
                facts.iter_mut().try_for_each(|column| column.fill(&mut batch.facts))?;
                batch.facts.iter_mut().for_each(|row| self.labels.resolve(&mut row.labels));
                visit(&batch)?;
                first_row += rows.len();
            }
        }
        Ok(())
    }
}
