//! Collections through the public interface, with an embedder whose vectors the tests choose.

mod annotations;
mod checking;
mod codes;
mod exporting;
mod fixture;
mod importing;
mod recall;
mod refining;
mod searching;
mod teaching;
mod training;
mod updating;
