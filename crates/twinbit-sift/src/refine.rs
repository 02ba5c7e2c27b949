//! Places an extremum between pixels and layers, and drops the unstable ones (section 4).

use std::array::from_fn;

use crate::extrema::{BORDER, Site};
use crate::scale_space::{LAYERS, Octave, sigma};

/// The weakest difference of Gaussians kept. Differences shrink as the layers get closer.
pub const MIN_CONTRAST: f32 = 0.04 / LAYERS as f32;
/// An extremum whose principal curvatures differ by this ratio lies on an edge, and can slide.
const EDGE_RATIO: f32 = 10.0;
/// The number of sites tried before an extremum that keeps moving is given up.
const MAX_STEPS: usize = 5;

/// A stable extremum, in the pixels of its octave.
pub struct Blob {
    /// The nearest site.
    pub site: Site,
    pub x: f32,
    pub y: f32,
    pub sigma: f32,
}

/// The Taylor expansion of the difference of Gaussians along x, y and layer.
struct Quadratic {
    value: f32,
    gradient: [f32; 3],
    hessian: [[f32; 3]; 3],
}

/// The blob at or near `site`, if there is a stable one.
pub fn refine(octave: &Octave, mut site: Site) -> Option<Blob> {
    let (width, height) = octave.size();
    for _ in 0..MAX_STEPS {
        let fit = Quadratic::around(octave, site);
        let offset @ [dx, dy, dlayer] = fit.peak()?;
        if offset.iter().all(|distance| distance.abs() < 0.5) {
            let contrast = (fit.value + 0.5 * dot(fit.gradient, offset)).abs();
            return (contrast >= MIN_CONTRAST && !fit.is_edge()).then(|| Blob {
                site,
                x: site.x as f32 + dx,
                y: site.y as f32 + dy,
                sigma: sigma(site.layer as f32 + dlayer),
            });
        }
        site = Site {
            layer: moved(site.layer, dlayer, 1..LAYERS + 1)?,
            y: moved(site.y, dy, BORDER..height - BORDER)?,
            x: moved(site.x, dx, BORDER..width - BORDER)?,
        };
    }
    None
}

fn moved(index: usize, offset: f32, allowed: std::ops::Range<usize>) -> Option<usize> {
    index.checked_add_signed(offset.round() as isize).filter(|index| allowed.contains(index))
}

impl Quadratic {
    fn around(octave: &Octave, Site { layer, y, x }: Site) -> Self {
        let at = |dx, dy, ds| {
            let (x, y) = (x.wrapping_add_signed(dx), y.wrapping_add_signed(dy));
            octave.difference(x, y, layer.wrapping_add_signed(ds))
        };
        let value = at(0, 0, 0);
        let after = [at(1, 0, 0), at(0, 1, 0), at(0, 0, 1)];
        let before = [at(-1, 0, 0), at(0, -1, 0), at(0, 0, -1)];
        let [xx, yy, ss] = from_fn(|axis| after[axis] + before[axis] - 2.0 * value);
        let xy = (at(1, 1, 0) - at(-1, 1, 0) - at(1, -1, 0) + at(-1, -1, 0)) / 4.0;
        let xs = (at(1, 0, 1) - at(-1, 0, 1) - at(1, 0, -1) + at(-1, 0, -1)) / 4.0;
        let ys = (at(0, 1, 1) - at(0, -1, 1) - at(0, 1, -1) + at(0, -1, -1)) / 4.0;
        let gradient = from_fn(|axis| (after[axis] - before[axis]) / 2.0);
        Self { value, gradient, hessian: [[xx, xy, xs], [xy, yy, ys], [xs, ys, ss]] }
    }

    /// Solves `hessian * offset = -gradient` by Cramer's rule.
    fn peak(&self) -> Option<[f32; 3]> {
        let [a, b, c] = self.hessian;
        let adjugate = [cross(b, c), cross(c, a), cross(a, b)];
        let determinant = dot(a, adjugate[0]);
        let offset = adjugate.map(|row| -dot(row, self.gradient) / determinant);
        offset.iter().all(|distance| distance.is_finite()).then_some(offset)
    }

    /// `trace² / determinant >= (r + 1)² / r` in the plane, or the determinant is not positive.
    fn is_edge(&self) -> bool {
        let [[xx, xy, _], [_, yy, _], _] = self.hessian;
        (xx + yy).powi(2) * EDGE_RATIO >= (EDGE_RATIO + 1.0).powi(2) * (xx * yy - xy * xy)
    }
}

fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: [f32; 3], b: [f32; 3]) -> [f32; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}
