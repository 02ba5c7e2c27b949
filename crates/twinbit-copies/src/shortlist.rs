//! Proposes the pairs of vectors that are worth comparing as pictures.
//!
//! Each vector gets a long code: the signs of its rotated principal components. The start of every
//! code is scanned against all others, and the whole codes then order each item's nearest.

use faer::Mat;
use rayon::prelude::*;
use twinbit_core::{Matrix, Progress, Rows, Task, Unit};
use twinbit_index::{Codes, Index, Search};
use twinbit_linalg::{Affine, Error, gaussian, multiply, pca, to_matrix};

const COMPONENTS: usize = 512;
/// Evening out the components plays down what whole scenes have in common.
const WHITENING: f64 = 0.5;
const CODE_BYTES: usize = 128;
const SCANNED_BYTES: usize = 32;
/// The scan finds this many for each item, and this many of those are proposed.
const SCANNED: usize = 64;
const PROPOSED: usize = 16;
const BATCH: usize = 4096;

/// The codes of the vectors so far, which are numbered from 0.
pub struct Shortlist {
    projection: Affine,
    codes: Vec<[u8; CODE_BYTES]>,
}

impl Shortlist {
    /// A larger sample than this improves nothing.
    pub const SAMPLE: usize = 10_000;

    /// An empty one, for vectors like those in `sample`.
    pub fn new(sample: Rows) -> Result<Self, Error> {
        let mut rng = fastrand::Rng::with_seed(0);
        let Affine { mean, weights } = pca(sample, COMPONENTS, WHITENING, &mut rng)?;
        let (count, mut rotations) = (weights.len(), Matrix::with_capacity(0, weights.len()));
        while rotations.len() < 8 * CODE_BYTES {
            let random = Mat::from_fn(count, count, |_, _| gaussian(&mut rng));
            let wanted = count.min(8 * CODE_BYTES - rotations.len());
            rotations.push(to_matrix(random.qr().compute_Q().subrows(0, wanted)).values());
        }
        let weights = multiply(rotations.rows(), weights.rows());
        Ok(Self { projection: Affine { mean, weights }, codes: Vec::new() })
    }

    /// Takes in further vectors.
    pub fn add(&mut self, vectors: Rows) {
        let codes = Codes::from_signs(self.projection.apply(vectors).rows());
        self.codes.extend(codes.expect("the length is fixed").bytes().as_chunks().0);
    }

    /// The proposed pairs, in order, each with its lower number first.
    ///
    /// With `split`, only pairs of one item below it and one from it on.
    pub fn pairs(&self, split: Option<usize>, progress: &dyn Progress) -> Vec<[u32; 2]> {
        let count = self.codes.len();
        let task = Task::begin(progress, "Finding similar images", count, Unit::Items);
        let sides = split
            .map_or(vec![[0..count, 0..count]], |at| vec![[0..at, at..count], [at..count, 0..at]]);
        let starts = |items: std::ops::Range<usize>| {
            let bytes = self.codes[items].iter().flat_map(|code| &code[..SCANNED_BYTES]);
            Codes::new(bytes.copied().collect(), 8 * SCANNED_BYTES).expect("the length is fixed")
        };
        let mut pairs = Vec::new();
        for [asking, searched] in sides {
            let mut index = Index::new(8 * SCANNED_BYTES).expect("the length is fixed");
            index.add(&starts(searched.clone())).expect("the items are numbered in 32 bits");
            for first in asking.clone().step_by(BATCH) {
                let batch = first..asking.end.min(first + BATCH);
                let found = index.nearest(&starts(batch.clone()), &Search::top(SCANNED + 1));
                let found = found.expect("the index is in memory, and the lengths agree");
                pairs.par_extend(found.into_par_iter().zip(batch.clone()).flat_map_iter(
                    |(hits, item)| {
                        let offset = searched.start;
                        let others = hits.into_iter().map(move |hit| offset + hit.id as usize);
                        let others =
                            self.nearest_of(item, others.filter(move |&other| other != item));
                        others.map(move |other| [item.min(other) as u32, item.max(other) as u32])
                    },
                ));
                task.advance(batch.len());
            }
        }
        pairs.par_sort_unstable();
        pairs.dedup();
        pairs
    }

    fn nearest_of(
        &self,
        item: usize,
        others: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = usize> {
        let words = |item: usize| {
            self.codes[item].as_chunks().0.iter().map(|&word| u64::from_ne_bytes(word))
        };
        let distance =
            |other| words(item).zip(words(other)).map(|(a, b)| (a ^ b).count_ones()).sum();
        let mut others: Vec<(u32, usize)> = others.map(|other| (distance(other), other)).collect();
        others.sort_unstable();
        others.into_iter().take(PROPOSED).map(|(_, other)| other)
    }
}
