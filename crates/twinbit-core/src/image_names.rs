//! The extensions by which image files are known, in folders and in the cells of tables.

use std::path::Path;

const READABLE: &[&str] = &[
    "apng", "avif", "avifs", "bmp", "gif", "heic", "heif", "hif", "jfif", "jpe", "jpeg", "jpg",
    "mpo", "pam", "pbm", "pgm", "png", "pnm", "ppm", "tif", "tiff", "webp",
];
const KNOWN_BUT_UNREADABLE: &[&str] = &[
    "arw", "cr2", "cr3", "dng", "exr", "jp2", "jxl", "nef", "orf", "pef", "psd", "raf", "rw2",
    "srw", "svg",
];

fn extension_among(path: &Path, extensions: &[&'static str]) -> Option<&'static str> {
    let extension = path.extension()?;
    extensions.iter().copied().find(|known| extension.eq_ignore_ascii_case(known))
}

/// Whether the name says that the file is an image, be it in a format that cannot be read.
pub fn is_image_name(path: &Path) -> bool {
    extension_among(path, READABLE).or(unreadable_extension(path)).is_some()
}

/// The name's extension, if it is that of an image format that cannot be read.
pub fn unreadable_extension(path: &Path) -> Option<&'static str> {
    extension_among(path, KNOWN_BUT_UNREADABLE)
}
