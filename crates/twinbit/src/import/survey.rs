//! The first pass over the rows, which stores nothing.

use twinbit_core::{Matrix, Progress, Task, Unit};
use twinbit_formats::matrices::VectorFiles;
use twinbit_hash::DEFAULT_SEED;
use twinbit_hash::additive::MAX_TRAINING_ROWS;
use xxhash_rust::xxh3::Xxh3;

use crate::{Error, Result};

pub(super) struct Survey {
    /// Of the image vectors.
    pub digest: u128,
    /// Rows to learn codes from, for each view.
    pub samples: Option<[Matrix; 2]>,
}

impl Survey {
    /// Reads every row, and so meets every fault in the files.
    pub fn of(files: &VectorFiles, takes_samples: bool, progress: &dyn Progress) -> Result<Self> {
        let size = if takes_samples { MAX_TRAINING_ROWS.min(files.count()) } else { 0 };
        let mut chosen =
            fastrand::Rng::with_seed(DEFAULT_SEED).choose_multiple(0..files.count(), size);
        chosen.sort_unstable();
        let mut chosen = chosen.into_iter().peekable();
        let mut samples = [size, 0].map(|rows| Matrix::with_capacity(rows, files.width()));
        let mut digest = Xxh3::new();
        let task = Task::begin(progress, "Checking vectors", files.count(), Unit::Items);
        files.for_each_batch(|batch| {
            digest.update(bytemuck::cast_slice(batch.images.values()));
            while let Some(row) = chosen.next_if(|&row| row < batch.first_row + batch.images.len())
            {
                for (sample, rows) in
                    samples.iter_mut().zip([&batch.images].into_iter().chain(&batch.texts))
                {
                    sample.push(rows.row(row - batch.first_row));
                }
            }
            task.advance(batch.images.len());
            Ok::<_, Error>(())
        })?;
        Ok(Self { digest: digest.digest128(), samples: takes_samples.then_some(samples) })
    }
}
