//! The kinds of TIFF that the general decoder lacks: palette, YCbCr, grey with alpha, and grey of
//! two or four bits.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, Rgba, RgbaImage};
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::{ByteOrder, PhotometricInterpretation, Tag};
use tiff::{ColorType, TiffError};

use super::{MAX_DECODED_BYTES, PictureError, check_size, damaged};

type Reader<'a> = Decoder<Cursor<&'a [u8]>>;

impl From<TiffError> for PictureError {
    fn from(error: TiffError) -> Self {
        damaged(error)
    }
}

pub(super) fn decode(bytes: &[u8]) -> Result<DynamicImage, PictureError> {
    let mut reader = open(bytes)?;
    let (width, height) = reader.dimensions()?;
    check_size(width.into(), height.into())?;
    let orientation = reader.find_tag_unsigned(Tag::Orientation).ok().flatten();
    let kind = reader.get_tag_unsigned(Tag::PhotometricInterpretation)?;
    let pixels = if PhotometricInterpretation::from_u16(kind)
        == Some(PhotometricInterpretation::RGBPalette)
    {
        decode_palette(bytes, reader)?
    } else {
        match reader.colortype()? {
            ColorType::Gray(bits @ (2 | 4)) => {
                paint(reader, bits, |[grey]| [grey; 3].map(|grey| to_byte(grey, bits)), None)?
            }
            ColorType::Multiband { bit_depth: bits @ (8 | 16), num_samples: 2 } => {
                paint(reader, bits, |[grey, _]| [to_byte(grey, bits); 3], Some(1))?
            }
            ColorType::YCbCr(8) => paint(reader, 8, from_ycbcr, None)?,
            other => return Err(PictureError::Unsupported(format!("{other:?} TIFF"))),
        }
    };
    let mut image = DynamicImage::from(pixels);
    orientation
        .and_then(Orientation::from_exif)
        .into_iter()
        .for_each(|x| image.apply_orientation(x));
    Ok(image)
}

fn open(bytes: &[u8]) -> Result<Reader<'_>, TiffError> {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = MAX_DECODED_BYTES as usize;
    Ok(Decoder::new(Cursor::new(bytes))?.with_limits(limits))
}

/// The decoder refuses palettes, but reads their indices if the file calls them grey.
fn decode_palette(bytes: &[u8], mut reader: Reader) -> Result<RgbaImage, PictureError> {
    let palette = reader.get_tag_u16_vec(Tag::ColorMap)?;
    let as_grey = relabel_as_grey(bytes, &mut reader).ok_or_else(|| damaged("its tags are odd"))?;
    let mut reader = open(&as_grey)?;
    match reader.colortype()? {
        ColorType::Gray(bits @ (1 | 2 | 4 | 8 | 16)) if palette.len() == 3 << bits => {
            let colour = |[index]: [u16; 1]| {
                [0, 1, 2]
                    .map(|channel| (palette[(channel << bits) + usize::from(index)] >> 8) as u8)
            };
            paint(reader, bits, colour, None)
        }
        _ => Err(damaged("its palette does not fit its pixels")),
    }
}

/// A copy of the file whose first page says that black is zero.
fn relabel_as_grey(bytes: &[u8], reader: &mut Reader) -> Option<Vec<u8>> {
    let encode = match reader.byte_order() {
        ByteOrder::LittleEndian => u16::to_le_bytes,
        ByteOrder::BigEndian => u16::to_be_bytes,
    };
    // The bytes before a directory's first entry, of an entry, and before an entry's value.
    let (head, entry_bytes, value) =
        if bytes[2..4] == encode(43) { (8, 20, 12) } else { (2, 12, 8) };
    let mut copy = bytes.to_vec();
    let entries = copy.get_mut(usize::try_from(reader.ifd_pointer()?.0).ok()? + head..)?;
    let tag = encode(Tag::PhotometricInterpretation.to_u16());
    let entry = entries.chunks_exact_mut(entry_bytes).find(|entry| entry[..2] == tag)?;
    entry[value..][..2].copy_from_slice(&encode(PhotometricInterpretation::BlackIsZero.to_u16()));
    Some(copy)
}

/// Gives each pixel the `colour` of its `N` samples, one of which may be `alpha`.
fn paint<const N: usize>(
    mut reader: Reader,
    bits: u8,
    colour: impl Fn([u16; N]) -> [u8; 3],
    alpha: Option<usize>,
) -> Result<RgbaImage, PictureError> {
    let (width, height) = reader.dimensions()?;
    let mut samples = DecodingResult::U8(Vec::new());
    let layout = reader.read_image_to_buffer(&mut samples)?;
    let row_bytes = layout.row_stride.map_or(0, usize::from);
    let plane_bytes = layout.plane_stride.map_or(0, usize::from);
    let samples = samples.as_buffer(0);
    let bytes = samples.as_bytes();
    if bytes.len() < layout.complete_len {
        return Err(damaged("pixels are missing"));
    }
    let sample = |x: usize, y: usize, channel: usize| {
        let (plane, index) = if layout.planes > 1 { (channel, x) } else { (0, x * N + channel) };
        let bit = index * usize::from(bits);
        let at = plane * plane_bytes + y * row_bytes + bit / 8;
        match bits {
            16 => u16::from_ne_bytes([bytes[at], bytes[at + 1]]),
            _ => u16::from(bytes[at] << (bit % 8) >> (8 - bits)),
        }
    };
    Ok(RgbaImage::from_fn(width, height, |x, y| {
        let samples = std::array::from_fn(|channel| sample(x as usize, y as usize, channel));
        let [red, green, blue] = colour(samples);
        Rgba([red, green, blue, alpha.map_or(u8::MAX, |alpha| to_byte(samples[alpha], bits))])
    }))
}

fn to_byte(sample: u16, bits: u8) -> u8 {
    (u32::from(sample) * 255 / ((1 << bits) - 1)) as u8
}

/// Full-range BT.601, which is TIFF's default.
fn from_ycbcr(samples: [u16; 3]) -> [u8; 3] {
    let [luma, blue, red] = samples.map(f32::from);
    let (blue, red) = (blue - 128.0, red - 128.0);
    [1.402 * red, -0.344_136 * blue - 0.714_136 * red, 1.772 * blue]
        .map(|x| (luma + x).round() as u8)
}
