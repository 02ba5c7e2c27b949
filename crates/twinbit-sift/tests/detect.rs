//! Keypoints of synthetic pictures, which can be drawn exactly at any rotation and scale.

use twinbit_core::vector::dot;
use twinbit_sift::{Gray, Keypoint, detect};

const SIDE: usize = 128;
const CENTRE: f32 = SIDE as f32 / 2.0;

/// A Gaussian spot, placed from the centre of the picture.
struct Spot {
    x: f32,
    y: f32,
    sigma: f32,
    height: f32,
}

fn random_spots() -> Vec<Spot> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut between = |low: f32, high: f32| low + (high - low) * rng.f32();
    let spot = |_| Spot {
        x: between(-34.0, 34.0),
        y: between(-34.0, 34.0),
        sigma: between(1.5, 4.0),
        height: between(-0.3, 0.3),
    };
    (0..200).map(spot).collect()
}

/// Where a point that is given from the centre ends up in the picture.
fn place(x: f32, y: f32, angle: f32, zoom: f32) -> (f32, f32) {
    let (sin, cos) = angle.sin_cos();
    (CENTRE + zoom * (cos * x - sin * y), CENTRE + zoom * (sin * x + cos * y))
}

fn draw(spots: &[Spot], angle: f32, zoom: f32) -> Gray {
    let mut pixels = vec![0.5; SIDE * SIDE];
    for spot in spots {
        let (x, y) = place(spot.x, spot.y, angle, zoom);
        for (index, pixel) in pixels.iter_mut().enumerate() {
            let square = ((index % SIDE) as f32 - x).powi(2) + ((index / SIDE) as f32 - y).powi(2);
            *pixel += spot.height * (-0.5 * square / (zoom * spot.sigma).powi(2)).max(-30.0).exp();
        }
    }
    Gray::new(pixels, SIDE)
}

#[test]
fn a_spot_is_found_at_its_place_and_size() {
    for (sigma, height) in [(2.0, 0.4), (4.0, -0.4), (9.0, 0.4)] {
        let found = detect(&draw(&[Spot { x: 0.3, y: -7.6, sigma, height }], 0.0, 1.0)).keypoints;
        assert!(!found.is_empty());
        for point in found {
            assert!((point.x - CENTRE - 0.3).hypot(point.y - CENTRE + 7.6) < 0.15, "{point:?}");
            // A difference bears the lower of its two sigmas, half a layer below its middle.
            assert!((point.scale * 2f32.powf(1.0 / 6.0) / sigma - 1.0).abs() < 0.05, "{point:?}");
        }
    }
}

#[test]
fn keypoints_and_descriptors_survive_rotation_and_scale() {
    let spots = random_spots();
    let before = detect(&draw(&spots, 0.0, 1.0));
    assert!(before.keypoints.len() > 40);
    for (angle, zoom) in [(0.5, 1.0), (0.0, 1.3), (2.4, 0.8), (4.0, 1.2)] {
        let after = detect(&draw(&spots, angle, zoom));
        let (mut repeated, mut matched) = (0, 0);
        for (point, descriptor) in before.keypoints.iter().zip(before.descriptors.rows().iter()) {
            let (x, y) = place(point.x - CENTRE, point.y - CENTRE, angle, zoom);
            let agrees = |other: &Keypoint| {
                (other.x - x).hypot(other.y - y) < 1.0
                    && (other.scale / point.scale / zoom - 1.0).abs() < 0.15
                    && (other.angle - point.angle - angle).cos() > 0.98
            };
            let likeness = |index: &usize| dot(descriptor, after.descriptors.row(*index));
            let best =
                (0..after.keypoints.len()).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
            repeated += usize::from(after.keypoints.iter().any(agrees));
            matched += usize::from(agrees(&after.keypoints[best.unwrap()]));
        }
        let counts = (before.keypoints.len(), repeated, matched);
        assert!(repeated * 10 >= before.keypoints.len() * 7, "{angle} {zoom}: {counts:?}");
        assert!(matched * 100 >= repeated * 95, "{angle} {zoom}: {counts:?}");
    }
}

#[test]
fn any_size_gives_unit_rows_whatever_came_before() {
    let mut rng = fastrand::Rng::with_seed(2);
    let sides = [70, 1, 2, 5, 6, 11, 32, 33];
    for (width, height) in sides.into_iter().flat_map(|width| sides.map(|height| (width, height))) {
        let image = Gray::new((0..width * height).map(|_| rng.f32().round()).collect(), width);
        let features = detect(&image);
        assert_eq!(features.keypoints.len(), features.descriptors.len());
        assert!(features.descriptors.rows().iter().all(|row| (dot(row, row) - 1.0).abs() < 1e-4));
        // A new thread has no memory left over from other images.
        assert_eq!(features, std::thread::spawn(move || detect(&image)).join().unwrap());
    }
}

#[test]
fn flat_and_empty_images_give_nothing() {
    for value in [0.0, 0.7, f32::NAN, f32::INFINITY] {
        assert!(detect(&Gray::new(vec![value; 40 * 40], 40)).keypoints.is_empty());
    }
    assert_eq!(detect(&Gray::new(Vec::new(), 0)).descriptors.width(), 128);
}
