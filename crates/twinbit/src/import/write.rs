//! The second pass over the rows, which makes items of them.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::path::Path;

use roaring::RoaringTreemap;
use twinbit_core::Matrix;
use twinbit_formats::matrices::VectorBatch;
use twinbit_index::Codes;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::ImportOptions;
use super::names::Names;
use crate::code_set::CodeSet;
use crate::item::ItemId;
use crate::store::{Content, ImportRecord, ImportedItem, Store};
use crate::{Report, Result, Skipped, View};

pub(super) struct Writer<'a> {
    store: &'a Store,
    names: Names<'a>,
    import: &'a ImportRecord,
    options: &'a ImportOptions,
    /// The set whose codes are kept in place of the vectors.
    encoder: Option<&'a CodeSet>,
    /// The items that rows have stood for so far.
    seen: RoaringTreemap,
    /// The labels and texts that unchanged images had, and that no row has given them again so far.
    unconfirmed: HashMap<ItemId, (Vec<String>, RoaringTreemap)>,
    report: Report,
}

enum Outcome {
    Added,
    Updated,
    Unchanged,
    /// An earlier row had this name and vector.
    Repeated,
    /// An earlier row, or another file, gave this name another vector.
    Clash {
        is_in_this_file: bool,
    },
}

/// One view's vectors in a batch. They are encoded only if one of them turns out to be new.
struct Vectors<'a> {
    view: View,
    rows: &'a Matrix,
    codes: Option<Codes>,
}

impl<'a> Writer<'a> {
    pub fn new(
        store: &'a Store,
        root: &'a Path,
        import: &'a ImportRecord,
        encoder: Option<&'a CodeSet>,
        options: &'a ImportOptions,
    ) -> Self {
        Self {
            store,
            names: Names::new(root, &import.name),
            import,
            options,
            encoder,
            seen: RoaringTreemap::new(),
            unconfirmed: HashMap::new(),
            report: Report::default(),
        }
    }

    /// Stores a batch in one commit.
    pub fn write(&mut self, batch: &VectorBatch) -> Result<()> {
        let vectors = |view, rows| Vectors { view, rows, codes: None };
        let mut images = vectors(View::Image, &batch.images);
        let mut texts = batch.texts.as_ref().map(|rows| vectors(View::Text, rows));
        let store = self.store;
        store.write(|| {
            for (row, facts) in batch.facts.iter().enumerate() {
                let number = batch.first_row + row;
                let name = self.names.of(facts, number);
                // A row without any name of its own is known to its owner by its number.
                let number_as_id = facts.path.is_none().then(|| number.to_string());
                let given_id = facts.id.as_deref().or(number_as_id.as_deref());
                let caption = facts.caption.as_deref().filter(|_| texts.is_none());
                let (image, outcome) =
                    self.put(&mut images, row, &name, (given_id, caption), &facts.labels)?;
                match outcome {
                    Outcome::Added => self.report.added += 1,
                    Outcome::Updated => self.report.updated += 1,
                    Outcome::Unchanged => self.report.unchanged += 1,
                    Outcome::Repeated => {}
                    Outcome::Clash { is_in_this_file } => {
                        let cause = match is_in_this_file {
                            true => "a second, different vector",
                            false => "another vector than an earlier file did; --replace takes it",
                        };
                        let reason = format!("row {} gives this name {cause}", number + 1);
                        self.report.skipped.push(Skipped::new(&name, reason));
                        continue;
                    }
                }
                facts.labels.iter().try_for_each(|label| store.label(image, label))?;
                let mut text = None;
                if let Some(texts) = &mut texts {
                    let words = facts.caption.as_ref().map_or(&name[..], String::as_bytes);
                    let (id, outcome) = self.put(texts, row, words, (None, None), &[])?;
                    self.report.texts_added += usize::from(matches!(outcome, Outcome::Added));
                    store.link(image, *text.insert(id))?;
                }
                self.confirm(image, &facts.labels, text);
            }
            Ok(())
        })
    }

    pub fn finish(mut self) -> Result<Report> {
        let store = self.store;
        store.write(|| {
            for (&image, (labels, texts)) in &self.unconfirmed {
                labels.iter().try_for_each(|label| store.unlabel(image, label))?;
                texts.iter().try_for_each(|text| store.unlink(image, text))?;
            }
            if self.options.prune {
                let gone = store.release(self.import.id, &self.seen)?;
                self.report.removed = gone.intersection_len(&store.ids(View::Image)?) as usize;
                self.report.texts_removed = gone.len() as usize - self.report.removed;
                gone.iter().try_for_each(|id| store.remove(id))?;
            }
            Ok(self.report)
        })
    }

    /// What an image that only this file has a row for is no longer given, it loses in the end.
    fn await_confirmation(&mut self, image: ItemId) -> Result<()> {
        if self.store.claimants(image)?.is_empty() {
            let texts = self.store.texts_of(&[image].into())?;
            self.unconfirmed.insert(image, (self.store.labels_of(image)?, texts));
        }
        Ok(())
    }

    fn confirm(&mut self, image: ItemId, given: &[String], text: Option<ItemId>) {
        let Some((labels, texts)) = self.unconfirmed.get_mut(&image) else { return };
        labels.retain(|label| !given.contains(label));
        text.map(|text| texts.remove(text));
        if labels.is_empty() && texts.is_empty() {
            self.unconfirmed.remove(&image);
        }
    }

    fn put(
        &mut self,
        vectors: &mut Vectors,
        row: usize,
        name: &[u8],
        (given_id, caption): (Option<&str>, Option<&str>),
        labels: &[String],
    ) -> Result<(ItemId, Outcome)> {
        let (view, vector) = (vectors.view, vectors.rows.row(row));
        // The vector's digest is the upper half, so that it can be compared alone.
        let mut rest = Xxh3Default::new();
        (given_id, caption, labels, self.encoder.is_some()).hash(&mut rest);
        let digest =
            u128::from(xxh3_64(bytemuck::cast_slice(vector))) << 64 | u128::from(rest.finish());
        let earlier = self.store.imported(view, name)?;
        let is_same_vector = earlier.is_some_and(|item| item.digest >> 64 == digest >> 64);
        let (id, outcome) = match earlier {
            Some(item) if self.seen.contains(item.id) => match is_same_vector {
                true => (item.id, Outcome::Repeated),
                false => (item.id, Outcome::Clash { is_in_this_file: true }),
            },
            Some(item) if item.import == self.import.id && item.digest == digest => {
                if view == View::Image {
                    self.await_confirmation(item.id)?;
                }
                (item.id, Outcome::Unchanged)
            }
            Some(item)
                if item.import != self.import.id && (is_same_vector || !self.options.replace) =>
            {
                if !is_same_vector && view == View::Image {
                    return Ok((item.id, Outcome::Clash { is_in_this_file: false }));
                }
                self.store.claim(item.id, self.import.id)?;
                (item.id, Outcome::Unchanged)
            }
            _ => {
                if let Some(set) = self.encoder.filter(|_| vectors.codes.is_none()) {
                    vectors.codes = Some(set.model.encode(view.number(), vectors.rows.rows())?);
                }
                let content = match &vectors.codes {
                    Some(codes) => Content::BareCode(codes.code(row)),
                    None => Content::Vector(vector),
                };
                let item =
                    ImportedItem { import: self.import.id, view, name, digest, given_id, caption };
                let (id, replaced) = self.store.put_imported(&item, content)?;
                (id, if replaced { Outcome::Updated } else { Outcome::Added })
            }
        };
        self.seen.insert(id);
        Ok((id, outcome))
    }
}
