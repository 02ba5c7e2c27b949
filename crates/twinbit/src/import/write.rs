//! The second pass over the rows, which makes items of them.

use std::hash::{Hash, Hasher};
use std::path::Path;

use roaring::RoaringTreemap;
use twinbit_core::Matrix;
use twinbit_formats::matrices::{RowFacts, VectorBatch};
use twinbit_index::Codes;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use crate::code_set::CodeSet;
use crate::item::{ItemId, Name, path_to_name};
use crate::store::{Content, Group, ImportRecord, ImportedItem, Store};
use crate::{Report, Result, Skipped, View};

pub(super) struct Writer<'a> {
    store: &'a Store,
    root: &'a Path,
    import: &'a ImportRecord,
    /// The set whose codes are kept in place of the vectors.
    encoder: Option<&'a CodeSet>,
    /// The items that rows have stood for so far.
    seen: RoaringTreemap,
    report: Report,
}

enum Outcome {
    Added,
    Updated,
    Unchanged,
    /// An earlier row had this name.
    Repeated {
        same_vector: bool,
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
    ) -> Self {
        Self {
            store,
            root,
            import,
            encoder,
            seen: RoaringTreemap::new(),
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
                let name = self.name(facts, number);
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
                    Outcome::Repeated { same_vector: true } => {}
                    Outcome::Repeated { same_vector: false } => {
                        let reason = format!(
                            "row {} gives this name a second, different vector",
                            number + 1
                        );
                        self.report.skipped.push(Skipped::new(&name, reason));
                        continue;
                    }
                }
                facts.labels.iter().try_for_each(|label| store.label(image, label))?;
                if let Some(texts) = &mut texts {
                    let words = facts.caption.as_ref().map_or(&name[..], String::as_bytes);
                    let (text, outcome) = self.put(texts, row, words, (None, None), &[])?;
                    self.report.texts_added += usize::from(matches!(outcome, Outcome::Added));
                    store.link(image, text)?;
                }
            }
            Ok(())
        })
    }

    pub fn finish(mut self, prune: bool) -> Result<Report> {
        if prune {
            let gone = self.store.members(Group::Import(self.import.id))? - &self.seen;
            self.report.removed = gone.intersection_len(&self.store.ids(View::Image)?) as usize;
            self.report.texts_removed = gone.len() as usize - self.report.removed;
            self.store.write(|| gone.iter().try_for_each(|id| self.store.remove(id)))?;
        }
        Ok(self.report)
    }

    /// A path into the folder gets the name that the folder's own file would have.
    fn name(&self, facts: &RowFacts, number: usize) -> Name {
        match (&facts.path, &facts.id) {
            (Some(path), _) => {
                let path = Path::new(path);
                path_to_name(
                    path.strip_prefix(self.root).or(path.strip_prefix(".")).unwrap_or(path),
                )
            }
            (None, Some(id)) => id.as_bytes().into(),
            (None, None) => format!("{}#{number}", self.import.name).into(),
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
        let (id, outcome) = match self.store.imported(view, name)? {
            Some((id, stored)) if self.seen.contains(id) => {
                (id, Outcome::Repeated { same_vector: stored >> 64 == digest >> 64 })
            }
            Some((id, stored)) if stored == digest => (id, Outcome::Unchanged),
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
