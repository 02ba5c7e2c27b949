//! Files that the user asks for by name. An existing file is replaced only if it is of the kind
//! that would be written, so a slip of the hand cannot cost an input.

use std::io::Read;
use std::path::Path;

use twinbit_core::sealed::write_atomically;
use twinbit_core::{Progress, Task, Unit};
use twinbit_eval::{Results, report};
use twinbit_formats::export::npy;
use twinbit_formats::matrices::{self, MatrixRef};
use twinbit_hash::Hasher;
use twinbit_hash::model::{self, ModelFile};
use twinbit_index::Index;

use crate::{Error, Result};

/// Rows are read and encoded this many at a time.
const CHUNK: usize = 8192;

fn check_output(path: &Path, kind: &'static str, is_of_kind: impl Fn(&[u8]) -> bool) -> Result<()> {
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    folder.metadata().map_err(Error::io(folder))?;
    let Ok(metadata) = path.metadata() else { return Ok(()) };
    let mut start = Vec::new();
    if metadata.is_file() {
        let file = std::fs::File::open(path).map_err(Error::io(path))?;
        file.take(128).read_to_end(&mut start).map_err(Error::io(path))?;
        if start.is_empty() || is_of_kind(&start) {
            return Ok(());
        }
    }
    Err(Error::WouldOverwrite { path: path.into(), kind })
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_atomically(path, &[bytes]).map_err(Error::io(path))
}

/// A path that a model may be saved to. Checking it first spares a training run.
pub struct ModelOutput<'a>(&'a Path);

impl<'a> ModelOutput<'a> {
    /// Accepts a new file, or an earlier model.
    pub fn new(path: &'a Path) -> Result<Self> {
        check_output(path, "model", model::is_model).map(|()| Self(path))
    }

    /// Writes the model in one step.
    pub fn save(self, model: &dyn Hasher, views: &[String]) -> Result<()> {
        let views: Vec<&str> = views.iter().map(String::as_str).collect();
        write(self.0, &model::to_bytes(model, &views))
    }
}

/// Reads a model file.
pub fn load_model(path: &Path) -> Result<ModelFile> {
    let bytes = std::fs::read(path).map_err(Error::io(path))?;
    model::from_bytes(&bytes).map_err(|source| Error::ModelFile { path: path.into(), source })
}

/// Saves `index` to a new file, or over an earlier index.
pub fn save_index(path: &Path, index: &Index) -> Result<()> {
    check_output(path, "index", Index::is_saved)?;
    Ok(index.save(path, 0)?)
}

/// Accepts a new file, or an earlier report.
pub fn check_report_path(path: &Path) -> Result<()> {
    check_output(path, "report", |start| start.starts_with(report::START.as_bytes()))
}

/// Writes the HTML report of `results`, which were measured on `source`.
pub fn save_report(path: &Path, results: &Results, source: &str) -> Result<()> {
    check_report_path(path)?;
    write(path, report::html(results, source).as_bytes())
}

/// Encodes `rows` as the view with this name or number, which a model of one view can do without,
/// and saves the packed codes as `.npy`. Returns their number.
pub fn encode_file(
    model: &ModelFile,
    view: Option<&str>,
    rows: &MatrixRef,
    output: &Path,
    progress: &dyn Progress,
) -> Result<usize> {
    let ModelFile { model, views } = model;
    let view = match view {
        Some(name) => {
            views.iter().position(|view| view.eq_ignore_ascii_case(name)).or(name.parse().ok())
        }
        None => (views.len() == 1).then_some(0),
    };
    let view =
        view.filter(|&view| view < views.len()).ok_or_else(|| Error::OtherViews(views.clone()))?;
    let is_input = dunce::canonicalize(output)
        .is_ok_and(|output| dunce::canonicalize(&rows.path).is_ok_and(|input| input == output));
    check_output(output, "file of codes", |start| !is_input && npy::is_ours(start))?;

    let source = matrices::open_rows(rows, &views[view], model.widths()[view])?;
    let task = Task::begin(progress, "Encoding", source.count(), Unit::Items);
    let mut codes = Vec::new();
    for start in (0..source.count()).step_by(CHUNK) {
        let chunk = source
            .read(start..source.count().min(start + CHUNK))
            .map_err(twinbit_hash::Error::from)?;
        codes.extend(model.encode(view, chunk.rows())?.into_bytes());
        task.advance(chunk.len());
    }
    write(output, &matrices::npy_bytes(&codes, model.bits().div_ceil(8)))?;
    Ok(source.count())
}
