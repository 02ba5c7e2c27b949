//! What the collection holds, and what is being done to it.

use std::sync::LazyLock;
use std::time::SystemTime;

use axum::extract::State;
use axum::http::StatusCode;
use serde_json::{Value, json};
use twinbit::{Error, Info};

use super::request::Json;
use super::{Problem, Server, Shared};

/// Tells this run of the server from others at the same address.
static RUN: LazyLock<String> = LazyLock::new(|| {
    format!("{:x}", SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos())
});

fn describe(server: &Server) -> Result<Json, Problem> {
    // First, so that the counts are final whenever it says that nothing is running.
    let activity = server.activity.snapshot();
    let collection = &server.collection;
    let (info, facets) = match collection.info() {
        Err(Error::NoCollection(_)) => Default::default(),
        info => (Some(info?), collection.facets()?),
    };
    let count = |of: fn(&Info) -> u64| info.as_ref().map_or(0, of);
    let labels = info.iter().flat_map(|info| &info.labels).map(|(label, images)| {
        let entered = facets.entered_labels.contains(label);
        json!({ "label": label, "images": images, "entered": entered })
    });
    let sets = info.iter().flat_map(|info| &info.code_sets).filter(|set| set.is_trained());
    Ok(Json(json!({
        "name": collection.root().file_name().unwrap_or_default().to_string_lossy(),
        "run": *RUN,
        "images": count(|info| info.images),
        "texts": count(|info| info.texts),
        "skipped": count(|info| info.skipped),
        "labels": Value::from_iter(labels),
        "folders": Value::from_iter(facets.folders.iter().map(|folder| folder.to_string_lossy())),
        "taken": facets.taken.map(|(first, last)| [first.to_string(), last.to_string()]),
        "sets": Value::from_iter(sets.map(|set| set.name.as_str())),
        "activity": activity,
    })))
}

pub async fn status(State(server): Shared) -> Result<Json, Problem> {
    server.queries.run(&server, describe).await
}

pub async fn refresh(State(server): Shared) -> Result<StatusCode, Problem> {
    server.start_refresh().map(|()| StatusCode::ACCEPTED)
}
