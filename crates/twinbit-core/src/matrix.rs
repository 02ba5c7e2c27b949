//! Row-major `f32` matrices: one item a row.

use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

/// A buffer that does not divide into rows of the stated width.
#[derive(Debug, thiserror::Error)]
#[error("{values} values do not make rows of {width}")]
pub struct ShapeError {
    values: usize,
    width: usize,
}

/// Borrowed rows of equal, non-zero width.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rows<'a> {
    values: &'a [f32],
    width: usize,
}

impl<'a> Rows<'a> {
    /// Views `values` as rows of `width`.
    pub fn new(values: &'a [f32], width: usize) -> Result<Self, ShapeError> {
        if width == 0 || !values.len().is_multiple_of(width) {
            return Err(ShapeError { values: values.len(), width });
        }
        Ok(Self { values, width })
    }

    /// Views one vector as a single row. An empty vector gives no rows.
    pub fn single(values: &'a [f32]) -> Self {
        Self { values, width: values.len().max(1) }
    }

    /// The number of rows.
    pub fn len(self) -> usize {
        self.values.len() / self.width
    }

    /// Whether there are no rows.
    pub fn is_empty(self) -> bool {
        self.values.is_empty()
    }

    /// The number of values in a row.
    pub fn width(self) -> usize {
        self.width
    }

    /// All values, row after row.
    pub fn values(self) -> &'a [f32] {
        self.values
    }

    /// One row.
    pub fn row(self, index: usize) -> &'a [f32] {
        &self.values[index * self.width..][..self.width]
    }

    /// The rows in order.
    pub fn iter(self) -> std::slice::ChunksExact<'a, f32> {
        self.values.chunks_exact(self.width)
    }

    /// Consecutive groups of at most `rows` rows.
    pub fn chunks(self, rows: usize) -> impl ExactSizeIterator<Item = Rows<'a>> {
        self.values.chunks(rows * self.width).map(move |values| Rows { values, ..self })
    }

    /// A copy of the rows at `indices`, in that order.
    pub fn select(self, indices: &[usize]) -> Matrix {
        let mut selected = Matrix::with_capacity(indices.len(), self.width);
        indices.iter().for_each(|&index| selected.push(self.row(index)));
        selected
    }

    /// A copy of all rows.
    pub fn to_matrix(self) -> Matrix {
        Matrix { values: self.values.to_vec(), width: self.width }
    }

    /// The first row that holds a NaN or an infinity.
    pub fn first_non_finite(self) -> Option<usize> {
        // Non-finite floats have the largest bits, and a maximum of integers is vectorised.
        let is_broken = |values: &[f32]| {
            let largest = dispatch!(Level::new(), _ => values.iter().fold(0, |max, x| x.abs().to_bits().max(max)));
            largest >= f32::INFINITY.to_bits()
        };
        is_broken(self.values).then(|| self.iter().position(is_broken))?
    }
}

/// Owned rows of equal, non-zero width.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "StoredMatrix", try_from = "StoredMatrix")]
pub struct Matrix {
    values: Vec<f32>,
    width: usize,
}

impl Matrix {
    /// Takes `values` as rows of `width`.
    pub fn new(values: Vec<f32>, width: usize) -> Result<Self, ShapeError> {
        Rows::new(&values, width)?;
        Ok(Self { values, width })
    }

    /// No rows yet, with room for `rows`.
    ///
    /// # Panics
    /// If `width` is zero.
    pub fn with_capacity(rows: usize, width: usize) -> Self {
        assert!(width > 0, "rows need a width");
        Self { values: Vec::with_capacity(rows * width), width }
    }

    /// A matrix of zeros.
    ///
    /// # Panics
    /// If `width` is zero.
    pub fn zeros(rows: usize, width: usize) -> Self {
        assert!(width > 0, "rows need a width");
        Self { values: vec![0.0; rows * width], width }
    }

    /// A matrix whose entry in row `i` and column `j` is `entry(i, j)`.
    pub fn from_fn(rows: usize, width: usize, mut entry: impl FnMut(usize, usize) -> f32) -> Self {
        let mut matrix = Self::with_capacity(rows, width);
        for i in 0..rows {
            matrix.values.extend((0..width).map(|j| entry(i, j)));
        }
        matrix
    }

    /// Borrows all rows.
    pub fn rows(&self) -> Rows<'_> {
        Rows { values: &self.values, width: self.width }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows().len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The number of values in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// One row.
    pub fn row(&self, index: usize) -> &[f32] {
        self.rows().row(index)
    }

    /// One row, to change.
    pub fn row_mut(&mut self, index: usize) -> &mut [f32] {
        &mut self.values[index * self.width..][..self.width]
    }

    /// The rows in order, to change.
    pub fn iter_mut(&mut self) -> std::slice::ChunksExactMut<'_, f32> {
        self.values.chunks_exact_mut(self.width)
    }

    /// All values, row after row.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// All values, row after row, to change.
    pub fn values_mut(&mut self) -> &mut [f32] {
        &mut self.values
    }

    /// Gives up the values, row after row.
    pub fn into_values(self) -> Vec<f32> {
        self.values
    }

    /// Appends whole rows.
    ///
    /// # Panics
    /// If `values` is no whole number of rows.
    pub fn push(&mut self, values: &[f32]) {
        assert!(values.len().is_multiple_of(self.width), "a partial row");
        self.values.extend_from_slice(values);
    }
}

/// The stored form: little-endian bytes, which serde copies in one piece.
#[derive(Serialize, Deserialize)]
struct StoredMatrix {
    width: usize,
    #[serde(with = "serde_bytes")]
    values: Vec<u8>,
}

impl From<Matrix> for StoredMatrix {
    fn from(matrix: Matrix) -> Self {
        let values = matrix.values.iter().flat_map(|value| value.to_le_bytes()).collect();
        Self { width: matrix.width, values }
    }
}

impl TryFrom<StoredMatrix> for Matrix {
    type Error = ShapeError;

    fn try_from(stored: StoredMatrix) -> Result<Self, ShapeError> {
        let values = stored.values.as_chunks().0.iter().copied().map(f32::from_le_bytes);
        Self::new(values.collect(), stored.width)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn partial_rows_are_refused() {
        assert!(Rows::new(&[0.0; 5], 2).is_err());
        assert!(Rows::new(&[], 0).is_err());
        assert_eq!(Rows::new(&[0.0; 6], 2).unwrap().len(), 3);
    }

    #[test]
    fn the_first_bad_row_is_found() {
        let values = [0.0, 1.0, 2.0, f32::INFINITY, f32::NAN, 0.0];
        assert_eq!(Rows::new(&values, 2).unwrap().first_non_finite(), Some(1));
        assert_eq!(Rows::single(&values[..3]).first_non_finite(), None);
    }
}
