//! What a method learns from, and what it returns.

use std::any::Any;

use twinbit_core::{Labels, Matrix, Progress, RowSource};
use twinbit_index::Codes;

use crate::djsah::DjsahModel;
use crate::{Error, Hasher};

/// Rows to learn from. Row i of each view belongs together, except for `additive`.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    /// One or more views.
    pub views: &'a [&'a dyn RowSource],
    /// The rows' labels. Methods that need them leave out rows that have none.
    pub labels: Option<&'a Labels>,
    /// Rows with equal numbers show the same item, so validation keeps them on one side.
    pub groups: Option<&'a [u32]>,
}

/// A fitted model, and what was learned along with it.
pub struct Fit {
    /// The model.
    pub model: Box<dyn Hasher>,
    /// The training rows' own codes, if the method learns one code for all views of a row.
    pub codes: Option<Codes>,
    /// The objective after each iteration, if the method has one.
    pub objective: Vec<f64>,
    /// The settings that were used, by name, including those that validation chose.
    pub settings: Vec<(String, String)>,
}

impl Fit {
    /// The model of its earlier rows and of `training` together, without the earlier rows. Only
    /// DJSAH can do that.
    pub fn continued(
        model: Box<dyn Hasher>,
        training: Training,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let refusal =
            Error::Training(format!("only djsah can go on learning, not {}", model.method()));
        let model = (model as Box<dyn Any>).downcast::<DjsahModel>().map_err(|_| refusal)?;
        let mut sums = model.into_sums()?;
        sums.add(training, progress)?;
        sums.solve()?.into_fit(training.labels)
    }
    pub(crate) fn of(model: impl Hasher) -> Self {
        Self { model: Box::new(model), codes: None, objective: Vec::new(), settings: Vec::new() }
    }
}

impl<'a> Training<'a> {
    /// The number of rows, which all views and the labels must agree on.
    pub(crate) fn paired_rows(&self) -> Result<usize, Error> {
        let mut counts: Vec<usize> = self.views.iter().map(|view| view.count()).collect();
        counts
            .extend(self.labels.map(Labels::len).into_iter().chain(self.groups.map(<[u32]>::len)));
        match counts[..] {
            _ if self.views.is_empty() => {
                Err(Error::Training("there is no view to learn from".into()))
            }
            [count, ..] if counts.iter().all(|&other| other == count) => Ok(count),
            _ => Err(Error::Training(format!(
                "views and labels must have equally many rows, not {counts:?}"
            ))),
        }
    }

    /// The labels, which must tell at least two kinds of row apart, and the rows that have any.
    pub(crate) fn labelled(&self, method: &str) -> Result<(&'a Labels, Vec<usize>), Error> {
        self.paired_rows()?;
        let refuse = |what| Error::Training(format!("{method} learns from labels, but {what}"));
        let labels = self.labels.ok_or_else(|| refuse("there are none"))?;
        let rows = labels.labelled_rows();
        match rows.first() {
            None => Err(refuse("no row has one")),
            Some(&first) if rows.iter().all(|&row| labels.of(row) == labels.of(first)) => {
                Err(refuse("all labelled rows have the same; at least two classes are needed"))
            }
            Some(_) => Ok((labels, rows)),
        }
    }

    /// The rows `indices` of `view`, checked to be finite.
    pub(crate) fn gather(&self, view: usize, indices: &[usize]) -> Result<Matrix, Error> {
        let (count, width) = (indices.len(), self.views[view].width());
        // A small sparse matrix can be vast when it is dense, and a failed allocation aborts.
        if Vec::<f32>::new().try_reserve_exact(count.saturating_mul(width)).is_err() {
            return Err(Error::Training(format!(
                "{count} rows of view {view} do not fit in memory; reduce its {width} columns first"
            )));
        }
        let rows = self.views[view].gather(indices)?;
        match rows.rows().first_non_finite() {
            Some(row) => Err(Error::NotFinite { view, row: indices[row] }),
            None => Ok(rows),
        }
    }

    /// The same rows of every view.
    pub(crate) fn gather_all(&self, indices: &[usize]) -> Result<Vec<Matrix>, Error> {
        (0..self.views.len()).map(|view| self.gather(view, indices)).collect()
    }
}
