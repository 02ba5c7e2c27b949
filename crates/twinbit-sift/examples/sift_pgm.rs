//! Describes 8-bit binary PGM files for `benchmarks/sift.py`.
//!
//! `sift_pgm STEP CELL FILE...` writes beside each file a `.sift` of little-endian floats: x, y,
//! scale, angle and the descriptor of each detected keypoint. It prints a line for each file: the
//! milliseconds that `detect` and `dense` took, and the number of dense descriptors.

use std::{error::Error, fs, path::Path, time::Instant};

use twinbit_sift::{Features, Gray, dense, detect};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [step, cell, files @ ..] = &arguments[..] else {
        return Err("usage: sift_pgm STEP CELL FILE...".into());
    };
    let (step, cell) = (step.parse()?, cell.parse()?);
    for file in files {
        let image = parse_pgm(&fs::read(file)?).ok_or(format!("{file} is no 8-bit binary PGM"))?;
        let (detected, detect_ms) = timed(|| detect(&image));
        let (grid, dense_ms) = timed(|| dense(&image, step, cell));
        fs::write(Path::new(file).with_extension("sift"), to_bytes(&detected))?;
        println!("{detect_ms} {dense_ms} {}", grid.keypoints.len());
    }
    Ok(())
}

fn timed(work: impl FnOnce() -> Features) -> (Features, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64() * 1e3)
}

fn parse_pgm(bytes: &[u8]) -> Option<Gray> {
    let fields: Vec<_> = bytes.splitn(5, u8::is_ascii_whitespace).collect();
    let [b"P5", width, height, b"255", pixels] = fields[..] else { return None };
    let number = |field| str::from_utf8(field).ok()?.parse::<usize>().ok();
    let (width, height) = (number(width)?, number(height)?);
    (pixels.len() == width.checked_mul(height)?)
        .then(|| Gray::new(pixels.iter().map(|&pixel| f32::from(pixel) / 255.0).collect(), width))
}

fn to_bytes(features: &Features) -> Vec<u8> {
    let mut values = Vec::new();
    for (point, descriptor) in features.keypoints.iter().zip(features.descriptors.rows().iter()) {
        values.extend([point.x, point.y, point.scale, point.angle]);
        values.extend(descriptor);
    }
    values.into_iter().flat_map(f32::to_le_bytes).collect()
}
