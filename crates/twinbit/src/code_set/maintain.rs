//! Fits the default set, and keeps every set's code files in step with the items.

use twinbit_core::{Matrix, Progress, Task, Unit};
use twinbit_hash::additive::{Additive, MAX_TRAINING_ROWS};
use twinbit_hash::model::ModelFile;
use twinbit_hash::{DEFAULT_SEED, Hasher, model};
use twinbit_index::Index;
use xxhash_rust::xxh3::xxh3_64;

use super::{CROSS_SET, DEFAULT_SET, MAX_UNCODED, open_codes};

use crate::item::ItemId;
use crate::learn::{ExtraTexts, stored_dataset};
use crate::store::{CodeSetRecord, Store};
use crate::{Result, View};
use twinbit_embed::Embedder;
use twinbit_hash::Training;
use twinbit_hash::scmh::{self, Scmh};

/// The default set is fitted again once a view has gained this share of new items. Geometric steps
/// keep the total cost of refitting in proportion to the collection.
const REFIT_GROWTH: f64 = 0.25;
/// Fewer pairs teach nothing about what words look like.
const MIN_LINKS: u64 = 8;
const CROSS_BITS: usize = 128;
/// Vectors are read and encoded this many at a time.
const CHUNK: usize = 4096;

/// The caller must hold the writer's lock.
pub(crate) fn maintain(store: &Store, progress: &dyn Progress) -> Result<()> {
    let Some(widths) = store.widths()? else { return Ok(()) };
    if store.settings()?.is_classic() {
        fit_cross_set(store, progress)?;
    }
    if needs_fitting(store, DEFAULT_SET, MAX_UNCODED)? {
        let sample = |view: View| {
            let ids = fastrand::Rng::with_seed(DEFAULT_SEED)
                .choose_multiple(store.ids(view)?, MAX_TRAINING_ROWS);
            Ok(store.vectors(&ids, widths[view.number()])?.1)
        };
        let samples = View::ALL.into_iter().map(sample).collect::<Result<Vec<Matrix>>>()?;
        let views: Vec<_> = samples.iter().map(Matrix::rows).collect();
        install(store, DEFAULT_SET, &Additive::default().fit(&views, progress)?, progress)?;
    }
    for record in store.code_sets()? {
        extend(store, record, progress)?;
    }
    store.delete_stale_files()
}

/// Learns from the links how to translate one view into the other.
fn fit_cross_set(store: &Store, progress: &dyn Progress) -> Result<()> {
    if store.link_count()? < MIN_LINKS || !needs_fitting(store, CROSS_SET, 0)? {
        return Ok(());
    }
    let data = stored_dataset(store, ExtraTexts::Words, |words| {
        Ok(crate::classic::load(store, &store.settings()?)?.texts(words)?.vectors)
    })?;
    let views: Vec<_> = data.views.iter().map(|view| &*view.rows).collect();
    let settings = Scmh { bits: CROSS_BITS, hash: scmh::Hash::Additive, ..Scmh::default() };
    match settings.fit(Training { views: &views, labels: None, groups: None }, progress) {
        Ok((model, _)) => install(store, CROSS_SET, &model, progress),
        // No caption has a known word. A search says that it needs pairs.
        Err(twinbit_hash::Error::Training(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

/// Whether the automatic set `name` is due, where views of up to `small` items need none.
fn needs_fitting(store: &Store, name: &str, small: u64) -> Result<bool> {
    let counts = [store.count(View::Image)?, store.count(View::Text)?];
    let record = store.code_set(name)?;
    // A damaged default model is simply replaced.
    let intact = |record: &CodeSetRecord| {
        store.model(name).is_ok_and(|bytes| xxh3_64(&bytes) == record.fingerprint)
    };
    let Some(record) = record.clone().filter(intact) else {
        return Ok(record.is_some() || counts.iter().any(|&count| count > small));
    };
    for (view, count) in View::ALL.into_iter().zip(counts) {
        let new = store.ids_after(view, record.fitted_through)?.len() as u64;
        if new as f64 > REFIT_GROWTH * (count - new).max(small) as f64 {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Encodes every item with `hasher`, then swaps the model and its codes in with one commit.
pub(crate) fn install(
    store: &Store,
    name: &str,
    hasher: &dyn Hasher,
    progress: &dyn Progress,
) -> Result<()> {
    let bytes = model::to_bytes(hasher, &View::ALL.map(View::name));
    let record = CodeSetRecord {
        name: name.into(),
        method: hasher.method().into(),
        bits: hasher.bits(),
        fingerprint: xxh3_64(&bytes),
        fitted_through: store.last_id()?,
        coded_through: 0,
        edition: 0,
    };
    let record = write_edition(store, record, hasher, [None, None], progress)?;
    store.write(|| store.put_code_set(&record).and_then(|()| store.put_model(name, &bytes)))
}

/// Adds the codes of new items, drops those of removed ones, and rebuilds damaged files.
fn extend(store: &Store, record: CodeSetRecord, progress: &dyn Progress) -> Result<()> {
    let indexes = View::ALL.map(|view| open_codes(store, &record, view));
    let mut is_current = store.last_id()? <= record.coded_through;
    for (view, index) in View::ALL.into_iter().zip(&indexes) {
        is_current &= index.as_ref().map(|index| index.len() as u64) == Some(store.count(view)?);
    }
    if is_current {
        return Ok(());
    }
    // A damaged trained model must not stop updates. A search with it says what is wrong.
    let Ok(ModelFile { model: hasher, .. }) = model::from_bytes(&store.model(&record.name)?) else {
        return Ok(());
    };
    store.put_code_set(&write_edition(store, record, &*hasher, indexes, progress)?)
}

/// Writes complete code files under new names, and returns the record that would make them current.
fn write_edition(
    store: &Store,
    record: CodeSetRecord,
    hasher: &dyn Hasher,
    earlier: [Option<Index>; 2],
    progress: &dyn Progress,
) -> Result<CodeSetRecord> {
    let edition =
        store.code_sets()?.iter().map(|set| set.edition).max().unwrap_or(0).wrapping_add(1);
    for (view, earlier) in View::ALL.into_iter().zip(earlier) {
        let mut index = earlier.map_or_else(|| Index::new(hasher.bits()), Ok)?;
        let ids = store.ids(view)?;
        index.retain(|id| ids.contains(id))?;
        let new: Vec<ItemId> = ids.iter().filter(|&id| Some(id) > index.last_id()).collect();
        let task =
            (new.len() > CHUNK).then(|| Task::begin(progress, "Encoding", new.len(), Unit::Items));
        for chunk in new.chunks(CHUNK) {
            let (ids, vectors) = store.vectors(chunk, hasher.widths()[view.number()])?;
            index.add_with_ids(&hasher.encode(view.number(), vectors.rows())?, &ids)?;
            task.iter().for_each(|task| task.advance(chunk.len()));
        }
        index.save(&store.code_file(edition, view), record.fingerprint)?;
    }
    Ok(CodeSetRecord { edition, coded_through: store.last_id()?, ..record })
}
