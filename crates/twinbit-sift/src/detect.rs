//! From an image to its keypoints, octave by octave.

use std::cell::Cell;

use fearless_simd::{Level, Simd, dispatch};

use crate::extrema::{self, BORDER};
use crate::refine::{Blob, refine};
use crate::{Features, Gray, Keypoint, descriptor, orientation, scale_space::Octave};

/// The memory for an image up to this size is kept: 6 planes of 4 floats a pixel, about 25 MB.
const MAX_KEPT_PIXELS: usize = 512 * 512;

thread_local! {
    // Fresh memory costs a page fault every 4 kB, which rivals the cost of blurring it.
    static SPARE_OCTAVE: Cell<Octave> = Cell::default();
}

/// Finds the extrema of the difference of Gaussians, and describes each in its own scale and
/// rotation. One with several main directions gives a keypoint for each.
///
/// The parameters are OpenCV's defaults. It needs about 100 bytes for each pixel of `image`.
pub fn detect(image: &Gray) -> Features {
    let mut features = Features::with_capacity(0);
    let mut shorter_side = 2 * image.width().min(image.height());
    if shorter_side <= 2 * BORDER {
        return features;
    }
    let level = Level::new();
    let mut octave = SPARE_OCTAVE.take();
    octave.start(level, image);
    loop {
        let blobs = find_blobs(level, &octave);
        dispatch!(level, simd => describe_blobs(simd, &octave, &blobs, &mut features));
        shorter_side /= 2;
        if shorter_side <= 2 * BORDER {
            break;
        }
        octave.advance(level);
    }
    if image.pixels.len() <= MAX_KEPT_PIXELS {
        SPARE_OCTAVE.set(octave);
    }
    features
}

fn find_blobs(level: Level, octave: &Octave) -> Vec<Blob> {
    let sites = dispatch!(level, simd => extrema::find(simd, octave));
    let mut blobs: Vec<_> = sites.into_iter().filter_map(|site| refine(octave, site)).collect();
    // Two extrema can settle on the same site.
    blobs.sort_unstable_by_key(|blob| blob.site);
    blobs.dedup_by_key(|blob| blob.site);
    blobs
}

#[inline(always)]
fn describe_blobs<S: Simd>(simd: S, octave: &Octave, blobs: &[Blob], features: &mut Features) {
    for blob in blobs {
        let plane = &octave.gaussians[blob.site.layer];
        let (x, y) = (octave.to_input(blob.x), octave.to_input(blob.y));
        for angle in orientation::main_angles(plane, blob) {
            let keypoint = Keypoint { x, y, scale: blob.sigma * octave.pixel_size, angle };
            features.push(keypoint, &mut descriptor::describe(simd, plane, blob, angle));
        }
    }
}
