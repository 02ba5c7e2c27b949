//! The parsers, and the sound files that their inputs start from.

use std::path::Path;

use twinbit_core::{Matrix, RowSource};
use twinbit_embed::picture;
use twinbit_formats::matrices::{self, MatrixRef, VectorFiles};
use twinbit_formats::pairs;
use twinbit_testkit::fixtures;
use twinbit_words::{WordFile, WordVectors};

use crate::stored;

/// The error is the message that a user would see.
pub type Outcome = Result<(), String>;

/// A parser.
pub struct Target {
    /// Its name on the command line.
    pub name: &'static str,
    /// The most bytes that may be held while it reads an input of a few KiB.
    pub memory_cap: usize,
    pub(crate) file_name: &'static str,
    pub(crate) seeds: fn() -> Vec<Vec<u8>>,
    pub(crate) parse: fn(&Path) -> Outcome,
}

const MEMORY_CAP: usize = 256 << 20;
/// An image may declare this much: its samples, and a copy in RGBA.
const PICTURE_CAP: usize = 12 * picture::MAX_PIXELS as usize + MEMORY_CAP;

const fn target(
    name: &'static str,
    file_name: &'static str,
    seeds: fn() -> Vec<Vec<u8>>,
    parse: fn(&Path) -> Outcome,
) -> Target {
    Target { name, memory_cap: MEMORY_CAP, file_name, seeds, parse }
}

/// All of them.
pub const TARGETS: &[Target] = &[
    target("pairs-delimited", "input.csv", || samples("pairs-delimited"), read_pairs),
    target("pairs-json", "input.json", || samples("pairs-json"), read_pairs),
    target("pairs-parquet", "input.parquet", || samples("pairs-parquet"), read_pairs),
    target("pairs-xlsx", "input.xlsx", || samples("pairs-xlsx"), read_pairs),
    target("features", "input.csv", || samples("features"), read_rows),
    target("labels", "input.txt", || samples("labels"), read_labels),
    target("mat4", "input.mat", || samples("mat4"), read_dataset),
    target("mat5", "input.mat", || samples("mat5"), read_dataset),
    target("mat73", "input.mat", || samples("mat73"), read_dataset),
    target("numpy", "input.npz", || samples("numpy"), read_vectors),
    target("parquet", "input.parquet", || samples("parquet"), read_vectors),
    target("words", "input.vec", || samples("words"), read_words),
    target("codes", "input.codes", stored::code_files, stored::read_codes),
    target("model", "input.model", stored::model_files, stored::read_model),
    Target { memory_cap: PICTURE_CAP, ..target("tiff", "input.tif", || samples("tiff"), decode) },
    Target { memory_cap: PICTURE_CAP, ..target("avif", "input.avif", || samples("avif"), decode) },
    Target { memory_cap: PICTURE_CAP, ..target("jpeg", "input.jpg", || samples("jpeg"), decode) },
];

pub fn cause(error: impl ToString) -> String {
    error.to_string()
}

fn samples(folder: &str) -> Vec<Vec<u8>> {
    fixtures::inputs(folder).iter().map(|path| std::fs::read(path).unwrap()).collect()
}

fn whole(path: &Path) -> MatrixRef {
    MatrixRef::parse(path.as_os_str())
}

fn read_first_rows(rows: &dyn RowSource) -> Outcome {
    rows.read(0..rows.count().min(2)).map(drop).map_err(cause)
}

fn read_pairs(path: &Path) -> Outcome {
    pairs::read(path).map(drop).map_err(cause)
}

fn read_rows(path: &Path) -> Outcome {
    read_first_rows(matrices::open_rows(&whole(path), "image", 3).map_err(cause)?.as_ref())
}

fn read_labels(path: &Path) -> Outcome {
    let view = ("image".into(), whole(&fixtures::path("inputs/numpy/half.npy")));
    matrices::assemble_dataset(&[view], Some(&whole(path))).map(drop).map_err(cause)
}

fn read_dataset(path: &Path) -> Outcome {
    let dataset = matrices::open_dataset(path).map_err(cause)?;
    dataset.views.iter().try_for_each(|view| read_first_rows(view.rows.as_ref()))
}

/// Both as a view, which is loaded, and as vectors to import, which are streamed.
fn read_vectors(path: &Path) -> Outcome {
    let loaded = matrices::assemble_dataset(&[("image".into(), whole(path))], None).map_err(cause);
    let _ = read_labels(path);
    let streamed =
        VectorFiles::open(&whole(path)).and_then(|files| files.for_each_batch(|_| Ok(())));
    read_first_rows(loaded?.views[0].rows.as_ref()).and(streamed.map_err(cause))
}

fn read_words(path: &Path) -> Outcome {
    let file = WordFile::open(path).map_err(cause)?;
    let mut vectors = Matrix::zeros(0, file.width());
    let known =
        ["cat", "café", "1990", "sea"].iter().filter(|x| file.append(x, &mut vectors)).count();
    assert_eq!(known, vectors.len());
    Ok(())
}

fn decode(path: &Path) -> Outcome {
    picture::read(path).and_then(|bytes| picture::decode(&bytes, 8)).map(drop).map_err(cause)
}
