//! Images laid out for vector instructions, and the filters that make one from another.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x16, prelude::*};

use crate::Gray;

/// The values in one vector.
pub const LANES: usize = 16;
/// Independent sums in a filter, which hide the latency of a multiplication.
const SUMS: usize = 4;
/// The values that a filter makes at once.
const BLOCK: usize = SUMS * LANES;
/// A Gaussian is cut off at this many sigmas, where it has fallen to exp(-3.5² / 2) = 0.2%.
const KERNEL_SIGMAS: f32 = 3.5;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([f32; LANES]);

/// An image with aligned rows, each padded with meaningless values to whole blocks.
#[derive(Default)]
pub struct Plane {
    lines: Vec<CacheLine>,
    pub width: usize,
    pub height: usize,
    /// The distance from one row to the next in `values`.
    pub stride: usize,
}

impl Plane {
    /// Changes the size, and leaves stale values.
    pub fn reshape(&mut self, width: usize, height: usize) {
        // The extra line keeps the pixels of a column out of each other's cache sets.
        let stride = width.next_multiple_of(BLOCK) + LANES;
        (self.width, self.height, self.stride) = (width, height, stride);
        let lines = self.lines.len().max(stride * height / LANES);
        self.lines.resize(lines, CacheLine::zeroed());
    }

    #[inline(always)]
    pub fn values(&self) -> &[f32] {
        bytemuck::cast_slice(&self.lines)
    }

    /// One row with its padding.
    #[inline(always)]
    pub fn row(&self, y: usize) -> &[f32] {
        &self.values()[y * self.stride..][..self.stride]
    }

    /// One row with its padding, to change.
    #[inline(always)]
    pub fn row_mut(&mut self, y: usize) -> &mut [f32] {
        &mut bytemuck::cast_slice_mut(&mut self.lines)[y * self.stride..][..self.stride]
    }

    /// Sets `target`, which has room for the padding, to the weighted sum of `rows`.
    #[inline(always)]
    pub fn sum_rows<S: Simd>(&self, simd: S, rows: &[usize], weights: &[f32], target: &mut [f32]) {
        let values = self.values();
        for x in (0..self.width).step_by(BLOCK) {
            let mut sums = [f32x16::splat(simd, 0.0); SUMS];
            for (y, &weight) in rows.iter().zip(weights) {
                let block = &values[y * self.stride + x..][..BLOCK];
                for (index, sum) in sums.iter_mut().enumerate() {
                    *sum = load(simd, block, index * LANES).mul_add(weight, *sum);
                }
            }
            store(sums, &mut target[x..]);
        }
    }

    /// Becomes `image` at twice the size: pixel `x` is interpolated at `x / 2 - 1 / 4`.
    #[inline(always)]
    pub fn set_doubled(&mut self, image: &Gray) {
        let (width, height) = (image.width(), image.height());
        self.reshape(2 * width, 2 * height);
        let between = |near: f32, far: f32| 0.75 * near + 0.25 * far;
        let mut line = vec![0.0; width + 2];
        for y in 0..self.height {
            let far = if y % 2 == 0 { (y / 2).saturating_sub(1) } else { y / 2 + 1 };
            let rows = image.row(y / 2).iter().zip(image.row(far.min(height - 1)));
            for (value, (&near, &far)) in line[1..].iter_mut().zip(rows) {
                *value = between(near, far);
            }
            (line[0], line[width + 1]) = (line[1], line[width]);
            for (pair, around) in self.row_mut(y).as_chunks_mut().0.iter_mut().zip(line.windows(3))
            {
                *pair = [between(around[1], around[0]), between(around[1], around[2])];
            }
        }
    }

    /// Becomes the even pixels of the even rows of `source`.
    #[inline(always)]
    pub fn set_halved(&mut self, source: &Plane) {
        self.reshape(source.width / 2, source.height / 2);
        for y in 0..self.height {
            let pairs = source.row(2 * y)[..source.width].as_chunks().0;
            for (value, [even, _]) in self.row_mut(y).iter_mut().zip(pairs) {
                *value = *even;
            }
        }
    }

