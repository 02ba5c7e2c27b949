//! Searching, and listing without a query.

use std::path::PathBuf;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use serde::Deserialize;
use serde_json::{Value, json};
use twinbit::{Filter, Period, Query, SearchOptions, Silent, Term, View};

use super::request::{Json, Key, Parameters, read_body};
use super::{Problem, Server, Shared};
use crate::output::short_float;
use crate::searching::{Exact, Find, hit_fields, item_fields};

const MAX_HITS: usize = 1000;
/// Each page ranks all those before it again.
const MAX_DEPTH: usize = 10_000;
const MAX_TERMS: usize = 16;
const MAX_TEXT_BYTES: usize = 4096;
const MAX_IMAGE_BYTES: usize = 64 << 20;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Search {
    q: Option<String>,
    plus: Vec<String>,
    minus: Vec<String>,
    plus_items: Vec<u64>,
    minus_items: Vec<u64>,
    plus_vectors: Vec<Vec<f32>>,
    minus_vectors: Vec<Vec<f32>>,
    find: Option<Find>,
    k: Option<usize>,
    offset: usize,
    using: Option<String>,
    label: Vec<String>,
    under: Option<PathBuf>,
    since: Option<String>,
    until: Option<String>,
    exact: Option<Exact>,
    relevant_only: bool,
}

fn queries<'a>(
    texts: &'a [String],
    items: &'a [u64],
    vectors: &'a [Vec<f32>],
) -> impl Iterator<Item = Query<'a>> {
    let texts = texts.iter().map(|text| Query::Text(text));
    let vectors = vectors.iter().map(|vector| Query::Vector(View::Image, vector));
    texts.chain(items.iter().copied().map(Query::Item)).chain(vectors)
}

fn require(condition: bool, cause: impl ToString) -> Result<(), Problem> {
    if condition { Ok(()) } else { Err(Problem::bad_request(cause)) }
}

impl Search {
    fn terms(&self) -> Result<Vec<Term<'_>>, Problem> {
        let added = queries(&self.plus, &self.plus_items, &self.plus_vectors);
        let added = self.q.as_deref().map(Query::Text).into_iter().chain(added);
        let subtracted = queries(&self.minus, &self.minus_items, &self.minus_vectors);
        let terms: Vec<_> = added.map(Term::plus).chain(subtracted.map(Term::minus)).collect();
        require(terms.len() <= MAX_TERMS, format_args!("a query has at most {MAX_TERMS} terms"))?;
        let mut texts = self.q.iter().chain(&self.plus).chain(&self.minus);
        let fit = texts.all(|text| text.len() <= MAX_TEXT_BYTES);
        require(fit, format_args!("a text has at most {MAX_TEXT_BYTES} bytes"))?;
        Ok(terms)
    }

    fn options(&self) -> Result<SearchOptions, Problem> {
        let k = self.k.unwrap_or(SearchOptions::default().k);
        require((1..=MAX_HITS).contains(&k), format_args!("k must be from 1 to {MAX_HITS}"))?;
        let period = |text: &Option<String>| text.as_deref().map(str::parse::<Period>).transpose();
        // A trained set is asked by a label's name, which file names must not answer for it.
        let usual_exact = if self.using.is_some() { Exact::Off } else { Exact::First };
        Ok(SearchOptions {
            find: self.find.map_or(View::Image, View::from),
            k,
            offset: self.offset,
            using: self.using.clone(),
            filter: Filter {
                labels: self.label.clone(),
                under: self.under.clone(),
                since: period(&self.since)?.map(|period| period.first),
                until: period(&self.until)?.map(|period| period.last),
                ..Filter::default()
            },
            exact: self.exact.unwrap_or(usual_exact).into(),
            relevant_only: self.relevant_only,
        })
    }

    fn run(&self, server: &Server) -> Result<Json, Problem> {
        let (terms, options) = (self.terms()?, self.options()?);
        let is_near = options.offset <= MAX_DEPTH - options.k;
        require(is_near, format_args!("offset and k must add up to at most {MAX_DEPTH}"))?;
        let found =
            server.or_empty(server.collection.search(Query::Sum(&terms), &options, &Silent))?;
        let hits = (options.offset + 1..).zip(&found.hits).map(|(rank, hit)| hit_fields(rank, hit));
        let warnings = found.warnings.iter().map(ToString::to_string);
        Ok(Json(json!({ "hits": Value::from_iter(hits), "warnings": Value::from_iter(warnings) })))
    }
}

impl Server {
    /// A collection that is just being created has nothing to show yet, which is no error.
    pub(super) fn or_empty<T: Default>(&self, outcome: twinbit::Result<T>) -> twinbit::Result<T> {
        match outcome {
            Err(twinbit::Error::NoCollection(_)) if self.activity.is_indexing() => Ok(T::default()),
            outcome => outcome,
        }
    }
}

async fn search(server: &Arc<Server>, search: Search) -> Result<Json, Problem> {
    // What is wrong on its face does not wait for its turn.
    search.options()?;
    Query::Sum(&search.terms()?).check()?;
    server.queries.run(server, move |server| search.run(server)).await
}

pub async fn by_address(
    State(server): Shared,
    Parameters(parameters): Parameters<Search>,
) -> Result<Json, Problem> {
    search(&server, parameters).await
}

pub async fn by_body(State(server): Shared, Json(body): Json<Search>) -> Result<Json, Problem> {
    search(&server, body).await
}

pub async fn embed(State(server): Shared, body: Body) -> Result<Json, Problem> {
    let bytes = read_body(body, MAX_IMAGE_BYTES).await?;
    let embed = move |server: &Server| {
        Ok(server.collection.vector_of(Query::ImageBytes(&bytes), &Silent)?)
    };
    let vector = server.decoding.run(&server, embed).await?;
    Ok(Json(json!({ "vector": Value::from_iter(vector.into_iter().map(short_float)) })))
}

pub async fn browse(
    State(server): Shared,
    Parameters(search): Parameters<Search>,
) -> Result<Json, Problem> {
    require(search.terms()?.is_empty(), "this address takes no query; use /api/search")?;
    let options = search.options()?;
    let list = move |server: &Server| Ok(server.or_empty(server.collection.browse(&options))?);
    let items = server.queries.run(&server, list).await?;
    Ok(Json(json!({ "items": Value::from_iter(items.iter().map(item_fields)) })))
}

pub async fn item(State(server): Shared, Key(key): Key) -> Result<Json, Problem> {
    let item = server.queries.run(&server, move |server| Ok(server.collection.item(key)?)).await?;
    Ok(Json(item_fields(&item).into()))
}
