//! The gradients around a blob, on a grid of fixed size that is scaled and turned with it.
//!
//! Lowe visits every pixel near a keypoint. But the layer is blurred by the blob's sigma, so
//! samples less than a sigma apart hold the same information. They are fewer, and their weights
//! are the same for every keypoint.

use crate::{gradient::polar, plane::Plane, refine::Blob};

/// The gradients along each side of a patch.
pub const SIDE: usize = 20;
/// Each gradient lies amid four samples. A row thus ends with one that means nothing.
pub const STRIDE: usize = SIDE + 1;
/// The gradients of all rows, in whole vectors.
pub const AREA: usize = (SIDE * STRIDE).next_multiple_of(16);
const SAMPLES: usize = (AREA + STRIDE + 1).next_multiple_of(16);

/// The column and the row of each sample, from the centre.
const GRID: [[f32; SAMPLES]; 2] = {
    let mut grid = [[0.0; SAMPLES]; 2];
    let mut index = 0;
    while index < SAMPLES {
        grid[0][index] = (index % STRIDE) as f32 - SIDE as f32 / 2.0;
        grid[1][index] = (index / STRIDE) as f32 - SIDE as f32 / 2.0;
        index += 1;
    }
    grid
};

/// How many steps a row or a column of gradients is from the centre.
pub fn from_centre(index: usize) -> f32 {
    index as f32 - (SIDE - 1) as f32 / 2.0
}

/// Gradients along the patch's own axes, row after row.
pub struct Patch {
    /// Zero outside the image.
    pub lengths: [f32; AREA],
    /// Directions from 0 to 1.
    pub turns: [f32; AREA],
}

impl Patch {
    /// Samples `plane` around `blob`, `spacing` sigmas apart, along axes turned by `angle`.
    #[inline(always)]
    pub fn sample(plane: &Plane, blob: &Blob, spacing: f32, angle: f32) -> Self {
        let (sin, cos) = angle.sin_cos();
        let (sin, cos) = (sin * spacing * blob.sigma, cos * spacing * blob.sigma);
        let (last_x, last_y) = ((plane.width - 1) as f32, (plane.height - 1) as f32);
        let (mut columns, mut rows) = ([0; SAMPLES], [0; SAMPLES]);
        let [mut across, mut down, mut inside] = [[0.0; SAMPLES]; 3];
        for i in 0..SAMPLES {
            let x = blob.x + cos * GRID[0][i] - sin * GRID[1][i];
            let y = blob.y + sin * GRID[0][i] + cos * GRID[1][i];
            let is_inside = (x >= 0.0) & (x < last_x) & (y >= 0.0) & (y < last_y);
            inside[i] = f32::from(is_inside);
            (columns[i], across[i]) = split(if is_inside { x } else { 0.0 });
            (rows[i], down[i]) = split(if is_inside { y } else { 0.0 });
        }

        // Only the look-ups are left scalar, and they copy two pixels at a time.
        let [mut upper, mut lower] = [[[0.0; 2]; SAMPLES]; 2];
        let (pixels, stride) = (plane.values(), plane.stride);
        for i in 0..SAMPLES {
            let start = rows[i] as usize * stride + columns[i] as usize;
            let around = &pixels[start..start + stride + 2];
            upper[i].copy_from_slice(&around[..2]);
            lower[i].copy_from_slice(&around[stride..]);
        }
        let mut values = [0.0; SAMPLES];
        for i in 0..SAMPLES {
            values[i] = mix([mix(upper[i], across[i]), mix(lower[i], across[i])], down[i]);
        }

        let mut patch = Self { lengths: [0.0; AREA], turns: [0.0; AREA] };
        for i in 0..AREA {
            let falling = values[i + STRIDE + 1] - values[i];
            let rising = values[i + 1] - values[i + STRIDE];
            let (length, turns) = polar(falling + rising, falling - rising);
            let known = inside[i] * inside[i + 1] * inside[i + STRIDE] * inside[i + STRIDE + 1];
            (patch.lengths[i], patch.turns[i]) = (length * known, turns);
        }
        patch
    }
}

#[inline(always)]
fn mix([from, to]: [f32; 2], share: f32) -> f32 {
    from + share * (to - from)
}

/// The whole and the fractional part of a value in 0..2²³.
#[inline(always)]
pub fn split(value: f32) -> (u32, f32) {
    // Above 2²³ a float's low bits count whole numbers. `as u32` saturates, so is not vectorised.
    const SHIFT: f32 = (1 << 23) as f32;
    let whole = value.floor();
    ((whole + SHIFT).to_bits() - SHIFT.to_bits(), value - whole)
}
