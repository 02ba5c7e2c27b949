//! Pairs in a Parquet file. Only the columns that are wanted are decoded.

use std::fs::File;

use super::Pair;
use super::columns::{Columns, NAME_THEM};
use super::ignored::Ignored;
use crate::columns::SAMPLE_ROWS;
use crate::limits::MAX_TABLE_BYTES;
use crate::matrices::{Fault, Parquet};

const BATCH_ROWS: usize = 1024;

pub fn read(file: File, ignored: &mut Ignored) -> Result<Vec<Pair>, Fault> {
    let file = Parquet::open(file)?;
    let printable = file.printable_columns();
    let names: Vec<String> = printable.iter().map(|column| column.name()).collect();
    // A column that cannot be decoded matters only if it is wanted.
    let sample = |column: usize| {
        let rows = printable[column].printed().and_then(|mut cells| cells(SAMPLE_ROWS));
        rows.into_iter().flatten().flatten().collect()
    };
    let columns = Columns::find(&names, sample).with_classes(&names, sample);
    if !columns.is_usable() {
        return Err(Fault::Unusable(format!("no column has a known name; call them {NAME_THEM}")));
    }
    ignored.add_all(&columns, &names);
    file.unprintable_names().iter().for_each(|name| ignored.add(name));

    let mut budget = (MAX_TABLE_BYTES as usize)
        .checked_sub(file.count().saturating_mul(size_of::<Pair>()))
        .ok_or(Fault::TableTooLarge)?;
    let mut sequences = Vec::new();
    for column in columns.used() {
        printable[column].charge_texts(&mut budget)?;
        sequences.push((column, printable[column].printed()?));
    }
    let mut pairs = Vec::new();
    while pairs.len() < file.count() {
        let rows = BATCH_ROWS.min(file.count() - pairs.len());
        let mut batch = vec![Vec::new(); names.len()];
        for (column, cells) in &mut sequences {
            batch[*column] = cells(rows)?;
            if batch[*column].len() != rows {
                return Err(Fault::cut_short());
            }
        }
        for pair in (0..rows).map(|row| columns.pair(|column| batch[column][row].clone())) {
            let refuse = |cause| Fault::Unusable(format!("row {}: {cause}", pairs.len() + 1));
            pairs.push(pair.map_err(refuse)?);
        }
    }
    Ok(pairs)
}
