//! What a `.npy` header declares, and the values behind it.

use std::io::Read;

use npyz::{DType, Endianness, NpyHeader, TypeChar, TypeStr};

use crate::matrices::element::{Element, Scalar, to_feature};
use crate::matrices::fault::{Fault, contain};
use crate::matrices::grid::{Array, Grid, Order, Shape};

/// NumPy's own limit.
const MAX_HEADER_BYTES: u32 = 10_000;

/// The type of an array's items.
#[derive(Clone, Copy)]
pub enum Content {
    Numbers(Element),
    /// Each has `length` units, padded with zeros: bytes of UTF-8, or code points.
    Strings {
        unit: Element,
        length: usize,
    },
}

/// The header of an array that can be used.
pub struct Header {
    pub content: Content,
    pub shape: Shape,
    pub order: Order,
}

impl Header {
    /// Leaves `reader` at the first value.
    pub fn read(reader: &mut dyn Read) -> Result<Self, Fault> {
        let mut start = [0; 12];
        reader.read_exact(&mut start)?;
        // `npyz` allocates the declared length unchecked. It has four bytes from version 2 on.
        let [.., version, _, a, b, c, d] = start;
        if version > 1 && u32::from_le_bytes([a, b, c, d]) > MAX_HEADER_BYTES {
            return Err(Fault::damaged("its header is too long"));
        }
        let header = contain(|| {
            NpyHeader::from_reader(start.as_slice().chain(reader))
                .map_err(|_| Fault::damaged("its header is unreadable"))
        })?;
        let DType::Plain(item) = header.dtype() else {
            return Err(Fault::NotNumeric("a structured array"));
        };
        let dimensions: Vec<usize> = header.shape().iter().map(|&size| size as usize).collect();
        let order = match header.order() {
            npyz::Order::C => Order::RowMajor,
            npyz::Order::Fortran => Order::ColumnMajor,
        };
        Ok(Self { content: content(&item)?, shape: Shape::new(&dimensions)?, order })
    }

    /// Refuses an array that does not fit into the `available` bytes.
    pub fn check_size(&self, available: u64) -> Result<(), Fault> {
        let item_bytes = match self.content {
            Content::Numbers(element) => element.size(),
            Content::Strings { unit, length } => unit.size().saturating_mul(length),
        };
        let needed = (self.shape.len() as u64).saturating_mul(item_bytes as u64);
        if needed > available { Err(Fault::cut_short()) } else { Ok(()) }
    }

    /// Reads all values.
    pub fn load(&self, reader: &mut dyn Read) -> Result<Array, Fault> {
        let Self { content, shape, order } = *self;
        match content {
            Content::Numbers(element) => {
                let values = element.read(reader, shape.len(), to_feature)?;
                Grid::dense(shape, values, order).map(Array::Numbers)
            }
            Content::Strings { .. } if shape.rows > 1 && shape.columns > 1 => {
                Err(Fault::NotNumeric("a table of strings"))
            }
            Content::Strings { .. } => self.read_cells(reader, shape.len()).map(Array::Strings),
        }
    }

    /// Whether it is one column of strings or of whole numbers.
    pub fn has_cells(&self) -> bool {
        let is_float = |scalar| matches!(scalar, Scalar::F16 | Scalar::F32 | Scalar::F64);
        self.shape.columns == 1
            && !matches!(self.content, Content::Numbers(x) if is_float(x.scalar))
    }

    /// The next `count` strings, or whole numbers with all their digits.
    pub fn read_cells(&self, reader: &mut dyn Read, count: usize) -> Result<Vec<String>, Fault> {
        match self.content {
            Content::Strings { unit, length } => {
                let units = unit.read(reader, count.saturating_mul(length), |unit| unit as u32)?;
                Ok(units.chunks(length).map(|units| to_string(units, unit.scalar)).collect())
            }
            Content::Numbers(element) => {
                let mut bytes = vec![0; count * element.size()];
                reader.read_exact(&mut bytes)?;
                Ok(bytes
                    .chunks(element.size())
                    .map(|bytes| element.integer(bytes).to_string())
                    .collect())
            }
        }
    }
}

fn to_string(units: &[u32], unit: Scalar) -> String {
    let units = units.iter().copied().take_while(|&unit| unit != 0);
    if unit == Scalar::U8 {
        return String::from_utf8_lossy(&units.map(|unit| unit as u8).collect::<Vec<_>>()).into();
    }
    units.map(|unit| char::from_u32(unit).unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

fn content(item: &TypeStr) -> Result<Content, Fault> {
    let element = |scalar| Element { scalar, big_endian: item.endianness() == Endianness::Big };
    let strings = |unit| match item.size_field() as usize {
        0 => Err(Fault::Empty),
        length => Ok(Content::Strings { unit: element(unit), length }),
    };
    let scalar = match (item.type_char(), item.size_field()) {
        (TypeChar::Bool | TypeChar::Uint, 1) => Scalar::U8,
        (TypeChar::Uint, 2) => Scalar::U16,
        (TypeChar::Uint, 4) => Scalar::U32,
        (TypeChar::Uint, 8) => Scalar::U64,
        (TypeChar::Int, 1) => Scalar::I8,
        (TypeChar::Int, 2) => Scalar::I16,
        (TypeChar::Int, 4) => Scalar::I32,
        (TypeChar::Int, 8) => Scalar::I64,
        (TypeChar::Float, 2) => Scalar::F16,
        (TypeChar::Float, 4) => Scalar::F32,
        (TypeChar::Float, 8) => Scalar::F64,
        (TypeChar::ByteStr, _) => return strings(Scalar::U8),
        (TypeChar::UnicodeStr, _) => return strings(Scalar::U32),
        (TypeChar::Complex, _) => return Err(Fault::NotNumeric("complex")),
        (TypeChar::Object, _) => {
            let cause =
                "it holds pickled Python objects; convert it with astype(float) or astype(str)";
            return Err(Fault::Unusable(cause.into()));
        }
        _ => return Err(Fault::Unusable(format!("its type {item} is not supported"))),
    };
    Ok(Content::Numbers(element(scalar)))
}
