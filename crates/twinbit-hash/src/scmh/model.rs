//! A fitted SCMH model.

use serde::{Deserialize, Serialize};
use twinbit_core::vector::is_zero;
use twinbit_core::{Matrix, Rows};
use twinbit_index::{Codes, MAX_BITS};

use super::METHOD;
use super::coder::{Coder, unit_projection};
use super::network::{Layer, output_width};
use crate::hasher::{check_rows, check_view};
use crate::linalg::Affine;
use crate::model::{self, Stored};
use crate::{Error, Hasher};

/// A fitted SCMH model.
#[derive(Serialize, Deserialize)]
pub struct ScmhModel {
    pub(super) bits: usize,
    pub(super) views: Vec<ViewModel>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ViewModel {
    pub reduction: Affine,
    /// From this view's components to those of all the others, side by side.
    pub translator: Vec<Layer>,
    /// From this view's components to the points that are hashed.
    pub directions: Matrix,
    pub coder: Coder,
}

impl ViewModel {
    fn components(&self) -> usize {
        self.reduction.weights.len()
    }
}

impl Hasher for ScmhModel {
    fn method(&self) -> &'static str {
        METHOD
    }

    fn bits(&self) -> usize {
        self.bits
    }

    fn widths(&self) -> Vec<usize> {
        self.views.iter().map(|view| view.reduction.mean.len()).collect()
    }

    fn encode(&self, view: usize, rows: Rows) -> Result<Codes, Error> {
        let points = self.refine(view, view, rows)?;
        self.views[view].coder.encode(&points)
    }

    fn probe(&self, view: usize, target: usize, rows: Rows) -> Result<Matrix, Error> {
        let points = self.refine(view, target, rows)?;
        self.views[target].coder.probe(&points)
    }

    fn refine(&self, view: usize, target: usize, rows: Rows) -> Result<Matrix, Error> {
        check_rows(&self.widths(), view, rows)?;
        check_view(&self.widths(), target)?;
        let mut components = self.views[view].reduction.apply(rows);
        if view != target {
            let others = self.views[view]
                .translator
                .iter()
                .fold(components, |rows, layer| layer.apply(rows.rows()));
            let start: usize = (0..target)
                .filter(|&other| other != view)
                .map(|other| self.views[other].components())
                .sum();
            components =
                Matrix::from_fn(rows.len(), self.views[target].components(), |row, column| {
                    others.row(row)[start + column]
                });
        }
        let mut points = unit_projection(components.rows(), &self.views[target].directions);
        // An item without features is like nothing, not like the opposite of the mean.
        points
            .iter_mut()
            .zip(rows.iter())
            .filter(|(_, row)| is_zero(row))
            .for_each(|(point, _)| point.fill(0.0));
        Ok(points)
    }

    fn parameters(&self) -> Vec<u8> {
        model::pack(self)
    }
}

impl Stored for ScmhModel {
    fn is_consistent(&self) -> bool {
        let total: usize = self.views.iter().map(ViewModel::components).sum();
        let fits = |view: &ViewModel| {
            view.reduction.shape().is_some()
                && output_width(&view.translator, view.components())
                    == Some(total - view.components())
                && view.directions.width() == view.components()
                && !view.directions.is_empty()
                && view.coder.bits(view.directions.len()) == Some(self.bits)
        };
        (1..=MAX_BITS).contains(&self.bits) && self.views.len() > 1 && self.views.iter().all(fits)
    }
}
