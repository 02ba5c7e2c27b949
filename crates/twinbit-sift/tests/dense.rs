//! The dense grid against a slow and obvious twin.

use std::f32::consts::TAU;

use twinbit_sift::{Gray, Keypoint, dense};

fn noise(count: usize) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(3);
    (0..count).map(|_| rng.f32()).collect()
}

/// Lets every pixel of the image vote for every value of the descriptor.
fn slow_descriptor(pixels: &[f32], width: usize, centre: &Keypoint, cell: f32) -> Vec<f32> {
    let height = pixels.len() / width;
    let at = |x: usize, y: usize| pixels[y.min(height - 1) * width + x.min(width - 1)];
    let triangle = |distance: f32| (1.0 - distance.abs()).max(0.0);
    let mut values = vec![0.0f32; 128];
    for (x, y) in (0..pixels.len()).map(|index| (index % width, index / width)) {
        let dx = at(x + 1, y) - at(x.saturating_sub(1), y);
        let dy = at(x, y + 1) - at(x, y.saturating_sub(1));
        let (length, direction) = (dx.hypot(dy), dy.atan2(dx).rem_euclid(TAU) / TAU * 8.0);
        for (index, value) in values.iter_mut().enumerate() {
            let (row, column) = ((index / 32) as f32 - 1.5, (index / 8 % 4) as f32 - 1.5);
            let turn = direction - (index % 8) as f32;
            *value += length
                * (triangle(turn) + triangle(turn - 8.0))
                * triangle((x as f32 - centre.x) / cell - column)
                * triangle((y as f32 - centre.y) / cell - row);
        }
    }
    for (index, value) in values.iter_mut().enumerate() {
        let (row, column) = ((index / 32) as f32 - 1.5, (index / 8 % 4) as f32 - 1.5);
        *value *= (-(row * row + column * column) / 8.0).exp();
    }
    let limit = 0.2 * values.iter().map(|value| value * value).sum::<f32>().sqrt();
    let total: f32 = values.iter().map(|value| value.min(limit)).sum();
    values.iter().map(|value| (value.min(limit) / total).sqrt()).collect()
}

#[test]
fn descriptors_match_the_slow_twin() {
    let (width, height) = (37, 50);
    let pixels = noise(width * height);
    let image = Gray::new(pixels.clone(), width);
    for (step, cell) in [(8, 4), (4, 6), (4, 8), (5, 3), (2, 9), (13, 1), (100, 2)] {
        let features = dense(&image, step, cell);
        let count = |side: usize| (side - 4 * cell) / step + 1;
        assert_eq!(features.keypoints.len(), count(width) * count(height));
        for (point, fast) in features.keypoints.iter().zip(features.descriptors.rows().iter()) {
            let slow = slow_descriptor(&pixels, width, point, cell as f32);
            // Squared, because the root magnifies rounding errors near zero.
            let close = fast.iter().zip(slow).all(|(a, b)| (a * a - b * b).abs() < 1e-5);
            assert!(close, "step {step}, cell {cell}, {point:?}");
        }
    }
}

#[test]
fn only_patches_with_gradients_are_kept() {
    assert!(dense(&Gray::new(vec![0.3; 64 * 64], 64), 8, 4).keypoints.is_empty());
    let faint = noise(64 * 64).iter().map(|value| 0.3 + 1e-4 * value).collect();
    assert!(dense(&Gray::new(faint, 64), 8, 4).keypoints.is_empty());
    let edge = (0..64 * 64).map(|index| f32::from(index % 64 >= 32)).collect();
    let points = dense(&Gray::new(edge, 64), 8, 4).keypoints;
    assert_eq!(points.len(), 3 * 7);
    assert!(points.iter().all(|point| (point.x - 31.5).abs() <= 8.0));
}

#[test]
fn a_patch_must_fit_in_the_image() {
    for (width, height, count) in [(0, 0, 0), (1, 1, 0), (15, 40, 0), (40, 15, 0), (16, 16, 1)] {
        assert_eq!(dense(&Gray::new(noise(width * height), width), 8, 4).descriptors.len(), count);
    }
}
