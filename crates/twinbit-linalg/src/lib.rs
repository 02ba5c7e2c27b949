//! The bridge to `faer`, and the few matrix routines that several methods share.

mod pca;

use faer::linalg::matmul::matmul;
use faer::linalg::solvers::Llt;
use faer::traits::RealField;
use faer::{Accum, Mat, MatMut, MatRef, Par, Side};
use twinbit_core::{Matrix, Rows};

pub use self::pca::{Affine, pca};

/// A decomposition did not converge.
#[derive(Debug, thiserror::Error)]
#[error("a matrix decomposition failed; look for extreme values in the features")]
pub struct Error;

/// A product with fewer multiplications than this is not worth a second thread.
const MIN_PARALLEL_WORK: usize = 1 << 22;
/// A product with more is split even on one thread, so that it can be interrupted.
const MAX_UNINTERRUPTED_WORK: usize = 1 << 33;

/// The rows as `faer` sees them.
pub fn view(rows: Rows<'_>) -> MatRef<'_, f32> {
    MatRef::from_row_major_slice(rows.values(), rows.len(), rows.width())
}

/// The matrix as `faer` sees it, to change.
pub fn view_mut(matrix: &mut Matrix) -> MatMut<'_, f32> {
    let (rows, width) = (matrix.len(), matrix.width());
    MatMut::from_row_major_slice_mut(matrix.values_mut(), rows, width)
}

/// A row-major copy.
pub fn to_matrix(source: MatRef<f32>) -> Matrix {
    let mut matrix = Matrix::zeros(source.nrows(), source.ncols());
    view_mut(&mut matrix).copy_from(source);
    matrix
}

/// `target += factor × left × right`, on all threads.
pub fn add_product<T: RealField + Copy>(
    target: MatMut<T>,
    factor: T,
    left: MatRef<T>,
    right: MatRef<T>,
) {
    add_product_in_parts(target, factor, left, right, rayon::current_num_threads());
}

fn add_product_in_parts<T: RealField + Copy>(
    target: MatMut<T>,
    factor: T,
    left: MatRef<T>,
    right: MatRef<T>,
    parts: usize,
) {
    let (rows, columns) = target.shape();
    let work = rows * columns * left.ncols();
    let parts = parts.max(work.div_ceil(MAX_UNINTERRUPTED_WORK));
    if parts == 1 || work < MIN_PARALLEL_WORK {
        twinbit_core::interrupt::checkpoint();
        matmul(target, Accum::Add, left, right, factor, Par::Seq);
    } else if rows < columns {
        let (left, right) = (right.transpose(), left.transpose());
        add_product_in_parts(target.transpose_mut(), factor, left, right, parts);
    } else {
        let split = rows * (parts / 2) / parts;
        let (top, bottom) = target.split_at_row_mut(split);
        let (upper, lower) = left.split_at_row(split);
        rayon::join(
            || add_product_in_parts(top, factor, upper, right, parts / 2),
            || add_product_in_parts(bottom, factor, lower, right, parts - parts / 2),
        );
    }
}

/// `left × right`, on all threads.
pub fn product<T: RealField + Copy>(left: MatRef<T>, right: MatRef<T>) -> Mat<T> {
    let mut product = Mat::zeros(left.nrows(), right.ncols());
    add_product(product.as_mut(), faer::traits::math_utils::one(), left, right);
    product
}

/// The dot product of each of `rows` with each of `directions`, on all threads.
///
/// # Panics
/// If their widths differ.
pub fn project(rows: Rows, directions: Rows) -> Matrix {
    let mut projected = Matrix::zeros(rows.len(), directions.len());
    add_product(view_mut(&mut projected), 1.0, view(rows), view(directions).transpose());
    projected
}

/// `left` × `right` for row-major matrices, on all threads.
pub fn multiply(left: Rows, right: Rows) -> Matrix {
    let mut product = Matrix::zeros(left.len(), right.width());
    add_product(view_mut(&mut product), 1.0, view(left), view(right));
    product
}

/// `left`ᵀ × `right` for row-major matrices: a sum over their rows, on all threads.
pub fn cross(left: Rows, right: Rows) -> Matrix {
    let mut product = Matrix::zeros(left.width(), right.width());
    add_product(view_mut(&mut product), 1.0, view(left).transpose(), view(right));
    product
}

