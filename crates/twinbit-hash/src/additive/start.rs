//! Starting directions: iterative quantisation (ITQ) of a few bits at a time, each time on the
//! principal axes of what the earlier bits left over.
//!
//! Axes with much variance come up again and so get several bits, where one ITQ over all axes
//! would give each a single bit, and no more bits than the data has dimensions.

use faer::{Mat, MatRef, Scale};
use twinbit_core::{Matrix, Rows};

use crate::Error;
use crate::linalg::{add_product, gaussian, nearest_orthogonal, product, sign, to_matrix, view};

const STAGE_BITS: usize = 16;
const POWER_ITERATIONS: usize = 8;
const ROTATION_ITERATIONS: usize = 10;

/// One direction a row, for `points` with mean zero.
pub fn directions(points: Rows, bits: usize, rng: &mut fastrand::Rng) -> Result<Matrix, Error> {
    let mut directions = Matrix::with_capacity(bits, points.width());
    // One point a column, which keeps the rows' order in memory.
    let mut residual = view(points).transpose().to_owned();
    let mut scatter = product(residual.as_ref(), residual.transpose());
    while directions.len() < bits {
        let count = STAGE_BITS.min(bits - directions.len()).min(points.width().div_ceil(4));
        let axes = leading_axes(scatter.as_ref(), count, rng);
        let projected = product(axes.transpose(), residual.as_ref());
        let rotation = quantising_rotation(projected.as_ref(), Mat::identity(count, count))?;
        let rotated = &rotation * &projected;
        let signs = signs_of(rotated.as_ref());

        let mut stage = &axes * rotation.transpose();
        for (mut direction, values) in stage.col_iter_mut().zip(rotated.row_iter()) {
            direction *= Scale(values.norm_l1() / points.len().max(1) as f32);
        }
        // With R' = R − D B and H = R Bᵀ − D B Bᵀ / 2, R' R'ᵀ = R Rᵀ − H Dᵀ − D Hᵀ.
        let mut half = product(residual.as_ref(), signs.transpose());
        add_product(half.as_mut(), -0.5, stage.as_ref(), (&signs * signs.transpose()).as_ref());
        add_product(scatter.as_mut(), -1.0, half.as_ref(), stage.transpose());
        add_product(scatter.as_mut(), -1.0, stage.as_ref(), half.transpose());
        add_product(residual.as_mut(), -1.0, stage.as_ref(), signs.as_ref());
        directions.push(to_matrix(stage.transpose()).values());
    }
    Ok(directions)
}

/// An orthonormal basis, in random orientation, of roughly the `count` leading eigenvectors.
fn leading_axes(scatter: MatRef<f32>, count: usize, rng: &mut fastrand::Rng) -> Mat<f32> {
    let mut random = |rows| Mat::from_fn(rows, count, |_, _| gaussian(rng));
    let mut axes = random(scatter.nrows());
    for _ in 0..POWER_ITERATIONS {
        axes = product(scatter, axes.as_ref()).qr().compute_thin_Q();
    }
    axes * random(count).qr().compute_thin_Q()
}

/// The rotation that brings the columns of `projected` nearest to the corners of a cube, from
/// `rotation` on. With more rows than columns it is a tight frame, and gives more bits than axes.
pub(crate) fn quantising_rotation(
    projected: MatRef<f32>,
    mut rotation: Mat<f32>,
) -> Result<Mat<f32>, Error> {
    for _ in 0..ROTATION_ITERATIONS {
        let signs = signs_of((&rotation * projected).as_ref());
        rotation = nearest_orthogonal((&signs * projected.transpose()).as_ref())?;
    }
    Ok(rotation)
}

fn signs_of(values: MatRef<f32>) -> Mat<f32> {
    faer::zip!(values).map(|faer::unzip!(value)| sign(*value))
}
