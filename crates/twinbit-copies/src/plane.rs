//! A square of values, addressed from 0 to 1 whatever its size.

#[derive(Clone)]
pub(crate) struct Plane {
    pub side: usize,
    pub values: Vec<f32>,
}

/// Where a plane's unit square lies in another's: `start + size × position`, across and then down.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Window {
    pub start: [f32; 2],
    pub size: [f32; 2],
}

impl Plane {
    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self { side: bytes.len().isqrt(), values: bytes.iter().map(|&byte| byte.into()).collect() }
    }

    pub fn mirrored(mut self, is_mirrored: bool) -> Self {
        if is_mirrored {
            self.values.chunks_mut(self.side).for_each(<[f32]>::reverse);
        }
        self
    }

    /// The means of squares of `factor` values a side.
    pub fn shrunk(&self, factor: usize) -> Self {
        let side = self.side / factor;
        let mut values = vec![0.0; side * side];
        for (y, row) in self.values.chunks(self.side).enumerate() {
            for (mean, part) in values[y / factor * side..].iter_mut().zip(row.chunks(factor)) {
                *mean += part.iter().sum::<f32>() / (factor * factor) as f32;
            }
        }
        Self { side, values }
    }

    /// `window` at `side` values a side, interpolated. The edges go on beyond the plane.
    pub fn sampled(&self, window: Window, side: usize) -> Self {
        let taps = |axis: usize| -> Vec<(usize, f32)> {
            let tap = |at: usize| {
                let position =
                    window.start[axis] + window.size[axis] * (at as f32 + 0.5) / side as f32;
                let position = (position * self.side as f32 - 0.5).max(0.0);
                let before = (position as usize).min(self.side - 2);
                (before, (position - before as f32).min(1.0))
            };
            (0..side).map(tap).collect()
        };
        let (across, mut line) = (taps(0), vec![0.0; self.side]);
        let mut values = Vec::with_capacity(side * side);
        for (y, share) in taps(1) {
            let (above, below) = self.values[y * self.side..].split_at(self.side);
            for ((value, above), below) in line.iter_mut().zip(above).zip(below) {
                *value = above + share * (below - above);
            }
            values
                .extend(across.iter().map(|&(x, share)| line[x] + share * (line[x + 1] - line[x])));
        }
        Self { side, values }
    }

    /// The mean within `radius` values in each direction.
    pub fn blurred(&self, radius: usize) -> Self {
        let side = self.side;
        let down_and_transposed = |values: &[f32]| {
            let (mut result, mut sums) = (vec![0.0; values.len()], vec![0.0; side]);
            for y in 0..side {
                let rows = y.saturating_sub(radius)..side.min(y + radius + 1);
                sums.fill(0.0);
                for row in values[rows.start * side..rows.end * side].chunks(side) {
                    sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
                }
                let share = (rows.len() as f32).recip();
                sums.iter().enumerate().for_each(|(x, sum)| result[x * side + y] = sum * share);
            }
            result
        };
        Self { side, values: down_and_transposed(&down_and_transposed(&self.values)) }
    }

    /// What is left without the mean within `radius`.
    pub fn detail(mut self, radius: usize) -> Self {
        let blurred = self.blurred(radius);
        self.values.iter_mut().zip(blurred.values).for_each(|(value, mean)| *value -= mean);
        self
    }
}
