//! Gradients in polar form, without branches or library calls, so that loops are vectorised.

use std::f32::consts::TAU;

/// `atan(t) = t * (c0 + c1 t² + c2 t⁴ + ...)` within 1e-5 on 0..=1 (Abramowitz and Stegun 4.4.47).
const ARCTANGENT: [f32; 5] = [0.999_866, -0.330_299_5, 0.180_141, -0.085_133, 0.020_835_1];

/// The length of a gradient, and its direction in turns from 0 to 1.
#[inline(always)]
pub fn polar(dx: f32, dy: f32) -> (f32, f32) {
    let steep = dy.abs() > dx.abs();
    let (short, long) = if steep { (dx.abs(), dy.abs()) } else { (dy.abs(), dx.abs()) };
    let tangent = short / (long + f32::MIN_POSITIVE);
    let square = tangent * tangent;
    let [c0, c1, c2, c3, c4] = ARCTANGENT;
    let series = c0 + square * (c1 + square * (c2 + square * (c3 + square * c4)));
    let octant = tangent * series * (1.0 / TAU);
    let quadrant = if steep { 0.25 - octant } else { octant };
    let half = if dx < 0.0 { 0.5 - quadrant } else { quadrant };
    ((dx * dx + dy * dy).sqrt(), if dy < 0.0 { 1.0 - half } else { half })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_direction_is_recovered() {
        for degrees in 0..360 {
            let (sin, cos) = (degrees as f32).to_radians().sin_cos();
            let (length, turns) = polar(3.0 * cos, 3.0 * sin);
            assert!((length - 3.0).abs() < 1e-5);
            assert!((turns * 360.0 - degrees as f32).abs() < 1e-3, "{degrees}");
        }
        assert_eq!(polar(0.0, 0.0), (0.0, 0.0));
    }
}
