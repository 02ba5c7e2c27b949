//! MAT version 5, which `save -v6` and `save -v7` write.
//!
//! The file is a row of tagged elements, one for each variable and each compressed on its own, so
//! only the variables that are asked for are inflated.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use flate2::bufread::ZlibDecoder;

use super::HEADER_BYTES;
use crate::limits::MAX_VALUES;
use crate::matrices::element::{Element, Scalar, to_feature, to_index};
use crate::matrices::fault::Fault;
use crate::matrices::file::Archive;
use crate::matrices::grid::{Array, Grid, Order, Shape};
use crate::matrices::sparse;

const TAG_BYTES: u64 = 8;
/// Of flags, dimensions or letters in a name.
const MAX_HEADER_VALUES: usize = 4096;
const MATRIX_TAG: u32 = 14;
const COMPRESSED_TAG: u32 = 15;
const SPARSE_CLASS: u8 = 5;
/// Such as `string` and `table`. Unlike all others, these declare no dimensions.
const OPAQUE_CLASS: u8 = 17;
const COMPLEX_FLAG: usize = 0x800;
const LOGICAL_FLAG: usize = 0x200;

/// An open file with the positions of its variables.
pub struct Mat {
    file: File,
    big_endian: bool,
    variables: Vec<(Header, u64)>,
}

impl Mat {
    /// Reads the header of each variable.
    pub fn open(file: File, big_endian: bool) -> Result<Self, Fault> {
        let length = file.metadata()?.len();
        let mut variables = Vec::new();
        let mut position = HEADER_BYTES as u64;
        while position < length {
            let (mut parser, end) = Parser::at(&file, position, big_endian)?;
            if end > length {
                return Err(Fault::cut_short());
            }
            variables.push((parser.header()?, position));
            position = end;
        }
        // MATLAB keeps the contents of objects in a variable without a name.
        variables.retain(|(header, _)| !header.name.is_empty());
        Ok(Self { file, big_endian, variables })
    }

    fn find(&self, name: &str) -> Option<&(Header, u64)> {
        self.variables.iter().find(|(header, _)| header.name == name)
    }
}

impl Archive for Mat {
    fn names(&self) -> Vec<String> {
        self.variables.iter().map(|(header, _)| header.name.clone()).collect()
    }

    fn numeric_shape(&mut self, name: &str) -> Option<Shape> {
        self.find(name)?.0.shape().ok()
    }

    fn load(&mut self, name: &str) -> Result<Array, Fault> {
        let &(_, position) = self.find(name).ok_or(Fault::Empty)?;
        let (mut parser, _) = Parser::at(&self.file, position, self.big_endian)?;
        parser.matrix().map(Array::Numbers)
    }
}

struct Header {
    name: String,
    /// The class is in the lowest byte.
    flags: usize,
    dimensions: Vec<usize>,
}

impl Header {
    /// The shape of a real matrix, or what else this is.
    fn shape(&self) -> Result<Shape, Fault> {
        Err(Fault::NotNumeric(match self.flags as u8 {
            1 => "a cell array",
            2 => "a struct",
            4 => "text",
            SPARSE_CLASS..=15 if self.flags & COMPLEX_FLAG != 0 => "complex",
            SPARSE_CLASS..=15 => return Shape::new(&self.dimensions),
            _ => "a MATLAB object",
        }))
    }
}

/// Reads the parts of one variable in order.
struct Parser<'a> {
    reader: Box<dyn Read + 'a>,
    big_endian: bool,
    /// What is left of the previous part. The last one may come without it.
    padding: usize,
}

