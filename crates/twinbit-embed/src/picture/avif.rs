//! AVIF: HEIC's container around AV1 frames. The HEIC decoder reads the container and converts the
//! colours, but knows no AV1.

use heifer::color::{ColorParams, frame_to_rgba_sized};
use heifer::heifer_hevc_dec::recon::Frame;
use heifer::heifer_isobmff::boxes::{ColorInfo, Property};
use heifer::heifer_isobmff::{HeifFile, ItemId};
use image::{DynamicImage, RgbaImage, imageops};
use re_rav1d::PlanarImageComponent::{U, V, Y};
use re_rav1d::pixel::YUVRange;
use re_rav1d::{Decoder, Picture, PixelLayout, Settings};

use super::{MAX_PIXELS, PictureError, check_size, damaged};

const ALPHA: &str = "urn:mpeg:mpegB:cicp:systems:auxiliary:alpha";

/// Decodes the primary image, which in an animation is the first frame.
pub(super) fn decode(bytes: &[u8]) -> Result<DynamicImage, PictureError> {
    let file = HeifFile::parse(bytes).map_err(damaged)?;
    let id = file.primary_item().map_err(damaged)?.id;
    let mut pixels = decode_item(&file, id)?;
    let is_alpha = |&id: &ItemId| {
        properties(&file, id).any(|x| matches!(x, Property::AuxiliaryType(kind) if kind == ALPHA))
    };
    if let Some(alpha) = file.referencing_items(id, b"auxl").into_iter().find(is_alpha) {
        let alpha = decode_item(&file, alpha)?;
        if alpha.dimensions() != pixels.dimensions() {
            return Err(damaged("its transparency has another size than its colours"));
        }
        pixels.pixels_mut().zip(alpha.pixels()).for_each(|(pixel, alpha)| pixel[3] = alpha[0]);
    }
    let transform = |image: DynamicImage, property: &Property| match property {
        Property::Rotation(1) => image.rotate270(),
        Property::Rotation(2) => image.rotate180(),
        Property::Rotation(3) => image.rotate90(),
        Property::Mirror(true) => image.flipv(),
        Property::Mirror(false) => image.fliph(),
        _ => image,
    };
    Ok(properties(&file, id).fold(pixels.into(), transform))
}

fn properties<'a>(file: &'a HeifFile, id: ItemId) -> impl Iterator<Item = &'a Property> {
    file.item_properties(id).into_iter().flatten()
}

/// One frame, or a grid of them.
fn decode_item(file: &HeifFile, id: ItemId) -> Result<RgbaImage, PictureError> {
    if &file.item(id).map_err(damaged)?.item_type.0 != b"grid" {
        return decode_frame(file, id);
    }
    let (grid, tiles) = (file.grid(id).map_err(damaged)?, file.referenced_items(id, b"dimg"));
    check_size(grid.output_width.into(), grid.output_height.into())?;
    let (rows, columns) = (i64::from(grid.rows), i64::from(grid.columns));
    if tiles.len() as i64 != rows * columns {
        return Err(damaged("tiles are missing"));
    }
    let mut canvas = RgbaImage::new(grid.output_width, grid.output_height);
    for (number, &tile) in (0..).zip(tiles) {
        let tile = decode_frame(file, tile)?;
        let x = number % columns * i64::from(tile.width());
        let y = number / columns * i64::from(tile.height());
        imageops::replace(&mut canvas, &tile, x, y);
    }
    Ok(canvas)
}

fn decode_frame(file: &HeifFile, id: ItemId) -> Result<RgbaImage, PictureError> {
    if let Some((width, height)) = file.image_size(id).map_err(damaged)? {
        check_size(width.into(), height.into())?;
    }
    let data = file.item_data(id).map_err(damaged)?.into_owned();
    if data.is_empty() {
        return Err(damaged("it has no pixels"));
    }
    let mut settings = Settings::new();
    // Each core has an image of its own.
    settings.set_n_threads(1);
    settings.set_frame_size_limit(MAX_PIXELS as u32);
    let mut decoder = Decoder::with_settings(&settings).map_err(damaged)?;
    match decoder.send_data(data, None, None, None) {
        Err(error) if !error.is_again() => return Err(damaged(error)),
        _ => {}
    }
    let picture = decoder.get_picture().map_err(damaged)?;

    let frame = to_frame(&picture);
    let declared = properties(file, id).find_map(|property| match *property {
        Property::Color(ColorInfo::Nclx { matrix, full_range, .. }) => {
            Some(ColorParams { matrix, full_range })
        }
        _ => None,
    });
    let colours = declared.unwrap_or_else(|| ColorParams::from_frame(&frame));
    let image = frame_to_rgba_sized::<u8>(&frame, colours, picture.width(), picture.height());
    RgbaImage::from_raw(image.width, image.height, image.data)
        .ok_or_else(|| damaged("pixels are missing"))
}

/// The planes, padded to whole chroma samples as HEVC's always are.
fn to_frame(picture: &Picture) -> Frame {
    let (chroma_format, across, down) = match picture.pixel_layout() {
        PixelLayout::I400 => (0, 1, 1),
        PixelLayout::I420 => (1, 2, 2),
        PixelLayout::I422 => (2, 2, 1),
        PixelLayout::I444 => (3, 1, 1),
    };
    let chroma = (picture.width().div_ceil(across), picture.height().div_ceil(down));
    let luma = (chroma.0 * across, chroma.1 * down);
    let chroma = if chroma_format == 0 { (0, 0) } else { chroma };
    let samples = |(component, (width, height)): (_, (u32, u32))| {
        if width == 0 {
            return Vec::new();
        }
        let (plane, stride) = (picture.plane(component), picture.stride(component) as usize);
        let mut samples = Vec::with_capacity(width as usize * height as usize);
        for y in 0..height {
            let row = &plane[y.min(picture.height() - 1) as usize * stride..];
            let columns = (0..width).map(|x| x.min(picture.width() - 1) as usize);
            samples.extend(columns.map(|x| match picture.bit_depth() {
                8 => u16::from(row[x]),
                _ => u16::from_ne_bytes([row[2 * x], row[2 * x + 1]]),
            }));
        }
        samples
    };
    Frame {
        widths: [luma.0, chroma.0, chroma.0],
        heights: [luma.1, chroma.1, chroma.1],
        planes: [(Y, luma), (U, chroma), (V, chroma)].map(samples),
        bit_depth: [picture.bit_depth() as u8; 2],
        chroma_format,
        full_range: picture.color_range() == YUVRange::Full,
        matrix_coeffs: picture.matrix_coefficients() as u8,
    }
}