/// Matrices of equal length, side by side.
pub fn beside(parts: &[Rows]) -> Matrix {
    let mut joined =
        Matrix::with_capacity(parts[0].len(), parts.iter().map(|part| part.width()).sum());
    let mut line = Vec::new();
    for row in 0..parts[0].len() {
        line.clear();
        parts.iter().for_each(|part| line.extend_from_slice(part.row(row)));
        joined.push(&line);
    }
    joined
}

/// The orthogonal matrix nearest to `matrix`: U Vᵀ of its singular value decomposition.
pub fn nearest_orthogonal<T: RealField + Copy>(matrix: MatRef<T>) -> Result<Mat<T>, Error> {
    let svd = matrix.thin_svd().map_err(|_| Error)?;
    Ok(svd.U() * svd.V().transpose())
}

/// The mean row.
pub fn mean(rows: Rows) -> Vec<f32> {
    let mut sums = vec![0.0; rows.width()];
    for row in rows.iter() {
        sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(value));
    }
    sums.into_iter().map(|sum| (sum / rows.len().max(1) as f64) as f32).collect()
}

/// A copy of `rows` with `mean` taken from each.
pub fn centered(rows: Rows, mean: &[f32]) -> Matrix {
    let mut centered = rows.to_matrix();
    centered.iter_mut().for_each(|row| twinbit_core::vector::add_scaled(row, -1.0, mean));
    centered
}

/// ±1, with +1 for zero.
#[inline(always)]
pub fn sign(value: f32) -> f32 {
    if value >= 0.0 { 1.0 } else { -1.0 }
}

/// A draw from the standard normal distribution, by the Box–Muller transform.
pub fn gaussian(rng: &mut fastrand::Rng) -> f32 {
    (-2.0 * (1.0 - rng.f32()).ln()).sqrt() * (std::f32::consts::TAU * rng.f32()).cos()
}

/// At most `count` different numbers below `total`, in rising order.
pub fn sample(total: usize, count: usize, rng: &mut fastrand::Rng) -> Vec<usize> {
    let mut chosen = rng.choose_multiple(0..total, count.min(total));
    chosen.sort_unstable();
    chosen
}

/// A copy in `f64`.
pub fn widen(matrix: MatRef<f32>) -> Mat<f64> {
    faer::zip!(matrix).map(|faer::unzip!(value)| f64::from(*value))
}

/// A row-major copy in `f32`.
pub fn narrow(matrix: MatRef<f64>) -> Matrix {
    Matrix::from_fn(matrix.nrows(), matrix.ncols(), |row, column| matrix[(row, column)] as f32)
}

/// `matrix` + `factor` I.
pub fn plus_identity(matrix: MatRef<f64>, factor: f64) -> Mat<f64> {
    let mut sum = matrix.to_owned();
    sum.diagonal_mut().column_vector_mut().iter_mut().for_each(|value| *value += factor);
    sum
}

/// The lower triangle of Xᵀ X, on one thread.
pub fn lower_gram(rows: Rows) -> Mat<f32> {
    use faer::linalg::matmul::triangular::{self, BlockStructure::*};
    let (mut gram, x) = (Mat::zeros(rows.width(), rows.width()), view(rows));
    triangular::matmul(
        &mut gram,
        TriangularLower,
        Accum::Replace,
        x.transpose(),
        Rectangular,
        x,
        Rectangular,
        1.0,
        Par::Seq,
    );
    gram
}

/// Factors `scatter` + `ridge` I, from the lower triangle. Rounding can leave a sum of squares
/// slightly indefinite, so a ridge that is too small to hide that is raised until it does.
pub fn ridge_factor(scatter: MatRef<f64>, ridge: f64) -> Result<Llt<f64>, Error> {
    let scale = scatter.diagonal().column_vector().norm_max().max(f64::MIN_POSITIVE);
    let floors = [1e-13, 1e-9, 1e-6, 1e-4, 1e-2].map(|floor| floor * scale);
    let ridges = [ridge.max(floors[0])]
        .into_iter()
        .chain(floors[1..].iter().copied().filter(|&floor| floor > ridge));
    ridges
        .filter_map(|ridge| plus_identity(scatter, ridge).llt(Side::Lower).ok())
        .next()
        .ok_or(Error)
}

/// The eigenvalues of a symmetric matrix, largest first, and its eigenvectors as columns.
pub fn eigen(matrix: MatRef<f64>) -> Result<(Vec<f64>, Mat<f64>), Error> {
    let eigen = matrix.self_adjoint_eigen(Side::Lower).map_err(|_| Error)?;
    let values = eigen.S().column_vector().iter().rev().copied().collect();
    Ok((values, eigen.U().reverse_cols().to_owned()))
}
