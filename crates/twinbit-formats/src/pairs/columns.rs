//! Which columns hold images, texts and labels, in a table of any format.

use super::{Pair, normalize_label, split_labels};

/// Column names without case, digits, punctuation or a plural s. For the image, earlier names win.
const IMAGE_NAMES: &[&str] = &[
    "imagepath",
    "imgpath",
    "filepath",
    "path",
    "imagefile",
    "imagefilename",
    "filename",
    "file",
    "image",
    "img",
    "imagename",
    "photo",
    "picture",
];
const TEXT_NAMES: &[&str] = &[
    "text",
    "caption",
    "description",
    "title",
    "sentence",
    "comment",
    "tag",
    "keyword",
    "alttext",
];
const LABEL_NAMES: &[&str] = &["label", "class", "classes", "classname", "category", "categories"];

const NUMBER_WORDS: &[&str] = &["id", "index", "number", "count", "length", "score"];

const IMAGE_EXTENSIONS: &[&str] = &[
    "jpg", "jpeg", "png", "gif", "webp", "tif", "tiff", "bmp", "heic", "heif", "avif", "ppm", "pgm",
];

/// What to do about a table without a usable column.
pub const NAME_THEM: &str =
    "`image`, `text` and `label`, of which `label` and one other may be left out";

fn simplify(name: &str) -> String {
    let letters: String = name.chars().filter(|c| c.is_alphabetic()).collect();
    letters.to_lowercase().trim_end_matches('s').to_owned()
}

fn is_among(simplified: &str, known: &[&str]) -> bool {
    known.iter().any(|known| known.trim_end_matches('s') == simplified)
}

/// Whether a column of this name holds labels.
pub fn is_label_name(name: &str) -> bool {
    is_among(normalize_label(name).trim_end_matches('s'), LABEL_NAMES)
}

/// `cell` without the `#3` by which Flickr's caption files number an image's captions.
fn without_caption_number(cell: &str) -> &str {
    match cell.rsplit_once('#') {
        Some((name, number)) if number.parse::<u8>().is_ok() => name,
        _ => cell,
    }
}

/// Whether `cell` ends like the name of an image file.
pub fn is_image_name(cell: &str) -> bool {
    without_caption_number(cell).rsplit_once('.').is_some_and(|(_, extension)| {
        IMAGE_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
    })
}

/// Positions of columns.
#[derive(Default)]
pub struct Columns {
    /// The best first.
    pub images: Vec<usize>,
    pub texts: Vec<usize>,
    pub labels: Vec<usize>,
}

impl Columns {
    pub fn from_header(cells: &[String]) -> Self {
        let names: Vec<String> = cells.iter().map(|cell| simplify(cell)).collect();
        let named = |known: &[&str]| {
            (0..cells.len()).filter(|&column| is_among(&names[column], known)).collect::<Vec<_>>()
        };
        // Failing an exact name, `caption_en` will do, but `caption_id` will not.
        let named_or_qualified = |known: &[&str]| {
            let qualifies = |&column: &usize| {
                let words: Vec<String> =
                    cells[column].split(['_', '-', ' ', '.']).map(simplify).collect();
                words.len() == 2
                    && words.iter().any(|word| is_among(word, known))
                    && !is_among(&words[1], NUMBER_WORDS)
            };
            Some(named(known))
                .filter(|exact| !exact.is_empty())
                .unwrap_or_else(|| (0..cells.len()).filter(qualifies).collect())
        };
        Self {
            images: IMAGE_NAMES.iter().flat_map(|&name| named(&[name])).collect(),
            texts: named_or_qualified(TEXT_NAMES),
            labels: named_or_qualified(LABEL_NAMES),
        }
    }

    /// Whatever a column of file names is called, it holds the images if no other does.
    pub fn find_images<'a>(&mut self, first_row: impl IntoIterator<Item = &'a str>) {
        if self.images.is_empty() {
            let holds_images = |(column, cell)| {
                (is_image_name(cell) && !self.texts.contains(&column)).then_some(column)
            };
            self.images.extend(first_row.into_iter().enumerate().find_map(holds_images));
        }
    }

    pub fn known(&self) -> usize {
        self.images.len().min(1) + self.texts.len() + self.labels.len()
    }

    pub fn is_usable(&self) -> bool {
        !self.images.is_empty() || !self.texts.is_empty()
    }

    /// A row's pair. `cell` gives the values in a column: none for a null, several for a list.
    pub fn pair(&self, mut cell: impl FnMut(usize) -> Vec<String>) -> Pair {
        let mut values = |columns: &[usize]| -> Vec<String> {
            let values = columns.iter().flat_map(|&column| cell(column));
            values.map(|value| value.trim().to_owned()).filter(|value| !value.is_empty()).collect()
        };
        let images = values(&self.images);
        let file_name = images.iter().find(|cell| is_image_name(cell));
        // A data frame saves a list of captions as its source code.
        let listed = |text: String| serde_json::from_str(&text).unwrap_or_else(|_| vec![text]);
        let texts = values(&self.texts).into_iter().flat_map(listed);
        Pair {
            image: file_name
                .map(|name| without_caption_number(name).into())
                .or(images.into_iter().next()),
            texts: texts.filter(|text| !text.trim().is_empty()).collect(),
            labels: values(&self.labels).iter().flat_map(|cell| split_labels(cell)).collect(),
        }
    }
}
