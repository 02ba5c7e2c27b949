//! The `twinbit` binary, as a user runs it.

mod classic;
mod download;
mod duplicates;
mod fixture;
mod kills;
mod learning;
mod real_data;
mod stored;
mod usage;
mod vectors;
