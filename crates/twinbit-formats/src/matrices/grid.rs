//! A matrix as its file has it, before it is known which way its items run.

use twinbit_core::{Matrix, RowSource};

use super::fault::{Fault, Origin};
use super::sparse::{Entry, SparseRows};
use super::streamed::{Stream, StreamedRows};
use crate::Error;
use crate::limits::MAX_WIDTH;

/// Rows and columns, neither zero, whose product does not overflow.
#[derive(Clone, Copy, PartialEq)]
pub struct Shape {
    pub rows: usize,
    pub columns: usize,
}

impl Shape {
    /// From an array's dimensions. A vector is one column.
    pub fn new(dimensions: &[usize]) -> Result<Self, Fault> {
        let (rows, columns) = match *dimensions {
            _ if dimensions.contains(&0) => return Err(Fault::Empty),
            [] => (1, 1),
            [rows] => (rows, 1),
            [rows, columns] => (rows, columns),
            _ => return Err(Fault::Dimensions(dimensions.len())),
        };
        rows.checked_mul(columns).ok_or_else(|| Fault::damaged("its size is impossible"))?;
        Ok(Self { rows, columns })
    }

    /// The number of values.
    pub fn len(self) -> usize {
        self.rows * self.columns
    }
}

impl std::fmt::Display for Shape {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} x {}", self.rows, self.columns)
    }
}

/// Which values are neighbours in storage.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    RowMajor,
    ColumnMajor,
}

/// Where the values are.
pub enum Storage {
    Dense(Vec<f32>, Order),
    Streamed(Stream, Order),
    Sparse(Vec<Entry>),
}

/// A matrix of numbers.
pub struct Grid {
    pub shape: Shape,
    pub storage: Storage,
}

impl Grid {
    /// From all its values.
    pub fn dense(shape: Shape, values: Vec<f32>, order: Order) -> Result<Self, Fault> {
        if values.len() != shape.len() {
            return Err(Fault::damaged(format!("{} values do not fill {shape}", values.len())));
        }
        Ok(Self { shape, storage: Storage::Dense(values, order) })
    }

    /// Exchanges rows and columns. Dense values stay where they are.
    pub fn transpose(&mut self) {
        self.shape = Shape { rows: self.shape.columns, columns: self.shape.rows };
        match &mut self.storage {
            Storage::Dense(_, order) | Storage::Streamed(_, order) => {
                *order =
                    if *order == Order::RowMajor { Order::ColumnMajor } else { Order::RowMajor };
            }
            Storage::Sparse(entries) => entries.iter_mut().for_each(Entry::transpose),
        }
    }

    /// Its rows. Values in memory are checked now, and streamed ones when they are read.
    pub fn into_rows(self, origin: &Origin) -> Result<Box<dyn RowSource>, Error> {
        self.try_into_rows(origin).map_err(|fault| origin.error(fault))
    }

    pub fn try_into_rows(self, origin: &Origin) -> Result<Box<dyn RowSource>, Fault> {
        let Self { shape, storage } = self;
        if shape.columns > MAX_WIDTH {
            let cause = format!("it is {shape}, but a row holds at most {MAX_WIDTH} values");
            return Err(Fault::Unusable(cause));
        }
        let values = match storage {
            Storage::Sparse(entries) => return Ok(Box::new(SparseRows::new(shape, entries)?)),
            Storage::Streamed(stream, Order::RowMajor) => {
                return Ok(Box::new(StreamedRows { stream, shape, origin: origin.clone() }));
            }
            Storage::Streamed(stream, Order::ColumnMajor) => {
                to_row_major(&stream.read_all(shape.len())?, shape)?
            }
            Storage::Dense(values, Order::RowMajor) => values,
            Storage::Dense(values, Order::ColumnMajor) => to_row_major(&values, shape)?,
        };
        let matrix = Matrix::new(values, shape.columns).map_err(Fault::damaged)?;
        match matrix.rows().first_non_finite() {
            Some(row) => Err(Fault::NotFinite(row)),
            None => Ok(Box::new(matrix)),
        }
    }
}

pub fn to_row_major(by_column: &[f32], Shape { rows, columns }: Shape) -> Result<Vec<f32>, Fault> {
    /// So many rows are filled together, to use each cache line of a column whole.
    const BAND: usize = 32;
    let mut values = Vec::new();
    values.try_reserve_exact(by_column.len()).map_err(|_| Fault::TooLarge)?;
    values.resize(by_column.len(), 0.0);
    for (band, target) in values.chunks_mut(BAND * columns).enumerate() {
        for (column, source) in by_column.chunks_exact(rows).enumerate() {
            let targets = target[column..].iter_mut().step_by(columns);
            targets.zip(&source[band * BAND..]).for_each(|(target, value)| *target = *value);
        }
    }
    Ok(values)
}

/// What a variable holds.
pub enum Array {
    Numbers(Grid),
    /// For each row, a label or a delimited list of labels.
    Strings(Vec<String>),
}

impl Array {
    /// Its rows and columns.
    pub fn shape(&self) -> Shape {
        match self {
            Self::Numbers(grid) => grid.shape,
            Self::Strings(rows) => Shape { rows: rows.len(), columns: 1 },
        }
    }
}
