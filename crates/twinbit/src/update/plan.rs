//! Compares the folder with the collection, and decides what to embed, move, hide and remove.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use bstr::ByteSlice;
use rayon::prelude::*;
use twinbit_core::{Progress, Task, Unit};
use xxhash_rust::xxh3::xxh3_128;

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
    outdated_failures: Vec<Name>,
    report: Report,
}

impl<'a> Plan<'a> {
    pub fn new(
        root: &Path,
        store: Option<&Store>,
        listing: &'a Listing,
        annotations: &'a Annotations,
        exclusions: &Exclusions,
        pruning: Pruning,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let known =
            |view| store.map(|store| store.items(view)).transpose().map(Option::unwrap_or_default);
        let mut plan = Self::default();
        let mut gone = plan.compare_images(listing, known(View::Image)?, store)?;
        plan.recognize_content(root, &mut gone, progress);

        let offline: HashSet<&[u8]> = listing.maybe_offline.iter().map(Vec::as_slice).collect();
        let may_be_offline = |name: &[u8]| {
            let mut folders = name.find_iter("/").map(|slash| &name[..slash]);
            listing.images.is_empty()
                || offline.contains(name)
                || folders.any(|folder| offline.contains(folder))
        };
        for (name, item) in gone {
            let remove = match pruning {
                Pruning::Never => false,
                Pruning::UnlessOffline => exclusions.covers(&name) || !may_be_offline(&name),
                Pruning::All => true,
            };
            plan.retire(item, remove);
            *(if remove { &mut plan.report.removed } else { &mut plan.report.missing }) += 1;
        }

        // The captions of missing images may come back with them.
        let remove_texts = pruning != Pruning::Never && plan.report.missing == 0;
        let known_texts = known(View::Text)?;
        let is_new = |text: &&str| !known_texts.contains_key(text.as_bytes());
        plan.texts = annotations.texts.iter().map(String::as_str).filter(is_new).collect();
        for (text, &item) in &known_texts {
            if annotations.has_text(text) {
                plan.show(item, true);
            } else {
                plan.retire(item, remove_texts);
                plan.report.texts_removed += usize::from(remove_texts);
            }
        }
        Ok(plan)
    }

    /// Makes every change that needs no embedding.
    pub fn apply(&self, store: &Store) -> Result<Report> {
        self.remove.iter().try_for_each(|&id| store.remove(id))?;
        self.relocate
            .iter()
            .try_for_each(|&(id, file)| store.relocate(id, &file.name, file.state))?;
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
                self.report.unchanged += 1;
            } else {
                self.images.push(PendingImage { file, previous });
            }
        }
        self.outdated_failures = failures.into_keys().collect();
        Ok(known)
    }

    /// Spares the embedding of files that were only touched, moved or renamed.
    fn recognize_content(
        &mut self,
        root: &Path,
        gone: &mut HashMap<Name, KnownItem>,
        progress: &dyn Progress,
    ) {
        let gone_sizes: HashSet<u64> = gone.values().map(|item| item.state.size).collect();
        let is_suspect = |image: &PendingImage| match image.previous {
            Some(item) => item.state.size == image.file.state.size,
            None => gone_sizes.contains(&image.file.state.size),
        };
        let suspects = self.images.iter().filter(|image| is_suspect(image)).count();
        if suspects == 0 {
            return;
        }
        let task = Task::begin(progress, "Comparing files", suspects, Unit::Items);
        let digest = |image: &PendingImage| {
            is_suspect(image).then(|| task.advance(1))?;
            let bytes = twinbit_embed::picture::read(&root.join(image.file.name.to_path_lossy()));
            Some(xxh3_128(&bytes.ok()?))
        };
        let digests: Vec<Option<u128>> = self.images.par_iter().map(digest).collect();

        let mut gone_by_digest: HashMap<u128, Vec<Name>> = HashMap::new();
        for (name, item) in &*gone {
            gone_by_digest.entry(item.digest).or_default().push(name.clone());
        }
        for (image, digest) in std::mem::take(&mut self.images).into_iter().zip(digests) {
            let same = match image.previous {
                Some(item) => Some(item).filter(|item| Some(item.digest) == digest),
                None => {
                    digest.and_then(|digest| gone.remove(&gone_by_digest.get_mut(&digest)?.pop()?))
                }
            };
            let Some(item) = same else {
                self.images.push(image);
                continue;
            };
            self.relocate.push((item.id, image.file));
            *(if image.previous.is_some() {
                &mut self.report.unchanged
            } else {
                &mut self.report.moved
            }) += 1;
        }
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
