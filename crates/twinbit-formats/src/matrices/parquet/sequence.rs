//! Columns in batches, a page at a time however large a row group is.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::column::{Batches, Column};
use super::{Parquet, is_vector, named_or_chosen, names};
use crate::columns::{self, CONTENT_FIELDS};
use crate::matrices::fault::Fault;
use crate::matrices::file::Role;
use crate::matrices::grid::{Shape, to_row_major};
use crate::matrices::sequence::{CellSequence, RowSequence};

fn has_cells(column: &Column) -> bool {
    let is_count_or_flag = column.is_integer() || column.is_boolean();
    column.is_text() || is_count_or_flag && !column.is_list() || columns::is_label(&column.name())
}

impl Parquet {
    /// The columns with a vector in each row.
    pub fn matrix_names(&self) -> Vec<String> {
        names(self.columns().iter().filter(|column| is_vector(column)))
    }

    /// The columns of texts, whole numbers or labels.
    pub fn cell_names(&self) -> Vec<String> {
        names(self.printable_columns().iter().filter(|column| has_cells(column)))
    }

    pub fn row_sequence(
        &self,
        name: Option<&str>,
        role: Role,
    ) -> Result<(Shape, RowSequence), Fault> {
        let columns = self.columns();
        let mut chosen = named_or_chosen(&columns, name, role)?;
        // Plain whole numbers are sizes, counts and the like.
        chosen.retain(|column| name.is_some() || column.is_list() || !has_cells(column));
        if name.is_none() && chosen.len() <= 1 && !chosen.iter().any(|column| column.is_list()) {
            return Err(Fault::Unusable("no column holds a list of numbers in each row".into()));
        }
        if let [column] = chosen[..] {
            let width = column.number_batches()?(1)?.values.len();
            if width == 0 && self.count() > 0 {
                return Err(Fault::Unusable("row 1 has no vector".into()));
            }
            let mut batches = column.number_batches()?;
            let shape = Shape::new(&[self.count(), width])?;
            return Ok((shape, Box::new(move |rows| read_even(&mut batches, rows, width))));
        }
        let shape = Shape::new(&[self.count(), chosen.len()])?;
        let mut features =
            chosen.into_iter().map(Column::number_batches).collect::<Result<Vec<_>, _>>()?;
        let next = move |rows: std::ops::Range<usize>| {
            let mut by_column = Vec::new();
            for feature in &mut features {
                by_column.extend(read_even(feature, rows.clone(), 1)?);
            }
            to_row_major(&by_column, Shape { rows: rows.len(), ..shape })
        };
        Ok((shape, Box::new(next)))
    }

    pub fn cell_sequence(&self, name: &str) -> Result<Option<(usize, CellSequence)>, Fault> {
        let column = self.printable_columns().into_iter().find(|column| column.name() == name);
        column.map(|column| Ok((self.count(), column.printed()?))).transpose()
    }

    /// The columns of texts or numbers, with pandas' index. Of a struct, such as an image's bytes
    /// with its path, only the content counts.
    pub fn printable_columns(&self) -> Vec<Column<'_>> {
        let rank = |column: &Column| match column.fields()[..] {
            _ if column.description.max_rep_level() > 1 => None,
            _ if !column.is_text() && !column.is_numeric() => None,
            [] => Some(0),
            [field] => CONTENT_FIELDS.iter().position(|&content| content == field),
            _ => None,
        };
        let mut columns: Vec<_> = self.all_columns().filter(|x| rank(x).is_some()).collect();
        let mut best = HashMap::new();
        for column in &columns {
            let least = best.entry(column.name()).or_insert(rank(column));
            *least = rank(column).min(*least);
        }
        columns.retain(|column| rank(column) == best[&column.name()]);
        columns
    }

    /// The names of the other columns.
    pub fn unprintable_names(&self) -> BTreeSet<String> {
        let printable: HashSet<String> = names(&self.printable_columns()).into_iter().collect();
        self.all_columns().map(|x| x.name()).filter(|name| !printable.contains(name)).collect()
    }

    pub fn count(&self) -> usize {
        self.0.metadata().file_metadata().num_rows().try_into().unwrap_or(0)
    }
}

/// The values of `rows`, each of which must have `width` of them.
fn read_even(
    batches: &mut Batches<f32>,
    rows: std::ops::Range<usize>,
    width: usize,
) -> Result<Vec<f32>, Fault> {
    let cells = batches(rows.len())?;
    if let Some((row, values)) =
        (rows.start + 1..).zip(cells.rows()).find(|(_, x)| x.len() != width)
    {
        let cause = format!("row {row} has {} values that are not null, not {width}", values.len());
        return Err(Fault::Unusable(cause));
    }
    if cells.rows().len() == rows.len() { Ok(cells.values) } else { Err(Fault::cut_short()) }
}
