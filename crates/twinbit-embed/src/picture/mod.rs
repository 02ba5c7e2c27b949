//! Decodes image files as a viewer shows them: upright, first frame, on white.

mod avif;
mod jpeg;
mod tiff;

use std::io::{Cursor, Read};
use std::path::Path;

pub use fast_image_resize::FilterType;
use fast_image_resize::images::{Image, ImageRef};
use fast_image_resize::{PixelType, ResizeAlg, ResizeOptions, Resizer};
use image::{
    DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, RgbImage, RgbaImage,
};
pub use twinbit_core::image_names::is_image_name;
use twinbit_core::image_names::unreadable_extension;

/// The most pixels that an image may declare: 16,384 squared, or 268 megapixels.
pub const MAX_PIXELS: u64 = 1 << 28;
/// The largest image file.
pub const MAX_FILE_BYTES: u64 = 2 << 30;
/// Four samples of 16 bits for each pixel.
const MAX_DECODED_BYTES: u64 = 8 * MAX_PIXELS;

/// Why an image file cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum PictureError {
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("the file is empty")]
    Empty,
    #[error("the file is larger than {} GiB", MAX_FILE_BYTES >> 30)]
    FileTooLarge,
    #[error("{0} images are not supported")]
    Unsupported(String),
    #[error("the content is not an image in a known format")]
    NotAnImage,
    #[error("it declares {0} × {1} pixels, and the limit is {MAX_PIXELS} in all")]
    TooManyPixels(u64, u64),
    #[error("it is too small or too plain to have a keypoint")]
    Featureless,
    #[error("cannot decode it: {0}")]
    Damaged(String),
}

fn damaged(reason: impl ToString) -> PictureError {
    PictureError::Damaged(reason.to_string().trim().to_owned())
}

/// The bytes of an image file.
pub fn read(path: &Path) -> Result<Vec<u8>, PictureError> {
    let file = std::fs::File::open(path)?;
    // Camera RAW files are TIFF inside, and would decode to their tiny previews.
    if let Some(extension) = unreadable_extension(path) {
        return Err(PictureError::Unsupported(extension.to_uppercase()));
    }
    let length = file.metadata()?.len();
    if length > MAX_FILE_BYTES {
        return Err(PictureError::FileTooLarge);
    }
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Decodes an image, whose format is told from its content. Detail that a picture of `resolution`
/// pixels a side cannot show may be left out.
pub fn decode(bytes: &[u8], resolution: u32) -> Result<RgbImage, PictureError> {
    // One file that trips up a decoder must not end a run over a million.
    std::panic::catch_unwind(|| decode_any(bytes, resolution))
        .unwrap_or_else(|_| Err(damaged("the decoder gave up")))
        .map(flatten_on_white)
}

fn decode_any(bytes: &[u8], resolution: u32) -> Result<DynamicImage, PictureError> {
    match image::guess_format(bytes) {
        Ok(ImageFormat::Jpeg) => jpeg::decode(bytes, resolution),
        Ok(ImageFormat::Avif) => avif::decode(bytes),
        Ok(format) if format.reading_enabled() => decode_common(bytes, format),
        Ok(format) => Err(PictureError::Unsupported(format!("{format:?}").to_uppercase())),
        Err(_) if matches!(bytes.get(..4), Some(b"II+\0" | b"MM\0+")) => {
            decode_common(bytes, ImageFormat::Tiff)
        }
        Err(_) if bytes.get(4..12) == Some(b"ftypavis") => avif::decode(bytes),
        Err(_) if bytes.get(4..8) == Some(b"ftyp") => decode_heif(bytes),
        Err(_) if bytes.is_empty() => Err(PictureError::Empty),
        Err(_) => Err(PictureError::NotAnImage),
    }
}

fn decode_common(bytes: &[u8], format: ImageFormat) -> Result<DynamicImage, PictureError> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(MAX_DECODED_BYTES);
    reader.limits(limits);
    let mut decoder = match reader.into_decoder() {
        Err(ImageError::Unsupported(_)) if format == ImageFormat::Tiff => {
            return tiff::decode(bytes);
        }
        decoder => decoder.map_err(damaged)?,
    };
    let (width, height) = decoder.dimensions();
    check_size(width.into(), height.into())?;
    // Broken metadata is no reason to refuse good pixels.
    let orientation = decoder.orientation().ok();
    let mut image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    orientation.into_iter().for_each(|orientation| image.apply_orientation(orientation));
    Ok(image)
}

fn decode_heif(bytes: &[u8]) -> Result<DynamicImage, PictureError> {
    let options =
        heifer::Options { max_threads: rayon::current_num_threads(), max_pixels: MAX_PIXELS };
    let image = heifer::decode_rgba8(bytes, &options).map_err(damaged)?;
    let pixels = RgbaImage::from_raw(image.width, image.height, image.data);
    pixels.map(DynamicImage::from).ok_or_else(|| damaged("pixels are missing"))
}

fn check_size(width: u64, height: u64) -> Result<(), PictureError> {
    match width * height {
        0 => Err(damaged("it has no pixels")),
        1..=MAX_PIXELS => Ok(()),
        _ => Err(PictureError::TooManyPixels(width, height)),
    }
}

fn flatten_on_white(image: DynamicImage) -> RgbImage {
    if !image.color().has_alpha() {
        return image.into_rgb8();
    }
    let image = image.into_rgba8();
    let mut flat = RgbImage::new(image.width(), image.height());
    for (flat, pixel) in flat.pixels_mut().zip(image.pixels()) {
        let [red, green, blue, alpha] = pixel.0.map(u32::from);
        flat.0 = [red, green, blue].map(|value| (255 - ((255 - value) * alpha + 127) / 255) as u8);
    }
    flat
}

/// Makes an image fit into a square of `side` pixels, if it does not.
pub fn shrink(image: RgbImage, side: u32) -> RgbImage {
    let longest = image.width().max(image.height());
    if longest <= side {
        return image;
    }
    let [width, height] = [image.width(), image.height()]
        .map(|length| (u64::from(length) * u64::from(side) / u64::from(longest)).max(1) as u32);
    resize(&image, width, height, FilterType::CatmullRom).unwrap_or(image)
}

/// Resamples an image to exactly `width` × `height`.
pub fn resize(image: &RgbImage, width: u32, height: u32, filter: FilterType) -> Option<RgbImage> {
    let source = ImageRef::new(image.width(), image.height(), image, PixelType::U8x3).ok()?;
    let mut target = Image::new(width, height, PixelType::U8x3);
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(filter));
    Resizer::new().resize(&source, &mut target, &options).ok()?;
    RgbImage::from_raw(width, height, target.into_vec())
}
