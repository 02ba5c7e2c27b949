//! Collections through the public interface, with an embedder whose vectors the tests choose.

mod annotations;
mod checking;
mod codes;
mod exporting;
mod fixture;
mod importing;
mod moving;
mod recall;
mod refining;
mod reimporting;
mod searching;
mod teaching;
mod training;
mod updating;
