//! Additive codes, for views that already share a space. They need neither labels nor pairs.
//!
//! A vector is modelled as x̂ = μ + Σⱼ bⱼ dⱼ with bⱼ = ±1. A query q then has the weights q · dⱼ,
//! and a code's score is q · x̂ up to a constant. Queries from another view do not lie where the
//! stored vectors lie, so each view minimises (x − x̂)ᵀ M (x − x̂) in a metric M that stresses the
//! directions in which the other views' rows point.

mod descent;
mod fit;
mod start;

pub(crate) use self::start::quantising_rotation;

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use twinbit_core::{Matrix, Progress, Rows, Task, Unit, resume};
use twinbit_index::{Codes, MAX_BITS};

use crate::hasher::{check_rows, check_view};
use crate::linalg::{self, centered, project};
use crate::model::{self, Stored};
use crate::{DEFAULT_SEED, Error, Hasher};

/// The method's name.
pub const METHOD: &str = "additive";
/// A view is fitted on a sample of at most this many rows.
pub const MAX_TRAINING_ROWS: usize = 20_000;
/// Rows are encoded this many at a time, which bounds the memory for their floats.
const ENCODING_CHUNK: usize = 8192;

/// The settings of additive codes.
#[derive(Clone, Debug)]
pub struct Additive {
    /// The length of a code. It may exceed the width of the vectors.
    pub bits: usize,
    /// The seed for the sample and the starting directions.
    pub seed: u64,
}

impl Default for Additive {
    fn default() -> Self {
        Self { bits: 768, seed: DEFAULT_SEED }
    }
}

impl Additive {
    /// Learns directions for each view. Views may differ in length. Those of equal width are taken
    /// to share a space, and only those can search each other.
    pub fn fit(&self, views: &[Rows], progress: &dyn Progress) -> Result<AdditiveModel, Error> {
        Codes::new(Vec::new(), self.bits)?;
        if views.iter().all(|rows| rows.is_empty()) {
            return Err(Error::Training("there are no rows to learn from".into()));
        }
        let widths: Vec<usize> = views.iter().map(|rows| rows.width()).collect();
        let mut rng = fastrand::Rng::with_seed(self.seed);
        let mut samples = Vec::new();
        for (view, &rows) in views.iter().enumerate() {
            check_rows(&widths, view, rows)?;
            samples.push(rows.select(&linalg::sample(rows.len(), MAX_TRAINING_ROWS, &mut rng)));
        }

        let steps = views.len() * fit::steps(self.bits);
        let task = Task::begin(progress, "Learning codes", steps, Unit::Steps);
        let mut codebooks = Vec::new();
        for (view, rows) in samples.iter().enumerate() {
            let others = samples
                .iter()
                .enumerate()
                .filter(|&(other, _)| other != view && widths[other] == widths[view]);
            let queries: Vec<Rows> = others.map(|(_, rows)| rows.rows()).collect();
            let steps = resume::Part { progress, name: format!("view {view}") };
            let codebook =
                fit::codebook(rows.rows(), &queries, self.bits, &mut rng, (&task, &steps));
            codebooks.push(codebook?);
        }
        Ok(AdditiveModel { codebooks })
    }
}

/// Fitted additive codes.
#[derive(Serialize, Deserialize)]
pub struct AdditiveModel {
    codebooks: Vec<Codebook>,
}

#[derive(Serialize, Deserialize)]
struct Codebook {
    /// μ.
    mean: Vec<f32>,
    /// dⱼ, one a row.
    directions: Matrix,
    /// M dⱼ, one a row.
    weighted_directions: Matrix,
    /// dᵢᵀ M dⱼ. Only encoding needs it.
    #[serde(skip)]
    gram: OnceLock<Matrix>,
}

impl AdditiveModel {
    /// The vectors x̂ that `codes` of `view` stand for.
    pub fn decode(&self, view: usize, codes: &Codes) -> Result<Matrix, Error> {
        check_view(&self.widths(), view)?;
        let (expected, found) = (self.bits(), codes.bits());
        if found != expected {
            return Err(twinbit_index::Error::Width { what: "codes", expected, found }.into());
        }
        let Codebook { mean, directions, .. } = &self.codebooks[view];
        let mut decoded = Matrix::from_fn(codes.len(), mean.len(), |_, column| mean[column]);
        for (index, row) in decoded.iter_mut().enumerate() {
            for (sign, direction) in codes.signs(index).zip(directions.rows().iter()) {
                twinbit_core::vector::add_scaled(row, sign, direction);
            }
        }
        Ok(decoded)
    }
}

impl Hasher for AdditiveModel {
    fn method(&self) -> &'static str {
        METHOD
    }

    fn bits(&self) -> usize {
        self.codebooks[0].directions.len()
    }

    fn widths(&self) -> Vec<usize> {
        self.codebooks.iter().map(|codebook| codebook.mean.len()).collect()
    }

    fn encode(&self, view: usize, rows: Rows) -> Result<Codes, Error> {
        check_rows(&self.widths(), view, rows)?;
        let Codebook { mean, directions, weighted_directions, gram } = &self.codebooks[view];
        let weighted = weighted_directions.rows();
        // Not `get_or_init`: it would block a thread that the parallel product may need.
        if gram.get().is_none() {
            let _ = gram.set(project(directions.rows(), weighted));
        }
        let mut bytes = Vec::new();
        for rows in rows.chunks(ENCODING_CHUNK) {
            let signs = descent::encode(centered(rows, mean).rows(), weighted, gram.wait().rows());
            bytes.extend(Codes::from_signs(signs.rows())?.into_bytes());
        }
        Ok(Codes::new(bytes, self.bits())?)
    }

    fn probe(&self, view: usize, target: usize, rows: Rows) -> Result<Matrix, Error> {
        check_rows(&self.widths(), view, rows)?;
        if check_view(&self.widths(), target)? != rows.width() {
            return Err(Error::SeparateSpaces(view, target));
        }
        Ok(project(rows, self.codebooks[target].directions.rows()))
    }

    fn refine(&self, view: usize, _target: usize, rows: Rows) -> Result<Matrix, Error> {
        check_rows(&self.widths(), view, rows)?;
        Ok(rows.to_matrix())
    }

    fn parameters(&self) -> Vec<u8> {
        model::pack(self)
    }
}

impl Stored for AdditiveModel {
    fn is_consistent(&self) -> bool {
        let Some(first) = self.codebooks.first() else { return false };
        let bits = first.directions.len();
        let fits = |book: &Codebook| {
            [&book.directions, &book.weighted_directions]
                .iter()
                .all(|matrix| (matrix.len(), matrix.width()) == (bits, book.mean.len()))
        };
        (1..=MAX_BITS).contains(&bits) && self.codebooks.iter().all(fits)
    }
}
