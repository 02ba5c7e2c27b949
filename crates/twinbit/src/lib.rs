//! Finds images by text and texts by image in a folder, from binary codes learned on that folder.
//!
//! ```no_run
//! use twinbit::{Collection, Query, SearchOptions, Silent, UpdateOptions};
//!
//! let photos = Collection::new("photos")?;
//! photos.update(&UpdateOptions::default(), &Silent)?;
//! let found = photos.search(Query::Text("a boat"), &SearchOptions::default(), &Silent)?;
//! for hit in found.hits {
//!     println!("{:.3} {:?}", hit.score, hit.item);
//! }
//! # Ok::<(), twinbit::Error>(())
//! ```
//!
//! The parts work on their own too: see [`embed`], [`hash`], [`index`] and [`eval`].

mod batch;
mod browse;
mod check;
mod classic;
mod code_set;
mod collection;
mod date;
mod duplicates;
mod embedding;
mod error;
mod export;
mod import;
mod info;
mod item;
mod labelling;
pub mod learn;
mod preview;
mod recall;
mod search;
mod source;
mod store;
mod update;

pub use batch::{ImageInput, embed_images, embed_readable_images, embed_texts};
pub use browse::Facets;
pub use check::Checked;
pub use classic::ClassicOptions;
pub use collection::{Collection, NO_MODEL};
pub use date::{Date, Period};
pub use duplicates::{DuplicateGroup, DuplicateKind, DuplicateOptions, Duplicates};
pub use error::Error;
pub use export::{ExportOptions, Exported};
pub use import::ImportOptions;
pub use info::{CodeSetInfo, Info};
pub use item::{Item, View};
pub use labelling::{EnteredLabel, write_label_table};
pub use recall::{Recall, RecallOptions, RecallReport};
pub use search::{ExactWords, Filter, Found, Hit, Query, SearchOptions, SearchWarning, Term};
pub use twinbit_classic as classic_embedder;
pub use twinbit_core::{
    Dataset, Labels, Matrix, NamedView, Progress, RowSource, Rows, Silent, Unit,
};
pub use twinbit_embed as embed;
pub use twinbit_eval as eval;
pub use twinbit_formats as formats;
pub use twinbit_hash as hash;
pub use twinbit_index as index;
pub use update::{Report, Skipped, UpdateOptions};

/// The result of anything that a collection does.
pub type Result<T, E = Error> = std::result::Result<T, E>;
