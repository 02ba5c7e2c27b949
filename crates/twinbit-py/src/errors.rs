//! Which Python exception each Rust error becomes. The classes are in `twinbit/errors.py`.

use std::fmt::Display;
use std::io::{self, ErrorKind};

use pyo3::{PyErr, import_exception};
use twinbit::embed::picture::PictureError;
use twinbit::{Error, embed, eval, hash, index};

import_exception!(twinbit.errors, TwinbitError);
import_exception!(twinbit.errors, ArgumentError);
import_exception!(twinbit.errors, ArgumentTypeError);
import_exception!(twinbit.errors, BusyError);
import_exception!(twinbit.errors, FileError);
import_exception!(twinbit.errors, FormatError);
import_exception!(twinbit.errors, InternalError);
import_exception!(twinbit.errors, MissingFileError);

/// An exception that `?` makes from any of twinbit's errors, with or without the GIL.
pub struct Failure(PyErr);

/// The argument `name` has an unusable value.
pub fn bad_value(name: &str, cause: impl Display) -> PyErr {
    ArgumentError::new_err(format!("{name}: {cause}"))
}

/// The argument `name` has an unusable type.
pub fn bad_type(name: &str, cause: impl Display) -> PyErr {
    ArgumentTypeError::new_err(format!("{name}: {cause}"))
}

type Class = fn(String) -> PyErr;

fn of_io(error: &io::Error) -> Class {
    if error.kind() == ErrorKind::NotFound { MissingFileError::new_err } else { FileError::new_err }
}

fn of_index(error: &index::Error) -> Class {
    match error {
        index::Error::Io { source, .. } => of_io(source),
        index::Error::File { .. } => FormatError::new_err,
        _ => ArgumentError::new_err,
    }
}

fn of_hash(error: &hash::Error) -> Class {
    match error {
        hash::Error::Read(source) => of_io(source),
        hash::Error::Stored(_) | hash::Error::UnknownMethod(_) => FormatError::new_err,
        hash::Error::Codes(source) => of_index(source),
        _ => ArgumentError::new_err,
    }
}

fn of_embed(error: &embed::Error) -> Class {
    match error {
        embed::Error::UnknownModel(_) | embed::Error::Input(_) => ArgumentError::new_err,
        embed::Error::ModelFile { .. } | embed::Error::Stored(_) => FormatError::new_err,
        _ => FileError::new_err,
    }
}

fn of_eval(error: &eval::Error) -> Class {
    match error {
        eval::Error::Read(source) => of_io(source),
        eval::Error::Hash(source) => of_hash(source),
        _ => ArgumentError::new_err,
    }
}

fn of_library(error: &Error) -> Class {
    match error {
        Error::Io { source, .. } | Error::QueryImage { source: PictureError::Io(source), .. } => {
            of_io(source)
        }
        Error::NoCollection(_) => MissingFileError::new_err,
        Error::Table(source) | Error::RememberedTable(source) if !source.path.exists() => {
            MissingFileError::new_err
        }
        Error::NotAFolder(_)
        | Error::ReadOnly(_)
        | Error::ReadOnlyRepair(_)
        | Error::WouldOverwrite { .. }
        | Error::ExportExists(_)
        | Error::Database(_) => FileError::new_err,
        Error::Busy(_) => BusyError::new_err,
        Error::TooNew { .. }
        | Error::Table(_)
        | Error::RememberedTable(_)
        | Error::Words(_)
        | Error::EncodedImage { .. }
        | Error::QueryImage { .. } => FormatError::new_err,
        Error::Hash(source) | Error::ModelFile { source, .. } => of_hash(source),
        Error::Embed(source) => of_embed(source),
        Error::Eval(source) => of_eval(source),
        Error::Index(source) => of_index(source),
        _ => ArgumentError::new_err,
    }
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error = error.into();
        let message = match &error {
            Error::NoCollection(folder) => {
                format!("there is no collection for {}; call update() first", folder.display())
            }
            _ => error.to_string(),
        };
        Self(of_library(&error)(message))
    }
}

impl Failure {
    /// As [`bad_value`].
    pub fn argument(name: &str, cause: impl Display) -> Self {
        Self(bad_value(name, cause))
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}
