//! Brings a collection up to date with its folder.
//!
//! Everything that can be refused is read first, so that bad input changes nothing. After that,
//! work is committed every few seconds, and a run that is killed resumes where it stopped.

mod embed;
mod options;
mod plan;
mod recognize;
mod refit;
mod report;

use std::collections::{BTreeSet, HashMap};
use std::hash::{Hash, Hasher};
use std::path::Path;

use std::sync::Arc;

use twinbit_core::Progress;
use twinbit_embed::Embedder;
use xxhash_rust::xxh3::Xxh3;

pub use self::options::UpdateOptions;
use self::plan::{Plan, Pruning};
pub use self::report::{Report, Skipped};
use crate::source::{Annotations, Exclusions, Listing, Owner, Sources};
use crate::store::{FileState, Settings, Store, WriterLock};
use crate::{Collection, Error, NO_MODEL, Result, View, code_set};

impl Collection {
    /// Embeds new and changed files, forgets deleted ones, and learns or extends the codes.
    /// Creates the collection if need be.
    pub fn update(&self, options: &UpdateOptions, progress: &dyn Progress) -> Result<Report> {
        let pruning = if options.prune { Pruning::All } else { Pruning::UnlessOffline };
        self.synchronize(options, pruning, progress).map(Option::unwrap_or_default)
    }

    /// As [`update`](Self::update), but only hides what is missing. If no file has changed, it
    /// writes nothing and returns no report.
    pub fn refresh(&self, progress: &dyn Progress) -> Result<Option<Report>> {
        self.synchronize(&UpdateOptions::default(), Pruning::Never, progress)
    }

    fn synchronize(
        &self,
        options: &UpdateOptions,
        pruning: Pruning,
        progress: &dyn Progress,
    ) -> Result<Option<Report>> {
        let store = Store::open(&self.store)?;
        let remembered = store.as_ref().map(Store::settings).transpose()?.unwrap_or_default();
        let mut settings = options.applied_to(&remembered, &self.root)?;
        settings.root = self.root_to_remember();
        self.check_kind(&remembered)?;
        settings.model = Some(self.model_name(&remembered).into());
        settings.classic = self.classic.over(&remembered.classic)?;
        let exclusions = Exclusions::new(&settings.exclude)?;
        let listing = Listing::of(&self.root, &exclusions)?;
        let digest = listing_digest(&self.root, &listing, &settings);

        let mut locked = None;
        if let Some(store) = store {
            if pruning == Pruning::Never && is_current(&store, &settings, &listing, digest)? {
                return Ok(None);
            }
            code_set::check_refit(&store, &settings)?;
            let lock = WriterLock::take(&self.store)?;
            if store.settings()? != remembered {
                return Err(Error::Busy(self.store.clone()));
            }
            locked = Some((store, lock));
        } else {
            WriterLock::probe(&self.store)?;
        }
        let known = locked.as_ref().map(|(store, _)| store);
        let mut plan = Plan::new(&self.root, known, &listing, &exclusions, pruning, progress)?;
        // A store whose folder is gone follows it to a new place, but only if most images are there.
        let Report { unchanged, moved, removed, missing, .. } = plan.report;
        if let Some(root) = remembered.root.clone().filter(|root| *root != self.root)
            && removed + missing > unchanged + moved
        {
            return Err(Error::OtherFolder { store: self.store.clone(), root });
        }
        let former_names = plan.former_names(known, &listing)?;
        let sources = Sources {
            root: &self.root,
            listing: &listing,
            exclusions: &exclusions,
            former_names: &former_names,
        };
        let annotations = self.read_annotations(&settings, options, sources)?;
        // What the user has just excluded must not wait for missing images to come back.
        let excludes_more = settings.exclude.iter().any(|x| !remembered.exclude.contains(x));
        plan.add_texts(known, &annotations, if excludes_more { Pruning::All } else { pruning })?;

        let has_no_model = settings.has_imports && settings.model.as_deref() == Some(NO_MODEL);
        if has_no_model {
            plan.skip_embedding(
                "the imported vectors do not name it, and there is no model to embed it",
            );
        }
        let mut refitted = None;
        if settings.is_classic() {
            let missing = plan.report.missing > 0;
            refitted = refit::if_due(
                known,
                (&remembered, &mut settings),
                (sources, &annotations),
                missing,
                (&self.store, digest),
                progress,
            )?
            .map(Arc::new);
        }
        if refitted.is_some() {
            plan = plan.with_everything(&listing, &annotations);
        }
        let has_work = !plan.images.is_empty() || !plan.texts.is_empty();
        let embedder: Option<Arc<dyn Embedder>> = match &refitted {
            Some(embedder) => Some(embedder.clone()),
            None if has_work || (self.model.is_some() && !has_no_model) => {
                let settings = Settings { model: remembered.model.clone(), ..settings.clone() };
                Some(self.embedder(known, &settings, progress)?)
            }
            None => None,
        };
        let mut widths = None;
        if let Some(embedder) = embedder.as_ref().filter(|_| has_work) {
            let made = embed::load_towers(&**embedder, &plan, settings.is_classic())?;
            let imported = known.filter(|_| settings.has_imports).map(Store::widths).transpose()?;
            if let Some([expected, _]) = imported.flatten().filter(|&stored| stored != made) {
                let model = self.model_name(&settings).into();
                return Err(Error::ModelWidth { model, found: made[0], expected });
            }
            widths = Some(made);
            settings.fingerprint = Some(embedder.fingerprint());
        }

        let (store, _lock) = match locked {
            Some(locked) => locked,
            None => {
                let lock = WriterLock::take(&self.store)?;
                (
                    Store::create(
                        &self.store,
                        &Settings { fingerprint: None, ..settings.clone() },
                        &lock,
                    )?,
                    lock,
                )
            }
        };
        let mut report = store.write(|| {
            store.save_settings(&settings)?;
            store.set_listing_digest(None)?;
            widths.into_iter().try_for_each(|widths| store.set_widths(widths))?;
            let report = plan.apply(&store)?;
            refitted
                .iter()
                .try_for_each(|embedder| store.replace_embedder(&embedder.to_bytes()))?;
            Ok(report)
        })?;
        let mut all_read = true;
        if let Some(embedder) = &embedder {
            all_read = embed::images(
                &self.root,
                &store,
                &**embedder,
                &plan.images,
                &mut report,
                progress,
            )?;
            embed::texts(&store, &**embedder, &plan.texts, &mut report, progress)?;
        }
        store.write(|| save_annotations(&store, &listing, &annotations))?;
        code_set::maintain(&store, progress)?;
        store.set_listing_digest(all_read.then_some(digest))?;

        report.skipped.extend(listing.skipped.iter().chain(&annotations.skipped).cloned());
        report.skipped.sort_by(|a, b| a.path.cmp(&b.path));
        report.skipped.dedup_by(|a, b| a.path == b.path);
        report.notes = annotations.notes;
        Ok(Some(report))
    }

