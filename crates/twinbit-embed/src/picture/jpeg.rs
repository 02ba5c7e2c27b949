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
const END_MARKER: &[u8] = b"\xff\xd9";

/// Why one attempt failed.
enum Fault {
    /// The bytes end before the decoder does.
    NoEnd,
    /// A marker comes before all pixels are there.
    EarlyEnd,
    /// Something else that only a strict decoder may mind.
    Quirk(DecodeErrors),
    Final(PictureError),
}

impl From<DecodeErrors> for Fault {
    fn from(error: DecodeErrors) -> Self {
        if error.is_recoverable_eof() {
            Self::NoEnd
        } else if error.to_string().contains("Premature marker") {
            Self::EarlyEnd
        } else {
            Self::Quirk(error)
        }
    }
}

/// What counts is whether all pixels are there, and not whether the end marker is.
pub(super) fn decode(bytes: &[u8], resolution: u32) -> Result<DynamicImage, PictureError> {
    // Only strict mode notices missing pixels, but it also refuses the quirks that cameras write.
    let outcome = match attempt(bytes, resolution, true) {
        Err(Fault::Quirk(_)) => attempt(bytes, resolution, false),
        outcome => outcome,
    };
    let outcome = match outcome {
        Err(Fault::NoEnd) => decode_unended(bytes).ok_or(Fault::NoEnd),
        outcome => outcome,
    };
    outcome.map_err(|fault| match fault {
        Fault::NoEnd | Fault::EarlyEnd => damaged("the file is cut short"),
        Fault::Quirk(error) => damaged(error),
        Fault::Final(error) => error,
    })
}

/// Decodes a file that lacks only its end marker. Then no bytes before that marker change a pixel.
fn decode_unended(bytes: &[u8]) -> Option<DynamicImage> {
    let ended = attempt(&[bytes, END_MARKER].concat(), u32::MAX, true).ok()?;
    let padded = attempt(&[bytes, &[0xaa; 64], END_MARKER].concat(), u32::MAX, false).ok()?;
    (ended == padded).then_some(ended)
}

fn attempt(bytes: &[u8], resolution: u32, strict: bool) -> Result<DynamicImage, Fault> {
    let options = DecoderOptions::default()
        .set_strict_mode(false)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX)
        .jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    // Without this, a lenient decoder accepts input that ends too early.
    decoder.set_incremental_mode(true);
    decoder.decode_headers()?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    check_size(width as u64, height as u64).map_err(Fault::Final)?;

    let spare = width.min(height) as f32 / (resolution as f32 * OVERSAMPLING);
    let scales = [(8.0, JpegScale::Eighth), (4.0, JpegScale::Quarter), (2.0, JpegScale::Half)];
    let scale = scales.into_iter().find(|&(factor, _)| factor <= spare).map(|(_, scale)| scale);
    decoder.set_options(options.jpeg_set_scale(scale).set_strict_mode(strict));
    let pixels = decoder.decode()?;
    let (width, height) = decoder.output_dimensions().unwrap_or_default();
    let pixels = RgbImage::from_raw(width as u32, height as u32, pixels);
    let mut image =
        DynamicImage::from(pixels.ok_or_else(|| Fault::Final(damaged("pixels are missing")))?);
    if let Some(orientation) = decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif)) {
        image.apply_orientation(orientation);
    }
    Ok(image)
}
