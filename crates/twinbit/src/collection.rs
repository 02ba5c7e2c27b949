//! A folder, the place where its collection is stored, and what is kept in memory between calls.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use twinbit_core::Progress;
use twinbit_embed::Embedder;
use twinbit_embed::siglip::{DEFAULT_MODEL, Siglip};

use crate::classic::{self, ClassicOptions};
use crate::code_set;
use crate::item::path_to_name;
use crate::source::Exclusions;
use crate::store::{Settings, Store};
use crate::{Error, Result};

/// The collection's place inside its folder.
const STORE_FOLDER: &str = ".twinbit";

/// The model's name for imported vectors that no SigLIP model made. They are searched by vector.
pub const NO_MODEL: &str = "none";

/// The images and texts of one folder, searchable by text and by image.
///
/// Nothing is written until the first [`update`](Self::update) or
/// [`import`](Self::import). One value can serve many threads,
/// and many processes can search while one updates.
pub struct Collection {
    pub(crate) root: PathBuf,
    pub(crate) store: PathBuf,
    /// The model that the user named, in place of the one that the collection remembers.
    pub(crate) model: Option<String>,
    pub(crate) classic: ClassicOptions,
    embedder: Mutex<Option<Arc<dyn Embedder>>>,
    pub(crate) code_sets: code_set::Cache,
}

impl Collection {
    /// The collection of `folder`, stored in `folder/.twinbit`.
    pub fn new(folder: impl AsRef<Path>) -> Result<Self> {
        let root = existing_folder(folder.as_ref())?;
        Ok(Self::at(root.join(STORE_FOLDER), root))
    }

    /// Makes `folder` if it is missing, as a home for imported vectors.
    pub fn create_folder(folder: impl AsRef<Path>) -> Result<()> {
        let folder = folder.as_ref();
        if folder.exists() {
            Ok(())
        } else {
            std::fs::create_dir_all(folder).map_err(Error::io(folder))
        }
    }

    /// The collection of `folder`, stored in the folder `store`.
    pub fn with_store(folder: impl AsRef<Path>, store: impl AsRef<Path>) -> Result<Self> {
        let (root, store) = (existing_folder(folder.as_ref())?, absolute(store.as_ref())?);
        // If the remembered folder is gone, this is taken to be its new place.
        if let Some(other) =
            Self::remembered_root(&store)?.filter(|other| *other != root && other.is_dir())
        {
            return Err(Error::OtherFolder { store, root: other });
        }
        Ok(Self::at(store, root))
    }

    /// The existing collection in the folder `store`, which remembers whose it is.
    pub fn from_store(store: impl AsRef<Path>) -> Result<Self> {
        let store = absolute(store.as_ref())?;
        let root =
            Self::remembered_root(&store)?.ok_or_else(|| Error::NoCollection(store.clone()))?;
        Ok(Self::at(store, root))
    }

    /// The existing collection of `folder` or of the nearest folder above it.
    pub fn nearest(folder: impl AsRef<Path>) -> Result<Self> {
        let start = existing_folder(folder.as_ref())?;
        let root = start.ancestors().find(|root| Store::exists(&root.join(STORE_FOLDER)));
        Self::new(root.ok_or_else(|| Error::NoCollection(start.clone()))?)
    }

    /// The existing collection above `folder` that indexes it, unless `folder` has its own.
    pub fn enclosing(folder: impl AsRef<Path>) -> Result<Option<Self>> {
        let folder = existing_folder(folder.as_ref())?;
        let Ok(nearest) = Self::nearest(&folder) else { return Ok(None) };
        let name = path_to_name(folder.strip_prefix(&nearest.root).unwrap_or(&folder));
        let Some(store) = Store::open(&nearest.store)? else { return Ok(None) };
        let is_left_out = Exclusions::new(&store.settings()?.exclude)?.leaves_out(&name);
        Ok((!name.is_empty() && !is_left_out).then_some(nearest))
    }

    /// Embeds with the SigLIP model of this name on huggingface.co, or in this folder. The
    /// collection remembers it, and refuses other weights once it holds vectors.
    pub fn with_model(self, model: &str) -> Self {
        let folder = existing_folder(Path::new(model)).ok().filter(|_| model != NO_MODEL);
        let model = folder.as_deref().and_then(Path::to_str).unwrap_or(model);
        Self { model: Some(model.into()), embedder: Mutex::default(), ..self }
    }

