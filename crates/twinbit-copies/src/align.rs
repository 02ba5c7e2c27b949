//! Finds how one image would lie on another, if it were a scaled, cropped or mirrored copy.
//!
//! A coarse search by correlation tries every scale and place. The best few are refined by
//! Gauss-Newton steps, which also fit a change of brightness and contrast.

use faer::Mat;
use faer::linalg::solvers::Solve;
use fearless_simd::{Level, dispatch};

use crate::Sketch;
use crate::plane::{Plane, Window};

/// The shares of the outer image that the search tries the inner one at.
const SCALES: [f32; 7] = [1.0, 0.92, 0.845, 0.775, 0.71, 0.65, 0.595];
/// The search compares this many values a side, and moves by half a value.
const COARSE: usize = 16;
const STARTS: usize = 3;
/// Sketches whose detail correlates less than this are not worth reading the files for.
const MIN_CORRELATION: f32 = 0.55;

/// How two images fit together.
#[derive(Clone, Copy, Debug)]
pub struct Overlay {
    /// Whether the first image lies within the second.
    pub(crate) first_is_inner: bool,
    pub(crate) is_mirrored: bool,
    pub(crate) window: Window,
}

impl Overlay {
    /// The best fit of two images, unless it is poor.
    pub fn find(first: &Sketch, second: &Sketch) -> Option<Self> {
        let planes = [first, second].map(|sketch| Plane::from_bytes(&sketch.brightness));
        let details = planes.clone().map(|plane| plane.blurred(1).detail(5));
        let mut starts = Vec::new();
        for first_is_inner in [false, true] {
            let [outer, inner] = if first_is_inner { [1, 0] } else { [0, 1] };
            let ratio = [first, second][inner].aspect / [first, second][outer].aspect;
            let found =
                dispatch!(Level::new(), _ => search(&details[outer], &details[inner], ratio));
            starts.extend(found.into_iter().map(|(score, is_mirrored, window)| {
                (score, Self { first_is_inner, is_mirrored, window })
            }));
        }
        starts.sort_by(|a, b| b.0.total_cmp(&a.0));
        let refine = |(_, overlay): (f32, Self)| {
            let (outer, inner) = overlay.arrange(&planes[0], &planes[1]);
            let window = refined(outer, &inner, overlay.window, 4)?;
            let laid = outer.sampled(window, inner.side);
            Some((correlation(&laid.detail(2), &inner.detail(2)), Self { window, ..overlay }))
        };
        let fits = starts.into_iter().take(STARTS).filter_map(refine);
        let (score, best) = fits.max_by(|a, b| a.0.total_cmp(&b.0))?;
        (score >= MIN_CORRELATION).then_some(best)
    }

    /// The outer plane, and the inner one turned the same way.
    pub(crate) fn arrange<'a>(self, first: &'a Plane, second: &'a Plane) -> (&'a Plane, Plane) {
        let (outer, inner) = if self.first_is_inner { (second, first) } else { (first, second) };
        (outer, inner.clone().mirrored(self.is_mirrored))
    }
}

/// For each scale, the best correlation, whether it needs a mirror, and its window. `ratio` is the
/// inner image's aspect over the outer one's.
#[inline(always)]
fn search(outer: &Plane, inner: &Plane, ratio: f32) -> Vec<(f32, bool, Window)> {
    const WHOLE: Window = Window { start: [0.0; 2], size: [1.0; 2] };
    let template = inner.sampled(WHOLE, COARSE);
    let templates = [template.clone(), template.mirrored(true)];
    let energy: f32 = templates[0].values.iter().map(|value| value * value).sum();
    let widest = [ratio.min(1.0), ratio.recip().min(1.0)];
    let sizes = SCALES.iter().map(|scale| widest.map(|side| side * scale));
    // The whole is tried too, for a copy that was squashed to other proportions.
    let sizes =
        sizes.filter(|size| size[0].min(size[1]) > 0.5).chain((ratio != 1.0).then_some([1.0; 2]));
    let mut found = Vec::new();
    for size in sizes {
        let step = size.map(|size| size / (2 * COARSE) as f32);
        let moves = [0, 1].map(|axis| ((1.0 - size[axis]) / step[axis]).round() as usize);
        let side = COARSE + moves[0].max(moves[1]) / 2;
        let mut best = (f32::MIN, false, WHOLE);
        for [right, down] in [[0, 0], [1, 0], [0, 1], [1, 1]] {
            let start = [right as f32 * step[0], down as f32 * step[1]];
            let grid =
                outer.sampled(Window { start, size: step.map(|s| s * (2 * side) as f32) }, side);
            for y in (down..=moves[1]).step_by(2) {
                for x in (right..=moves[0]).step_by(2) {
                    let mut sums = [[0.0; COARSE]; 3];
                    for row in 0..COARSE {
                        let laid = &grid.values[(y / 2 + row) * side + x / 2..][..COARSE];
                        let [plain, mirrored] =
                            [0, 1].map(|t| &templates[t].values[row * COARSE..][..COARSE]);
                        for at in 0..COARSE {
                            sums[0][at] += laid[at] * plain[at];
                            sums[1][at] += laid[at] * mirrored[at];
                            sums[2][at] += laid[at] * laid[at];
                        }
                    }
                    let [plain, mirrored, own] = sums.map(|lanes| lanes.iter().sum::<f32>());
                    let score = plain.max(mirrored) / (own * energy + 1.0).sqrt();
                    if score > best.0 {
                        let start = [x as f32 * step[0], y as f32 * step[1]];
                        best = (score, mirrored > plain, Window { start, size });
                    }
                }
            }
        }
        found.push(best);
    }
    found
}

