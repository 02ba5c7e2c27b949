//! twinbit's side of `benchmarks/duplicates.py`: `shortlist VECTORS WIDTH PAIRS`, with raw `f32` rows in
//! and raw `u32` pairs out.

use std::io::Read;

use twinbit_copies::Shortlist;
use twinbit_core::{Matrix, Silent};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [vectors, width, pairs] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: shortlist VECTORS WIDTH PAIRS".into());
    };
    let (file, width): (_, usize) = (std::fs::File::open(vectors)?, width.parse()?);
    let next_rows = || -> Result<Matrix, Box<dyn std::error::Error>> {
        let mut bytes = Vec::new();
        (&file).take((4 * width * Shortlist::SAMPLE) as u64).read_to_end(&mut bytes)?;
        Ok(Matrix::new(
            bytes.as_chunks().0.iter().map(|&x| f32::from_ne_bytes(x)).collect(),
            width,
        )?)
    };
    let mut rows = next_rows()?;
    let mut shortlist = Shortlist::new(rows.rows())?;
    while !rows.is_empty() {
        shortlist.add(rows.rows());
        rows = next_rows()?;
    }
    let found = shortlist.pairs(None, &Silent);
    Ok(std::fs::write(
        pairs,
        found.into_iter().flatten().flat_map(u32::to_ne_bytes).collect::<Vec<_>>(),
    )?)
}
