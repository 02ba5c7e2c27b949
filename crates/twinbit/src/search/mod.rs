//! A search: embed the query, shortlist by code, and order the shortlist by the stored vectors.

mod estimate;
mod exact;
mod filter;
mod hit;
mod query;
mod rank;
mod relevance;
mod shortlist;

use std::sync::Arc;

use twinbit_core::{Progress, Rows};

pub use self::exact::ExactWords;
pub use self::filter::Filter;
pub use self::hit::Hit;
use self::query::Embedded;
pub use self::query::{Query, Term};
use self::rank::Ranking;
use self::relevance::Scorer;
pub(crate) use self::shortlist::Shortlist;
use crate::code_set::{self, CROSS_SET, CodeSet, DEFAULT_SET};
use crate::store::Store;
use crate::{Collection, Error, Result, View};

/// A query that gets less than this share of the way from no label to one draws a warning.
const MIN_FAMILIARITY: f32 = 0.25;

/// What to look for.
#[derive(Clone, Debug)]
pub struct SearchOptions {
    /// Images or texts.
    pub find: View,
    /// How many.
    pub k: usize,
    /// How many better hits to pass over first.
    pub offset: usize,
    /// Which items may be returned.
    pub filter: Filter,
    /// A code set that [`Collection::train`] made, in place of the default one.
    pub using: Option<String>,
    /// What to do with items that hold the query's very words.
    pub exact: ExactWords,
    /// Drops the hits below the relevance cut-off, which otherwise only marks them.
    pub relevant_only: bool,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self {
            find: View::Image,
            k: 10,
            offset: 0,
            filter: Filter::default(),
            using: None,
            exact: ExactWords::Off,
            relevant_only: false,
        }
    }
}

/// Something that the user should know about a search that succeeded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum SearchWarning {
    #[error("the query is longer than the model reads, so its end was ignored")]
    QueryTruncated,
    #[error(
        "the codes are missing or damaged, so searching is slower; `twinbit index` rebuilds them"
    )]
    CodesUnusable,
    #[error("the query is far from all labels that this code set knows; try without --using")]
    FarFromLabels,
    #[error("this kind of search has no relevance cut-off, so no hit was dropped")]
    NoCutOff,
}

/// The outcome of a search.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Found {
    /// The best items, best first, after any exact matches. Equal scores are in the order of indexing.
    pub hits: Vec<Hit>,
    /// How many stored vectors were read.
    pub rescored: usize,
    /// What the user should know.
    pub warnings: Vec<SearchWarning>,
}

impl Collection {
    /// Searches the collection as it is stored; see [`refresh`](Self::refresh). `progress` hears of
    /// the model's download, if there is one.
    pub fn search(
        &self,
        query: Query,
        options: &SearchOptions,
        progress: &dyn Progress,
    ) -> Result<Found> {
        query.check()?;
        let (store, terms) = (self.open_store()?, query.terms());
        let set_name = choose_set(&store, &terms, options)?;
        if !store.has_any(options.find)? {
            return if options.find == View::Text {
                Err(Error::NoTexts)
            } else {
                Ok(Found::default())
            };
        }

        let mut found = Found::default();
        let embedded = rayon::in_place_scope(|scope| {
            if !self.code_sets.has(set_name) {
                // Whatever fails here fails again below, where it is reported.
                scope.spawn(|_| drop(self.preload(set_name, options.find)));
            }
            self.embed_terms(&store, &terms, options.find, &mut found.warnings, progress)
        })?;
        store.read(|| {
            let set = self.load_set(&store, set_name, &embedded, options, &mut found.warnings)?;
            self.rank(&store, set.as_deref(), (&terms, &embedded), options, found)
        })
    }

