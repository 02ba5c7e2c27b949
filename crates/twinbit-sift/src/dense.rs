//! Upright descriptors on a grid.
//!
//! Neighbouring patches share their pixels and often their cells. So every pixel votes once, and
//! every distinct cell is pooled once, by a triangular filter down and then across.

use std::array::from_fn;

use fearless_simd::{Level, dispatch, f32x8, prelude::*};

use crate::descriptor::{CELL_SIGMAS, CELLS, DIRECTIONS, LENGTH, cell_centre, sum, vote, window};
use crate::plane::Plane;
use crate::{Features, Gray, Keypoint, gradient::polar};

/// A patch is flat if its mean gradient is below a quarter of an 8-bit grey level a pixel.
const MIN_MEAN_GRADIENT: f32 = 0.25 / 255.0;

/// Describes the upright squares of 4 by 4 cells of `cell` pixels that lie `step` pixels apart,
/// row after row. The grid is centred, and all squares are inside the image. Those with next to
/// no gradient are left out.
///
/// # Panics
/// If `step` or `cell` is zero.
pub fn dense(image: &Gray, step: usize, cell: usize) -> Features {
    assert!(step > 0 && cell > 0, "steps and cells need a size");
    if image.width().min(image.height()) / CELLS < cell {
        return Features::with_capacity(0);
    }
    let columns = Axis::new(image.width(), step, cell);
    let rows = Axis::new(image.height(), step, cell);
    dispatch!(Level::new(), simd => describe_grid(simd, image, &columns, &rows, cell))
}

/// Where patches and cells lie along one side of the image.
struct Axis {
    /// The centre of each patch, and the indices of its cells in `cells`.
    patches: Vec<(f32, [usize; CELLS])>,
    /// The distinct cells, in order.
    cells: Vec<Triangle>,
}

/// The weights of a cell's pixels, which fall to zero at the centres of the next cells.
struct Triangle {
    first: usize,
    weights: Vec<f32>,
}

impl Axis {
    fn new(length: usize, step: usize, cell: usize) -> Self {
        let slack = length - CELLS * cell;
        let origins = (slack % step / 2..=slack).step_by(step);
        let starts_of = |origin| from_fn::<_, CELLS, _>(|index| origin + index * cell);
        let mut starts: Vec<_> = origins.clone().flat_map(starts_of).collect();
        starts.sort_unstable();
        starts.dedup();
        let patch = |origin| {
            let cells = starts_of(origin).map(|start| starts.partition_point(|&s| s < start));
            (origin as f32 + (CELLS * cell - 1) as f32 / 2.0, cells)
        };
        let cells = starts.iter().map(|&start| Triangle::new(start, cell, length)).collect();
        Self { patches: origins.map(patch).collect(), cells }
    }
}

impl Triangle {
    fn new(start: usize, cell: usize, length: usize) -> Self {
        let pixels = start.saturating_sub(cell / 2)..length.min(start + cell + cell / 2);
        let (centre, cell) = (start as f32 + (cell - 1) as f32 / 2.0, cell as f32);
        let weight = |pixel| (1.0 - (pixel as f32 - centre).abs() / cell) / cell;
        Self { first: pixels.start, weights: pixels.map(weight).collect() }
    }
}

/// The votes of the latest rows of pixels. A ring of few rows stays in the cache.
struct Votes<'a> {
    image: &'a Gray,
    ring: Plane,
    next_row: usize,
    padded: Vec<f32>,
    lengths: Vec<f32>,
    turns: Vec<f32>,
}

impl<'a> Votes<'a> {
    fn new(image: &'a Gray, rows: usize) -> Self {
        let mut ring = Plane::default();
        ring.reshape(image.width() * DIRECTIONS, rows);
        let [padded, lengths, turns] = [2, 0, 0].map(|extra| vec![0.0; image.width() + extra]);
        Self { image, ring, next_row: 0, padded, lengths, turns }
    }

