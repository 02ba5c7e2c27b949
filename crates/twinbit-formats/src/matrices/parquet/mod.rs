//! Parquet files: a column for each feature, or one column with a list in each row.

mod column;
mod pages;
mod sequence;

use std::fs::File;
use std::sync::Arc;

use column::{Cells, Column};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};

use super::fault::{Fault, contain, listing};
use super::file::{Role, find_name};
use super::grid::{Array, Grid, Order, Shape};
use super::sequence::print_numbers;
use crate::columns;
use crate::labels::LabelForm;

impl From<ParquetError> for Fault {
    fn from(error: ParquetError) -> Self {
        match error.to_string() {
            cause
                if cause.contains("Disabled feature") || matches!(error, ParquetError::NYI(_)) =>
            {
                Self::Unusable(format!("{cause}; save it with snappy, zstd or gzip compression"))
            }
            cause => Self::Damaged(cause),
        }
    }
}

/// An open file.
pub struct Parquet(Arc<dyn FileReader>);

impl Parquet {
    /// Reads the file's footer.
    pub fn open(file: File) -> Result<Self, Fault> {
        contain(|| Ok(Self(Arc::new(SerializedFileReader::new(file)?))))
    }

    fn all_columns(&self) -> impl Iterator<Item = Column<'_>> {
        let schema = self.0.metadata().file_metadata().schema_descr();
        (0..schema.num_columns()).map(|index| Column {
            file: &self.0,
            index,
            description: schema.column(index),
        })
    }

    /// Without pandas' index, which the user does not see as a column.
    fn columns(&self) -> Vec<Column<'_>> {
        self.all_columns().filter(|column| !column.name().starts_with("__index_level_")).collect()
    }

    /// The column `name`, or else the columns that suit `role`.
    pub fn load(
        &self,
        name: Option<&str>,
        role: Role,
        notes: &mut Vec<String>,
    ) -> Result<Array, Fault> {
        let columns = self.columns();
        let chosen = named_or_chosen(&columns, name, role)?;
        if name.is_none() && chosen.len() < columns.len() {
            notes.push(format!("only these columns are read: {}", listing(names(chosen.clone()))));
        }
        contain(|| match (chosen.as_slice(), role) {
            ([column], Role::Labels(_)) => labels(column),
            ([column], _) => by_rows(column.numbers()?).map(Array::Numbers),
            _ => by_columns(&chosen).map(Array::Numbers),
        })
    }
}

fn names<'a>(columns: impl IntoIterator<Item = &'a Column<'a>>) -> Vec<String> {
    columns.into_iter().map(Column::name).collect()
}

fn named_or_chosen<'a>(
    columns: &'a [Column<'a>],
    name: Option<&str>,
    role: Role,
) -> Result<Vec<&'a Column<'a>>, Fault> {
    let Some(name) = name else { return choose(columns, role) };
    let (_, name) = find_name(&names(columns), name)?;
    Ok(columns.iter().filter(|column| column.name() == name).collect())
}

/// Whether it has a list of features in each row.
fn is_vector(column: &Column) -> bool {
    let name = column.name();
    column.is_numeric()
        && column.is_list()
        && !columns::is_label(&name)
        && !columns::is_any_id(&name)
}

fn choose<'a>(columns: &'a [Column<'a>], role: Role) -> Result<Vec<&'a Column<'a>>, Fault> {
    let those = |test: &dyn Fn(&Column) -> bool| columns.iter().filter(|x| test(x)).collect();
    let at = |positions: Vec<usize>| positions.into_iter().map(|x| &columns[x]).collect();
    let is_plain = |column: &Column| column.is_numeric() && !column.is_list();
    let all_names = names(columns);
    let named: Vec<&Column> = match role {
        Role::View(view) => those(&|x| x.is_numeric() && x.name().eq_ignore_ascii_case(view)),
        Role::Labels(_) => at(columns::exact_labels(&all_names)),
        Role::Rows(..) => Vec::new(),
    };
    let is_label_matrix =
        matches!(role, Role::Labels(_)) && named.len() > 1 && named.iter().all(|x| is_plain(x));
    let lists: Vec<&Column> = those(&is_vector);
    let features: Vec<&Column> = at(columns::features(&all_names, |x| is_plain(&columns[x])));
    let texts: Vec<&Column> = those(&|column| column.is_text() && matches!(role, Role::Labels(_)));
    if columns.len() == 1 {
        Ok(those(&|_| true))
    } else if named.len() == 1 || is_label_matrix {
        Ok(named)
    } else if texts.len() == 1 && features.is_empty() && lists.is_empty() {
        Ok(texts)
    } else if lists.len() == 1 {
        Ok(lists)
    } else if lists.is_empty() && !features.is_empty() {
        Ok(features)
    } else {
        let names = listing(all_names);
        Err(Fault::Unusable(format!("it holds {names}; choose a column with FILE:VAR")))
    }
}

/// A matrix from one column, whose rows must be equally long.
fn by_rows(cells: Cells<f32>) -> Result<Grid, Fault> {
    let width = cells.rows().map(<[f32]>::len).find(|&length| length > 0).unwrap_or(0);
    if let Some((row, values)) = (1..).zip(cells.rows()).find(|(_, values)| values.len() != width) {
        let cause = format!("row {row} has {} values that are not null, not {width}", values.len());
        return Err(Fault::Unusable(cause));
    }
    let shape = Shape::new(&[cells.rows().len(), width])?;
    Grid::dense(shape, cells.values, Order::RowMajor)
}

/// A matrix from a plain column for each feature.
fn by_columns(columns: &[&Column]) -> Result<Grid, Fault> {
    let (mut values, mut rows) = (Vec::new(), 0);
    for column in columns {
        let cells = column.numbers()?;
        if let Some(row) = cells.rows().position(|values| values.len() != 1) {
            let cause = format!("row {} of column `{}` has no number", row + 1, column.name());
            return Err(Fault::Unusable(cause));
        }
        rows = cells.values.len();
        values.try_reserve(rows).map_err(|_| Fault::TooLarge)?;
        values.extend(cells.values);
    }
    Grid::dense(Shape::new(&[rows, columns.len()])?, values, Order::ColumnMajor)
}

/// Names, class numbers, lists of either, or the rows of a 0/1 matrix. A null is no label.
fn labels(column: &Column) -> Result<Array, Fault> {
    if column.is_text() {
        let rows = column.printed()?(usize::MAX)?;
        return Ok(Array::Strings(rows.iter().map(|row| row.join(",")).collect()));
    }
    let cells = column.numbers()?;
    let has_gaps = cells.rows().any(|row| row.iter().all(|value| value.is_nan()));
    let has_fractions = cells.values.iter().any(|value| value.fract().abs() > 0.0);
    let is_one_number = cells.rows().all(|row| row.len() == 1);
    let is_matrix = LabelForm::of_numbers(cells.rows()).matrix_columns().is_some();
    // As numbers, fractions are refused with their row.
    if has_fractions || !has_gaps && (is_one_number || is_matrix) {
        return by_rows(cells).map(Array::Numbers);
    }
    Ok(Array::Strings(cells.rows().map(|row| print_numbers(row).join(",")).collect()))
}