    fn load_set(
        &self,
        store: &Store,
        name: &str,
        query: &Embedded,
        options: &SearchOptions,
        warnings: &mut Vec<SearchWarning>,
    ) -> Result<Option<Arc<CodeSet>>> {
        let set = match self.code_sets.get(store, name) {
            Err(Error::Hash(twinbit_hash::Error::Stored(_))) if name == DEFAULT_SET => {
                warnings.push(SearchWarning::CodesUnusable);
                None
            }
            other => other?,
        };
        let Some(set) = set else { return Ok(None) };
        if set.indexes(store, options.find).is_none() {
            warnings.push(SearchWarning::CodesUnusable);
        }
        let familiarity =
            set.model.familiarity(query.view.number(), Rows::single(&query.vector))?;
        if familiarity.is_some_and(|familiarity| familiarity[0] < MIN_FAMILIARITY) {
            warnings.push(SearchWarning::FarFromLabels);
        }
        Ok(Some(set))
    }

    fn rank(
        &self,
        store: &Store,
        set: Option<&CodeSet>,
        (terms, query): (&[Term], &Embedded),
        options: &SearchOptions,
        mut found: Found,
    ) -> Result<Found> {
        let (from, to) = (query.view, options.find);
        let mut allowed = options.filter.resolve(store, &self.root, to)?;
        for term in terms {
            if let Query::Item(key) = term.query {
                allowed.remove(key);
            }
        }
        let wanted = options.offset.saturating_add(options.k);
        let mut best = Vec::new();
        let tiers = options.exact.split(store, terms, allowed)?;
        for (allowed, exact) in tiers.iter().zip([true, false]) {
            if best.len() < wanted && !allowed.is_empty() {
                let ranking = Ranking { store, set, from, to, query: &query.vector, allowed };
                let (scored, rescored) = ranking.top(wanted - best.len())?;
                best.extend(scored.into_iter().map(|(id, score)| (id, score, exact)));
                found.rescored += rescored;
            }
        }

        let settings = store.settings()?;
        let scorer = match set.filter(|set| set.record.name != DEFAULT_SET) {
            Some(set) => Scorer::Set(&set.record.name),
            None => Scorer::Model(self.model_name(&settings)),
        };
        let highest = best.iter().map(|&(_, score, _)| score).fold(f32::MIN, f32::max);
        // The cosines of a sum have no fixed scale.
        let is_plain = matches!(terms, [Term { weight: 0.0.., .. }]);
        let cut_off = relevance::cut_off(scorer, from, to, highest).filter(|_| is_plain);
        if options.relevant_only && cut_off.is_none() {
            found.warnings.push(SearchWarning::NoCutOff);
        }
        for (id, score, exact) in best.into_iter().skip(options.offset) {
            let relevant = if exact { Some(true) } else { cut_off.map(|least| score >= least) };
            if !options.relevant_only || relevant != Some(false) {
                found.hits.push(Hit { score, relevant, exact, ..Hit::unscored(store, id)? });
            }
        }
        Ok(found)
    }

    /// Loads a set and opens its codes, so that this need not wait for the query's vector.
    fn preload(&self, set_name: &str, view: View) -> Result<()> {
        let store = self.open_store()?;
        store.read(|| {
            self.code_sets.get(&store, set_name)?.inspect(|set| _ = set.indexes(&store, view));
            Ok(())
        })
    }
}

/// The name of the code set that answers `terms`.
fn choose_set<'a>(store: &Store, terms: &[Term], options: &'a SearchOptions) -> Result<&'a str> {
    let views = terms.iter().map(|term| term.query.view(store)).collect::<Result<Vec<_>>>()?;
    match options.using.as_deref().filter(|&name| !code_set::is_automatic(name)) {
        Some(_) if views.iter().any(|&view| view != views[0]) => {
            Err(Error::MixedTerms("a trained code set"))
        }
        Some(name) => code_set::require(store, name).map(|()| name),
        None if views[0] != options.find && store.settings()?.is_classic() => {
            store.code_set(CROSS_SET)?.map(|_| CROSS_SET).ok_or(Error::NeedsPairs)
        }
        None => Ok(DEFAULT_SET),
    }
}
