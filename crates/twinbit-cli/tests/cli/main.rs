//! The `twinbit` binary, as a user runs it.

mod download;
mod fixture;
mod real_data;
mod usage;
