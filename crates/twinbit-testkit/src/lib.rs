//! Fixtures for twinbit's tests.

pub mod data;
pub mod fixtures;
pub mod stored;
pub mod tiny_model;

use std::path::Path;

pub use image::ImageFormat;
use image::{Rgb, RgbImage};

/// Writes `bytes` to `path`, making its folder first.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, bytes).unwrap();
}

/// Makes the folder `to` a copy of the folder `from`, or removes it if there is no such folder.
pub fn mirror(from: &Path, to: &Path) {
    if to.exists() {
        std::fs::remove_dir_all(to).unwrap();
    }
    for entry in from.read_dir().into_iter().flatten().map(Result::unwrap) {
        let target = to.join(entry.file_name());
        match entry.path().is_dir() {
            true => mirror(&entry.path(), &target),
            false => write(&target, std::fs::read(entry.path()).unwrap()),
        }
    }
}

/// An `.npz` file with the bytes of an `.npy` file for each variable.
pub fn npz(variables: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in variables {
        zip.start_file(format!("{name}.npy"), zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut zip, bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A picture of coloured squares that differs for each seed.
pub fn squares(seed: u64) -> RgbImage {
    let mut rng = fastrand::Rng::with_seed(seed);
    let colours: [_; 16] = std::array::from_fn(|_| Rgb([rng.u8(..), rng.u8(..), rng.u8(..)]));
    RgbImage::from_fn(32, 32, |x, y| colours[(y / 8 * 4 + x / 8) as usize])
}

/// The bytes of `image` as a file of `format`.
pub fn encode(image: impl Into<image::DynamicImage>, format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// Writes [`squares`] to `path` as a PNG, whatever its name says.
pub fn write_squares(path: &Path, seed: u64) {
    write(path, encode(squares(seed), image::ImageFormat::Png));
}
