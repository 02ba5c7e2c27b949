//! Where the queries come from.

use twinbit_core::{Matrix, Progress};

use super::RecallOptions;
use crate::store::Store;
use crate::{Collection, Error, Result, View};

const MAX_QUERIES: usize = 500;
/// Fewer of the collection's own texts would give too rough a figure.
const MIN_OWN_TEXTS: usize = 20;
/// Queries for a collection without texts.
const EVERYDAY_TEXTS: &str = "\
    a dog on the beach, a red car, people at a dinner table, snowy mountains, a city street at night, \
    a child playing, sunset over the sea, a bowl of fruit, an old stone building, a boat, \
    a cat asleep, flowers in a garden, a crowd at a concert, a bicycle, a forest path, \
    a birthday cake, an aeroplane in the sky, a portrait of a woman, a man in a suit, a bridge over a river, \
    a screenshot with text, a football match, horses in a field, a kitchen, a train station, \
    a bird on a branch, a desert, a wedding, a pair of shoes, a map, \
    a waterfall, a desk with a computer, a black and white photo, autumn leaves, a plate of pasta, \
    skyscrapers, a painting, a motorway, fish under water, a tent by a lake, \
    a baby, rain on a window, a market stall, a church, a wooden chair, \
    fireworks, farmland from above, someone running, a shop sign, a cloudy sky";

/// Stored vectors of one view.
pub(super) struct Split {
    pub queries: Matrix,
    pub others: Matrix,
}

/// Sets a fifth of a view aside as queries, up to [`MAX_QUERIES`], and samples `most` of the rest.
pub(super) fn split(
    store: &Store,
    view: View,
    width: usize,
    most: usize,
    rng: &mut fastrand::Rng,
) -> Result<Split> {
    let ids = store.shown_ids(view)?;
    let count = ids.len() as usize;
    let queries = (count / 5).min(MAX_QUERIES);
    let mut chosen = rng.choose_multiple(ids, most.saturating_add(queries).min(count));
    rng.shuffle(&mut chosen);
    let (queries, others) = chosen.split_at(queries);
    Ok(Split { queries: store.vectors(queries, width)?.1, others: store.vectors(others, width)?.1 })
}

impl Collection {
    /// The user's queries, else the texts that were `held_out`, else everyday phrases.
    pub(super) fn text_queries(
        &self,
        store: &Store,
        held_out: Matrix,
        options: &RecallOptions,
        notes: &mut Vec<String>,
        progress: &dyn Progress,
    ) -> Result<Option<Matrix>> {
        let settings = store.settings()?;
        let embed = |texts: &[&str]| {
            let embedder = self.embedder(Some(store), &settings, progress)?;
            let mut vectors = embedder.texts(&[])?.vectors;
            let (found, expected) = (vectors.width(), held_out.width());
            if found != expected {
                return Err(Error::ModelWidth {
                    model: self.model_name(&settings).into(),
                    found,
                    expected,
                });
            }
            crate::embedding::texts(&*embedder, texts, progress, |_, (vector, _)| {
                vectors.push(&vector);
                Ok(())
            })?;
            Ok(vectors)
        };
        if settings.is_classic() {
            notes.push(
                "text queries are left out: with the classic embedder they use other codes".into(),
            );
            return Ok(None);
        }
        if !options.texts.is_empty() {
            return embed(&options.texts.iter().map(String::as_str).collect::<Vec<_>>()).map(Some);
        }
        if held_out.len() >= MIN_OWN_TEXTS {
            return Ok(Some(held_out));
        }
        let everyday = embed(&EVERYDAY_TEXTS.split(", ").collect::<Vec<_>>());
        notes.push(match &everyday {
            Ok(_) => "the collection has too few texts, so the text queries are everyday phrases; --queries FILE takes your own".into(),
            Err(error) => format!("text queries are left out: {error}"),
        });
        Ok(everyday.ok())
    }
}
