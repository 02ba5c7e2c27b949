//! Files as people have them.

use image::{ImageEncoder, ImageFormat, Rgb, RgbImage, Rgba, RgbaImage, imageops};
use twinbit_embed::picture::{self, PictureError};
use twinbit_testkit::{data, encode, fixtures, squares};

fn mean_difference(a: &RgbImage, b: &RgbImage) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    a.iter().zip(b.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.len() as f64
}

fn photo(side: u32) -> RgbImage {
    imageops::resize(&squares(1), side, side, imageops::FilterType::Triangle)
}

#[test]
fn every_format_is_told_by_its_content() {
    use ImageFormat::*;
    for format in [Png, Jpeg, Gif, Bmp, Tiff, WebP, Pnm] {
        let decoded = picture::decode(&encode(squares(1), format), 224).unwrap();
        assert!(mean_difference(&decoded, &squares(1)) < 3.0, "{format:?}");
    }
}

#[test]
fn dark_art_on_nothing_lands_on_white() {
    let art = RgbaImage::from_fn(3, 1, |x, _| Rgba([0, 0, 0, [0, 128, 255][x as usize]]));
    let decoded = picture::decode(&encode(art, ImageFormat::Png), 224).unwrap();
    assert!(decoded.pixels().eq(&[Rgb([255; 3]), Rgb([127; 3]), Rgb([0; 3])]));
}

#[test]
fn sixteen_bits_are_scaled_to_eight() {
    for format in [ImageFormat::Png, ImageFormat::Tiff] {
        let deep = image::DynamicImage::from(squares(1)).into_rgb16();
        assert_eq!(picture::decode(&encode(deep, format), 224).unwrap(), squares(1));
    }
}

#[test]
fn exif_rotation_is_applied() {
    let turn_clockwise = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let mut bytes = Vec::new();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut bytes, 95);
    encoder.set_exif_metadata(turn_clockwise.to_vec()).unwrap();
    encoder.encode_image(&squares(1)).unwrap();
    let decoded = picture::decode(&bytes, 224).unwrap();
    assert!(mean_difference(&decoded, &imageops::rotate90(&squares(1))) < 3.0);
}

#[test]
fn large_jpegs_are_decoded_small_but_never_too_small() {
    let bytes = encode(photo(1024), ImageFormat::Jpeg);
    for (resolution, side) in [(32, 128), (128, 256), (224, 512), (1000, 1024)] {
        assert!(mean_difference(&picture::decode(&bytes, resolution).unwrap(), &photo(side)) < 3.0);
    }
}

#[test]
fn cut_files_are_refused_at_every_scale() {
    for format in [ImageFormat::Jpeg, ImageFormat::Png] {
        let bytes = encode(photo(256), format);
        for (tenths, resolution) in (0..10).flat_map(|tenths| [(tenths, 16), (tenths, 224)]) {
            let cut = &bytes[..bytes.len() * tenths / 10];
            assert!(picture::decode(cut, resolution).is_err(), "{format:?} at {tenths} tenths");
        }
    }
}

#[test]
fn harmless_jpeg_quirks_are_accepted() {
    let bytes = encode(photo(256), ImageFormat::Jpeg);
    let trailer = [&bytes[..], b"a motion photo's video"].concat();

    let padded_header = [&bytes[..20], &[0; 8], &bytes[20..]].concat();
    for (quirk, bytes) in [trailer, padded_header].iter().enumerate() {
        let decoded = picture::decode(bytes, 224).unwrap_or_else(|e| panic!("quirk {quirk}: {e}"));
        assert!(mean_difference(&decoded, &photo(256)) < 3.0);
    }
}

#[test]
fn pixels_are_those_that_pillow_shows() {
    let decode = |path: &std::path::Path| {
        let decoded = picture::decode(&picture::read(path).unwrap(), 224);
        decoded.unwrap_or_else(|error| panic!("{path:?}: {error}"))
    };
    for path in ["avif", "jpeg", "tiff", "other"].into_iter().flat_map(fixtures::inputs) {
        let shown = format!("inputs/shown/{}.png", path.file_name().unwrap().display());
        let difference = mean_difference(&decode(&path), &decode(&fixtures::path(&shown)));
        // Pillow interpolates the chroma, which shows in so small a picture.
        let tolerance = if path.ends_with("subsampled.avif") { 5.0 } else { 1.5 };
        assert!(difference < tolerance, "{path:?}: {difference}");
    }
}

