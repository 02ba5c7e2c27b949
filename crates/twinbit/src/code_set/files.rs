//! Keeps a set's code files in step with the items.
//!
//! A large set has *main* files and *recent* ones. A few new items rewrite only the recent files,
//! and the codes of a few removed items stay in the main ones, where searches pass over them.

use serde_bytes::ByteBuf;
use twinbit_core::{Progress, Task, Unit, resume};
use twinbit_hash::model::ModelFile;
use twinbit_hash::{Hasher, model};
use twinbit_index::{Codes, Index};

use super::open_codes;
use crate::item::{ItemId, ids_after};
use crate::store::{CodeSetRecord, Journal, Store, damaged, digest};
use crate::{Error, Result, View};

/// Main files with fewer codes than this are rewritten for every change.
const LARGE: u64 = 16_384;
/// Larger ones are rewritten once there is a recent code for every so many of theirs...
const MAIN_PER_RECENT: u64 = 4;
/// ...or a removed item for every so many.
const MAIN_PER_REMOVED: u64 = 64;
/// Vectors are read and encoded this many at a time.
pub(crate) const CHUNK: usize = 4096;

/// Adds the codes of new items, drops those of removed ones, and rebuilds damaged files.
pub(super) fn extend(store: &Store, record: CodeSetRecord, progress: &dyn Progress) -> Result<()> {
    let open =
        |edition: Option<u32>| View::ALL.map(|view| open_codes(store, &record, edition?, view));
    let length = |files: &[Option<Index>; 2]| -> Option<u64> {
        files.iter().map(|index| Some(index.as_ref()?.len() as u64)).sum()
    };
    let (main, recent) = (open(Some(record.edition)), open(record.recent_edition));
    let ids = store.ids(View::Image)? | store.ids(View::Text)?;
    let in_main = ids.rank(record.main_through);
    let later = ids.len() - in_main;
    let main_stays = length(&main).is_some_and(|length| {
        let allowance = if length < LARGE { 0 } else { length };
        later <= allowance / MAIN_PER_RECENT
            && length.abs_diff(in_main) <= allowance / MAIN_PER_REMOVED
    });
    let recent_stays = store.last_id()? <= record.coded_through
        && record.recent_edition.map_or(Some(0), |_| length(&recent)) == Some(later);
    if main_stays && recent_stays {
        return Ok(());
    }
    // A damaged trained model must not stop updates. A search with it says what is wrong.
    let Ok(ModelFile { model, .. }) = model::from_bytes(&store.model(&record.name)?) else {
        return Ok(());
    };
    store.put_code_set(&if main_stays {
        let edition = write(store, &record, &*model, recent, record.main_through, progress)?;
        CodeSetRecord { recent_edition: Some(edition), coded_through: store.last_id()?, ..record }
    } else {
        rewrite_main(store, record, &*model, main, progress)?
    })
}

/// Writes main files that cover every item, and returns the record that would make them current.
pub(super) fn rewrite_main(
    store: &Store,
    record: CodeSetRecord,
    hasher: &dyn Hasher,
    earlier: [Option<Index>; 2],
    progress: &dyn Progress,
) -> Result<CodeSetRecord> {
    let (edition, last) = (write(store, &record, hasher, earlier, 0, progress)?, store.last_id()?);
    Ok(CodeSetRecord {
        edition,
        main_through: last,
        coded_through: last,
        recent_edition: None,
        ..record
    })
}

/// Writes the codes of the items above `after` as a new edition, taking over those in `earlier`.
fn write(
    store: &Store,
    record: &CodeSetRecord,
    hasher: &dyn Hasher,
    earlier: [Option<Index>; 2],
    after: ItemId,
    progress: &dyn Progress,
) -> Result<u32> {
    let editions = store.code_sets()?.into_iter().flat_map(|set| set.editions());
    let edition = editions.max().unwrap_or(0).wrapping_add(1);
    for (view, earlier) in View::ALL.into_iter().zip(earlier) {
        let mut index = earlier.map_or_else(|| Index::new(hasher.bits()), Ok)?;
        let ids = store.ids(view)?;
        index.retain(|id| ids.contains(id))?;
        let new: Vec<ItemId> = ids_after(ids, index.last_id().unwrap_or(after)).iter().collect();
        let task =
            (new.len() > CHUNK).then(|| Task::begin(progress, "Encoding", new.len(), Unit::Items));
        let journal = Journal::new(&store.folder, (record.fingerprint, view.number()), progress);
        for chunk in new.chunks(CHUNK) {
            let codes = resume::step(&journal, &digest(chunk).to_string(), || {
                Ok::<_, Error>(ByteBuf::from(codes_of(store, hasher, view, chunk)?.into_bytes()))
            })?;
            index.add_with_ids(&Codes::borrowed(&codes, hasher.bits())?, chunk)?;
            task.iter().for_each(|task| task.advance(chunk.len()));
        }
        index.save(&store.code_file(edition, view), record.fingerprint)?;
    }
    Ok(edition)
}

/// A code for each of `ids`: that of its vector, or the one that stands in place of its vector.
pub(crate) fn codes_of(
    store: &Store,
    hasher: &dyn Hasher,
    view: View,
    ids: &[ItemId],
) -> Result<Codes> {
    let (with_vectors, vectors) = store.vectors(ids, hasher.widths()[view.number()])?;
    let encoded = hasher.encode(view.number(), vectors.rows())?;
    let mut encoded = with_vectors.iter().zip(encoded.iter()).peekable();
    store.batch(|| {
        let mut bytes = Vec::new();
        for id in ids {
            match encoded.next_if(|(encoded, _)| *encoded == id) {
                Some((_, code)) => bytes.extend(code),
                None => bytes.extend(store.bare_code(*id)?.ok_or_else(damaged)?),
            }
        }
        Ok(Codes::new(bytes, hasher.bits())?)
    })
}
