//! An `IndexBinaryIDMap` around an `IndexBinaryFlat`, as `faiss.read_index_binary` reads it:
//! the [`header`], the codes, then the [`ids`].

/// Faiss stores it although binary indexes ignore it.
const METRIC_L2: i32 = 1;

/// Faiss counts in whole bytes. The spare bits are zero in every code and so change no distance.
pub fn header(count: usize, code_bytes: usize) -> Vec<u8> {
    let is_trained = [1];
    let fields = [
        &(8 * code_bytes as i32).to_le_bytes()[..],
        &(code_bytes as i32).to_le_bytes(),
        &(count as i64).to_le_bytes(),
        &is_trained,
        &METRIC_L2.to_le_bytes(),
    ]
    .concat();
    [b"IBMp", &fields[..], b"IBxF", &fields, &((count * code_bytes) as u64).to_le_bytes()].concat()
}

/// What follows the codes.
pub fn ids(ids: &[i64]) -> Vec<u8> {
    (ids.len() as u64)
        .to_le_bytes()
        .into_iter()
        .chain(ids.iter().flat_map(|id| id.to_le_bytes()))
        .collect()
}
