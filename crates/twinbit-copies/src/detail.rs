//! The verdict on two images that fit together: whether their fine detail is the same.
//!
//! Between two photos of one scene, leaves, waves and people move, and near things shift against far
//! ones. Between copies only tones change, and a small part may be covered.

use crate::align::refined;
use crate::plane::Plane;
use crate::{Overlay, Portrait};

/// Detail is compared in tiles of this side.
const TILE: usize = 8;
/// Detail with less than this variance, in grey levels, could be a JPEG's noise.
const NOISE: f32 = 4.0;
/// This share of the detailed tiles may differ, for a watermark.
const COVERED: f32 = 0.2;
const MIN_AGREEMENT: f32 = 0.92;

impl Overlay {
    /// Whether the images, in the order in which they were [fitted](Self::find), are copies.
    pub fn is_copy(self, first: &Portrait, second: &Portrait) -> bool {
        self.colours_agree(first, second) && self.agreement(first, second) >= MIN_AGREEMENT
    }

    /// 1 for equal detail, and about 0 for unrelated detail.
    fn agreement(self, first: &Portrait, second: &Portrait) -> f32 {
        let (outer, inner) = self.arrange(&first.brightness, &second.brightness);
        let window = refined(&outer.shrunk(2), &inner.shrunk(2), self.window, 3)
            .and_then(|window| refined(outer, &inner, window, 2));
        let Some(window) = window else { return 0.0 };
        let laid = outer.sampled(window, inner.side);
        // Either may be the one whose highlights or shadows were clipped.
        let compare = |from: &Plane, to: &Plane| tiles_agreement(&in_tones_of(from, to), to);
        compare(&laid, &inner).max(compare(&inner, &laid))
    }
}

/// `from`, with each grey level changed to the median of what `to` has in its places.
fn in_tones_of(from: &Plane, to: &Plane) -> Plane {
    const STEP: f32 = 16.0;
    let mut bands = vec![(0.0, Vec::new()); 256 / STEP as usize + 1];
    for (&from, &to) in from.values.iter().zip(&to.values) {
        let (sum, tones) = &mut bands[(from / STEP) as usize];
        *sum += from;
        tones.push(to);
    }
    let knot = |(sum, mut tones): (f32, Vec<f32>)| {
        let count = tones.len();
        (sum / count as f32, *tones.select_nth_unstable_by(count / 2, f32::total_cmp).1)
    };
    let knots: Vec<(f32, f32)> =
        bands.into_iter().filter(|band| !band.1.is_empty()).map(knot).collect();
    let map = |&value: &f32| {
        let after = knots.partition_point(|knot| knot.0 < value).min(knots.len() - 1).max(1);
        match (knots[after - 1], knots.get(after)) {
            ((x0, y0), Some(&(x1, y1))) => y0 + (y1 - y0) * (value - x0) / (x1 - x0).max(1.0),
            ((x0, y0), None) => y0 + value - x0,
        }
    };
    Plane { side: from.side, values: from.values.iter().map(map).collect() }
}

fn tiles_agreement(a: &Plane, b: &Plane) -> f32 {
    let side = a.side;
    let [a, b] = [a, b].map(|plane| plane.blurred(1).detail(3).values);
    let mut tiles = vec![[0.0; 3]; (side / TILE).pow(2)];
    for (at, (a, b)) in a.iter().zip(&b).enumerate() {
        let sums = &mut tiles[at / side / TILE * (side / TILE) + at % side / TILE];
        sums.iter_mut().zip([a * a, b * b, a * b]).for_each(|(sum, term)| *sum += term);
    }
    let agreement = |[a, b, shared]: [f32; 3]| 2.0 * shared / (a + b + 1e-3);
    let weight = |[a, b, _]: [f32; 3]| (a + b) / (a + b + 2.0 * NOISE * (TILE * TILE) as f32);
    tiles.sort_by(|&a, &b| agreement(a).total_cmp(&agreement(b)));
    let whole: f32 = tiles.iter().copied().map(weight).sum();
    // A watermark only adds detail, and to one image. Something that has moved is missing from both.
    let with_mark_on = |marked: usize| {
        let (mut total, mut counted, mut allowance) = (0.0, 0.0, COVERED * whole);
        for &tile in &tiles {
            let excused =
                if tile[marked] >= tile[1 - marked] { weight(tile).min(allowance) } else { 0.0 };
            allowance -= excused;
            total += agreement(tile) * (weight(tile) - excused);
            counted += weight(tile) - excused;
        }
        total / f32::max(counted, 1.0)
    };
    with_mark_on(0).max(with_mark_on(1))
}
