//! Lists a folder's images and the text files beside them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use rayon::prelude::*;
use twinbit_embed::picture::is_image_name;

use super::Exclusions;
use crate::item::Name;
use crate::store::FileState;
use crate::{Error, Result, Skipped};

/// Folders of thumbnails and deleted files that systems keep among the user's own.
const SYSTEM_FOLDERS: [&str; 6] =
    ["@eaDir", "@Recycle", "#recycle", "$RECYCLE.BIN", "System Volume Information", "__MACOSX"];

/// The same for all paths that lead to one file.
pub(super) type Identity = (u64, u64, FileState);

pub(crate) struct SourceFile {
    pub name: Name,
    pub state: FileState,
}

#[derive(Default)]
pub(crate) struct Listing {
    /// Sorted by name. A file that several paths lead to is listed once.
    pub images: Vec<SourceFile>,
    /// Every `.txt` file, sorted by name.
    pub text_files: Vec<SourceFile>,
    /// Folders that are empty or cannot be read, and links that lead nowhere. A drive that is not
    /// mounted looks like one of these.
    pub maybe_offline: Vec<Name>,
    pub skipped: Vec<Skipped>,
    /// Further paths to listed images, each with the listed one.
    pub aliases: BTreeMap<Name, Name>,
    pub(super) identities: HashMap<Identity, Name>,
}

struct Walk<'a> {
    root: &'a Path,
    exclusions: &'a Exclusions,
    listing: Listing,
    /// Canonical paths, so that loops end.
    visited: HashSet<PathBuf>,
    /// Links are followed last, so that a file is listed under its real path if it has one here.
    links: Vec<Name>,
}

impl Listing {
    pub fn of(root: &Path, exclusions: &Exclusions) -> Result<Self> {
        fs::read_dir(root).map_err(Error::io(root))?;
        let visited = root.ancestors().skip(1).map(Path::to_owned).collect();
        let mut walk =
            Walk { root, exclusions, listing: Self::default(), visited, links: Vec::new() };
        walk.tree(Name::new(), root.to_owned());
        while let Some(link) = walk.links.pop() {
            walk.follow(link);
        }
        let mut listing = walk.listing;
        for files in [&mut listing.images, &mut listing.text_files] {
            keep_marks_of_lookalikes(files);
            files.par_sort_unstable_by(|a, b| a.name.cmp(&b.name));
        }
        Ok(listing)
    }

    /// Every path to every image, with the image's position.
    pub fn all_names(&self) -> impl Iterator<Item = (usize, &[u8])> {
        let aliases = self
            .aliases
            .iter()
            .filter_map(|(alias, listed)| Some((self.position(listed)?, &alias[..])));
        self.images.iter().map(|image| &image.name[..]).enumerate().chain(aliases)
    }

    /// The position of an image in [`Listing::images`].
    pub fn position(&self, name: &[u8]) -> Option<usize> {
        self.images.binary_search_by(|image| image.name[..].cmp(name)).ok()
    }
}

/// Files of one size and time, such as unpacked tiles, could take each other's names unnoticed. Only
/// they keep their marks, since a copy of the folder has other marks and would be read again.
fn keep_marks_of_lookalikes(files: &mut [SourceFile]) {
    files.par_sort_unstable_by_key(|file| (file.state.size, file.state.modified));
    for alike in files.chunk_by_mut(|a, b| a.state.as_copied() == b.state.as_copied()) {
        if let [only] = alike {
            only.state = only.state.as_copied();
        }
    }
}

/// Whether a file or folder of this name is passed over in silence.
pub(super) fn is_ignored(part: &[u8]) -> bool {
    part.starts_with(b".")
        || SYSTEM_FOLDERS.iter().any(|name| name.as_bytes().eq_ignore_ascii_case(part))
}

#[cfg(unix)]
pub(super) fn identity(metadata: &Metadata) -> Option<Identity> {
    use std::os::unix::fs::MetadataExt;
    // Some network file systems make up inode numbers, so those alone do not count.
    Some((metadata.dev(), metadata.ino(), FileState::of(metadata))).filter(|_| metadata.ino() != 0)
}

