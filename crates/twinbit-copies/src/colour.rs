//! Keeps one product in two colours apart. A grey image fits any colours.

use crate::{Overlay, Portrait};

/// A part with less colour than this, in levels, has no hue to speak of.
const MIN_COLOUR: f32 = 25.0;
/// Hues differ if the cosine between them is below this: about 35°.
const MIN_COSINE: f32 = 0.82;
/// The share of the parts that may differ.
const MAX_DIFFERING: f32 = 0.03;
/// Brightening a colour beyond this level changes its hue.
const CLIPPED: f32 = 248.0;

impl Overlay {
    pub(crate) fn colours_agree(self, first: &Portrait, second: &Portrait) -> bool {
        let channels = [0, 1, 2].map(|channel| {
            let (outer, inner) = self.arrange(&first.colours[channel], &second.colours[channel]);
            [outer.sampled(self.window, inner.side).values, inner.values]
        });
        let differs = |&part: &usize| {
            let [a, b] =
                [0, 1].map(|image| channels.each_ref().map(|channel| channel[image][part]));
            let is_clipped = |colour: [f32; 3]| colour.iter().any(|&level| level > CLIPPED);
            let ([ax, ay], [bx, by]) = (hue(a), hue(b));
            let (a_length, b_length) = (ax.hypot(ay), bx.hypot(by));
            // Clipping turns a hue, but never by a right angle.
            let least = if is_clipped(a) == is_clipped(b) { MIN_COSINE } else { 0.0 };
            a_length.min(b_length) > MIN_COLOUR && ax * bx + ay * by < least * a_length * b_length
        };
        let parts = channels[0][0].len();
        (0..parts).filter(differs).count() as f32 <= MAX_DIFFERING * parts as f32
    }
}

/// The colour's place on the colour wheel, with grey at the centre.
fn hue([red, green, blue]: [f32; 3]) -> [f32; 2] {
    [red - (green + blue) / 2.0, (green - blue) * 0.866]
}
