//! The names that variables usually have in cross-modal data sets.

/// The name that stands for the labels where the others stand for views.
pub const LABELS: &str = "labels";

/// Which rows of a data set a variable holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Whole,
    Training,
    Query,
    Database,
}

const SUFFIXES: [(&str, Part); 6] = [
    ("_tr", Part::Training),
    ("_train", Part::Training),
    ("_te", Part::Query),
    ("_test", Part::Query),
    ("_query", Part::Query),
    ("_db", Part::Database),
];

fn usual_role(stem: &str) -> Option<&'static str> {
    match stem {
        "i" | "x" | "image" | "images" => Some("image"),
        "t" | "y" | "text" | "texts" => Some("text"),
        "l" | "label" | "labels" => Some(LABELS),
        _ => None,
    }
}

/// The view (or [`LABELS`]) and the part that a variable's name stands for.
pub fn meaning(variable: &str) -> Option<(String, Part)> {
    let name = variable.to_lowercase();
    let split =
        SUFFIXES.iter().find_map(|&(suffix, part)| Some((name.strip_suffix(suffix)?, part)));
    if let Some((stem, part)) = split.filter(|(stem, _)| !stem.is_empty()) {
        return Some((usual_role(stem).unwrap_or(stem).to_owned(), part));
    }
    // A bare `y` is as often labels as text, so single letters count only with a suffix.
    let stem = name.strip_suffix("all").or((name.len() > 1).then_some(&name))?;
    Some((usual_role(stem)?.to_owned(), Part::Whole))
}
