//! Entering labels, learning them, and taking them away as a table.

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::{Value, json};
use twinbit::learn::{TAUGHT_SET, TaughtLabel};

use super::activity::Job;
use super::request::Json;
use super::{Problem, Server, Shared};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Change {
    label: String,
    keys: Vec<u64>,
}

pub async fn add(State(server): Shared, Json(change): Json<Change>) -> Result<StatusCode, Problem> {
    let add =
        move |server: &Server| Ok(server.collection.add_label(&change.label, &change.keys)?);
    server.queries.run(&server, add).await.map(|()| StatusCode::NO_CONTENT)
}

pub async fn remove(
    State(server): Shared,
    Json(change): Json<Change>,
) -> Result<StatusCode, Problem> {
    let remove =
        move |server: &Server| Ok(server.collection.remove_label(&change.label, &change.keys)?);
    server.queries.run(&server, remove).await.map(|()| StatusCode::NO_CONTENT)
}

pub async fn export(State(server): Shared) -> Result<impl IntoResponse, Problem> {
    let read = |server: &Server| Ok(server.collection.entered_labels()?);
    let (labels, mut table) = (server.queries.run(&server, read).await?, Vec::new());
    twinbit::write_label_table(&labels, &mut table).map_err(Problem::internal)?;
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"labels.csv\""),
    ];
    Ok((headers, table))
}

pub async fn train(State(server): Shared) -> Result<Json, Problem> {
    let training =
        server.start(Job::Training, |server, progress| server.collection.teach(progress));
    let describe = |TaughtLabel { label, examples, gain, .. }| {
        let (before, after) = gain.map(|gain| (gain.before, gain.after)).unzip();
        json!({ "label": label, "examples": examples, "before": before, "after": after })
    };
    let labels = training?.outcome().await?.into_iter().map(describe);
    Ok(Json(json!({ "set": TAUGHT_SET, "labels": Value::from_iter(labels) })))
}
