//! The most that a file may hold or declare. Each is checked before the memory is taken.

/// Bytes of a table, as stored and once unpacked.
pub const MAX_TABLE_BYTES: u64 = 2 << 30;
/// Values of one matrix that are held in memory.
pub const MAX_VALUES: usize = u32::MAX as usize;
/// Values in a row. A sparse matrix can declare any width at no cost.
pub const MAX_WIDTH: usize = 1 << 24;
