//! What every fitted model can do.

use twinbit_core::{Matrix, Rows};
use twinbit_index::Codes;

use crate::Error;

/// A fitted model that maps each view's rows to binary codes.
pub trait Hasher: std::any::Any + Send + Sync {
    /// The method's name.
    fn method(&self) -> &'static str;

    /// The length of a code.
    fn bits(&self) -> usize;

    /// The width of a row, for each view.
    fn widths(&self) -> Vec<usize>;

    /// The codes to store for `rows` of `view`.
    fn encode(&self, view: usize, rows: Rows) -> Result<Codes, Error>;

    /// One weight a bit for each of `rows` of `view`, to search the codes of `target` with. Its
    /// signs are the Hamming query; the full weights rank better.
    fn probe(&self, view: usize, target: usize, rows: Rows) -> Result<Matrix, Error>;

    /// Maps `rows` of `view` into the space in which a shortlist from `target` is ordered by the
    /// cosine. Queries and candidates both go through it.
    fn refine(&self, view: usize, target: usize, rows: Rows) -> Result<Matrix, Error>;

    /// For a model that knows only its labels: how strongly each row points to one of them, from
    /// about 0 for none to about 1.
    fn familiarity(&self, _view: usize, _rows: Rows) -> Result<Option<Vec<f32>>, Error> {
        Ok(None)
    }

    /// Frees whatever only further training needs. Codes and probes stay the same.
    fn drop_training_state(&mut self) {}

    /// The model's own part of a [model file](crate::model).
    fn parameters(&self) -> Vec<u8>;
}

/// Checks that `rows` can be rows of `view`, where views have `widths`.
pub(crate) fn check_rows(widths: &[usize], view: usize, rows: Rows) -> Result<(), Error> {
    let expected = check_view(widths, view)?;
    if rows.width() != expected {
        return Err(Error::Width { view, expected, found: rows.width() });
    }
    rows.first_non_finite().map_or(Ok(()), |row| Err(Error::NotFinite { view, row }))
}

/// The width of `view`, if there is such a view.
pub(crate) fn check_view(widths: &[usize], view: usize) -> Result<usize, Error> {
    widths.get(view).copied().ok_or(Error::NoSuchView { view, views: widths.len() })
}
