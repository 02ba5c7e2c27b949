//! Why a file of word vectors cannot be used.

use std::path::PathBuf;

/// A file of word vectors that cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("cannot read word vectors from {}: {cause}", path.display())]
pub struct Error {
    pub(crate) path: PathBuf,
    pub(crate) cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("it is not a regular file")]
    NotAFile,
    #[error("it holds no vectors")]
    Empty,
    #[error("it is a {format} file; unpack it first, with `{tool}` for example")]
    Packed { format: &'static str, tool: &'static str },
    #[error("it is a fastText .bin model; use the .vec file that goes with it")]
    FastTextModel,
    #[error("line {line} is no word followed by numbers; expected word2vec, GloVe or .vec format")]
    UnknownFormat { line: usize },
    #[error("line {line} has {found} values, not {width}")]
    Ragged { line: usize, found: usize, width: usize },
    #[error("it ends after line {line}, with {found} of {declared} words; is it cut short?")]
    MissingLines { line: usize, found: usize, declared: usize },
    #[error("line {line} ends in the middle of a number; is the file cut short?")]
    CutNumber { line: usize },
    #[error("it ends in word {number} of {declared}, near {word:?}; is it cut short?")]
    CutRecord { number: usize, declared: usize, word: String },
    #[error("more data follows {word:?}, the last of the {declared} words it declares")]
    Surplus { declared: usize, word: String },
    #[error("word {number} is implausibly long; is the file damaged?")]
    LongWord { number: usize },
}
