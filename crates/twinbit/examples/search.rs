//! Times searches in a running process, for `benchmarks/collection.py`.
//!
//! `search DIR` reads one JSON request a line, with a `text` or a `vector` and perhaps a `label`
//! or an `under`. It answers each with the `milliseconds`, the `hits` and the query's `vector`.

use std::time::Instant;

use serde_json::{Value, json};
use twinbit::embed::Embedder;
use twinbit::embed::siglip::Siglip;
use twinbit::{Collection, Filter, Query, SearchOptions, Silent, View};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let collection = Collection::new(std::env::args().nth(1).ok_or("usage: search DIR")?)?;
    let embedder = Siglip::open(&collection.info()?.model, &Silent)?;
    for line in std::io::stdin().lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let text = request["text"].as_str();
        let vector: Vec<f32> = match text {
            Some(text) => embedder.texts(&[text])?.vectors.into_values(),
            None => serde_json::from_value(request["vector"].clone())?,
        };
        let filter = Filter {
            labels: request["label"].as_str().into_iter().map(String::from).collect(),
            under: request["under"].as_str().map(Into::into),
            ..Filter::default()
        };
        let query = text.map_or(Query::Vector(View::Text, &vector), Query::Text);
        let start = Instant::now();
        let found =
            collection.search(query, &SearchOptions { filter, ..Default::default() }, &Silent)?;
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        let hits: Vec<_> = found.hits.into_iter().map(|hit| hit.id).collect();
        println!("{}", json!({"milliseconds": milliseconds, "hits": hits, "vector": vector}));
    }
    Ok(())
}
