//! Code sets: a model, and files of codes for each view.
//!
//! Code files are only ever a shortcut. Items that they do not cover, because an update was
//! interrupted or a file is damaged, are compared with the query one by one.

mod files;
mod maintain;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use twinbit_hash::Hasher;
use twinbit_index::{Codes, Index};
use xxhash_rust::xxh3::xxh3_64;

pub(crate) use self::files::{CHUNK, codes_of};
pub(crate) use self::maintain::{
    check_bits, check_refit, fit_default, install, install_default, maintain, training_samples,
};
use crate::item::ItemId;
use crate::store::{CodeSetRecord, Store};
use crate::{Error, Result, View};

/// The set that answers any query, and that the collection fits by itself.
pub(crate) const DEFAULT_SET: &str = "default";
/// The set that the classic Embedder needs to search one view by the other.
pub(crate) const CROSS_SET: &str = "default-pairs";

/// Whether the collection fits the set of this name by itself.
pub(crate) fn is_automatic(name: &str) -> bool {
    [DEFAULT_SET, CROSS_SET].contains(&name)
}

/// A view of at most this many items is too small to learn codes from, and needs none.
pub(crate) const MAX_UNCODED: u64 = 1000;

pub(crate) struct CodeSet {
    pub record: CodeSetRecord,
    pub model: Box<dyn Hasher>,
    indexes: [OnceLock<Option<Vec<Index>>>; 2],
}

impl CodeSet {
    /// The main and the recent codes of `view`, unless a file is missing or damaged.
    pub fn indexes(&self, store: &Store, view: View) -> Option<&[Index]> {
        let open = |edition| open_codes(store, &self.record, edition, view);
        let slot = &self.indexes[view.number()];
        // Not `get_or_init`: it would block a thread that the parallel checksums may need.
        if slot.get().is_none() {
            let _ = slot.set(self.record.editions().map(open).collect());
        }
        slot.wait().as_deref()
    }

    /// The codes of the rising `ids`, from the files as far as those have them.
    pub fn codes(&self, store: &Store, view: View, ids: &[ItemId]) -> Result<Codes> {
        let (mut bytes, mut rest) = (Vec::new(), ids);
        let ends = [self.record.main_through, self.record.coded_through];
        for (index, end) in self.indexes(store, view).unwrap_or_default().iter().zip(ends) {
            let covered;
            (covered, rest) = rest.split_at(rest.partition_point(|&id| id <= end));
            bytes.extend(index.codes(covered)?.into_bytes());
        }
        if !rest.is_empty() {
            bytes.extend(codes_of(store, &*self.model, view, rest)?.into_bytes());
        }
        Ok(Codes::new(bytes, self.record.bits)?)
    }
}

fn open_codes(store: &Store, record: &CodeSetRecord, edition: u32, view: View) -> Option<Index> {
    let (index, fingerprint) = Index::open(&store.code_file(edition, view)).ok()?;
    (fingerprint == record.fingerprint && index.verify().is_ok()).then_some(index)
}

/// Whether the stored model is the one that the set was made with.
pub(crate) fn has_sound_model(store: &Store, record: &CodeSetRecord) -> bool {
    store.model(&record.name).is_ok_and(|bytes| xxh3_64(&bytes) == record.fingerprint)
}

/// Whether every code file of the set is there, whole and made by its model.
pub(crate) fn has_sound_files(store: &Store, record: &CodeSetRecord) -> bool {
    let opens =
        |edition| View::ALL.iter().all(|&x| open_codes(store, record, edition, x).is_some());
    record.editions().all(opens)
}

/// Fails unless there is a set of this name.
pub(crate) fn require(store: &Store, name: &str) -> Result<()> {
    store.code_set(name)?.map(drop).ok_or_else(|| Error::UnknownSet(name.into()))
}

/// The sets that searches have loaded, by name.
#[derive(Default)]
pub(crate) struct Cache(Mutex<HashMap<String, Arc<CodeSet>>>);

impl Cache {
    /// Whether any state of the set `name` has been loaded.
    pub fn has(&self, name: &str) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).contains_key(name)
    }

    /// The set `name` as `store` has it now.
    pub fn get(&self, store: &Store, name: &str) -> Result<Option<Arc<CodeSet>>> {
        let Some(record) = store.code_set(name)? else { return Ok(None) };
        let mut sets = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if sets.get(name).is_none_or(|set| set.record != record) {
            let model = twinbit_hash::model::from_bytes(&store.model(name)?)?.model;
            sets.insert(
                name.into(),
                Arc::new(CodeSet { record, model, indexes: Default::default() }),
            );
        }
        Ok(sets.get(name).cloned())
    }
}
