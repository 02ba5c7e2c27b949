//! Measures what each code length would find in a collection, so that its owner can choose one.
//!
//! Some images and texts are set aside as queries. Codes are fitted without them, just as the
//! collection fits its own, and search the other images. Nothing is stored.

mod queries;
mod truth;

use twinbit_core::Progress;
use twinbit_hash::additive::{Additive, MAX_TRAINING_ROWS};
use twinbit_hash::{DEFAULT_SEED, Hasher};
use twinbit_index::{Index, Search};

use self::queries::split;
use self::truth::Queries;
use crate::search::Shortlist;
use crate::{Collection, Error, Result, View, code_set};

const USUAL_BITS: [usize; 6] = [32, 64, 128, 256, 512, 768];
/// With fewer images, the top ten are too large a part of all to say anything.
const MIN_IMAGES: u64 = 50;

/// What to measure.
#[derive(Clone, Debug)]
pub struct RecallOptions {
    /// The code lengths. If empty, the usual ones and the collection's own.
    pub bits: Vec<usize>,
    /// The number of hits that a query asks for.
    pub k: usize,
    /// The most images that are searched. A larger collection is sampled.
    pub sample: usize,
    /// Text queries. If empty, some of the collection's texts, or else everyday phrases.
    pub texts: Vec<String>,
    /// The seed for the sample and the queries.
    pub seed: u64,
}

impl Default for RecallOptions {
    fn default() -> Self {
        Self { bits: Vec::new(), k: 10, sample: 50_000, texts: Vec::new(), seed: DEFAULT_SEED }
    }
}

/// The share of the exact best `k` images that codes of one length find for one kind of query.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recall {
    /// The length of a code.
    pub bits: usize,
    /// The queries' view.
    pub from: View,
    /// Their number.
    pub queries: usize,
    /// By the codes alone, as after `--codes-only`.
    pub codes: f64,
    /// After the shortlist has been rescored by its vectors.
    pub rescored: f64,
}

/// The outcome of [`Collection::recall`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RecallReport {
    /// The number of images that were searched.
    pub images: usize,
    /// The most vectors that a query rescores.
    pub shortlist: usize,
    /// By rising length, with text queries first.
    pub rows: Vec<Recall>,
    /// Where the queries came from, and what was left out.
    pub notes: Vec<String>,
}

impl Collection {
    /// Measures the recall of each code length for text and for image queries.
    pub fn recall(&self, options: &RecallOptions, progress: &dyn Progress) -> Result<RecallReport> {
        options.bits.iter().try_for_each(|&bits| code_set::check_bits(Some(bits)))?;
        let store = self.open_store()?;
        if store.has_bare_codes()? {
            return Err(Error::NeedsVectors("measuring recall"));
        }
        let count = store.shown_ids(View::Image)?.len();
        let widths = store
            .widths()?
            .filter(|_| count >= MIN_IMAGES)
            .ok_or(Error::TooFewImages(MIN_IMAGES))?;
        let mut rng = fastrand::Rng::with_seed(options.seed);
        let mut split =
            |view: View, most| split(&store, view, widths[view.number()], most, &mut rng);
        let images = split(View::Image, options.sample.max(MIN_IMAGES as usize))?;
        let texts = split(View::Text, MAX_TRAINING_ROWS)?;
        let (database, k) = (images.others, options.k.max(1));

        let mut notes = Vec::new();
        if (database.len() + images.queries.len()) < count as usize {
            notes.push(format!(
                "this is a sample of {count} images; among all of them, recall is somewhat lower"
            ));
        }
        let text_queries =
            self.text_queries(&store, texts.queries, options, &mut notes, progress)?;
        let query_sets: Vec<Queries> =
            [(View::Text, text_queries), (View::Image, Some(images.queries))]
                .into_iter()
                .filter_map(|(view, vectors)| Some(Queries::new(view, vectors?, &database, k)))
                .collect();

        let mut lengths = options.bits.clone();
        if lengths.is_empty() {
            lengths.extend(USUAL_BITS.into_iter().chain([store.settings()?.default_bits()]));
        }
        lengths.sort_unstable();
        lengths.dedup();
        let shortlist = Shortlist::new(k, database.len());
        let longest = shortlist.longest.min(database.len());
        let mut rows = Vec::new();
        for bits in lengths {
            let model = Additive { bits, seed: options.seed }
                .fit(&[database.rows(), texts.others.rows()], progress)?;
            let mut index = Index::new(bits)?;
            index.add(&model.encode(View::Image.number(), database.rows())?)?;
            for queries in &query_sets {
                let weights = model.probe(
                    queries.view.number(),
                    View::Image.number(),
                    queries.vectors.rows(),
                )?;
                let hits = index.best(weights.rows(), &Search::top(longest))?;
                let [codes, rescored] =
                    queries.recall(&database, &hits, shortlist, k.min(database.len()));
                rows.push(Recall {
                    bits,
                    from: queries.view,
                    queries: hits.len(),
                    codes,
                    rescored,
                });
            }
        }
        Ok(RecallReport { images: database.len(), shortlist: longest, rows, notes })
    }
}