    /// Embeds with the classic Embedder, which is fitted on the collection and downloads nothing.
    pub fn with_classic(self, classic: ClassicOptions) -> Self {
        Self { model: Some(classic::NAME.into()), classic, embedder: Mutex::default(), ..self }
    }

    /// Embeds with `embedder`, which the collection remembers only by `name`.
    pub fn with_embedder(self, name: &str, embedder: Arc<dyn Embedder>) -> Self {
        Self { model: Some(name.into()), embedder: Mutex::new(Some(embedder)), ..self }
    }

    /// The folder, as an absolute path.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether the collection has been created.
    pub fn exists(&self) -> bool {
        Store::exists(&self.store)
    }

    fn at(store: PathBuf, root: PathBuf) -> Self {
        Self {
            root,
            store,
            model: None,
            classic: ClassicOptions::default(),
            embedder: Mutex::default(),
            code_sets: Default::default(),
        }
    }

    fn remembered_root(store: &Path) -> Result<Option<PathBuf>> {
        let Some(opened) = Store::open(store)? else { return Ok(None) };
        Ok(opened.settings()?.root.or_else(|| store.parent().map(Path::to_owned)))
    }

    /// The folder, if the store does not lie in it and so must remember it.
    pub(crate) fn root_to_remember(&self) -> Option<PathBuf> {
        (self.store.parent() != Some(&self.root)).then(|| self.root.clone())
    }

    pub(crate) fn open_store(&self) -> Result<Store> {
        Store::open(&self.store)?.ok_or_else(|| Error::NoCollection(self.root.clone()))
    }

    pub(crate) fn model_name<'a>(&'a self, settings: &'a Settings) -> &'a str {
        self.model.as_deref().or(settings.model.as_deref()).unwrap_or(DEFAULT_MODEL)
    }

    /// The embedder, which is checked to be the one that made the stored vectors.
    pub(crate) fn embedder(
        &self,
        store: Option<&Store>,
        settings: &Settings,
        progress: &dyn Progress,
    ) -> Result<Arc<dyn Embedder>> {
        self.check_kind(settings)?;
        let name = self.model_name(settings);
        if name == NO_MODEL {
            return Err(Error::NoModel);
        }
        let is_stored = |embedder: &Arc<dyn Embedder>| {
            settings.fingerprint.is_none_or(|stored| stored == embedder.fingerprint())
        };
        let mut slot = self.embedder.lock().unwrap_or_else(PoisonError::into_inner);
        let embedder = match (&*slot, store.filter(|_| settings.is_classic())) {
            (Some(embedder), store) if store.is_none() || is_stored(embedder) => embedder.clone(),
            // Another process may have fitted it anew.
            (_, Some(store)) => slot.insert(Arc::new(classic::load(store, settings)?)).clone(),
            (_, None) => slot.insert(Arc::new(Siglip::open(name, progress)?)).clone(),
        };
        if is_stored(&embedder) { Ok(embedder) } else { Err(self.other_model(settings)) }
    }

    /// Refuses a change between SigLIP and the classic Embedder, before anything is downloaded.
    pub(crate) fn check_kind(&self, settings: &Settings) -> Result<()> {
        if settings.has_imports && self.model_name(settings) == classic::NAME {
            return Err(Error::ClassicImport);
        }
        let differs = settings.fingerprint.is_some()
            && settings.is_classic() != (self.model_name(settings) == classic::NAME);
        if differs { Err(self.other_model(settings)) } else { Ok(()) }
    }

    fn other_model(&self, settings: &Settings) -> Error {
        Error::OtherModel {
            stored: settings.model.clone().unwrap_or_default(),
            given: self.model_name(settings).into(),
        }
    }
}

fn existing_folder(path: &Path) -> Result<PathBuf> {
    let folder = dunce::canonicalize(path).map_err(Error::io(path))?;
    if folder.is_dir() { Ok(folder) } else { Err(Error::NotAFolder(path.into())) }
}

/// The canonical form of a path that may not exist yet.
fn absolute(path: &Path) -> Result<PathBuf> {
    dunce::canonicalize(path).or_else(|_| std::path::absolute(path)).map_err(Error::io(path))
}
