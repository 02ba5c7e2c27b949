//! JPEG, apart from the other formats because it can be decoded at a reduced scale, and because
//! the general decoder fills a cut-off file with grey and reports nothing.

use image::metadata::Orientation;
use image::{DynamicImage, RgbImage};
use zune_core::bytestream::ZCursor;
use zune_core::colorspace::ColorSpace;
use zune_core::options::{DecoderOptions, JpegScale};
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;

use super::{PictureError, check_size, damaged};

/// A reduced decode keeps this many times the wanted resolution, which leaves the last step of
/// the shrinking to the model's own filter.
const OVERSAMPLING: f32 = 1.5;

pub(super) fn decode(bytes: &[u8], resolution: u32) -> Result<DynamicImage, PictureError> {
    // Strict mode would also refuse the harmless quirks that cameras write. Incremental mode
    // refuses only input that ends too early.
    let options = DecoderOptions::default()
        .set_strict_mode(false)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX)
        .jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.set_incremental_mode(true);
    decoder.decode_headers().map_err(explain)?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    check_size(width as u64, height as u64)?;

    let spare = width.min(height) as f32 / (resolution as f32 * OVERSAMPLING);
    let scales = [(8.0, JpegScale::Eighth), (4.0, JpegScale::Quarter), (2.0, JpegScale::Half)];
    if let Some((_, scale)) = scales.into_iter().find(|&(factor, _)| factor <= spare) {
        decoder.set_options(options.jpeg_set_scale(Some(scale)));
    }
    let pixels = decoder.decode().map_err(explain)?;
    let (width, height) = decoder.output_dimensions().unwrap_or_default();
    let pixels = RgbImage::from_raw(width as u32, height as u32, pixels);
    let mut image = DynamicImage::from(pixels.ok_or_else(|| damaged("pixels are missing"))?);
    if let Some(orientation) = decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif)) {
        image.apply_orientation(orientation);
    }
    Ok(image)
}

fn explain(error: DecodeErrors) -> PictureError {
    if error.is_recoverable_eof() { damaged("the file is cut short") } else { damaged(error) }
}
