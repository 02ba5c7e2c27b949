//! Cross-view hashing (Kumar and Udupa, 2011). With pairs as the only affinity, it is canonical
//! correlation analysis, and each bit is the sign of one canonical variate.

use faer::Mat;
use twinbit_core::Matrix;

use super::{Learned, cross, random, whitening};
use crate::Error;
use crate::linalg::eigen;

/// A direction with less correlation than this carries nothing from one view to another.
const MIN_CORRELATION: f64 = 1e-4;

pub(super) fn fit(
    views: &[Matrix],
    bits: usize,
    rng: &mut fastrand::Rng,
) -> Result<Learned, Error> {
    let whitenings = views.iter().map(whitening).collect::<Result<Vec<_>, _>>()?;
    let start = |view: usize| whitenings[..view].iter().map(Mat::ncols).sum();
    let total = start(views.len());
    let mut correlations = Mat::zeros(total, total);
    for (a, b) in (0..views.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
        let block = whitenings[a].transpose() * cross(&views[a], &views[b]) * &whitenings[b];
        correlations
            .submatrix_mut(start(a), start(b), block.nrows(), block.ncols())
            .copy_from(block);
    }
    let (values, vectors) = eigen(correlations.as_ref())?;

    // Narrow views have fewer variates than bits. Further bits mix those that there are.
    let variates = values.iter().filter(|&&value| value > MIN_CORRELATION).count().clamp(1, bits);
    let mut mixing = random(variates, bits, rng);
    mixing.subcols_mut(0, variates).copy_from(Mat::<f64>::identity(variates, variates));
    let directions = vectors.subcols(0, variates) * mixing;
    let projection = |(view, whitening): (usize, &Mat<f64>)| {
        whitening * directions.subrows(start(view), whitening.ncols())
    };
    Ok(Learned {
        projections: whitenings.iter().enumerate().map(projection).collect(),
        ..Learned::default()
    })
}
