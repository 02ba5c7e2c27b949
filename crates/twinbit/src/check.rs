//! Verifies a collection, and rebuilds whatever can be derived.

use bstr::ByteSlice;
use twinbit_core::{Progress, Task, Unit};

use crate::store::{Store, WriterLock, damaged};
use crate::{Collection, Error, Result, View, classic, code_set};

/// What [`Collection::check`] found. Both lists are empty for a sound collection.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Checked {
    /// What was damaged and has been rebuilt.
    pub repaired: Vec<String>,
    /// What cannot be derived from the rest, each with its remedy.
    pub damaged: Vec<String>,
}

/// The steps of a check. Each relies on what the earlier ones have repaired.
struct Check<'a> {
    store: &'a Store,
    progress: &'a dyn Progress,
    /// A collection on read-only media has none, and can be verified but not repaired.
    lock: Option<WriterLock>,
    found: Checked,
}

impl Collection {
    /// Verifies the database, the vectors, the bitmaps for filters, the models and the code files,
    /// and rebuilds what is damaged as far as that is possible. A sound collection is not changed.
    pub fn check(&self, progress: &dyn Progress) -> Result<Checked> {
        let store = self.open_store()?;
        let lock = match WriterLock::take(&self.store) {
            Err(Error::ReadOnly(_)) => None,
            lock => Some(lock?),
        };
        let mut check = Check { store: &store, progress, lock, found: Checked::default() };
        if let Some(cause) = store.first_inconsistency()? {
            check.found.damaged.push(format!("{} ({cause})", Error::from(damaged())));
            return Ok(check.found);
        }
        check.groups()?;
        check.embedder()?;
        let any_to_embed = check.vectors()?;
        check.code_sets()?;
        let Check { lock, found, .. } = check;
        drop(lock);
        if any_to_embed {
            self.refresh(progress)?;
        }
        Ok(found)
    }
}

impl Check<'_> {
    fn require_lock(&self) -> Result<()> {
        self.lock.as_ref().map(drop).ok_or_else(|| Error::ReadOnlyRepair(self.store.folder.clone()))
    }

    fn groups(&mut self) -> Result<()> {
        if !self.store.read(|| self.store.groups_are_right())? {
            self.require_lock()?;
            self.store.write(|| self.store.rebuild_groups())?;
            self.found.repaired.push("the bitmaps for filters".into());
        }
        Ok(())
    }

    fn embedder(&mut self) -> Result<()> {
        let settings = self.store.settings()?;
        if settings.is_classic()
            && settings.fingerprint.is_some()
            && let Err(error) = classic::load(self.store, &settings)
        {
            let remedy = match error {
                Error::Words(_) => "name their new place with `twinbit index --words FILE`",
                _ => "move the collection away and index the folder again",
            };
            self.found.damaged.push(format!("{error}; {remedy}"));
        }
        Ok(())
    }

    /// Takes out the items whose vectors are damaged, and tells whether any can be embedded again.
    fn vectors(&mut self) -> Result<bool> {
        let store = self.store;
        let count = store.count(View::Image)? + store.count(View::Text)?;
        let task = Task::begin(self.progress, "Checking", count as usize, Unit::Items);
        let unsound = store.unsound_items(|| task.advance(1))?;
        if unsound.is_empty() {
            return Ok(false);
        }
        self.require_lock()?;
        store.write(|| {
            unsound.iter().try_for_each(|x| store.remove_named(x.view, &x.name).map(drop))?;
            store.set_listing_digest(None)
        })?;
        for item in &unsound {
            let what = format!("the vector of {:?}", item.name.as_bstr());
            match item.is_imported {
                true => self.found.damaged.push(format!("{what} is lost; import its file again")),
                false => self.found.repaired.push(what),
            }
        }
        Ok(unsound.iter().any(|item| !item.is_imported))
    }

    fn code_sets(&mut self) -> Result<()> {
        let store = self.store;
        let mut rebuilt = Vec::new();
        for record in store.code_sets()? {
            let name = &record.name;
            if code_set::has_sound_model(store, &record) {
                let is_sound = code_set::has_sound_files(store, &record);
                rebuilt.extend((!is_sound).then(|| format!("the code files of the set {name:?}")));
            } else if code_set::is_automatic(name) && !store.has_bare_codes()? {
                rebuilt.push(format!("the model of the set {name:?}"));
            } else {
                let remedy = match code_set::is_automatic(name) {
                    true => "import the vectors into a new collection",
                    false => "train it again, or drop it",
                };
                self.found.damaged.push(format!("the model of the set {name:?} is lost; {remedy}"));
            }
        }
        if !rebuilt.is_empty() {
            self.require_lock()?;
            code_set::maintain(store, self.progress)?;
            self.found.repaired.append(&mut rebuilt);
        }
        Ok(())
    }
}
