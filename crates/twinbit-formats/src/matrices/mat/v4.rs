//! MAT version 4: for each variable five numbers, its name and its values.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use crate::matrices::element::{Element, Scalar, to_feature, to_index};
use crate::matrices::fault::Fault;
use crate::matrices::file::Archive;
use crate::matrices::grid::{Array, Grid, Order, Shape, Storage};
use crate::matrices::sparse::Entry;

const SCALARS: [Scalar; 6] =
    [Scalar::F64, Scalar::F32, Scalar::I32, Scalar::I16, Scalar::U16, Scalar::U8];
const TEXT_KIND: usize = 1;
const SPARSE_KIND: usize = 2;

/// An open file with the positions of its variables.
pub struct Mat {
    file: File,
    variables: Vec<Variable>,
}

struct Variable {
    name: String,
    kind: usize,
    element: Element,
    dimensions: [usize; 2],
    is_complex: bool,
    /// The position of the first value.
    offset: u64,
}

impl Mat {
    /// Reads the header of each variable.
    pub fn open(mut file: File) -> Result<Self, Fault> {
        let length = file.metadata()?.len();
        let mut variables = Vec::new();
        while file.stream_position()? < length {
            let variable = Variable::read(&mut file)?;
            let end = variable.end();
            if end > length {
                return Err(Fault::cut_short());
            }
            file.seek(SeekFrom::Start(end))?;
            variables.push(variable);
        }
        Ok(Self { file, variables })
    }

    fn matrix(&self, name: &str) -> Result<Grid, Fault> {
        let variable = self.variables.iter().find(|x| x.name == name).ok_or(Fault::Empty)?;
        let mut file = &self.file;
        file.seek(SeekFrom::Start(variable.offset))?;
        let stored = Shape::new(&variable.dimensions)?;
        match (variable.kind, stored.columns) {
            _ if variable.is_complex => Err(Fault::NotNumeric("complex")),
            (TEXT_KIND, _) => Err(Fault::NotNumeric("text")),
            (SPARSE_KIND, 3) => sparse(&variable.element.read(&mut file, stored.len(), |x| x)?),
            (SPARSE_KIND, _) => Err(Fault::NotNumeric("complex")),
            _ => {
                let values = variable.element.read(&mut file, stored.len(), to_feature)?;
                Grid::dense(stored, values, Order::ColumnMajor)
            }
        }
    }
}

impl Archive for Mat {
    fn names(&self) -> Vec<String> {
        self.variables.iter().map(|variable| variable.name.clone()).collect()
    }

    fn numeric_shape(&mut self, name: &str) -> Option<Shape> {
        // A sparse matrix has its shape among its values, and files this old are small.
        self.matrix(name).ok().map(|grid| grid.shape)
    }

    fn load(&mut self, name: &str) -> Result<Array, Fault> {
        self.matrix(name).map(Array::Numbers)
    }
}

impl Variable {
    fn read(file: &mut File) -> Result<Self, Fault> {
        let mut words = [[0; 4]; 5];
        file.read_exact(words.as_flattened_mut())?;
        // The type's decimal digits are the byte order, a zero, the scalar and the kind.
        let big_endian = u32::from_be_bytes(words[0]) / 100 == 10;
        let decode = if big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
        let [code, rows, columns, imaginary, name_bytes] = words.map(|word| decode(word) as usize);
        let code = if big_endian { code - 1000 } else { code };
        let kind = code % 10;
        let Some(&scalar) =
            SCALARS.get(code / 10).filter(|_| kind <= SPARSE_KIND && name_bytes > 0)
        else {
            return Err(Fault::damaged("a variable's header is unreadable"));
        };
        let bytes = Element { scalar: Scalar::U8, big_endian };
        let name = bytes.read(file, name_bytes, |byte| byte as u8)?;
        Ok(Self {
            name: String::from_utf8_lossy(&name).trim_end_matches('\0').into(),
            kind,
            element: Element { scalar, big_endian },
            dimensions: [rows, columns],
            is_complex: imaginary != 0,
            offset: file.stream_position()?,
        })
    }

    fn end(&self) -> u64 {
        let [rows, columns] = self.dimensions.map(|size| size as u64);
        let value_bytes = self.element.size() as u64 * (1 + u64::from(self.is_complex));
        (rows * columns).saturating_mul(value_bytes).saturating_add(self.offset)
    }
}

/// From three columns: rows and columns from 1, and values. Their last row holds the shape.
fn sparse(table: &[f64]) -> Result<Grid, Fault> {
    let length = table.len() / 3;
    let position = |index: usize| [table[index], table[length + index]].map(to_index);
    let shape = Shape::new(&position(length - 1))?;
    let entries = (0..length - 1).map(|index| {
        let [row, column] = position(index).map(|from_one| from_one.wrapping_sub(1));
        Entry::new(shape, row, column, to_feature(table[2 * length + index]))
    });
    Ok(Grid { shape, storage: Storage::Sparse(entries.collect::<Result<_, _>>()?) })
}
