//! Fits the sets that a collection keeps by itself, whenever they are due.

use twinbit_core::{Matrix, Progress};
use twinbit_embed::Embedder;
use twinbit_hash::additive::{Additive, AdditiveModel, MAX_TRAINING_ROWS};
use twinbit_hash::scmh::{self, Scmh};
use twinbit_hash::{DEFAULT_SEED, Hasher, Training, model};
use xxhash_rust::xxh3::xxh3_64;

use super::{CROSS_SET, DEFAULT_SET, MAX_UNCODED, files, has_sound_model};
use crate::item::ids_after;
use crate::learn::{ExtraTexts, digest_of, stored_dataset};
use crate::store::{CodeSetRecord, Journal, Settings, Store};
use crate::{Error, Result, View};

/// The default set is fitted again once a view has gained this share of new items. Geometric steps
/// keep the total cost of refitting in proportion to the collection.
const REFIT_GROWTH: f64 = 0.25;
/// Fewer pairs teach nothing about what words look like.
const MIN_LINKS: u64 = 8;
const CROSS_BITS: usize = 128;

impl Settings {
    pub(crate) fn default_bits(&self) -> usize {
        self.bits.unwrap_or(Additive::default().bits)
    }
}

/// The caller must hold the writer's lock.
pub(crate) fn maintain(store: &Store, progress: &dyn Progress) -> Result<()> {
    let Some(widths) = store.widths()? else { return Ok(()) };
    let settings = store.settings()?;
    if settings.is_classic() {
        fit_cross_set(store, progress)?;
    }
    // Codes without vectors cannot be made again, so their model has to stay.
    if !store.has_bare_codes()?
        && (has_other_length(store, &settings)? || needs_fitting(store, DEFAULT_SET, MAX_UNCODED)?)
    {
        install_default(store, &settings, &training_samples(store, widths)?, progress)?;
    }
    for record in store.code_sets()? {
        files::extend(store, record, progress)?;
    }
    store.delete_stale_files()
}

/// Stored vectors of each view to fit the default set on.
pub(crate) fn training_samples(store: &Store, widths: [usize; 2]) -> Result<[Matrix; 2]> {
    let sample = |view: View| {
        let ids = fastrand::Rng::with_seed(DEFAULT_SEED)
            .choose_multiple(store.ids(view)?, MAX_TRAINING_ROWS);
        store.vectors(&ids, widths[view.number()]).map(|(_, vectors)| vectors)
    };
    Ok([sample(View::Image)?, sample(View::Text)?])
}

pub(crate) fn fit_default(
    settings: &Settings,
    samples: &[Matrix; 2],
    progress: &dyn Progress,
) -> Result<AdditiveModel> {
    let additive = Additive { bits: settings.default_bits(), ..Additive::default() };
    Ok(additive.fit(&samples.each_ref().map(Matrix::rows), progress)?)
}

/// Fits the default set afresh, and [installs](install) it.
pub(crate) fn install_default(
    store: &Store,
    settings: &Settings,
    samples: &[Matrix; 2],
    progress: &dyn Progress,
) -> Result<()> {
    let rows = samples.each_ref().map(|rows| bytemuck::cast_slice::<_, u32>(rows.values()));
    let journal = Journal::new(&store.folder, (settings.default_bits(), rows), progress);
    install(store, DEFAULT_SET, &fit_default(settings, samples, &journal)?, progress)
}

/// Refuses a code length that no set can have.
pub(crate) fn check_bits(bits: Option<usize>) -> Result<()> {
    bits.map_or(Ok(()), |bits| Ok(twinbit_index::Codes::new(Vec::new(), bits).map(drop)?))
}

/// Refuses `settings` that call for new codes where there are no vectors to make them from.
pub(crate) fn check_refit(store: &Store, settings: &Settings) -> Result<()> {
    if has_other_length(store, settings)? && store.has_bare_codes()? {
        return Err(Error::NeedsVectors("another code length"));
    }
    Ok(())
}

fn has_other_length(store: &Store, settings: &Settings) -> Result<bool> {
    let has_items = store.last_id()? > 0;
    Ok(has_items
        && store.code_set(DEFAULT_SET)?.is_some_and(|set| set.bits != settings.default_bits()))
}

/// Learns from the links how to translate one view into the other.
fn fit_cross_set(store: &Store, progress: &dyn Progress) -> Result<()> {
    if store.link_count()? < MIN_LINKS || !needs_fitting(store, CROSS_SET, 0)? {
        return Ok(());
    }
    let data = stored_dataset(store, ExtraTexts::Words, usize::MAX, |words| {
        Ok(crate::classic::load(store, &store.settings()?)?.texts(words)?.vectors)
    })?;
    let views: Vec<_> = data.views.iter().map(|view| &*view.rows).collect();
    let settings = Scmh { bits: CROSS_BITS, hash: scmh::Hash::Additive, ..Scmh::default() };
    let journal = Journal::new(&store.folder, (CROSS_SET, digest_of(&data)?), progress);
    match settings.fit(Training { views: &views, labels: None, groups: None }, &journal) {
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
    let Some(record) = record.clone().filter(|record| has_sound_model(store, record)) else {
        return Ok(record.is_some() || counts.iter().any(|&count| count > small));
    };
    for (view, count) in View::ALL.into_iter().zip(counts) {
        let new = ids_after(store.ids(view)?, record.fitted_through).len();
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
        main_through: 0,
        recent_edition: None,
    };
    let record = files::rewrite_main(store, record, hasher, [None, None], progress)?;
    store.write(|| store.put_code_set(&record).and_then(|()| store.put_model(name, &bytes)))
}
