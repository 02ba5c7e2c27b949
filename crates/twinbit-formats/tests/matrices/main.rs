//! The matrix readers, through their public functions.

mod datasets;
mod fixtures;
mod formats;
mod labels;
mod real_files;
mod samples;
mod tables;
mod vectors;

use std::path::Path;

use twinbit_core::{Dataset, RowSource};
use twinbit_formats::Error;
use twinbit_formats::matrices::{MatrixRef, assemble_dataset, open_rows};

fn source(folder: impl AsRef<Path>, name: &str) -> MatrixRef {
    MatrixRef::parse(folder.as_ref().join(name).as_os_str())
}

fn values(rows: &dyn RowSource) -> Vec<f32> {
    rows.read(0..rows.count()).unwrap().into_values()
}

fn rows_of(source: &MatrixRef, width: usize) -> Vec<f32> {
    values(open_rows(source, "image", width).unwrap().as_ref())
}

fn assemble(views: &[MatrixRef], labels: Option<&MatrixRef>) -> Result<Dataset, Error> {
    let names = ["image", "text"].map(String::from);
    assemble_dataset(&names.into_iter().zip(views.iter().cloned()).collect::<Vec<_>>(), labels)
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T, impl ToString>, cause: &str) {
    let message = outcome.err().expect("it is refused").to_string();
    assert!(message.contains(cause) && !message.contains('\n'), "{message}");
}
