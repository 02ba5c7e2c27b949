//! Compares the folder with the collection, and decides what to embed, move, hide and remove.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use bstr::ByteSlice;
use rayon::prelude::*;
use twinbit_core::{Progress, Task, Unit};
use xxhash_rust::xxh3::xxh3_128;

use super::recognize::ByContent;
use super::{Report, Skipped};
use crate::item::{ItemId, Name};
use crate::source::{Annotations, Exclusions, Listing, SourceFile};
use crate::store::{KnownItem, Store};
use crate::{Result, View};

/// Which items are removed once their source is gone. The others are hidden.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pruning {
    Never,
    UnlessOffline,
    All,
}

pub(super) struct PendingImage<'a> {
    pub file: &'a SourceFile,
    /// What the collection holds under this name.
    pub previous: Option<KnownItem>,
}

#[derive(Default)]
pub(super) struct Plan<'a> {
    /// To be embedded.
    pub images: Vec<PendingImage<'a>>,
    pub texts: Vec<&'a str>,
    relocate: Vec<(ItemId, &'a SourceFile)>,
    set_hidden: Vec<(ItemId, bool)>,
    remove: Vec<ItemId>,
    /// The images that stay, each with its digest and its name from now on.
    staying: Vec<(u128, &'a Name, ItemId)>,
    /// Images to be removed, each with a staying one of the same content.
    merge: Vec<(ItemId, ItemId)>,
    /// The old and new names of the images that moved since the last update.
    moves: HashMap<Name, Name>,
    outdated_failures: Vec<Name>,
    pub report: Report,
}

fn known(store: Option<&Store>, view: View) -> Result<HashMap<Name, KnownItem>> {
    store.map(|store| store.own_items(view)).transpose().map(Option::unwrap_or_default)
}

/// An imported item stands for the file or text of its name, which is then not embedded.
fn is_imported(store: Option<&Store>, view: View, name: &[u8]) -> Result<bool> {
    store.map_or(Ok(false), |store| Ok(store.imported(view, name)?.is_some()))
}

impl<'a> Plan<'a> {
    /// Plans the images. [`Plan::add_texts`] completes it.
    pub fn new(
        root: &Path,
        store: Option<&Store>,
        listing: &'a Listing,
        exclusions: &Exclusions,
        pruning: Pruning,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let mut plan = Self::default();
        let mut compare = || plan.compare_images(listing, known(store, View::Image)?, store);
        let mut gone = if let Some(store) = store { store.read(compare) } else { compare() }?;
        plan.recognize_content(root, &mut gone, progress);

        let offline: HashSet<&[u8]> = listing.maybe_offline.iter().map(Vec::as_slice).collect();
        let may_be_offline = |name: &[u8]| {
            let mut folders = name.find_iter("/").map(|slash| &name[..slash]);
            listing.images.is_empty()
                || offline.contains(name)
                || folders.any(|folder| offline.contains(folder))
        };
        let copies = plan.copies_of(&gone);
        for (name, item) in gone {
            let is_excluded = exclusions.covers(&name);
            let remove = match pruning {
                Pruning::Never => false,
                Pruning::UnlessOffline => is_excluded || !may_be_offline(&name),
                Pruning::All => true,
            };
            // Copying a file and deleting the original later is a move too.
            match copies.closest(item.digest, &name).filter(|_| remove && !is_excluded) {
                Some((current, heir)) => {
                    plan.merge.push((item.id, heir));
                    plan.moves.insert(name, current);
                }
                None => plan.retire(item, remove),
            }
            *(if remove { &mut plan.report.removed } else { &mut plan.report.missing }) += 1;
        }

        Ok(plan)
    }

    /// The position in `listing` of the image that once had each name, where no image has it now.
    pub fn former_names(
        &self,
        store: Option<&Store>,
        listing: &Listing,
    ) -> Result<BTreeMap<Name, usize>> {
        let earlier = store.map(Store::renames).transpose()?.unwrap_or_default();
        let position = |(former, current): (&Name, &Name)| {
            let position = listing.position(self.moves.get(current).unwrap_or(current))?;
            listing.position(former).is_none().then(|| (former.clone(), position))
        };
        Ok(earlier.iter().chain(&self.moves).filter_map(position).collect())
    }

    pub fn add_texts(
        &mut self,
        store: Option<&Store>,
        annotations: &'a Annotations,
        pruning: Pruning,
    ) -> Result<()> {
        // The captions of missing images may come back with them.
        let remove = match pruning {
            Pruning::UnlessOffline => self.report.missing == 0,
            pruning => pruning == Pruning::All,
        };
        let known = known(store, View::Text)?;
        for text in annotations.texts.iter().filter(|text| !known.contains_key(text.as_bytes())) {
            if !is_imported(store, View::Text, text.as_bytes())? {
                self.texts.push(text);
            }
        }
        for (text, &item) in &known {
            if annotations.has_text(text) {
                self.show(item, true);
            } else {
                self.retire(item, remove);
                self.report.texts_removed += usize::from(remove);
            }
        }
        Ok(())
    }

    /// Gives up what needs an Embedder.
    pub fn skip_embedding(&mut self, reason: &str) {
        let images = self.images.drain(..).map(|image| Skipped::new(&image.file.name, reason));
        self.report.skipped.extend(images);
        self.texts.clear();
    }

    /// The plan for a new Embedder: everything is embedded again, and counts as added.
    pub fn with_everything(self, listing: &'a Listing, annotations: &'a Annotations) -> Self {
        Self {
            images: listing
                .images
                .iter()
                .map(|file| PendingImage { file, previous: None })
                .collect(),
            texts: annotations.texts.iter().map(String::as_str).collect(),
            report: Report {
                removed: self.report.removed,
                texts_removed: self.report.texts_removed,
                ..Report::default()
            },
            ..self
        }
    }

    /// Makes every change that needs no embedding.
    pub fn apply(&self, store: &Store) -> Result<Report> {
        self.remove.iter().try_for_each(|&id| store.remove(id))?;
        self.merge.iter().try_for_each(|&(id, heir)| store.merge(id, heir))?;
        store.relocate(self.relocate.iter().map(|&(id, file)| (id, &file.name[..], file.state)))?;
        store.put_renames(&self.moves)?;
        self.set_hidden.iter().try_for_each(|&(id, hidden)| store.set_hidden(id, hidden))?;
        // Until they are embedded again, or for good if that fails, their vectors are out of date.
        let mut changed = self.images.iter().filter_map(|image| image.previous);
        changed.try_for_each(|item| store.set_hidden(item.id, true))?;
        store.forget_failures(&self.outdated_failures)?;
        Ok(self.report.clone())
    }

    /// Sorts the listed images by size and time alone, and returns the items that have no file.
    fn compare_images(
        &mut self,
        listing: &'a Listing,
        mut known: HashMap<Name, KnownItem>,
        store: Option<&Store>,
    ) -> Result<HashMap<Name, KnownItem>> {
        let mut failures = store.map(Store::failures).transpose()?.unwrap_or_default();
        for file in &listing.images {
            let previous = known.remove(&file.name);
            if let Some(failure) =
                failures.get(&file.name).filter(|failure| failure.state == file.state)
            {
                self.report.skipped.push(Skipped::new(&file.name, &failure.reason));
                failures.remove(&file.name);
            } else if let Some(item) = previous.filter(|item| item.state == file.state) {
                self.show(item, true);
                self.staying.push((item.digest, &file.name, item.id));
                self.report.unchanged += 1;
            } else if !is_imported(store, View::Image, &file.name)? {
                self.images.push(PendingImage { file, previous });
            }
        }
        if let Some(store) = store {
            self.report.unchanged += store.imported_ids(View::Image)?.len() as usize;
        }
        self.outdated_failures = failures.into_keys().collect();
        Ok(known)
    }

    /// Spares the embedding of files that were only touched, moved or renamed, even to a name that
    /// another image had.
    fn recognize_content(
        &mut self,
        root: &Path,
        gone: &mut HashMap<Name, KnownItem>,
        progress: &dyn Progress,
    ) {
        let digests = self.digests_of_suspects(root, gone, progress);
        // The items whose file is gone or holds something else, and the files with new content.
        let (mut displaced, mut unexplained) = (gone.clone(), Vec::new());
        for (image, digest) in std::mem::take(&mut self.images).into_iter().zip(digests) {
            if let Some(item) = image.previous {
                if Some(item.digest) == digest {
                    self.find_again(item, image.file);
                    self.report.unchanged += 1;
                    continue;
                }
                displaced.insert(image.file.name.clone(), item);
            }
            unexplained.push((image, digest));
        }
        let mut displaced: ByContent<_> =
            displaced.into_iter().map(|(name, item)| (item.digest, name, item)).collect();

        let mut overwritten = Vec::new();
        for (image, digest) in unexplained {
            let Some((former, item)) = digest.and_then(|x| displaced.take(x, &image.file.name))
            else {
                self.images.push(image);
                continue;
            };
            overwritten.extend(image.previous.map(|item| (&image.file.name, item.id)));
            gone.remove(&former);
            self.moves.insert(former, image.file.name.clone());
            self.find_again(item, image.file);
            self.report.moved += 1;
        }
        for image in &mut self.images {
            image.previous.take_if(|_| self.moves.contains_key(&image.file.name));
        }
        overwritten.retain(|&(name, _)| !self.moves.contains_key(name));
        self.report.removed += overwritten.len();
        self.remove.extend(overwritten.into_iter().map(|(_, id)| id));
    }

    fn find_again(&mut self, item: KnownItem, file: &'a SourceFile) {
        self.relocate.push((item.id, file));
        self.staying.push((item.digest, &file.name, item.id));
    }

    /// The staying images that have the content of one that is `gone`.
    fn copies_of(&self, gone: &HashMap<Name, KnownItem>) -> ByContent<ItemId> {
        let digests: HashSet<u128> = gone.values().map(|item| item.digest).collect();
        let copies = self.staying.iter().filter(|(digest, ..)| digests.contains(digest));
        copies.map(|&(digest, name, id)| (digest, name.clone(), id)).collect()
    }

    /// The digest of each pending image that has the size of an item without a file.
    fn digests_of_suspects(
        &self,
        root: &Path,
        gone: &HashMap<Name, KnownItem>,
        progress: &dyn Progress,
    ) -> Vec<Option<u128>> {
        let changed = self.images.iter().filter_map(|image| image.previous.as_ref());
        let sizes: HashSet<u64> = gone.values().chain(changed).map(|x| x.state.size).collect();
        let is_suspect = |image: &PendingImage| sizes.contains(&image.file.state.size);
        let suspects = self.images.iter().filter(|image| is_suspect(image)).count();
        if suspects == 0 {
            return vec![None; self.images.len()];
        }
        let task = Task::begin(progress, "Comparing files", suspects, Unit::Items);
        let digest = |image: &PendingImage| {
            is_suspect(image).then(|| task.advance(1))?;
            let bytes = twinbit_embed::picture::read(&root.join(image.file.name.to_path_lossy()));
            Some(xxh3_128(&bytes.ok()?))
        };
        self.images.par_iter().map(digest).collect()
    }

    fn show(&mut self, item: KnownItem, shown: bool) {
        if item.hidden == shown {
            self.set_hidden.push((item.id, !shown));
        }
    }

    fn retire(&mut self, item: KnownItem, remove: bool) {
        if remove { self.remove.push(item.id) } else { self.show(item, false) }
    }
}
