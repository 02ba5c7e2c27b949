use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

/// What can go wrong with a collection.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: std::io::Error },
    #[error("{} is not a folder", .0.display())]
    NotAFolder(PathBuf),
    #[error("there is no collection for {}; make one with `twinbit index DIR`", .0.display())]
    NoCollection(PathBuf),
    #[error("cannot write to {}; keep the collection elsewhere with --store PATH", .0.display())]
    ReadOnly(PathBuf),
    #[error("the collection in {} needs repair but is read-only; check a copy with --store PATH", .0.display())]
    ReadOnlyRepair(PathBuf),
    #[error("another twinbit is updating {}; try again when it has finished", .0.display())]
    Busy(PathBuf),
    #[error("{} holds the collection of another folder, {}", store.display(), root.display())]
    OtherFolder { store: PathBuf, root: PathBuf },
    #[error(
        "the collection has format {found}, and this twinbit reads up to {known}; upgrade twinbit"
    )]
    TooNew { found: u32, known: u32 },
    #[error(
        "the collection was embedded by {stored}, and the weights of {given} differ. Vectors of \
         two models cannot be mixed; start a second collection with --store PATH"
    )]
    OtherModel { stored: String, given: String },
    #[error(
        "the collection's vectors were imported, and it has no model that is known to have made them, so it cannot embed texts or images; search with --vector FILE, or name their SigLIP model with `twinbit index DIR --model NAME`"
    )]
    NoModel,
    #[error(
        "{model} makes vectors of {found} values, but the collection's have {expected}, so another model made them; name that one with --model, or search with --vector FILE"
    )]
    ModelWidth { model: String, found: usize, expected: usize },
    #[error("the given vectors have {found} values each, but the collection's have {expected}")]
    VectorWidth { found: usize, expected: usize },
    #[error("{} exists and is not an empty folder, so it is left alone; name another with -o", .0.display())]
    ExportExists(PathBuf),
    #[error("the collection has no items to export")]
    NothingToExport,
    #[error("measuring recall takes at least {0} images")]
    TooFewImages(u64),
    #[error("the query vector {0}")]
    QueryVector(&'static str),
    #[error(
        "the classic embedder is fitted on a folder's files, so it cannot share a collection with imported vectors; start a second one with --store PATH"
    )]
    ClassicImport,
    #[error(
        "{0} needs every item's vector, and --codes-only keeps none; import the vectors without it, or into a new collection"
    )]
    NeedsVectors(&'static str),
    #[error("none of the images that {} names is in the folder; its first is {first:?}, and paths are relative to the table", table.display())]
    UnrelatedTable { table: PathBuf, first: String },
    #[error(
        "{0}. The collection remembers this table; name another with --pairs, or pass --forget pairs"
    )]
    RememberedTable(twinbit_formats::Error),
    #[error("bad exclude pattern: {0}")]
    Pattern(#[from] globset::Error),
    #[error("an exclude pattern is empty, or names the whole folder")]
    EmptyPattern,
    #[error("the classic embedder finds nothing in the query: {0}")]
    Featureless(&'static str),
    #[error(
        "the classic embedder learns what words look like from captions, so searching between texts and images needs pairs; add some with --pairs TABLE, or search images by --image"
    )]
    NeedsPairs,
    #[error(
        "the classic embedder is fitted on a collection and stored with it; index the folder with --embedder classic, then train on the folder"
    )]
    ClassicNeedsCollection,
    #[error(
        "new features mean embedding everything again, which would lose trained code sets and missing images; drop or prune those first"
    )]
    CostlyRefit,
    #[error(transparent)]
    Words(#[from] twinbit_words::Error),
    #[error("the query is empty")]
    EmptyQuery,
    #[error("{} was indexed with another model, so its images cannot be compared", .0.display())]
    Incomparable(PathBuf),
    #[error("cannot use the image {}: {source}", path.display())]
    QueryImage { path: PathBuf, source: twinbit_embed::picture::PictureError },
    #[error("cannot use image {position}, counting from 0: {source}")]
    EncodedImage { position: usize, source: twinbit_embed::picture::PictureError },
    #[error("no item has the label {label:?}; {}", list_labels(known))]
    UnknownLabel { label: String, known: Vec<String> },
    #[error("cannot use the image: {0}")]
    QueryBytes(twinbit_embed::picture::PictureError),
    #[error("the query's terms cancel each other out")]
    TermsCancel,
    #[error("with {0}, a query cannot mix texts and images")]
    MixedTerms(&'static str),
    #[error("matching exact words takes a text to search by")]
    NoWords,
    #[error("{0:?} is not a date; write 2019, 2019-07 or 2019-07-14")]
    BadDate(String),
    #[error("the collection has no such item as {0}; it may have changed or gone, so search again")]
    UnknownItem(u64),
    #[error("cannot show {}: {cause}", path.display())]
    NoPreview { path: PathBuf, cause: String },
    #[error("a label takes 1 to {0} characters, and no control characters")]
    BadLabel(usize),
    #[error("no image has an entered label to learn from; give some a label first")]
    NothingTaught,
    #[error("all images have the same labels, so there is nothing to tell them from")]
    NothingToTellApart,
    #[error("no indexed image lies under {}", .0.display())]
    NothingUnder(PathBuf),
    #[error("the collection has no texts; put IMG.txt beside IMG.jpg, or index with --pairs TABLE")]
    NoTexts,
    #[error(
        "no image has a label or a caption to learn from; they come from a pairs table or --labels-from folders"
    )]
    NothingToLearn,
    #[error("a trained code set cannot be called {0:?}; that set is the collection's own")]
    SetName(String),
    #[error("there is no code set {0:?}; `twinbit train` makes one, and `twinbit info` lists them")]
    UnknownSet(String),
    #[error("the model's views are {}, in that order; name them with --view", .0.join(", "))]
    OtherViews(Vec<String>),
    #[error("{} exists and is not an earlier {kind}, so it is left alone; choose another name", path.display())]
    WouldOverwrite { path: PathBuf, kind: &'static str },
    #[error("{}: {source}", path.display())]
    ModelFile { path: PathBuf, source: twinbit_hash::Error },
    #[error(transparent)]
    Eval(#[from] twinbit_eval::Error),
    #[error("the collection's database {}", explain(.0))]
    Database(#[from] rusqlite::Error),
    #[error(transparent)]
    Table(#[from] twinbit_formats::Error),
    #[error(transparent)]
    Embed(#[from] twinbit_embed::Error),
    #[error(transparent)]
    Hash(#[from] twinbit_hash::Error),
    #[error(transparent)]
    Index(#[from] twinbit_index::Error),
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |source| Self::Io { path: path.into(), source }
    }

    /// As [`Error::io`], for a write to the store.
    pub(crate) fn writing(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |source| match source.kind() {
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
                Self::ReadOnly(path.into())
            }
            _ => Self::io(path)(source),
        }
    }
}

fn list_labels(known: &[String]) -> String {
    const SHOWN: usize = 20;
    match known.len() {
        0 => "labels come from --pairs TABLE or --labels-from folders".into(),
        1..=SHOWN => format!("the labels are {}", known.join(", ")),
        _ => format!("the labels include {}", known[..SHOWN].join(", ")),
    }
}

fn explain(error: &rusqlite::Error) -> String {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
            "is damaged; move it away and index the folder again".into()
        }
        Some(ErrorCode::DiskFull) => {
            "cannot grow, as the disk is full; make room and run again".into()
        }
        _ => format!("failed: {error}"),
    }
}
