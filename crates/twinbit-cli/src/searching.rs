//! The choices and the hits of a search, as the command line and the server both spell them.

use clap::ValueEnum;
use serde::Deserialize;
use serde_json::{Map, Value};
use twinbit::{ExactWords, Hit, Item, View};

use crate::output::{path_fields, short_float};

#[derive(Clone, Copy, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Find {
    #[value(alias = "image")]
    Images,
    #[value(alias = "text")]
    Texts,
}

impl From<Find> for View {
    fn from(find: Find) -> Self {
        match find {
            Find::Images => Self::Image,
            Find::Texts => Self::Text,
        }
    }
}

#[derive(Clone, Copy, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Exact {
    /// The score alone orders the hits
    Off,
    /// Put them before all others
    First,
    /// Return no others
    Only,
}

impl From<Exact> for ExactWords {
    fn from(exact: Exact) -> Self {
        match exact {
            Exact::Off => Self::Off,
            Exact::First => Self::First,
            Exact::Only => Self::Only,
        }
    }
}

/// What is said of an item, whether or not a search found it.
pub fn item_fields(hit: &Hit) -> Map<String, Value> {
    let mut fields = match &hit.item {
        Item::Image(path) => path_fields(path),
        Item::Text(text) => Map::from_iter([("text".into(), text.as_str().into())]),
    };
    if matches!(hit.item, Item::Image(_)) {
        fields.insert("captions".into(), hit.captions.clone().into());
    }
    fields.extend(hit.id.as_deref().map(|id| ("id".into(), id.into())));
    fields.insert("labels".into(), hit.labels.clone().into());
    fields.extend(hit.taken.map(|date| ("taken".into(), date.to_string().into())));
    fields.insert("key".into(), hit.key.into());
    fields
}

pub fn hit_fields(rank: usize, hit: &Hit) -> Map<String, Value> {
    let mut fields =
        Map::from_iter([("rank".into(), rank.into()), ("score".into(), short_float(hit.score))]);
    fields.extend(item_fields(hit));
    fields.insert("relevant".into(), hit.relevant.into());
    fields.insert("exact".into(), hit.exact.into());
    fields
}
