//! Groups of copies.

use axum::extract::State;
use serde_json::{Value, json};
use twinbit::{DuplicateGroup, DuplicateOptions, Progress};

use super::activity::Job;
use super::request::Json;
use super::{Problem, Server, Shared};
use crate::searching::item_fields;

/// Nobody looks through more on one page, and `twinbit dups` lists them all.
const MAX_GROUPS: usize = 200;

fn compare(server: &Server, progress: &dyn Progress) -> twinbit::Result<Json> {
    let found = server.collection.duplicates(&DuplicateOptions::default(), progress)?;
    let describe = |DuplicateGroup { kind, members }: &DuplicateGroup| {
        let members = server.collection.look_up(members)?;
        let members = Value::from_iter(members.iter().flatten().map(item_fields));
        Ok(json!({ "kind": kind.name(), "members": members }))
    };
    let groups: Vec<Value> =
        found.groups.iter().take(MAX_GROUPS).map(describe).collect::<twinbit::Result<_>>()?;
    Ok(Json(json!({ "groups": groups, "total": found.groups.len(), "unchecked": found.unchecked })))
}

pub async fn find(State(server): Shared) -> Result<Json, Problem> {
    server.start(Job::Comparing, compare)?.outcome().await
}