impl<'a> Parser<'a> {
    /// A parser for the variable at `position`, and the position of the next one.
    fn at(mut file: &'a File, position: u64, big_endian: bool) -> Result<(Self, u64), Fault> {
        file.seek(SeekFrom::Start(position))?;
        let mut parser = Self { reader: Box::new(file), big_endian, padding: 0 };
        let (mut tag, length) = (parser.word()?, u64::from(parser.word()?));
        let body = BufReader::new(file.take(length));
        if tag == COMPRESSED_TAG {
            parser.reader = Box::new(ZlibDecoder::new(body));
            (tag, _) = (parser.word()?, parser.word()?);
        } else {
            parser.reader = Box::new(body);
        }
        if tag != MATRIX_TAG {
            return Err(Fault::damaged(format!("no variable starts at byte {position}")));
        }
        Ok((parser, position + TAG_BYTES + length))
    }

    fn word(&mut self) -> io::Result<u32> {
        let mut bytes = [0; 4];
        self.reader.read_exact(&mut bytes)?;
        Ok(if self.big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) })
    }

    /// The type and the length in bytes of the next part.
    fn tag(&mut self) -> Result<(Element, usize), Fault> {
        self.reader.read_exact(&mut [0; 8][..self.padding])?;
        let first = self.word()?;
        // Parts of up to four bytes have their length and type in one word.
        let (length, alignment) = match first >> 16 {
            0 => (self.word()? as usize, 8),
            length => (length as usize, 4),
        };
        self.padding = length.wrapping_neg() % alignment;
        let scalar = match first & 0xffff {
            1 => Scalar::I8,
            2 | 16 => Scalar::U8,
            3 => Scalar::I16,
            4 => Scalar::U16,
            5 => Scalar::I32,
            6 => Scalar::U32,
            7 => Scalar::F32,
            9 => Scalar::F64,
            12 => Scalar::I64,
            13 => Scalar::U64,
            other => return Err(Fault::damaged(format!("{other} is no type of number"))),
        };
        Ok((Element { scalar, big_endian: self.big_endian }, length))
    }

    /// The next part, which holds `most` values at most. A few bytes can inflate to gigabytes.
    fn part<T>(&mut self, most: usize, convert: impl Fn(f64) -> T) -> Result<Vec<T>, Fault> {
        let (element, length) = self.tag()?;
        if length / element.size() > most {
            return Err(Fault::damaged("a part of a variable is longer than it can be"));
        }
        element.read(&mut self.reader, length / element.size(), convert)
    }

    fn header(&mut self) -> Result<Header, Fault> {
        let flags = self.part(MAX_HEADER_VALUES, to_index)?.first().copied().unwrap_or(0);
        let dimensions = if flags as u8 == OPAQUE_CLASS {
            vec![]
        } else {
            self.part(MAX_HEADER_VALUES, to_index)?
        };
        let name =
            String::from_utf8_lossy(&self.part(MAX_HEADER_VALUES, |byte| byte as i16 as u8)?)
                .into_owned();
        Ok(Header { name, flags, dimensions })
    }

    fn matrix(&mut self) -> Result<Grid, Fault> {
        let header = self.header()?;
        let shape = header.shape()?;
        let grid = if header.flags as u8 == SPARSE_CLASS {
            let rows = self.part(MAX_VALUES, to_index)?;
            let starts = self.part(shape.columns.saturating_add(1), to_index)?;
            // MATLAB tags the bytes of a logical sparse matrix as doubles.
            let is_logical = header.flags & LOGICAL_FLAG != 0;
            let (mut element, length) = self.tag()?;
            if is_logical && length / element.size() < starts.last().copied().unwrap_or(0) {
                element.scalar = Scalar::U8;
            }
            let values = element.read(&mut self.reader, length / element.size(), to_feature)?;
            sparse::from_columns(shape, &starts, &rows, &values)?
        } else if shape.len() > MAX_VALUES {
            return Err(Fault::TooLarge);
        } else {
            Grid::dense(shape, self.part(shape.len(), to_feature)?, Order::ColumnMajor)?
        };
        // The checksum is compared at the end of the compressed stream.
        io::copy(&mut self.reader, &mut io::sink())?;
        Ok(grid)
    }
}