#[test]
fn a_jpeg_needs_all_its_pixels_but_no_end_marker() {
    for path in fixtures::inputs("jpeg") {
        let bytes = std::fs::read(&path).unwrap();
        let (body, end_marker) = bytes.split_at(bytes.len() - 2);
        let whole = picture::decode(&bytes, 224).unwrap();
        assert_eq!(picture::decode(body, 224).ok().as_ref(), Some(&whole), "{path:?}");

        let last_scan = body.windows(2).rposition(|pair| pair == b"\xff\xda").unwrap();
        for (length, resolution) in
            (last_scan + 16..body.len() - 2).flat_map(|x| [(x, 1), (x, 224)])
        {
            let is_refused = |bytes: &[u8]| picture::decode(bytes, resolution).is_err();
            assert!(is_refused(&body[..length]), "{path:?} at {length}");
            // The earlier scans of a progressive file hold the whole picture, only coarser.
            let ended = [&body[..length], end_marker].concat();
            assert!(
                is_refused(&ended) || path.ends_with("progressive.jpg"),
                "{path:?} at {length}"
            );
        }
    }
}

#[test]
fn a_photo_of_200_megapixels_is_read() {
    let (width, height) = (16_320_u16, 12_240_u16);
    let mut bytes = std::fs::read(fixtures::path("inputs/jpeg/grey.jpg")).unwrap();
    let find = |marker| bytes.windows(2).position(|pair| pair == [0xff, marker]).unwrap();
    let (frame, scan) = (find(0xc0), find(0xda));
    bytes[frame + 5..][..4].copy_from_slice([height, width].map(u16::to_be_bytes).as_flattened());
    bytes.truncate(scan + 10);
    let four_grey_blocks = [0x28, 0xa2, 0x8a];
    bytes.extend(four_grey_blocks.repeat(usize::from(width) * usize::from(height) / 64 / 4));
    bytes.extend(b"\xff\xd9");
    let decoded = picture::decode(&bytes, 224).unwrap();
    assert!(decoded == RgbImage::from_pixel(2040, 1530, Rgb([128; 3])));
}

#[test]
fn a_huge_declared_size_is_refused_before_decoding() {
    let error = picture::decode(b"P6 60000 60000 255 ", 224).unwrap_err();
    assert!(matches!(error, PictureError::TooManyPixels(60000, 60000)), "{error}");
}

#[test]
#[ignore = "needs TWINBIT_DATA"]
fn real_files_are_read() {
    let decode = |path: &std::path::Path| picture::decode(&picture::read(path)?, u32::MAX);
    let mut count = 0;
    for folder in ["exif", "pillow", "pngsuite"] {
        for entry in std::fs::read_dir(data::path("formats/images").join(folder)).unwrap() {
            let path = entry.unwrap().path();
            match decode(&path) {
                Ok(_) => count += 1,
                Err(error) => assert!(!picture::is_image_name(&path), "{path:?}: {error}"),
            }
        }
    }
    assert!(count > 180);
    let sample = |name: &str| decode(&data::path("formats/images").join(name)).unwrap();
    let alike = [
        ("exif/Landscape_1.jpg", "exif/Landscape_6.jpg"),
        ("pillow/hopper.png", "pillow/hopper.avif"),
        ("pillow/hopper.png", "pillow/hopper.heif"),
        ("pillow/hopper.png", "pillow/hopper_jpg.tif"),
        ("pillow/pil_sample_rgb.jpg", "pillow/pil_sample_cmyk.jpg"),
    ];
    for (a, b) in alike {
        let difference = mean_difference(&sample(a), &sample(b));
        assert!(difference < 15.0, "{b}: {difference}");
    }
}
