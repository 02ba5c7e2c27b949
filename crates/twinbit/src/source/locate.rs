//! Finds the image that a table's cell names.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use bstr::ByteSlice;
use unicode_normalization::UnicodeNormalization;

use super::walk::identity;
use super::{Exclusions, Listing, Sources};
use crate::item::{Name, path_to_name};
use crate::{Error, Result};

pub(super) enum Location {
    /// A position in the listing's images.
    Listed(usize),
    /// The user does not want it indexed.
    Excluded,
    /// Why it is not in the listing, and the best name to report it by.
    Absent(Name, &'static str),
}

impl Location {
    pub fn is_present(&self) -> bool {
        !matches!(self, Self::Absent(..))
    }
}

/// The file that each of a table's `cells` names, for a table that belongs to no collection. Its
/// folder is searched only if some path does not work as it is.
pub(crate) fn files_of(table: &Path, cells: &[Option<&str>]) -> Result<Vec<Option<PathBuf>>> {
    let table = std::path::absolute(table).map_err(Error::io(table))?;
    let root = table.parent().unwrap_or(&table);
    let root = &dunce::canonicalize(root).map_err(Error::io(root))?;
    let as_written = |cell: &Option<&str>| Some(root.join((*cell)?.replace('\\', "/")));
    let mut files: Vec<_> = cells.iter().map(as_written).collect();
    if files.iter().flatten().all(|file| file.exists()) {
        return Ok(files);
    }
    let exclusions = &Exclusions::new(&[])?;
    let listing = &Listing::of(root, exclusions)?;
    let sources = Sources { root, listing, exclusions, former_names: &Default::default() };
    let locator = Locator { sources, table_folder: root, folded: OnceCell::new() };
    for (file, location) in files.iter_mut().zip(locator.locate_all(cells)) {
        if let Some(Location::Listed(position)) = location {
            *file = Some(root.join(listing.images[position].name.to_path_lossy()));
        }
    }
    Ok(files)
}

pub(super) struct Locator<'a> {
    pub sources: Sources<'a>,
    pub table_folder: &'a Path,
    /// By lower-case name; `None` where two images share one.
    pub folded: OnceCell<HashMap<String, Option<usize>>>,
}

impl Locator<'_> {
    /// Where each of a table's `cells` leads. Their folders are guessed only if no path works as it
    /// is, since a deleted `IMG_1.jpg` must not pass its captions to a namesake.
    pub fn locate_all(&self, cells: &[Option<&str>]) -> Vec<Option<Location>> {
        let mut locations: Vec<_> = cells.iter().map(|cell| Some(self.locate((*cell)?))).collect();
        if locations.iter().flatten().any(Location::is_present) || cells.iter().all(Option::is_none)
        {
            return locations;
        }
        let endings = Endings::new(self.sources);
        let guesses: Vec<_> = cells.iter().map(|cell| endings.locate((*cell)?)).collect();
        // An image that no guess finds may be an excluded one, whose captions must stay out.
        let may_be_excluded = !self.sources.exclusions.is_empty()
            && guesses.iter().flatten().any(Location::is_present);
        for (location, guess) in locations.iter_mut().zip(guesses) {
            if let Some(location) = location.as_mut().filter(|_| guess.is_some() || may_be_excluded)
            {
                *location = guess.unwrap_or(Location::Excluded);
            }
        }
        locations
    }

    fn locate(&self, cell: &str) -> Location {
        let portable = cell.replace('\\', "/");
        let path = clean(&self.table_folder.join(&portable));
        let name = self.name_of(&path);
        // A backslash may be part of a name, and a table kept elsewhere may count from the folder.
        let other_readings = [self.table_folder.join(cell), self.sources.root.join(&portable)];
        let listed = |name: Option<Name>| self.sources.listing.position(&name?);
        if let Some(position) = listed(name.clone()).or_else(|| self.by_identity(&path)) {
            return Location::Listed(position);
        }
        let is_excluded = |name: &Name| self.sources.exclusions.leaves_out(name);
        if path.exists() {
            return match name {
                Some(name) if is_excluded(&name) => Location::Excluded,
                Some(name) => {
                    Location::Absent(name, "the table names it, but it is not an image file")
                }
                None => Location::Absent(
                    cell.into(),
                    "the table names it, but it is outside the folder",
                ),
            };
        }
        let names: Vec<Name> = name
            .into_iter()
            .chain(other_readings.iter().filter_map(|path| self.name_of(&clean(path))))
            .collect();
        let found = names.iter().find_map(|name| self.sources.listing.position(name));
        let moved = || names.iter().find_map(|name| self.sources.former_names.get(name).copied());
        match found
            .or_else(moved)
            .or_else(|| names.iter().find_map(|name| self.ignoring_case(name)))
        {
            Some(position) => Location::Listed(position),
            None if names.iter().any(is_excluded) => Location::Excluded,
            None => {
                let name = names.into_iter().next().unwrap_or(cell.into());
                Location::Absent(name, "the table names it, but there is no such file")
            }
        }
    }

    fn name_of(&self, path: &Path) -> Option<Name> {
        path.strip_prefix(self.sources.root).ok().map(path_to_name)
    }

    /// The image may be listed under another of its paths.
    fn by_identity(&self, path: &Path) -> Option<usize> {
        self.sources
            .listing
            .position(self.sources.listing.identities.get(&identity(&path.metadata().ok()?)?)?)
    }

    /// Tables made on Windows or macOS can differ from the files in case, and in how accents are coded.
    fn ignoring_case(&self, name: &[u8]) -> Option<usize> {
        let fold = |name: &[u8]| name.to_str_lossy().to_lowercase().nfc().collect::<String>();
        let folded = self.folded.get_or_init(|| {
            let mut folded = HashMap::new();
            for (position, name) in self.sources.listing.all_names() {
                folded
                    .entry(fold(name))
                    .and_modify(|twice| *twice = None)
                    .or_insert(Some(position));
            }
            folded
        });
        *folded.get(&fold(name))?
    }
}

/// Finds images by how their paths end, for a table that leaves out their folders or
/// extensions, or is kept apart from them. `None` stands where two paths end alike.
struct Endings(HashMap<Name, Option<usize>>);

impl Endings {
    fn new(Sources { root, listing, former_names, .. }: Sources) -> Self {
        let top = path_to_name(root.file_name().unwrap_or_default().as_ref());
        let former = former_names.iter().map(|(name, &position)| (position, &name[..]));
        let mut endings = HashMap::new();
        for (position, name) in listing.all_names().chain(former) {
            let path = [b"/", &top[..], b"/", name].concat();
            let stem = path.rsplit_once_str(".").map_or(&path[..], |(stem, _)| stem);
            let paths = [&path[..], stem].into_iter();
            for ending in paths.flat_map(|x| x.find_iter("/").map(|slash| &x[slash + 1..])) {
                let owner = endings.entry(ending.into()).or_insert(Some(position));
                *owner = owner.filter(|&owner| owner == position);
            }
        }
        Self(endings)
    }

    fn locate(&self, cell: &str) -> Option<Location> {
        Some(match self.0.get(cell.replace('\\', "/").trim_start_matches("./").as_bytes())? {
            Some(position) => Location::Listed(*position),
            None => Location::Absent(
                cell.into(),
                "the table names it, but several files could be meant",
            ),
        })
    }
}

/// An absolute path without `.` and `..`.
fn clean(path: &Path) -> PathBuf {
    let mut cleaned = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(cleaned.pop()),
            other => cleaned.push(other),
        }
    }
    cleaned
}
