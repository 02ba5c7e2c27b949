//! Pairs in a Parquet file. Only the columns that are wanted are decoded.

use std::fs::File;

use super::Pair;
use super::columns::{Columns, NAME_THEM};
use crate::limits::MAX_TABLE_BYTES;
use crate::matrices::{CellSequence, Fault, Parquet};

const BATCH_ROWS: usize = 1024;

pub fn read(file: File) -> Result<Vec<Pair>, Fault> {
    let file = Parquet::open(file)?;
    let (names, mut sequences): (Vec<_>, Vec<_>) = file.printed_columns()?.into_iter().unzip();
    let mut columns = Columns::from_header(&names);
    if columns.images.is_empty() {
        let first = |(_, mut cells): (_, CellSequence)| {
            cells(1).ok().and_then(|rows| rows.concat().into_iter().next()).unwrap_or_default()
        };
        let first_row: Vec<String> = file.printed_columns()?.into_iter().map(first).collect();
        columns.find_images(first_row.iter().map(String::as_str));
    }
    if !columns.is_usable() {
        return Err(Fault::Unusable(format!("no column has a known name; call them {NAME_THEM}")));
    }
    let mut wanted = [&columns.images[..], &columns.texts, &columns.labels].concat();
    wanted.sort_unstable();
    wanted.dedup();

    let budget =
        (MAX_TABLE_BYTES as usize).checked_sub(file.count().saturating_mul(size_of::<Pair>()));
    if !file.texts_fit(&wanted, budget.ok_or(Fault::TableTooLarge)?)? {
        return Err(Fault::TableTooLarge);
    }
    let mut pairs = Vec::new();
    while pairs.len() < file.count() {
        let rows = BATCH_ROWS.min(file.count() - pairs.len());
        let mut batch = vec![Vec::new(); names.len()];
        for &column in &wanted {
            batch[column] = sequences[column](rows)?;
            if batch[column].len() != rows {
                return Err(Fault::cut_short());
            }
        }
        pairs.extend((0..rows).map(|row| columns.pair(|column| batch[column][row].clone())));
    }
    Ok(pairs)
}
