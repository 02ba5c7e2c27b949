//! Why a matrix cannot be read, and where it is.

use std::path::PathBuf;
use std::{fmt, io, panic};

use crate::Error;
use crate::limits::MAX_TABLE_BYTES;

/// A cause, still without its file and variable.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("{0}")]
    Io(io::Error),
    #[error("the file is damaged: {0}")]
    Damaged(String),
    #[error("it is {0}, not a matrix of real numbers")]
    NotNumeric(&'static str),
    #[error("it has {0} dimensions, and a matrix has two; reshape it to one row for each item")]
    Dimensions(usize),
    #[error("it is empty")]
    Empty,
    #[error("it is too large to hold in memory; save it as a .npy file in C order")]
    TooLarge,
    #[error("it unpacks to more than {} GiB; split it", MAX_TABLE_BYTES >> 30)]
    TableTooLarge,
    #[error("row {} holds NaN, infinity or a number too large for 32 bits", .0 + 1)]
    NotFinite(usize),
    #[error("{0}")]
    Unusable(String),
}

impl Fault {
    pub fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }

    pub fn cut_short() -> Self {
        Self::damaged("it ends too early")
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::cut_short(),
            io::ErrorKind::InvalidData | io::ErrorKind::InvalidInput => Self::damaged(error),
            _ => Self::Io(error),
        }
    }
}

/// Runs another crate's parser, which may panic on a damaged file.
pub fn contain<T>(parse: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    panic::catch_unwind(panic::AssertUnwindSafe(parse))
        .unwrap_or_else(|_| Err(Fault::damaged("its structure is inconsistent")))
}

/// The file and variable that a matrix came from.
#[derive(Clone)]
pub struct Origin {
    pub path: PathBuf,
    pub variable: Option<String>,
}

impl Origin {
    /// The error for `cause`, on one line whatever the file or a library put into it.
    pub fn error(&self, cause: impl fmt::Display) -> Error {
        let reason = match &self.variable {
            Some(variable) => format!("`{variable}`: {cause}"),
            None => cause.to_string(),
        };
        Error::new(&self.path, reason.replace(char::is_control, " "))
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", self.path.display())?;
        self.variable.iter().try_for_each(|variable| write!(formatter, ":{variable}"))
    }
}

/// The first few of `items`, for a message.
pub fn listing(items: impl IntoIterator<Item: ToString>) -> String {
    const SHOWN: usize = 20;
    let mut shown: Vec<_> = items.into_iter().take(SHOWN + 1).map(|x| x.to_string()).collect();
    if let Some(last) = shown.get_mut(SHOWN) {
        *last = "...".into();
    }
    if shown.is_empty() { "nothing".into() } else { shown.join(", ") }
}
