//! One module for each command: its arguments, and how its results are printed.

pub mod index;
pub mod info;
pub mod search;
