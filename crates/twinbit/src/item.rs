//! What a collection holds.

use std::path::PathBuf;

use bstr::ByteSlice;
use roaring::RoaringTreemap;

/// One modality of a collection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum View {
    /// Image files.
    #[default]
    Image = 0,
    /// Captions and other texts.
    Text = 1,
}

impl View {
    /// Both views, in the order in which models number them.
    pub const ALL: [Self; 2] = [Self::Image, Self::Text];

    /// `image` or `text`.
    pub fn name(self) -> &'static str {
        ["image", "text"][self.number()]
    }

    /// The view's number in a model.
    pub fn number(self) -> usize {
        self as usize
    }
}

impl rusqlite::ToSql for View {
    fn to_sql(&self, assign: rusqlite::types::Assign) -> rusqlite::Result<()> {
        (*self as i64).to_sql(assign)
    }
}

/// An image or a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    /// An image, by its path relative to the collection's folder. An imported image without a path
    /// goes by its id, or else by `FILE#ROW`.
    Image(PathBuf),
    /// A text. Equal texts are one item.
    Text(String),
}

impl Item {
    pub(crate) fn from_name(view: View, name: &[u8]) -> Self {
        match view {
            View::Image => Self::Image(name.to_path_lossy().into_owned()),
            View::Text => Self::Text(name.to_str_lossy().into_owned()),
        }
    }
}

/// An item's number. Numbers rise, are never reused, and stand for one content: an edited image
/// gets a new one. So a code made for a number never goes stale.
pub(crate) type ItemId = u64;

/// A text, or a relative path with `/` between its parts. Paths need not be UTF-8.
pub(crate) type Name = Vec<u8>;

/// The bytes of a path, with `/` between its parts on every system.
pub(crate) fn path_to_name(path: &std::path::Path) -> Name {
    let bytes = path.as_os_str().as_encoded_bytes();
    if cfg!(windows) { bytes.replace("\\", "/") } else { bytes.to_vec() }
}

/// Those of `ids` that lie above `id`.
pub(crate) fn ids_after(mut ids: RoaringTreemap, id: ItemId) -> RoaringTreemap {
    ids.remove_range(..=id);
    ids
}
