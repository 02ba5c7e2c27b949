//! Yardsticks: older methods whose hash functions are linear in the features. They are here to be
//! compared with, and hold their training rows in memory.

mod classifier;
mod cmfh;
mod cvh;
mod scm;

use faer::Mat;
use serde::{Deserialize, Serialize};
use twinbit_core::{Labels, Matrix, Rows};
use twinbit_index::{Codes, MAX_BITS};

use crate::hasher::{check_rows, check_view};
use crate::linalg::{self, centered, eigen, narrow, project, view, widen};
use crate::model::{self, Stored};
use crate::{Error, Fit, Hasher, Training};

/// Added to a covariance matrix before it is inverted, as a share of its mean eigenvalue.
const COVARIANCE_RIDGE: f64 = 1e-3;

/// A linear method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Yardstick {
    /// Cross-view hashing, from pairs.
    Cvh,
    /// Collective matrix factorisation hashing, from pairs.
    Cmfh,
    /// Semantic correlation maximisation in its sequential form, from labels.
    Scm,
    /// A ridge classifier that stores the predicted class.
    Classifier,
}

/// What a method returns.
#[derive(Default)]
struct Learned {
    /// For each view, a column for each bit, or for each class if there are `codewords`.
    projections: Vec<Mat<f64>>,
    codewords: Option<Matrix>,
    /// Real values whose signs are the training rows' own codes.
    own_codes: Option<Matrix>,
}

impl Yardstick {
    /// All of them.
    pub const ALL: [Self; 4] = [Self::Cvh, Self::Cmfh, Self::Scm, Self::Classifier];

    /// The method's name.
    pub fn name(self) -> &'static str {
        ["cvh", "cmfh", "scm", "classifier"][self as usize]
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|yardstick| yardstick.name() == name)
    }

    pub(crate) fn fit(self, bits: usize, seed: u64, training: Training) -> Result<Fit, Error> {
        let (count, views) = (training.paired_rows()?, training.views.len());
        let refuse = |need| Err(Error::Training(format!("{} needs {need}", self.name())));
        match self {
            _ if count < 2 => return refuse("at least two rows"),
            Self::Cvh if views < 2 => return refuse("at least two views"),
            Self::Scm if views != 2 => return refuse("exactly two views"),
            _ => {}
        }
        let (labels, rows) = match self {
            Self::Cvh | Self::Cmfh => (&Labels::default(), (0..count).collect()),
            Self::Scm | Self::Classifier => training.labelled(self.name())?,
        };
        let mut views = training.gather_all(&rows)?;
        let means: Vec<_> = views.iter().map(|rows| linalg::mean(rows.rows())).collect();
        views.iter_mut().zip(&means).for_each(|(rows, mean)| *rows = centered(rows.rows(), mean));

        let mut rng = fastrand::Rng::with_seed(seed);
        let learned = match self {
            Self::Cvh => cvh::fit(&views, bits, &mut rng),
            Self::Cmfh => cmfh::fit(&views, bits, &mut rng),
            Self::Scm => scm::fit(&views, &indicators(labels, &rows), bits, &mut rng),
            Self::Classifier => classifier::fit(&views, labels, &rows, bits, &mut rng),
        }?;
        let projections: Vec<Matrix> =
            learned.projections.iter().map(|columns| narrow(columns.transpose())).collect();
        if projections.iter().any(|projection| projection.rows().first_non_finite().is_some()) {
            return Err(linalg::Error.into());
        }
        let model =
            LinearModel { yardstick: self, means, projections, codewords: learned.codewords };
        let codes = learned.own_codes.map(|values| Codes::from_signs(values.rows())).transpose()?;
        Ok(Fit { codes, ..Fit::of(model) })
    }
}

/// A 0/1 row of classes for each of `rows`.
fn indicators(labels: &Labels, rows: &[usize]) -> Matrix {
    let has = |row: usize, class| f32::from(u8::from(labels.of(rows[row]).contains(&class)));
    Matrix::from_fn(rows.len(), labels.names().len(), has)
}