#[cfg(not(unix))]
pub(super) fn identity(_: &Metadata) -> Option<Identity> {
    None
}

fn is_text_name(name: &[u8]) -> bool {
    name.last_chunk::<4>().is_some_and(|ending| ending.eq_ignore_ascii_case(b".txt"))
}

fn is_wanted(name: &[u8]) -> bool {
    is_text_name(name) || is_image_name(&name.to_path_lossy())
}

impl Walk<'_> {
    /// Lists the folder `name`, whose canonical path is `path`, and all real folders below it.
    fn tree(&mut self, name: Name, path: PathBuf) {
        let mut pending = vec![(name, path)];
        while let Some((name, path)) = pending.pop() {
            if self.visited.insert(path.clone())
                && let Err(error) = self.folder(&name, &path, &mut pending)
            {
                self.listing.skipped.push(Skipped::new(&name, error));
                self.listing.maybe_offline.push(name);
            }
        }
    }

    fn folder(
        &mut self,
        name: &[u8],
        path: &Path,
        pending: &mut Vec<(Name, PathBuf)>,
    ) -> std::io::Result<()> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(path)? {
            let entry = entry?;
            let part = entry.file_name().into_encoded_bytes();
            if !is_ignored(&part) {
                entries.push((
                    if name.is_empty() { part } else { [name, b"/", &part].concat() },
                    entry,
                ));
            }
        }
        if entries.is_empty() {
            self.listing.maybe_offline.push(name.to_vec());
        }
        // A fixed order makes the same path win each time for a file that has several.
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let mut files = Vec::new();
        for (name, entry) in entries.into_iter().filter(|(name, _)| !self.exclusions.covers(name)) {
            match entry.file_type()? {
                kind if kind.is_symlink() => self.links.push(name),
                kind if kind.is_dir() => pending.push((name, entry.path())),
                _ if is_wanted(&name) => files.push((name, entry)),
                _ => {}
            }
        }
        let look_up = |(name, entry): (Name, fs::DirEntry)| {
            twinbit_core::interrupt::checkpoint();
            (name, entry.metadata())
        };
        let files: Vec<_> = files.into_par_iter().with_min_len(256).map(look_up).collect();
        files.into_iter().for_each(|(name, metadata)| self.file(name, metadata));
        Ok(())
    }

    fn follow(&mut self, name: Name) {
        match dunce::canonicalize(self.root.join(name.to_path_lossy())) {
            Ok(target) if self.leads_to_excluded(&target) => {}
            Ok(target) if target.is_dir() => self.tree(name, target),
            Ok(target) if is_wanted(&name) => self.file(name, target.metadata()),
            Ok(_) => {}
            Err(error) if is_wanted(&name) => self.file(name, Err(error)),
            Err(_) => self.listing.maybe_offline.push(name),
        }
    }

    /// A link must not bring in what the user has excluded.
    fn leads_to_excluded(&self, target: &Path) -> bool {
        let inside = target.strip_prefix(self.root).map(crate::item::path_to_name);
        inside.is_ok_and(|name| self.exclusions.covers(&name))
    }

    fn file(&mut self, name: Name, metadata: std::io::Result<Metadata>) {
        let listing = &mut self.listing;
        match metadata {
            Err(error) => {
                listing.skipped.push(Skipped::new(&name, error));
                listing.maybe_offline.push(name);
            }
            // Opening a pipe or a device could block for ever.
            Ok(metadata) if !metadata.is_file() => {
                listing.skipped.push(Skipped::new(&name, "it is not a regular file"))
            }
            Ok(metadata) if is_text_name(&name) => {
                listing.text_files.push(SourceFile { name, state: FileState::of(&metadata) });
            }
            Ok(metadata) => {
                let first = identity(&metadata)
                    .map(|id| listing.identities.entry(id).or_insert_with(|| name.clone()));
                match first.filter(|first| **first != name) {
                    Some(first) => drop(listing.aliases.insert(name, first.clone())),
                    None => {
                        listing.images.push(SourceFile { name, state: FileState::of(&metadata) })
                    }
                }
            }
        }
    }
}