    /// Takes central differences in row `y`, with the edges of the image repeated.
    #[inline(always)]
    fn cast<S: Simd>(&mut self, simd: S, y: usize) {
        let (image, width) = (self.image, self.image.width());
        self.padded[1..=width].copy_from_slice(image.row(y));
        (self.padded[0], self.padded[width + 1]) = (self.padded[1], self.padded[width]);
        let (left, right) = (&self.padded[..width], &self.padded[2..][..width]);
        let above = image.row(y.saturating_sub(1));
        let below = image.row((y + 1).min(image.height() - 1));
        let (lengths, turns) = (&mut self.lengths[..width], &mut self.turns[..width]);
        for x in 0..width {
            (lengths[x], turns[x]) = polar(0.5 * (right[x] - left[x]), 0.5 * (below[x] - above[x]));
        }
        let targets = self.ring.row_mut(y % self.ring.height).chunks_exact_mut(DIRECTIONS);
        for (target, (&length, &turns)) in targets.zip(lengths.iter().zip(&*turns)) {
            vote(simd, length, turns).store_slice(target);
        }
    }

    /// Pools each column of pixels under `triangle`. Triangles must come in order.
    #[inline(always)]
    fn pool_down<S: Simd>(&mut self, simd: S, triangle: &Triangle, target: &mut [f32]) {
        let end = triangle.first + triangle.weights.len();
        for y in self.next_row.max(triangle.first)..end {
            self.cast(simd, y);
        }
        self.next_row = end;
        let rows: Vec<_> = (triangle.first..end).map(|y| y % self.ring.height).collect();
        self.ring.sum_rows(simd, &rows, &triangle.weights, target);
    }
}

#[inline(always)]
fn pool_across<S: Simd>(simd: S, votes: &[f32], cells: &[Triangle], target: &mut [f32]) {
    for (triangle, target) in cells.iter().zip(target.chunks_exact_mut(DIRECTIONS)) {
        let pixels = votes[triangle.first * DIRECTIONS..].chunks_exact(DIRECTIONS);
        let mut total = f32x8::splat(simd, 0.0);
        for (votes, &weight) in pixels.zip(&triangle.weights) {
            total = f32x8::from_slice(simd, votes).mul_add(weight, total);
        }
        total.store_slice(target);
    }
}

#[inline(always)]
fn describe_grid<S: Simd>(
    simd: S,
    image: &Gray,
    columns: &Axis,
    rows: &Axis,
    cell: usize,
) -> Features {
    let mut votes = Votes::new(image, 2 * cell);
    let mut pooled_down = vec![0.0; votes.ring.stride];
    // Also a ring, of as many rows of cells as one patch spans.
    let span = rows.patches.iter().map(|(_, cells)| cells[CELLS - 1] - cells[0] + 1).max();
    let mut pooled = Plane::default();
    pooled.reshape(columns.cells.len() * DIRECTIONS, span.unwrap_or(1));
    let mut next_row = 0;

    // Cells are shared, so the window can only weigh them as a whole.
    let along = |cell| window(cell_centre(cell));
    let weights: [f32; LENGTH] =
        from_fn(|index| along(index / DIRECTIONS / CELLS) * along(index / DIRECTIONS % CELLS));
    let min_total = MIN_MEAN_GRADIENT * sum(&weights, |weight| weight) / DIRECTIONS as f32;
    let scale = cell as f32 / CELL_SIGMAS;

    let mut features = Features::with_capacity(rows.patches.len() * columns.patches.len());
    for &(y, cell_rows) in &rows.patches {
        while next_row <= cell_rows[CELLS - 1] {
            votes.pool_down(simd, &rows.cells[next_row], &mut pooled_down);
            let target = pooled.row_mut(next_row % pooled.height);
            pool_across(simd, &pooled_down, &columns.cells, target);
            next_row += 1;
        }
        let cell_rows = cell_rows.map(|row| pooled.row(row % pooled.height).as_chunks().0);
        for &(x, cell_columns) in &columns.patches {
            let mut histograms = [0.0; LENGTH];
            for (index, cell) in histograms.as_chunks_mut::<DIRECTIONS>().0.iter_mut().enumerate() {
                *cell = cell_rows[index / CELLS][cell_columns[index % CELLS]];
            }
            histograms.iter_mut().zip(&weights).for_each(|(value, weight)| *value *= weight);
            if sum(&histograms, |value| value) >= min_total {
                features.push(Keypoint { x, y, scale, angle: 0.0 }, &mut histograms);
            }
        }
    }
    features
}
