//! Pictures of a collection's images, and of no other file.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use twinbit_embed::RgbImage;
use twinbit_embed::picture::{self, is_image_name};
use xxhash_rust::xxh3::xxh3_128;

use crate::item::path_to_name;
use crate::source::Exclusions;
use crate::{Collection, Error, Result, View};

impl Collection {
    /// The image with this [`key`](crate::Hit::key), upright and shrunk to at most `side` pixels.
    ///
    /// An indexed file must still have the content that was indexed. Nothing is known of an
    /// imported image's content, and a file of vectors can name any path, so its file must be no
    /// link and lie in the collection's folder or in one of the canonical `other_folders`.
    pub fn preview(&self, key: u64, side: u32, other_folders: &[PathBuf]) -> Result<RgbImage> {
        let store = self.open_store()?;
        let details = store.details(key)?.filter(|details| details.view == View::Image);
        let details = details.ok_or(Error::UnknownItem(key))?;
        let name = details.name.to_path_lossy();
        let refuse = |cause: &dyn ToString| Error::NoPreview {
            path: name.to_path_buf(),
            cause: cause.to_string(),
        };
        let mut path = self.root.join(&name);
        if details.imported {
            let exclusions = Exclusions::new(&store.settings()?.exclude)?;
            path = self.imported_file(&path, other_folders, &exclusions).map_err(|c| refuse(&c))?;
        }
        // Opening a pipe or a device could block for ever.
        if !path.is_file() {
            return Err(refuse(&"the file is gone"));
        }
        let bytes = picture::read(&path).map_err(|error| refuse(&error))?;
        if !details.imported && details.digest != Some(xxh3_128(&bytes)) {
            return Err(refuse(&"the file has changed since it was indexed"));
        }
        let image = picture::decode(&bytes, side / 2).map_err(|error| refuse(&error))?;
        Ok(picture::shrink(image, side))
    }

    fn imported_file(
        &self,
        path: &Path,
        other_folders: &[PathBuf],
        exclusions: &Exclusions,
    ) -> Result<PathBuf, &'static str> {
        // One answer for all, so that it tells nothing about files elsewhere.
        const REFUSAL: &str = "it was imported, and is no plain image file in an allowed folder";
        let real = dunce::canonicalize(path).map_err(|_| REFUSAL)?;
        let is_allowed = match real.strip_prefix(&self.root) {
            Ok(inside) => !exclusions.covers(&path_to_name(inside)),
            Err(_) => other_folders.iter().any(|folder| real.starts_with(folder)),
        };
        (is_allowed && !path.is_symlink() && is_image_name(&real)).then_some(real).ok_or(REFUSAL)
    }
}
