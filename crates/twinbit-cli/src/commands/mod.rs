//! One module for each command: its arguments, and how its results are printed.

pub mod check;
pub mod drop;
pub mod dups;
pub mod encode;
pub mod eval;
pub mod export;
pub mod index;
pub mod info;
pub mod labels;
mod recall;
pub mod search;
pub mod serve;
pub mod train;