fn correlation(a: &Plane, b: &Plane) -> f32 {
    // Clamping keeps a watermark from outweighing the picture.
    let soften = |plane: &Plane| -> Vec<f32> {
        let typical =
            plane.values.iter().map(|value| value.abs()).sum::<f32>() / plane.values.len() as f32;
        plane.values.iter().map(|value| value.max(-2.0 * typical).min(2.0 * typical)).collect()
    };
    twinbit_core::vector::cosine(&soften(a), &soften(b))
}

/// Moves and stretches `window` until `outer` seen through it best matches `inner`, unless that
/// leads astray.
pub(crate) fn refined(
    outer: &Plane,
    inner: &Plane,
    mut window: Window,
    steps: usize,
) -> Option<Window> {
    let (side, radius) = (inner.side, 3);
    let inner = inner.clone().detail(radius).values;
    for _ in 0..steps {
        let laid = outer.sampled(window, side).detail(radius).values;
        let spread = |values: &[f32]| values.iter().map(|value| value.abs()).sum::<f32>() + 1.0;
        let gain = spread(&inner) / spread(&laid);
        let misfit = |at: usize| inner[at] - gain * laid[at];
        let typical =
            (0..side * side).map(|at| misfit(at).abs()).sum::<f32>() / (side * side) as f32;
        // The unknowns: a shift and a stretch on each axis, in values, and a change of the gain.
        let mut sums = [[0.0; 8]; 5];
        for y in 1..side - 1 {
            for x in 1..side - 1 {
                let at = y * side + x;
                let slope = |by: usize| {
                    (inner[at + by] - inner[at - by] + gain * (laid[at + by] - laid[at - by])) / 4.0
                };
                let [across, down] = [x, y].map(|at| (at as f32 + 0.5) / side as f32 - 0.5);
                let (slope_x, slope_y) = (slope(1), slope(side));
                let terms = [
                    slope_x,
                    slope_y,
                    slope_x * across,
                    slope_y * down,
                    laid[at],
                    misfit(at),
                    0.0,
                    0.0,
                ];
                // Parts that do not fit at all, such as a watermark, count for little.
                let weight = (1.0 + (misfit(at) / (2.0 * typical + 0.5)).powi(2)).recip();
                for (sums, term) in sums.iter_mut().zip(terms) {
                    sums.iter_mut()
                        .zip(terms)
                        .for_each(|(sum, other)| *sum += weight * term * other);
                }
            }
        }
        // The damping holds still an axis along which nothing changes, as in a bare horizon.
        let damping = 1e-3 * (sums[0][0] + sums[1][1]) + 1e-3;
        let normal = Mat::from_fn(5, 5, |i, j| sums[i][j] + if i == j { damping } else { 0.0 });
        let change =
            normal.llt(faer::Side::Lower).ok()?.solve(Mat::from_fn(5, 1, |i, _| sums[i][5]));
        for axis in 0..2 {
            let [shift, stretch] =
                [axis, 2 + axis].map(|i| change[(i, 0)] * window.size[axis] / side as f32);
            window.start[axis] += shift - stretch / 2.0;
            window.size[axis] += stretch;
        }
    }
    let is_sane = |axis: usize| {
        let (start, end) = (window.start[axis], window.start[axis] + window.size[axis]);
        start > -0.1 && end < 1.1 && end - start > 0.5
    };
    (is_sane(0) && is_sane(1)).then_some(window)
}