    /// Becomes `source` under a Gaussian of `sigma`, mirrored at the edges.
    #[inline(always)]
    pub fn set_blurred<S: Simd>(&mut self, simd: S, source: &Plane, sigma: f32) {
        let Plane { width, height, .. } = *source;
        self.reshape(width, height);
        let kernel = half_gaussian(sigma);
        let radius = kernel.len() - 1;
        let margin = radius.next_multiple_of(LANES);
        // Both passes are made row by row, so that the values between them stay in the cache.
        let mut between = Plane::default();
        between.reshape(width + 2 * margin + BLOCK, 1);
        let line = between.row_mut(0);
        let mut rows = vec![[0; 2]; kernel.len()];
        let columns: Vec<_> = (0..=radius).map(|tap| [margin - tap, margin + tap]).collect();
        let mirrored: Vec<_> = (1..=radius as isize)
            .flat_map(|tap| [-tap, width as isize - 1 + tap])
            .map(|x| (margin.wrapping_add_signed(x), margin + mirror(x, width)))
            .collect();
        for y in 0..height {
            for (tap, pair) in (0..).zip(&mut rows) {
                *pair = [-tap, tap].map(|dy| mirror(y as isize + dy, height) * source.stride);
            }
            filter(simd, source.values(), &rows, &kernel, &mut line[margin..], width);
            mirrored.iter().for_each(|&(outside, inside)| line[outside] = line[inside]);
            filter(simd, line, &columns, &kernel, self.row_mut(y), width);
        }
    }
}

/// Sets `target[x]` to the sum of `weight * (source[a + x] + source[b + x])` over all taps.
#[inline(always)]
fn filter<S: Simd>(
    simd: S,
    source: &[f32],
    taps: &[[usize; 2]],
    weights: &[f32],
    target: &mut [f32],
    width: usize,
) {
    for x in (0..width).step_by(BLOCK) {
        let mut sums = [f32x16::splat(simd, 0.0); SUMS];
        for (&[a, b], &weight) in taps.iter().zip(weights) {
            let (a, b) = (&source[a + x..a + x + BLOCK], &source[b + x..b + x + BLOCK]);
            for (index, sum) in sums.iter_mut().enumerate() {
                let pair = load(simd, a, index * LANES) + load(simd, b, index * LANES);
                *sum = pair.mul_add(weight, *sum);
            }
        }
        store(sums, &mut target[x..]);
    }
}

#[inline(always)]
fn store<S: Simd>(block: [f32x16<S>; SUMS], target: &mut [f32]) {
    for (vector, target) in block.iter().zip(target[..BLOCK].chunks_exact_mut(LANES)) {
        vector.store_slice(target);
    }
}

/// The vector that starts at `values[start]`.
#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f32], start: usize) -> f32x16<S> {
    f32x16::from_slice(simd, &values[start..start + LANES])
}

/// A Gaussian from its centre outwards. The centre is halved, as [`filter`] counts it twice.
fn half_gaussian(sigma: f32) -> Vec<f32> {
    let radius = (KERNEL_SIGMAS * sigma).round() as usize;
    let mut kernel: Vec<_> = (0..=radius).map(|tap| gaussian(tap as f32, sigma)).collect();
    kernel[0] /= 2.0;
    let total = 2.0 * kernel.iter().sum::<f32>();
    kernel.iter().map(|weight| weight / total).collect()
}

/// A Gaussian that is 1 at its centre.
pub fn gaussian(distance: f32, sigma: f32) -> f32 {
    (-0.5 * (distance / sigma).powi(2)).exp()
}

/// Reflects `index` once at the first or last of `length` pixels, and clamps what is still out.
#[inline(always)]
fn mirror(index: isize, length: usize) -> usize {
    let last = length - 1;
    last.saturating_sub(last.abs_diff(index.unsigned_abs()))
}
