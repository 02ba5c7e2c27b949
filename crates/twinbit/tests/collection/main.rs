//! Collections through the public interface, with an embedder whose vectors the tests choose.

mod annotations;
mod codes;
mod fixture;
mod searching;
mod training;
mod updating;
