//! One file of any format, and the choice of a variable in it.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::fault::{Fault, Origin, listing};
use super::grid::{Array, Grid, Shape};
use super::names::{self, LABELS};
use super::parquet::Parquet;
use super::sequence::{CellSequence, RowSequence, number_cells};
use super::table::Table;
use super::{mat, numpy};
use crate::table::{self, Content};
use crate::{Error, columns, pairs};

/// Whether `path` names a `.mat` or `.npz` file, which can hold a whole data set.
pub fn is_matrix_archive(path: &Path) -> bool {
    has_extension(path, "mat") || has_extension(path, "npz")
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// A file of named variables, which are read only when asked for.
pub trait Archive {
    /// All variables.
    fn names(&self) -> Vec<String>;

    /// The shape of a variable, if it is a matrix of real numbers.
    fn numeric_shape(&mut self, name: &str) -> Option<Shape>;

    /// Reads one of [`Archive::names`].
    fn load(&mut self, name: &str) -> Result<Array, Fault>;

    /// The rows of a matrix, if they can be read without loading it.
    fn row_sequence(&mut self, _name: &str) -> Result<Option<(Shape, RowSequence)>, Fault> {
        Ok(None)
    }

    /// The length and the cells of a variable, if it is a vector of strings or of whole numbers.
    fn cell_sequence(&mut self, _name: &str) -> Result<Option<(usize, CellSequence)>, Fault> {
        Ok(None)
    }
}

/// What a matrix is wanted for.
#[derive(Clone, Copy)]
pub enum Role<'a> {
    /// The view of this name.
    View(&'a str),
    /// Rows to encode, of this view and width.
    Rows(&'a str, usize),
    /// The labels for a view of this shape.
    Labels(Shape),
}

/// An array and where it came from.
pub struct Loaded<T> {
    pub origin: Origin,
    pub content: T,
}

impl Loaded<Array> {
    /// Refuses strings.
    pub fn into_numbers(self) -> Result<Loaded<Grid>, Error> {
        match self.content {
            Array::Numbers(content) => Ok(Loaded { origin: self.origin, content }),
            Array::Strings(_) => Err(self.origin.error(Fault::NotNumeric("text"))),
        }
    }
}

enum Format {
    Archive(Box<dyn Archive>),
    Npy,
    Parquet(Parquet),
    Table(Table),
    /// The labels of each record.
    Json(Vec<String>),
}

/// An open file.
pub struct MatrixFile {
    path: PathBuf,
    format: Format,
}

impl MatrixFile {
    /// Tells the format by the first bytes, and by the extension where they say nothing.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let origin = Origin { path: path.into(), variable: None };
        let format = detect(path).map_err(|fault| origin.error(fault))?;
        Ok(Self { path: origin.path, format })
    }

    /// The variables of a `.mat` or `.npz` file.
    pub fn names(&self) -> Vec<String> {
        match &self.format {
            Format::Archive(archive) => archive.names(),
            _ => Vec::new(),
        }
    }

    /// Reads `variable`, or else the one matrix that suits `role`.
    pub fn load(
        &mut self,
        variable: Option<&str>,
        role: Role,
        notes: &mut Vec<String>,
    ) -> Result<Loaded<Array>, Error> {
        let mut origin = Origin { path: self.path.clone(), variable: variable.map(str::to_owned) };
        let mut remarks = Vec::new();
        let array = match &mut self.format {
            Format::Archive(archive) => match variable {
                Some(variable) => find_name(&archive.names(), variable).map(|(_, name)| name),
                None => choose(archive.as_mut(), role),
            }
            .and_then(|name| archive.load(origin.variable.insert(name))),
            Format::Npy if variable.is_some() => {
                Err(Fault::Unusable("a .npy file has no variables; give the file alone".into()))
            }
            Format::Npy => File::open(&self.path).map_err(Fault::Io).and_then(numpy::open_npy),
            Format::Parquet(file) => file.load(variable, role, &mut remarks),
            Format::Table(table) => table.load(variable, role, &mut remarks),
            Format::Json(labels) => match (role, variable) {
                (Role::Labels(_), None) if labels.iter().any(|row| !row.is_empty()) => {
                    Ok(Array::Strings(labels.clone()))
                }
                _ => Err(Fault::Unusable(
                    "JSON gives only labels, from the key `label`, `class` or `category`".into(),
                )),
            },
        };
        let content = array.map_err(|fault| origin.error(fault))?;
        notes.extend(remarks.iter().map(|remark| format!("{origin}: {remark}")));
        Ok(Loaded { origin, content })
    }

    /// The variables or columns that have several features a row.
    pub fn matrix_names(&mut self) -> Vec<String> {
        match &mut self.format {
            Format::Parquet(file) => file.matrix_names(),
            Format::Archive(archive) => {
                let mut names = archive.names();
                names.retain(|name| is_feature_matrix(archive.as_mut(), name));
                names
            }
            Format::Npy | Format::Table(_) | Format::Json(_) => Vec::new(),
        }
    }

    /// Those that may name or describe the rows. Text tables know them once they are loaded.
    pub fn cell_names(&mut self) -> Vec<String> {
        match &mut self.format {
            Format::Parquet(file) => file.cell_names(),
            Format::Archive(archive) => {
                let mut names = archive.names();
                names.retain(|name| !is_feature_matrix(archive.as_mut(), name));
                names
            }
            Format::Table(table) => table.cell_names(),
            Format::Npy | Format::Json(_) => Vec::new(),
        }
    }

    /// As [`Self::load`], but streamed wherever the format allows it.
    pub fn row_sequence(
        &mut self,
        variable: Option<&str>,
        role: Role,
        notes: &mut Vec<String>,
    ) -> Result<Loaded<(Shape, RowSequence)>, Error> {
        let origin = Origin { path: self.path.clone(), variable: variable.map(str::to_owned) };
        let streamed = match (&mut self.format, variable) {
            (Format::Parquet(file), _) => file.row_sequence(variable, role).map(Some),
            (Format::Archive(archive), Some(variable)) => find_name(&archive.names(), variable)
                .and_then(|(_, name)| archive.row_sequence(&name)),
            _ => Ok(None),
        };
        if let Some(content) = streamed.map_err(|fault| origin.error(fault))? {
            return Ok(Loaded { origin, content });
        }
        let Loaded { origin, content: mut grid } =
            self.load(variable, role, notes)?.into_numbers()?;
        // A plain list of numbers is one vector.
        if grid.shape.columns == 1 {
            grid.transpose();
        }
        let shape = grid.shape;
        let rows = grid.into_sequence(&origin).map_err(|fault| origin.error(fault))?;
        Ok(Loaded { origin, content: (shape, rows) })
    }

    /// The length and the cells of a variable or column for `count` rows, if it has cells.
    pub fn cell_sequence(
        &mut self,
        name: &str,
        count: usize,
    ) -> Result<Option<Loaded<(usize, CellSequence)>>, Error> {
        let origin = Origin { path: self.path.clone(), variable: Some(name.into()) };
        let cells = match &mut self.format {
            Format::Parquet(file) => file.cell_sequence(name),
            Format::Archive(archive) => archive_cells(archive.as_mut(), name, count),
            Format::Table(table) => Ok(table.cell_sequence(name).map(|cells| (count, cells))),
            Format::Npy | Format::Json(_) => Ok(None),
        };
        let cells = cells.map_err(|fault| origin.error(fault))?;
        Ok(cells.map(|content| Loaded { origin, content }))
    }
}

fn is_feature_matrix(archive: &mut dyn Archive, name: &str) -> bool {
    !columns::is_label(name) && archive.numeric_shape(name).is_some_and(|shape| shape.columns > 1)
}

/// Labels may be any numbers. Ids may not, since they would lose digits as floats.
fn archive_cells(
    archive: &mut dyn Archive,
    name: &str,
    count: usize,
) -> Result<Option<(usize, CellSequence)>, Fault> {
    let cells = archive.cell_sequence(name)?;
    if cells.is_some() || !columns::is_label(name) || archive.numeric_shape(name).is_none() {
        return Ok(cells);
    }
    match archive.load(name)? {
        Array::Numbers(grid) => number_cells(grid, count),
        Array::Strings(_) => Ok(None),
    }
}

fn detect(path: &Path) -> Result<Format, Fault> {
    let (file, start) = table::open(path, mat::HEADER_BYTES).map_err(Fault::Io)?;
    let unusable = |cause: &str| Err(Fault::Unusable(cause.into()));
    let is_zip = start.starts_with(b"PK\x03\x04") || start.starts_with(b"PK\x05\x06");
    let is_spreadsheet = ["xlsx", "xlsm", "ods"].iter().any(|kind| has_extension(path, kind));
    if start.is_empty() {
        Err(Fault::Empty)
    } else if start.starts_with(numpy::MAGIC) {
        Ok(Format::Npy)
    } else if start.starts_with(table::PARQUET_MAGIC) || is_zip && is_spreadsheet {
        open_table(path)
    } else if is_zip {
        Ok(Format::Archive(Box::new(numpy::Npz::open(path, file)?)))
    } else if has_extension(path, "mat") || start.starts_with(b"MATLAB ") && start.contains(&0) {
        mat::open(file, &start).map(Format::Archive)
    } else if has_extension(path, "npy") || has_extension(path, "npz") {
        unusable("it is not a NumPy file")
    } else if has_extension(path, "parquet") {
        unusable("it is not a Parquet file")
    } else if start.starts_with(b"\x89HDF") {
        unusable("it is plain HDF5; save its matrices as .npy or .mat")
    } else {
        open_table(path)
    }
}

fn open_table(path: &Path) -> Result<Format, Fault> {
    match table::read(path).map_err(Fault::Unusable)? {
        Content::Delimited(text) => Ok(Format::Table(Table::new(text))),
        Content::Parquet(file) => Parquet::open(file).map(Format::Parquet),
        Content::Sheets(sheets) if sheets.len() > 1 => {
            let names = listing(sheets.iter().map(|(name, _)| name));
            Err(Fault::Unusable(format!("it has the sheets {names}; save one of them alone")))
        }
        Content::Sheets(mut sheets) => {
            Ok(Format::Table(Table::tab_separated(sheets.pop().ok_or(Fault::Empty)?.1)))
        }
        json @ Content::Json(_) => {
            let pairs = pairs::parse(json).map_err(Fault::Unusable)?.pairs;
            Ok(Format::Json(pairs.into_iter().map(|pair| pair.labels.join(",")).collect()))
        }
    }
}

/// The position and spelling of `wanted`. Case matters only where it tells two names apart.
pub fn find_name(names: &[String], wanted: &str) -> Result<(usize, String), Fault> {
    let exact = names.iter().position(|name| name == wanted);
    match exact.or_else(|| names.iter().position(|name| name.eq_ignore_ascii_case(wanted))) {
        Some(index) => Ok((index, names[index].clone())),
        None => Err(Fault::Unusable(format!("not in the file, which holds {}", listing(names)))),
    }
}

/// The only variable, or the only one that suits `role`, or the only numeric matrix.
fn choose(archive: &mut dyn Archive, role: Role) -> Result<String, Fault> {
    let names = archive.names();
    let shapes: Vec<_> = names.iter().map(|name| archive.numeric_shape(name)).collect();
    let stands_for = |name: &str, wanted: &str| {
        name.eq_ignore_ascii_case(wanted)
            || names::meaning(name).is_some_and(|(role, _)| role.eq_ignore_ascii_case(wanted))
    };
    let suits = |index: usize| match role {
        Role::View(view) | Role::Rows(view, _) => stands_for(&names[index], view),
        Role::Labels(_) => stands_for(&names[index], LABELS),
    };
    let has_width = |index: usize| match (role, shapes[index]) {
        (Role::Rows(_, width), Some(shape)) => shape.columns == width || shape.rows == width,
        _ => false,
    };
    let only = |is_candidate: &dyn Fn(usize) -> bool| {
        let mut candidates = (0..names.len()).filter(|&index| is_candidate(index));
        candidates.next().filter(|_| candidates.next().is_none())
    };
    let chosen = only(&|_| true)
        .or_else(|| only(&suits))
        .or_else(|| only(&has_width))
        .or_else(|| only(&|index| shapes[index].is_some_and(|shape| shape.len() > 1)));
    chosen.map(|index| names[index].clone()).ok_or_else(|| match names.len() {
        0 => Fault::Unusable("it holds no variables".into()),
        _ => Fault::Unusable(format!("it holds {}; choose one with FILE:VAR", listing(&names))),
    })
}