    fn read_annotations(
        &self,
        settings: &Settings,
        options: &UpdateOptions,
        sources: Sources,
    ) -> Result<Annotations> {
        let listing = sources.listing;
        let mut annotations = Annotations::default();
        if let Some(table) = settings.pairs.as_ref().map(|table| self.root.join(table)) {
            let is_new = options.pairs.is_some();
            let blame = if is_new { Error::Table } else { Error::RememberedTable };
            annotations.add_table(&table, sources).map_err(blame)?;
            // A table outside the folder may be that of the folder's former place.
            let must_match =
                (is_new || !table.starts_with(&self.root)) && !listing.images.is_empty();
            if let Some(first) = annotations.unrelated_table.take().filter(|_| must_match) {
                return Err(Error::UnrelatedTable { table, first });
            }
        }
        annotations.add_text_files(sources);
        if settings.labels_from_folders {
            annotations.add_folder_labels(listing);
        }
        Ok(annotations)
    }
}

/// Whether the folder holds nothing that an update would have to look at.
fn is_current(store: &Store, settings: &Settings, listing: &Listing, digest: u64) -> Result<bool> {
    let has_only_imports = || {
        let own = |view| Ok::<_, Error>(store.count(view)? - store.imported_ids(view)?.len());
        Ok::<_, Error>(own(View::Image)? + own(View::Text)? == 0)
    };
    let is_bare = settings.has_imports && settings.pairs.is_none() && listing.images.is_empty();
    Ok(store.listing_digest()? == Some(digest) || (is_bare && has_only_imports()?))
}

/// Changes whenever anything that an update reads has changed.
fn listing_digest(root: &Path, listing: &Listing, settings: &Settings) -> u64 {
    let mut digest = Xxh3::new();
    listing.aliases.hash(&mut digest);
    for file in listing.images.iter().chain(&listing.text_files) {
        (&file.name, file.state).hash(&mut digest);
    }
    let table = settings.pairs.as_ref().and_then(|table| root.join(table).metadata().ok());
    (table.map(|table| FileState::of(&table).as_copied()), &settings.root).hash(&mut digest);
    digest.finish()
}

/// Makes the stored links and labels those that the sources give now.
fn save_annotations(store: &Store, listing: &Listing, annotations: &Annotations) -> Result<()> {
    let is_bare = annotations.links.is_empty() && annotations.labels.is_empty();
    let items = |view| if is_bare { Ok(HashMap::new()) } else { store.own_items(view) };
    let (images, texts) = (items(View::Image)?, items(View::Text)?);
    let id = |owner| match owner {
        Owner::Image(position) => images.get(&listing.images[position].name).map(|item| item.id),
        Owner::Text(position) => {
            texts.get(annotations.texts[position].as_bytes()).map(|item| item.id)
        }
    };
    let mut links = BTreeSet::new();
    for &(image, text) in &annotations.links {
        // An imported text can be the caption of the folder's own image too.
        let text = match id(Owner::Text(text)) {
            None => store.id_of(View::Text, annotations.texts[text].as_bytes())?,
            own => own,
        };
        links.extend(id(Owner::Image(image)).zip(text));
    }
    store.set_own_links(&links)?;
    let label = |(owner, label): &(Owner, String)| Some((id(*owner)?, label.clone()));
    store.set_own_labels(&annotations.labels.iter().filter_map(label).collect())
}
