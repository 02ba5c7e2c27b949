//! Texts, links and labels, from a pairs table, from `.txt` files and from folder names.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use bstr::ByteSlice;
use rayon::prelude::*;
use twinbit_formats::pairs::{self, Pair, PairsTable, normalize_label};

use super::locate::{Location, Locator};
use super::{Exclusions, Listing};
use crate::item::Name;
use crate::{Result, Skipped};

/// The largest text file beside an image.
const MAX_CAPTION_FILE_BYTES: u64 = 1 << 20;

/// What annotations are matched against.
#[derive(Clone, Copy)]
pub(crate) struct Sources<'a> {
    pub root: &'a Path,
    pub listing: &'a Listing,
    pub exclusions: &'a Exclusions,
    /// The names that images had before they were moved, with their positions in the listing.
    pub former_names: &'a BTreeMap<Name, usize>,
}

/// What carries a label.
#[derive(Clone, Copy)]
pub(crate) enum Owner {
    /// A position in the listing's images.
    Image(usize),
    /// A position in [`Annotations::texts`].
    Text(usize),
}

#[derive(Default)]
pub(crate) struct Annotations {
    /// Each text once, in the order of first appearance.
    pub texts: Vec<String>,
    /// Positions of an image in the listing and of a text.
    pub links: Vec<(usize, usize)>,
    pub labels: Vec<(Owner, String)>,
    pub skipped: Vec<Skipped>,
    pub notes: Vec<String>,
    /// The table's first image, if the table names images but none that is here.
    pub unrelated_table: Option<String>,
    positions: HashMap<String, usize>,
}

impl Annotations {
    pub fn add_table(
        &mut self,
        table: &Path,
        sources: Sources,
    ) -> Result<(), twinbit_formats::Error> {
        let table_folder = table.parent().unwrap_or(sources.root);
        let locator = Locator { sources, table_folder, folded: Default::default() };
        let (mut first_absent, mut any_present) = (None, false);
        let PairsTable { pairs, notes } = pairs::read(table)?;
        self.notes.extend(notes);
        let cells: Vec<_> = pairs.iter().map(|pair| pair.image.as_deref()).collect();
        let locations = locator.locate_all(&cells);
        for (Pair { image, texts, labels }, location) in pairs.into_iter().zip(locations) {
            any_present |= location.as_ref().is_some_and(Location::is_present);
            let position = match location {
                Some(Location::Listed(position)) => Some(position),
                Some(Location::Excluded) => continue,
                Some(Location::Absent(name, reason)) => {
                    self.skipped.push(Skipped::new(&name, reason));
                    first_absent = first_absent.or(image);
                    None
                }
                None => None,
            };
            let texts = texts.into_iter().map(|text| Owner::Text(self.add_text(text, position)));
            for owner in texts.chain(position.map(Owner::Image)).collect::<Vec<_>>() {
                self.labels.extend(labels.iter().map(|label| (owner, label.clone())));
            }
        }
        self.unrelated_table = first_absent.filter(|_| !any_present);
        Ok(())
    }

    /// Each line of `IMG.txt` or `IMG.jpg.txt` is a caption of `IMG.jpg`.
    pub fn add_text_files(&mut self, Sources { root, listing, former_names, .. }: Sources) {
        let by_stem: HashMap<&[u8], &[u8]> =
            listing.text_files.iter().map(|file| (stem(&file.name), &file.name[..])).collect();
        let beside = |(position, name): (usize, &'_ [u8])| {
            [stem(name), name].map(|stem| by_stem.get(stem).map(|&file| (position, file)))
        };
        let names = listing
            .all_names()
            .chain(former_names.iter().map(|(name, &position)| (position, &name[..])));
        let files: Vec<(usize, &[u8])> = names.flat_map(beside).flatten().collect();
        let read = |&(_, name): &(usize, &[u8])| {
            twinbit_formats::text::read(&root.join(name.to_path_lossy()), MAX_CAPTION_FILE_BYTES)
        };
        let contents: Vec<_> = files.par_iter().map(read).collect();
        for ((position, name), content) in files.into_iter().zip(contents) {
            match content {
                Ok(content) => {
                    for line in
                        content.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty())
                    {
                        self.add_text(line.to_owned(), Some(position));
                    }
                }
                Err(error) => self.skipped.push(Skipped::new(name, error.reason)),
            }
        }
    }

    /// Labels each image with the name of its own folder, unless that is the top one.
    pub fn add_folder_labels(&mut self, listing: &Listing) {
        for (position, name) in listing.all_names() {
            if let Some(folder) = name.rsplit_str("/").nth(1) {
                self.labels.push((Owner::Image(position), normalize_label(&folder.to_str_lossy())));
            }
        }
    }

    pub fn has_text(&self, text: &[u8]) -> bool {
        text.to_str().is_ok_and(|text| self.positions.contains_key(text))
    }

    fn add_text(&mut self, text: String, image: Option<usize>) -> usize {
        let position = *self.positions.entry(text).or_insert_with_key(|text| {
            self.texts.push(text.clone());
            self.texts.len() - 1
        });
        self.links.extend(image.map(|image| (image, position)));
        position
    }
}

fn stem(name: &[u8]) -> &[u8] {
    name.rsplit_once_str(".").map_or(name, |(stem, _)| stem)
}
