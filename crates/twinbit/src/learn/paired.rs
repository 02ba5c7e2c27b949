//! Images, texts and labels as paired rows: one row for each link.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::ops::Range;

use twinbit_core::{Dataset, Labels, Matrix, NamedView, RowSource};

use crate::{Result, View};

/// An image is paired with at most this many single words.
const MAX_WORDS: usize = 20;

/// An image's captions and labels.
#[derive(Default)]
pub(super) struct Annotated {
    /// Rows of the text vectors.
    pub captions: BTreeSet<usize>,
    pub labels: BTreeSet<String>,
}

/// Which texts an image is paired with besides its captions.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ExtraTexts {
    /// Its labels' names, if it has no caption.
    LabelsIfUncaptioned,
    /// Its labels' names, for a model that users will search by those.
    Labels,
    /// Each word of its captions alone, since queries are much shorter than captions.
    Words,
}

/// Rows of a matrix, with repeats.
struct Repeated(Matrix, Vec<usize>);

impl RowSource for Repeated {
    fn count(&self) -> usize {
        self.1.len()
    }

    fn width(&self) -> usize {
        self.0.width()
    }

    fn append_to(&self, rows: Range<usize>, target: &mut Matrix) -> io::Result<()> {
        self.1[rows].iter().for_each(|&row| target.push(self.0.row(row)));
        Ok(())
    }
}

/// `annotated` describes the rows of `images`. `embed` is given the extra texts that are needed.
pub(super) fn dataset(
    images: Matrix,
    (mut texts, words): (Matrix, &[String]),
    annotated: &[Annotated],
    extra_texts: ExtraTexts,
    embed: impl FnOnce(&[&str]) -> Result<Matrix>,
) -> Result<Dataset> {
    let (mut pairs, mut names, mut name_rows) = (Vec::new(), Vec::new(), BTreeMap::new());
    for (image, Annotated { captions, labels }) in annotated.iter().enumerate() {
        pairs.extend(captions.iter().map(|&caption| (image, caption)));
        let extra: BTreeSet<&str> = match extra_texts {
            ExtraTexts::Words => captions
                .iter()
                .flat_map(|&caption| twinbit_words::split(&words[caption]))
                .take(MAX_WORDS)
                .collect(),
            ExtraTexts::LabelsIfUncaptioned if !captions.is_empty() => BTreeSet::new(),
            _ => labels.iter().map(String::as_str).collect(),
        };
        for name in extra {
            let row = name_rows.entry(name).or_insert_with(|| {
                names.push(name);
                texts.len() + names.len() - 1
            });
            pairs.push((image, *row));
        }
    }
    let mut notes = Vec::new();
    if !names.is_empty() {
        texts.push(embed(&names)?.values());
        let count = annotated.iter().filter(|image| image.captions.is_empty()).count();
        notes.extend((count > 0).then(|| {
            format!("label names serve as the texts of images without a caption: {count}")
        }));
    }
    let labels = Labels::from_rows(pairs.iter().map(|&(image, _)| &annotated[image].labels));
    let (image_rows, text_rows): (Vec<usize>, Vec<usize>) = pairs.into_iter().unzip();
    let word =
        |&row: &usize| words.get(row).cloned().unwrap_or_else(|| names[row - words.len()].into());
    let words = text_rows.iter().map(word).collect();
    let groups = image_rows.iter().map(|&image| image as u32).collect();
    let view = |view: View, rows| NamedView { name: view.name().into(), rows: Box::new(rows) };
    Ok(Dataset {
        views: vec![
            view(View::Image, Repeated(images, image_rows)),
            view(View::Text, Repeated(texts, text_rows)),
        ],
        labels: Some(labels).filter(|labels| !labels.names().is_empty()),
        first_query: None,
        groups: Some(groups),
        texts: Some(words),
        notes,
    })
}
