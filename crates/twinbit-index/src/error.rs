use std::path::PathBuf;

use twinbit_core::sealed::SealError;

/// What can go wrong with codes or an index.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("a code must have 1 to {max} bits, not {0}", max = crate::MAX_BITS)]
    Bits(usize),
    #[error("{bytes} bytes are no whole number of {bits}-bit codes")]
    PartialCode { bytes: usize, bits: usize },
    #[error("code {row} has a bit set beyond its {bits} bits; pad the last byte with zeros")]
    Padding { row: usize, bits: usize },
    #[error("the index holds {expected}-bit codes, but the {what} have {found} bits")]
    Width { what: &'static str, expected: usize, found: usize },
    #[error("row {0} of the weights holds NaN or infinity")]
    NotFinite(usize),
    #[error("there are {codes} codes but {ids} ids")]
    IdCount { codes: usize, ids: usize },
    #[error("the id {0} would be in the index twice; remove it first")]
    RepeatedId(u64),
    #[error("the index has no id {0}")]
    UnknownId(u64),
    #[error("no ids are left above the highest one; give the new codes ids of their own")]
    NoIdsLeft,
    #[error("the least score is NaN")]
    NanBound,
    #[error("an index holds at most {} codes", u32::MAX)]
    Full,
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: std::io::Error },
    #[error("cannot use {}: {source}", path.display())]
    File { path: PathBuf, source: SealError },
}
