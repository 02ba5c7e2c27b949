//! Paired rows to train or evaluate on.

use crate::{Labels, RowSource};

/// One modality of a [`Dataset`].
pub struct NamedView {
    /// Such as `image` or `text`.
    pub name: String,
    /// Its rows.
    pub rows: Box<dyn RowSource>,
}

/// Views of the same things: row i of each view belongs together.
#[derive(Default)]
pub struct Dataset {
    /// At least one.
    pub views: Vec<NamedView>,
    /// The rows' labels, if there are any.
    pub labels: Option<Labels>,
    /// If the source has its own split, the rows from this one on are its queries.
    pub first_query: Option<usize>,
    /// A number for each row, equal where rows repeat the first view's item, as an image with
    /// several captions does.
    pub groups: Option<Vec<u32>>,
    /// The words of each row, if the last view was made from text.
    pub texts: Option<Vec<String>>,
    /// What the user should know about how the source was read.
    pub notes: Vec<String>,
}
