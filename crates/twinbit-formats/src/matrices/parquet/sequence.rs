//! Columns in batches, a page at a time however large a row group is.

use super::column::{Batches, Column};
use super::{Parquet, named_or_chosen, names};
use crate::matrices::fault::Fault;
use crate::matrices::file::Role;
use crate::matrices::grid::{Shape, to_row_major};
use crate::matrices::sequence::{CellSequence, RowSequence};
use crate::pairs::is_label_name;

fn has_cells(column: &Column) -> bool {
    column.is_text()
        || (column.is_integer() && (!column.is_list() || is_label_name(&column.name())))
}

impl Parquet {
    pub fn matrices_and_cells(&self) -> (Vec<String>, Vec<String>) {
        let columns = self.columns();
        let is_matrix =
            |column: &&Column| column.is_numeric() && column.is_list() && !has_cells(column);
        (names(columns.iter().filter(is_matrix)), names(columns.iter().filter(|x| has_cells(x))))
    }

    pub fn row_sequence(
        &self,
        name: Option<&str>,
        role: Role,
    ) -> Result<(Shape, RowSequence), Fault> {
        let columns = self.columns();
        let mut chosen = named_or_chosen(&columns, name, role)?;
        // Plain whole numbers are sizes, counts and the like.
        chosen.retain(|column| name.is_some() || column.is_list() || !column.is_integer());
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
        let columns = self.columns();
        let Some(column) = columns.iter().find(|x| x.name() == name && has_cells(x)) else {
            return Ok(None);
        };
        Ok(Some((self.count(), printed(column.string_batches()?))))
    }

    /// The columns of texts or numbers. Of a struct, such as an image's bytes with its path, only
    /// the path counts.
    fn printable_columns(&self) -> impl Iterator<Item = Column<'_>> {
        self.columns().into_iter().filter(|column| {
            let leaf = column.description.name();
            let is_field = column.description.path().parts().len() == 2 && !column.is_list();
            let is_flat = column.description.max_rep_level() <= 1;
            (column.is_text() || column.is_numeric()) && is_flat && (!is_field || leaf == "path")
        })
    }

    /// The name and the cells, as text, of each column of texts or numbers.
    pub fn printed_columns(&self) -> Result<Vec<(String, CellSequence)>, Fault> {
        let print = |column: Column| {
            let cells = match column.is_text() || column.is_integer() {
                true => printed(column.string_batches()?),
                false => printed(column.number_batches()?),
            };
            Ok((column.name(), cells))
        };
        self.printable_columns().map(print).collect()
    }

    /// Whether the texts in the printed columns at `positions` fit into `budget` bytes. None is
    /// copied, since a dictionary can repeat a long one at no cost.
    pub fn texts_fit(&self, positions: &[usize], mut budget: usize) -> Result<bool, Fault> {
        const BATCH_ROWS: usize = 64;
        let wanted = self.printable_columns().enumerate().filter(|(x, _)| positions.contains(x));
        for (_, column) in wanted.filter(|(_, column)| column.is_text()) {
            let mut batches = column.length_batches()?;
            loop {
                let lengths = batches(BATCH_ROWS)?;
                let bytes = lengths.values.iter().map(|length| length + size_of::<String>()).sum();
                let Some(left) = budget.checked_sub(bytes) else { return Ok(false) };
                budget = left;
                if lengths.rows().len() < BATCH_ROWS {
                    break;
                }
            }
        }
        Ok(true)
    }

    pub fn count(&self) -> usize {
        self.0.metadata().file_metadata().num_rows().try_into().unwrap_or(0)
    }
}

fn printed<T: ToString + 'static>(mut batches: Batches<T>) -> CellSequence {
    let print = |row: &[T]| row.iter().map(T::to_string).collect();
    Box::new(move |rows| Ok(batches(rows)?.rows().map(print).collect()))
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
