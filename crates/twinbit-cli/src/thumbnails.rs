//! Pictures in the terminal: real ones where it has a graphics protocol, else coloured blocks.

use std::env;
use std::path::Path;

use image::DynamicImage;
use twinbit::embed::picture;

/// The height of a picture, in lines.
const LINES: u32 = 8;
const PIXELS: u32 = 320;

pub struct Thumbnails(viuer::Config);

impl Thumbnails {
    /// For a terminal that can show pictures or at least true colour.
    pub fn if_supported() -> Option<Self> {
        let has = |variable, values: &[&str]| {
            env::var(variable).is_ok_and(|value| values.iter().any(|wanted| value.contains(wanted)))
        };
        // The kitty check sends a query and waits for the answer, so ask only likely terminals.
        let use_kitty = has("TERM", &["kitty", "ghostty"]);
        let has_colour =
            has("COLORTERM", &["truecolor", "24bit"]) || env::var_os("WT_SESSION").is_some();
        let wanted = env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let config = viuer::Config {
            absolute_offset: false,
            height: Some(LINES),
            truecolor: true,
            use_kitty,
            ..viuer::Config::default()
        };
        (wanted && (use_kitty || has_colour || viuer::is_iterm_supported())).then_some(Self(config))
    }

    /// A small copy of the image at `path`, if it can still be read.
    pub fn load(path: &Path) -> Option<DynamicImage> {
        let image = picture::decode(&picture::read(path).ok()?, PIXELS / 2).ok()?;
        // A panorama is cut to fit the line.
        let (width, height) = image.dimensions();
        let kept = width.min(3 * height);
        Some(
            DynamicImage::from(image)
                .crop_imm((width - kept) / 2, 0, kept, height)
                .thumbnail(3 * PIXELS, PIXELS),
        )
    }

    pub fn show(&self, image: &DynamicImage) {
        // The line with its path is printed either way.
        let _ = viuer::print(image, &self.0);
    }
}
