//! Where hits stop being relevant. Cosines mean something else for each model, so there is a
//! verdict only where one has been calibrated.

use twinbit_embed::siglip::DEFAULT_MODEL;

use crate::View;
use crate::learn::TAUGHT_SET;

/// For the default model, 95% of Corel's images and their own tags score more than this.
const CROSSING_FLOOR: f32 = 0.075;
/// A query with good hits leaves those behind that merely share its setting.
const CROSSING_MARGIN: f32 = 0.045;
/// Most of Corel's pairs of images above this have the same subject.
const IMAGE_FLOOR: f32 = 0.75;
/// With a Corel subject taught from ten examples, most images above this have that subject.
const TAUGHT_FLOOR: f32 = 0.85;

/// What produced the scores.
#[derive(Clone, Copy)]
pub(super) enum Scorer<'a> {
    /// The cosine of this model's vectors.
    Model(&'a str),
    /// The projections of the trained set of this name.
    Set(&'a str),
}

/// The lowest score of a relevant hit, where the highest of all is `best`.
pub(super) fn cut_off(scorer: Scorer, from: View, to: View, best: f32) -> Option<f32> {
    match (scorer, from, to) {
        (Scorer::Set(TAUGHT_SET), View::Text, View::Image) => Some(TAUGHT_FLOOR),
        (Scorer::Model(DEFAULT_MODEL), View::Image, View::Image) => Some(IMAGE_FLOOR),
        (Scorer::Model(DEFAULT_MODEL), ..) if from != to => {
            Some(CROSSING_FLOOR.max(best - CROSSING_MARGIN))
        }
        _ => None,
    }
}
