//! What a column holds, by its name. Pairs tables, matrices and vectors all follow these rules.

use std::path::Path;

use twinbit_core::image_names;

/// So many rows show a table's separator, its header and what its columns hold.
pub const SAMPLE_ROWS: usize = 50;

// In the lists, names have no case, digits, punctuation or plural s, and earlier ones win.
/// These hold a path, whatever it looks like.
pub const PATHS: &[&str] = &[
    "imagepath",
    "imgpath",
    "filepath",
    "path",
    "imagefile",
    "imagefilename",
    "filename",
    "file",
    "imagename",
];
/// These hold a path, unless they hold the image's bytes or its vector.
pub const PICTURES: &[&str] = &["image", "img", "photo", "picture"];
/// These tell one row from the others.
pub const IDS: &[&str] = &["id", "imageid", "imgid", "photoid", "itemid", "key", "uid", "uuid"];
pub const CAPTIONS: &[&str] = &["caption", "text", "description", "sentence", "prompt", "alttext"];
/// Texts that are searched, but say too little to stand for their row.
const REMARKS: &[&str] = &["title", "comment", "tag", "keyword"];
const LABELS: &[&str] = &["label", "class", "classes", "classname", "category", "categories"];
/// These give way to a column of names.
const CLASS_NUMBERS: &[&str] = &["labelid", "classid", "categoryid", "target"];
/// `caption_en` is a caption, but `caption_id` is only about one.
const PROPERTIES: &[&str] =
    &["id", "index", "number", "count", "length", "score", "confidence", "url"];

/// Where a struct in a cell has its content, as in `{"raw": "A dog", "tokens": [...]}`.
pub const CONTENT_FIELDS: [&str; 5] = ["path", "raw", "text", "caption", "name"];

fn simplify(name: &str) -> String {
    let letters: String = name.chars().filter(|c| c.is_alphabetic()).collect();
    letters.to_lowercase().trim_end_matches('s').to_owned()
}

fn words(name: &str) -> Vec<&str> {
    name.split(['_', '-', ' ', '.']).collect()
}

/// The position of `name` in `known`. It may be numbered, as `caption_2` is.
fn rank(name: &str, known: &[&str]) -> Option<usize> {
    let name = simplify(name);
    known.iter().position(|known| known.trim_end_matches('s') == name)
}

/// Numbered names do not count here, since `image_7` is a feature and `class 2` a class.
fn is_among(name: &str, known: &[&str]) -> bool {
    !name.contains(char::is_numeric) && rank(name, known).is_some()
}

fn those(names: &[String], test: impl Fn(&str) -> bool) -> Vec<usize> {
    (0..names.len()).filter(|&column| test(&names[column])).collect()
}

fn named(names: &[String], known: &[&str]) -> Vec<usize> {
    those(names, |name| rank(name, known).is_some())
}

/// Failing an exact name, `caption_en` will do.
fn named_or_qualified(names: &[String], known: &[&str]) -> Vec<usize> {
    let is_qualified = |name: &str| match words(name)[..] {
        [first, second] => {
            rank(first, known).or(rank(second, known)).is_some() && !is_among(second, PROPERTIES)
        }
        _ => false,
    };
    or_else(named(names, known), || those(names, is_qualified))
}

fn or_else(columns: Vec<usize>, others: impl FnOnce() -> Vec<usize>) -> Vec<usize> {
    if columns.is_empty() { others() } else { columns }
}

/// The columns with a name in `known`, the best first.
pub fn ranked(names: &[String], known: &[&str]) -> Vec<usize> {
    let mut columns = named(names, known);
    columns.sort_by_key(|&x| (rank(&names[x], known), !is_among(&names[x], known)));
    columns
}

/// The columns of texts.
pub fn texts(names: &[String]) -> Vec<usize> {
    named_or_qualified(names, &[CAPTIONS, REMARKS].concat())
}

/// The columns of labels.
pub fn labels(names: &[String]) -> Vec<usize> {
    or_else(named_or_qualified(names, LABELS), || exact_labels(names))
}

/// The same where the columns may be named after classes, such as `first_class`.
pub fn exact_labels(names: &[String]) -> Vec<usize> {
    or_else(named(names, LABELS), || those(names, |name| is_among(name, CLASS_NUMBERS)))
}

/// Whether this name, on its own, stands for labels.
pub fn is_label(name: &str) -> bool {
    is_among(name, LABELS) || is_among(name, CLASS_NUMBERS)
}

/// Whether it is what pandas calls its index, once or after saving a table again.
pub fn is_index(name: &str) -> bool {
    let name = name.to_lowercase();
    ["", "index", "idx", "level_0"].contains(&name.as_str())
        || ["unnamed: 0", "__index_level_"].iter().any(|start| name.starts_with(start))
}

/// Whether the column only says which row this is.
pub fn names_rows(name: &str) -> bool {
    is_index(name) || [IDS, PATHS, PICTURES].iter().any(|known| is_among(name, known))
}

/// Whether it holds the id of anything, as `user_id` and `userId` do.
pub fn is_any_id(name: &str) -> bool {
    let stem = name.strip_suffix("Id").or(name.strip_suffix("ID"));
    stem.is_some_and(|stem| stem.ends_with(char::is_lowercase))
        || words(name).last().is_some_and(|word| is_among(word, &["id"]))
}

/// The features among the `numeric` columns. Class numbers would leak the answer, and ids would
/// drown the rest.
pub fn features(names: &[String], numeric: impl Fn(usize) -> bool) -> Vec<usize> {
    let mut columns = those(names, |x| !names_rows(x) && !is_any_id(x) && !is_label(x));
    columns.retain(|&column| numeric(column));
    // On their own, `class_0`, `class_1` and so on are a classifier's output.
    let unlike_labels = columns.iter().copied().filter(|&x| rank(&names[x], LABELS).is_none());
    or_else(unlike_labels.collect(), || columns.clone())
}

/// `cell` without the `#3` by which Flickr's caption files number an image's captions.
pub fn without_caption_number(cell: &str) -> &str {
    match cell.rsplit_once('#') {
        Some((name, number)) if number.parse::<u8>().is_ok() => name,
        _ => cell,
    }
}

/// Whether `cell` ends like the name of an image file.
pub fn is_image_name(cell: &str) -> bool {
    image_names::is_image_name(Path::new(without_caption_number(cell)))
}

/// Whatever a column is called, it holds images if most of its first cells name one.
pub fn holds_images(sample: &[String]) -> bool {
    let filled = || sample.iter().filter(|cell| !cell.is_empty());
    2 * filled().filter(|cell| is_image_name(cell)).count() > filled().count()
}
