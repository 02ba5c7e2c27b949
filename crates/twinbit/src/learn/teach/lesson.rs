//! Turns examples and unlabelled images into the classes that DJSAH needs.
//!
//! With a single class for all unlabelled images, one label would give only two codes, and nothing
//! to rank by. So those images are split into clusters, each a class of its own.

use twinbit_core::vector::{add_scaled, cosine, dot, normalize};
use twinbit_core::{Labels, Matrix, Progress};
use twinbit_hash::djsah::Djsah;
use twinbit_hash::{DEFAULT_SEED, Hasher, Training};

use crate::{Error, Result};

const BITS: usize = 64;
const CLUSTERS: usize = 12;
const CLUSTERING_ROUNDS: usize = 5;
/// The share of the unlabelled images nearest to the examples. Some probably fit a label, so they
/// are not learned from.
const DOUBTFUL: f32 = 0.15;
/// The examples of a label are repeated up to this many rows, or the clusters would drown them.
const MIN_ROWS: usize = 40;

pub(super) struct Lesson {
    /// In random order.
    pub images: Matrix,
    /// Each image's labels, as rows of `names`. Unlabelled images have none.
    pub labels: Vec<Vec<usize>>,
    /// The vector of each label's name.
    pub names: Matrix,
}

impl Lesson {
    pub fn has(&self, class: usize) -> bool {
        self.labels.iter().any(|set| set.contains(&class))
    }

    /// Two lessons, each with half of every combination of labels.
    pub fn halves(&self) -> [Self; 2] {
        let mut rows = Vec::from_iter(0..self.labels.len());
        rows.sort_by_key(|&row| &self.labels[row]);
        [0, 1].map(|first| {
            let mut rows: Vec<usize> = rows.iter().copied().skip(first).step_by(2).collect();
            rows.sort_unstable();
            Self {
                images: self.images.rows().select(&rows),
                labels: rows.iter().map(|&row| self.labels[row].clone()).collect(),
                names: self.names.clone(),
            }
        })
    }

    pub fn learn(&self, progress: &dyn Progress) -> Result<Box<dyn Hasher>> {
        let taught = self.names.len();
        // Each row of the training set, as an image and the class whose text it is paired with.
        let mut pairs = Vec::new();
        for class in 0..taught {
            let examples = self.rows_where(|set| set.contains(&class));
            let rows = examples.iter().cycle().take(examples.len().max(MIN_ROWS));
            pairs.extend(rows.map(|&row| (row, class)));
        }
        let has_examples = !pairs.is_empty();
        let others = self.counter_examples();
        let clusters = cluster(&self.images.rows().select(&others));
        pairs.extend(others.into_iter().zip(clusters).map(|(row, number)| (row, taught + number)));
        let classes = |&(row, class): &(usize, usize)| {
            let set = if class < taught { &self.labels[row][..] } else { &[class] };
            set.iter().map(usize::to_string).collect::<Vec<_>>()
        };
        let labels = Labels::from_rows(pairs.iter().map(classes));
        if !has_examples || labels.sets().len() < 2 {
            return Err(Error::NothingToTellApart);
        }

        let (rows, classes): (Vec<usize>, Vec<usize>) = pairs.into_iter().unzip();
        let images = self.images.rows().select(&rows);
        let texts = self.texts_of_classes().rows().select(&classes);
        let groups: Vec<u32> = rows.iter().map(|&row| row as u32).collect();
        let training =
            Training { views: &[&images, &texts], labels: Some(&labels), groups: Some(&groups) };
        Ok(Box::new(Djsah { bits: BITS, ..Djsah::default() }.fit(training, progress)?))
    }

    fn rows_where(&self, keep: impl Fn(&[usize]) -> bool) -> Vec<usize> {
        (0..self.labels.len()).filter(|&row| keep(&self.labels[row])).collect()
    }

    fn mean(&self, rows: &[usize]) -> Vec<f32> {
        let mut mean = vec![0.0; self.images.width()];
        for &row in rows {
            add_scaled(&mut mean, 1.0 / rows.len() as f32, self.images.row(row));
        }
        mean
    }

    /// The unlabelled images, less the doubtful ones.
    fn counter_examples(&self) -> Vec<usize> {
        let rows = self.rows_where(<[usize]>::is_empty);
        let centre = self.mean(&rows);
        let from_centre = |mut vector: Vec<f32>| {
            add_scaled(&mut vector, -1.0, &centre);
            vector
        };
        let directions: Vec<_> = (0..self.names.len())
            .filter(|&class| self.has(class))
            .map(|class| from_centre(self.mean(&self.rows_where(|set| set.contains(&class)))))
            .collect();
        let likeness = |&row: &usize| {
            let image = from_centre(self.images.row(row).to_vec());
            directions.iter().map(|direction| cosine(direction, &image)).fold(-1.0, f32::max)
        };
        let mut ranked: Vec<_> = rows.iter().map(likeness).zip(rows.iter().copied()).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked.truncate(rows.len() - (rows.len() as f32 * DOUBTFUL) as usize);
        let mut kept: Vec<usize> = ranked.into_iter().map(|(_, row)| row).collect();
        kept.sort_unstable();
        kept
    }

    /// The labels' names, then for each cluster a random vector, which no real text is near.
    fn texts_of_classes(&self) -> Matrix {
        let mut rng = fastrand::Rng::with_seed(DEFAULT_SEED);
        let mut random = Matrix::from_fn(CLUSTERS, self.names.width(), |_, _| rng.f32() - 0.5);
        random.iter_mut().for_each(normalize);
        let mut texts = self.names.clone();
        texts.push(random.values());
        texts
    }
}

/// Each row's cluster by spherical k-means, started from the first rows.
fn cluster(rows: &Matrix) -> Vec<usize> {
    let mut centres = rows.rows().select(&Vec::from_iter(0..rows.len().min(CLUSTERS)));
    let mut clusters = Vec::new();
    for _ in 0..CLUSTERING_ROUNDS {
        let nearest = |row| {
            let scores = centres.rows().iter().map(|centre| dot(centre, row)).enumerate();
            scores.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(number, _)| number)
        };
        clusters = rows.rows().iter().map(nearest).collect();
        centres = Matrix::zeros(centres.len(), rows.width());
        for (row, &number) in rows.rows().iter().zip(&clusters) {
            add_scaled(centres.row_mut(number), 1.0, row);
        }
        centres.iter_mut().for_each(normalize);
    }
    clusters
}
