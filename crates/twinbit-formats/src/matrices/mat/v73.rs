//! MAT version 7.3, which is HDF5 with the dimensions reversed and the class in an attribute.

use std::collections::HashMap;

use hdf5_pure::{AttrValue, DType, Dataset, File, Group, ReadSeekSource};

use super::early_layout::Modernised;
use crate::limits::MAX_VALUES;
use crate::matrices::element::{to_feature, to_index};
use crate::matrices::fault::{Fault, contain};
use crate::matrices::file::Archive;
use crate::matrices::grid::{Array, Grid, Order, Shape};
use crate::matrices::sparse;

/// Deflate shrinks nothing by more than this, so a larger array cannot be in the file.
const MAX_COMPRESSION: u64 = 1032;
/// About so many values are converted at a time, so that no whole copy in `f64` is held.
const BLOCK_VALUES: u64 = 1 << 22;

type Attributes = HashMap<String, AttrValue>;

impl From<hdf5_pure::Error> for Fault {
    fn from(error: hdf5_pure::Error) -> Self {
        Self::damaged(error)
    }
}

/// An open file.
pub struct Mat {
    file: File,
    names: Vec<String>,
}

enum Variable {
    Dense(Dataset),
    /// Holds `jc` and, unless all values are zero, `ir` and `data`.
    Sparse(Group),
}

impl Mat {
    /// Lists the variables.
    pub fn open(file: std::fs::File) -> Result<Self, Fault> {
        contain(|| {
            let source = ReadSeekSource::new(file).map_err(Fault::damaged)?;
            let file = File::from_source(Modernised(source))?;
            let mut names = [file.root().datasets()?, file.root().groups()?].concat();
            // `#refs#` and `#subsystem#` hold the contents of cells and objects.
            names.retain(|name| !name.starts_with('#'));
            Ok(Self { file, names })
        })
    }

    /// A real matrix, or what else this is.
    fn variable(&self, name: &str) -> Result<(Variable, Shape), Fault> {
        if let Ok(dataset) = self.file.dataset(name) {
            check_class(&dataset.attrs()?)?;
            let mut dimensions: Vec<_> = dataset.shape()?.iter().map(|&n| n as usize).collect();
            dimensions.reverse();
            return Ok((Variable::Dense(dataset), Shape::new(&dimensions)?));
        }
        let group = self.file.group(name)?;
        let attributes = group.attrs()?;
        check_class(&attributes)?;
        let rows = attributes.get("MATLAB_sparse").and_then(AttrValue::as_u64);
        let rows = rows.ok_or(Fault::NotNumeric("a struct"))?;
        let columns = value_count(&group.dataset("jc")?)?.saturating_sub(1);
        Ok((Variable::Sparse(group), Shape::new(&[rows as usize, columns as usize])?))
    }

    fn read<T>(&self, dataset: &Dataset, convert: fn(f64) -> T) -> Result<Vec<T>, Fault> {
        if matches!(dataset.dtype()?, DType::Compound(_)) {
            return Err(Fault::NotNumeric("complex"));
        }
        if dataset.element_size()? > size_of::<f64>() as u64 {
            return Err(Fault::damaged("its values are longer than any number"));
        }
        let count = value_count(dataset)?;
        let chunk = dataset.chunk_shape()?.unwrap_or_default();
        if count.max(product(&chunk)) > self.file.file_size().saturating_mul(MAX_COMPRESSION) {
            return Err(Fault::damaged("it declares more values than the file can hold"));
        }
        // The HDF5 reader takes memory for a chunk before it looks whether the file has it.
        let chunks = if chunk.is_empty() { Vec::new() } else { dataset.chunks()? };
        if chunks.iter().any(|chunk| chunk.storage_size > self.file.file_size()) {
            return Err(Fault::damaged("a chunk is longer than the file"));
        }
        let mut values = Vec::new();
        if count > MAX_VALUES as u64 || values.try_reserve_exact(count as usize).is_err() {
            return Err(Fault::TooLarge);
        }
        let Some(&rows) = dataset.shape()?.first().filter(|_| count > 0) else { return Ok(values) };
        // With whole chunks, none is inflated twice.
        let chunk_rows = chunk.first().map_or(1, |&rows| rows.max(1));
        let block_rows = BLOCK_VALUES.div_ceil(count / rows).next_multiple_of(chunk_rows);
        for first in (0..rows).step_by(block_rows as usize) {
            let block = dataset.read_f64_rows(first, block_rows.min(rows - first))?;
            values.extend(block.into_iter().map(convert));
        }
        Ok(values)
    }

    fn matrix(&self, name: &str) -> Result<Grid, Fault> {
        match self.variable(name)? {
            (Variable::Dense(dataset), shape) => {
                Grid::dense(shape, self.read(&dataset, to_feature)?, Order::ColumnMajor)
            }
            (Variable::Sparse(group), shape) => {
                let starts = self.read(&group.dataset("jc")?, to_index)?;
                if starts.last() == Some(&0) {
                    return sparse::from_columns(shape, &starts, &[], &[]);
                }
                let rows = self.read(&group.dataset("ir")?, to_index)?;
                let values = self.read(&group.dataset("data")?, to_feature)?;
                sparse::from_columns(shape, &starts, &rows, &values)
            }
        }
    }
}

impl Archive for Mat {
    fn names(&self) -> Vec<String> {
        self.names.clone()
    }

    fn numeric_shape(&mut self, name: &str) -> Option<Shape> {
        contain(|| self.variable(name)).ok().map(|(_, shape)| shape)
    }

    fn load(&mut self, name: &str) -> Result<Array, Fault> {
        contain(|| self.matrix(name)).map(Array::Numbers)
    }
}

fn product(dimensions: &[u64]) -> u64 {
    dimensions.iter().fold(1, |product, &size| product.saturating_mul(size))
}

fn value_count(dataset: &Dataset) -> Result<u64, Fault> {
    Ok(product(&dataset.shape()?))
}

fn check_class(attributes: &Attributes) -> Result<(), Fault> {
    let class = attributes.get("MATLAB_class").and_then(AttrValue::as_str).unwrap_or("double");
    let is_integer = class.trim_start_matches('u').starts_with("int");
    Err(Fault::NotNumeric(match class {
        "cell" => "a cell array",
        "struct" => "a struct",
        "char" | "string" => "text",
        _ if !is_integer && !["double", "single", "logical"].contains(&class) => "a MATLAB object",
        // An empty array stores its dimensions in place of its values.
        _ if attributes.contains_key("MATLAB_empty") => return Err(Fault::Empty),
        _ => return Ok(()),
    }))
}