/// Xᵀ Y.
pub(crate) fn cross(x: &Matrix, y: &Matrix) -> Mat<f64> {
    widen(view(linalg::cross(x.rows(), y.rows()).rows()))
}

/// A matrix Q that makes Qᵀ Xᵀ X Q the identity, but for the ridge. With fewer rows than features,
/// its columns span only the rows, which is far cheaper.
pub(crate) fn whitening(x: &Matrix) -> Result<Mat<f64>, Error> {
    let (values, vectors) = if x.len() < x.width() {
        let columns = widen(view(x.rows()).transpose());
        let factors = columns.qr();
        let (values, vectors) = eigen((factors.thin_R() * factors.thin_R().transpose()).as_ref())?;
        (values, factors.compute_thin_Q() * vectors)
    } else {
        eigen(cross(x, x).as_ref())?
    };
    let ridge = (COVARIANCE_RIDGE * values.iter().sum::<f64>() / x.width() as f64).max(1e-30);
    Ok(Mat::from_fn(x.width(), values.len(), |i, j| {
        vectors[(i, j)] / (values[j].max(0.0) + ridge).sqrt()
    }))
}

fn random(rows: usize, columns: usize, rng: &mut fastrand::Rng) -> Mat<f64> {
    Mat::from_fn(rows, columns, |_, _| f64::from(linalg::gaussian(rng)))
}

/// Hash functions of the form sgn(W (x − μ)).
#[derive(Serialize, Deserialize)]
pub(crate) struct LinearModel {
    yardstick: Yardstick,
    means: Vec<Vec<f32>>,
    projections: Vec<Matrix>,
    /// A classifier's code for each class. Its projections then give class scores.
    codewords: Option<Matrix>,
}

impl LinearModel {
    fn project(&self, view: usize, rows: Rows) -> Result<Matrix, Error> {
        check_rows(&self.widths(), view, rows)?;
        Ok(project(centered(rows, &self.means[view]).rows(), self.projections[view].rows()))
    }
}

impl Hasher for LinearModel {
    fn method(&self) -> &'static str {
        self.yardstick.name()
    }

    fn bits(&self) -> usize {
        self.codewords.as_ref().map_or(self.projections[0].len(), Matrix::width)
    }

    fn widths(&self) -> Vec<usize> {
        self.means.iter().map(Vec::len).collect()
    }

    fn encode(&self, view: usize, rows: Rows) -> Result<Codes, Error> {
        let mut values = self.project(view, rows)?;
        if let Some(codewords) = &self.codewords {
            values = codewords
                .rows()
                .select(&values.rows().iter().map(classifier::predict).collect::<Vec<_>>());
        }
        Ok(Codes::from_signs(values.rows())?)
    }

    fn probe(&self, view: usize, target: usize, rows: Rows) -> Result<Matrix, Error> {
        check_view(&self.widths(), target)?;
        let values = self.project(view, rows)?;
        Ok(match &self.codewords {
            Some(codewords) => classifier::blend(&values, codewords),
            None => values,
        })
    }

    fn refine(&self, view: usize, target: usize, rows: Rows) -> Result<Matrix, Error> {
        self.probe(view, target, rows)
    }

    fn parameters(&self) -> Vec<u8> {
        model::pack(self)
    }
}

impl Stored for LinearModel {
    fn is_consistent(&self) -> bool {
        let Some(outputs) = self.projections.first().map(Matrix::len) else { return false };
        let fits = |(matrix, mean): (&Matrix, &Vec<f32>)| {
            (matrix.len(), matrix.width()) == (outputs, mean.len())
        };
        outputs > 0
            && self.bits() <= MAX_BITS
            && self.means.len() == self.projections.len()
            && self.projections.iter().zip(&self.means).all(fits)
            && self.codewords.as_ref().is_none_or(|codewords| codewords.len() == outputs)
    }
}
