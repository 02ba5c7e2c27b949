//! Anchor features (Eq. 3): φⱼ(x) = exp(−|x − aⱼ|² / 2ε²), less their mean.

use std::collections::HashSet;

use fearless_simd::{Level, dispatch};
use rten_simd::SimdUnaryOp;
use serde::{Deserialize, Serialize};
use twinbit_core::vector::{add_scaled, dot, normalize};
use twinbit_core::{Matrix, Rows};

use crate::linalg::{self, project};

/// Features below e to this power count as that, since denormal floats are very slow.
const MIN_EXPONENT: f32 = -30.0;

/// What is done to a row before distances are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scaling {
    /// Nothing.
    None,
    /// Unit length.
    Unit,
    /// Signed square roots, then unit length. It suits histograms.
    Root,
    /// Unit variance in each column. It suits features in different units.
    Standard,
}

impl Scaling {
    pub(super) const ALL: [Self; 4] = [Self::None, Self::Unit, Self::Root, Self::Standard];

    #[inline(always)]
    fn apply_to_row(self, row: &mut [f32]) {
        if self == Self::Root {
            row.iter_mut().for_each(|value| *value = value.abs().sqrt().copysign(*value));
        }
        if matches!(self, Self::Unit | Self::Root) {
            normalize(row);
        }
    }
}

/// Anchors, and the scaling that brings rows into their space.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Anchors {
    pub scaling: Scaling,
    /// Distances come from dot products, which lose digits far from the origin. So rows are moved
    /// by this and then multiplied by `factors`.
    center: Vec<f32>,
    factors: Vec<f32>,
    points: Matrix,
}

impl Anchors {
    /// The first `count` different rows of `sample`, which must be in random order.
    pub fn pick(sample: Rows, scaling: Scaling, count: usize) -> Self {
        let mut scaled = sample.to_matrix();
        scaled.iter_mut().for_each(|row| scaling.apply_to_row(row));
        let center = linalg::mean(scaled.rows());
        let mut variances = vec![0.0; center.len()];
        for row in scaled.rows().iter() {
            for ((variance, &value), &mean) in variances.iter_mut().zip(row).zip(&center) {
                *variance += (f64::from(value) - f64::from(mean)).powi(2) / sample.len() as f64;
            }
        }
        // The kernel's width follows the data's scale, so a common factor only keeps squares in range.
        let common = variances.iter().sum::<f64>() / variances.len() as f64;
        let factor =
            |&variance: &f64| match if scaling == Scaling::Standard { variance } else { common } {
                variance if variance > 1e-60 => variance.sqrt().recip() as f32,
                _ => 0.0,
            };
        let factors = variances.iter().map(factor).collect();

        let mut seen = HashSet::new();
        let is_new = |&row: &usize| seen.insert(bytemuck::cast_slice::<f32, u32>(sample.row(row)));
        let chosen: Vec<usize> = (0..sample.len()).filter(is_new).take(count).collect();
        let anchors = Self { scaling, center, factors, points: Matrix::zeros(0, 1) };
        Self { points: anchors.place(sample.select(&chosen)), ..anchors }
    }

    pub fn count(&self) -> usize {
        self.points.len()
    }

    pub fn row_width(&self) -> usize {
        self.center.len()
    }

    fn place(&self, mut rows: Matrix) -> Matrix {
        dispatch!(Level::new(), _ => for row in rows.iter_mut() {
            self.scaling.apply_to_row(row);
            for ((value, center), factor) in row.iter_mut().zip(&self.center).zip(&self.factors) {
                *value = (*value - center) * factor;
            }
        });
        rows
    }

    /// |x − aⱼ|² for each row x.
    pub fn squared_distances(&self, rows: Matrix) -> Matrix {
        let rows = self.place(rows);
        let mut distances = project(rows.rows(), self.points.rows());
        let lengths: Vec<f32> =
            self.points.rows().iter().map(|anchor| dot(anchor, anchor)).collect();
        dispatch!(Level::new(), _ => for (distances, row) in distances.iter_mut().zip(rows.rows().iter()) {
            let length = dot(row, row);
            for (distance, anchor) in distances.iter_mut().zip(&lengths) {
                *distance = (length + anchor - 2.0 * *distance).max(0.0);
            }
        });
        distances
    }
}

/// The paper's width: the mean distance between rows and anchors.
pub(super) fn mean_distance(squared: &Matrix) -> f64 {
    let row_sum = |row: &[f32]| f64::from(row.iter().map(|value| value.sqrt()).sum::<f32>());
    let mean = squared.rows().iter().map(row_sum).sum::<f64>() / squared.values().len() as f64;
    // All rows may be equal.
    if mean > 1e-6 { mean } else { 1.0 }
}

/// Turns squared distances into features for the width `epsilon`, and takes `offset` from each row.
pub(super) fn to_features(mut squared: Matrix, epsilon: f64, offset: &[f32]) -> Matrix {
    let factor = (-0.5 / (epsilon * epsilon)) as f32;
    dispatch!(Level::new(), _ => for row in squared.iter_mut() {
        row.iter_mut().for_each(|value| *value = (*value * factor).max(MIN_EXPONENT));
        rten_vecmath::Exp {}.map_mut(row);
        add_scaled(row, -1.0, offset);
    });
    squared
}

/// One view's features, and the ridge for regressing on them.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Kernel {
    pub anchors: Anchors,
    /// ε as a multiple of the mean distance, and ε itself.
    pub width: f64,
    epsilon: f64,
    /// The sample's mean features. With them taken out, `f32` products keep their digits.
    offset: Vec<f32>,
    pub ridge: f64,
}

impl Kernel {
    pub fn new(anchors: Anchors, sample: Rows, width: f64, ridge: f64) -> Self {
        let squared = anchors.squared_distances(sample.to_matrix());
        let epsilon = width * mean_distance(&squared);
        let offset = linalg::mean(to_features(squared, epsilon, &[]).rows());
        Self { anchors, width, epsilon, offset, ridge }
    }

    pub fn features(&self, rows: Matrix) -> Matrix {
        to_features(self.anchors.squared_distances(rows), self.epsilon, &self.offset)
    }

    pub fn is_consistent(&self) -> bool {
        let Anchors { center, factors, points, .. } = &self.anchors;
        [center.len(), factors.len()] == [points.width(); 2]
            && self.offset.len() == points.len()
            && !points.is_empty()
    }
}
