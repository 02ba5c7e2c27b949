//! Files of codes for other programs. Each format keeps the bit order of `numpy.packbits`, and is
//! written in pieces, so that no more than one code need be in memory.

pub mod faiss;
pub mod npy;
pub mod postgres;
