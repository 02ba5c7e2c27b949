//! Decides when the classic Embedder is fitted afresh, which means embedding everything again.

use std::path::Path;

use bstr::ByteSlice;
use twinbit_classic::Classic;
use twinbit_core::Progress;

use crate::code_set::is_automatic;
use crate::source::{Annotations, Sources};
use crate::store::{Journal, Settings, Store};
use crate::{Error, Result};

/// A new Embedder, if one is due. `settings` then describe it.
pub(super) fn if_due(
    store: Option<&Store>,
    (remembered, settings): (&Settings, &mut Settings),
    (sources, annotations): (Sources, &Annotations),
    any_missing: bool,
    (store_folder, listing_digest): (&Path, u64),
    progress: &dyn Progress,
) -> Result<Option<Classic>> {
    let counts = [sources.listing.images.len(), annotations.texts.len()].map(|count| count as u64);
    // The same word vectors may have moved.
    let has_other_words = |store| {
        settings.classic.words != remembered.classic.words
            && (remembered.classic.words.is_none()
                || crate::classic::load(store, settings).is_err())
    };
    let is_asked = (settings.classic.sampling, settings.classic.architecture)
        != (remembered.classic.sampling, remembered.classic.architecture)
        || store.is_some_and(has_other_words);
    if let Some(store) = store.filter(|_| remembered.fingerprint.is_some()) {
        // Both would be lost: trained sets, and the vectors of files that cannot be read now.
        let is_costly =
            any_missing || !store.code_sets()?.iter().all(|set| is_automatic(&set.name));
        if is_asked && is_costly {
            return Err(Error::CostlyRefit);
        }
        if !is_asked && (is_costly || !remembered.has_outgrown(counts)) {
            return Ok(None);
        }
    }
    let path = |image: &crate::source::SourceFile| sources.root.join(image.name.to_path_lossy());
    let paths: Vec<_> = sources.listing.images.iter().map(path).collect();
    let texts: Vec<&str> = annotations.texts.iter().map(String::as_str).collect();
    let work = (listing_digest, &texts, format!("{:?}", settings.classic));
    let journal = Journal::new(store_folder, work, progress);
    let embedder = settings.classic.open()?.fit(&paths, &texts, &journal)?;
    settings.fingerprint = Some(twinbit_embed::Embedder::fingerprint(&embedder));
    settings.fitted_on = counts;
    Ok(Some(embedder))
}
