//! A summary of a collection.

use std::path::PathBuf;

use crate::store::FORMAT_VERSION;
use crate::{Collection, Result, View};

/// What a collection holds, and what it costs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Info {
    /// The folder.
    pub root: PathBuf,
    /// Where the collection is stored.
    pub store: PathBuf,
    /// The version of its stored format.
    pub format: u32,
    /// The model's name or folder.
    pub model: String,
    /// The width of the image vectors, once there is one.
    pub dimensions: Option<usize>,
    /// The remembered table.
    pub pairs: Option<PathBuf>,
    /// Whether folder names are labels.
    pub labels_from_folders: bool,
    /// The remembered exclude patterns.
    pub exclude: Vec<String>,
    /// Images that searches can find.
    pub images: u64,
    /// How many of them came from files of vectors.
    pub imported: u64,
    /// Whether some of those are kept as codes alone.
    pub codes_only: bool,
    /// Texts that searches can find.
    pub texts: u64,
    /// Links between images and texts.
    pub links: u64,
    /// Images that are hidden because their files are gone or no longer readable.
    pub missing: u64,
    /// Files that could not be decoded.
    pub skipped: u64,
    /// Each label, with the number of images that have it.
    pub labels: Vec<(String, u64)>,
    /// The code sets. A small collection has none, and is searched by its vectors alone.
    pub code_sets: Vec<CodeSetInfo>,
    /// The size of the database and the code files together.
    pub disk_bytes: u64,
}

/// One code set.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CodeSetInfo {
    /// Its name.
    pub name: String,
    /// The method that learned it.
    pub method: String,
    /// The length of a code.
    pub bits: usize,
    /// The size of its code files, which is what a search needs in memory.
    pub bytes: u64,
}

impl CodeSetInfo {
    /// Whether the user trained it, as against the sets that a collection keeps by itself.
    pub fn is_trained(&self) -> bool {
        !crate::code_set::is_automatic(&self.name)
    }
}

impl Collection {
    /// Describes the collection as it is stored.
    pub fn info(&self) -> Result<Info> {
        let store = self.open_store()?;
        store.read(|| {
            let settings = store.settings()?;
            let describe = |record: crate::store::CodeSetRecord| {
                let files = store.code_files(&record);
                let bytes =
                    files.iter().flat_map(|file| file.metadata()).map(|file| file.len()).sum();
                CodeSetInfo { name: record.name, method: record.method, bits: record.bits, bytes }
            };
            let code_sets: Vec<_> = store.code_sets()?.into_iter().map(describe).collect();
            let missing = store.hidden_ids(View::Image)?.len();
            Ok(Info {
                root: self.root.clone(),
                store: self.store.clone(),
                format: FORMAT_VERSION,
                model: self.model_name(&settings).into(),
                dimensions: store.widths()?.map(|[image, _]| image),
                pairs: settings.pairs.map(|table| self.root.join(table)),
                labels_from_folders: settings.labels_from_folders,
                exclude: settings.exclude,
                images: store.count(View::Image)? - missing,
                texts: store.count(View::Text)? - store.hidden_ids(View::Text)?.len(),
                imported: store.imported_ids(View::Image)?.len(),
                codes_only: store.has_bare_codes()?,
                links: store.link_count()?,
                missing,
                skipped: store.failures()?.len() as u64,
                labels: store.label_counts()?,
                disk_bytes: store.database_bytes()?
                    + code_sets.iter().map(|set| set.bytes).sum::<u64>(),
                code_sets,
            })
        })
    }
}
