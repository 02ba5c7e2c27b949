//! Small writers for each format.

use std::io::{Cursor, Write};
use std::sync::Arc;

use hdf5_pure::{AttrValue, FileBuilder, UserblockSize};
use parquet::data_type::FloatType;
use parquet::file::writer::SerializedFileWriter;
use tempfile::TempDir;
use twinbit_formats::matrices::MatrixRef;

/// A temporary folder.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Writes the file of `FILE[:VAR]`.
    pub fn put(&self, name: &str, bytes: impl AsRef<[u8]>) -> MatrixRef {
        let source = crate::source(&self.0, name);
        std::fs::write(&source.path, bytes).unwrap();
        source
    }
}

pub fn npy_raw(descr: &str, fortran_order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': '{descr}', 'fortran_order': {fortran_order}, 'shape': ({shape})}}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}

pub fn npy(shape: &str, values: &[f32]) -> Vec<u8> {
    let data: Vec<u8> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
    npy_raw("<f4", "False", shape, &data)
}

/// A matrix of the values `first`, `first + 1` and so on.
pub fn counting(rows: usize, columns: usize, first: usize) -> Vec<u8> {
    let values: Vec<f32> = (first..first + rows * columns).map(|value| value as f32).collect();
    npy(&format!("{rows}, {columns}"), &values)
}

pub fn npz(variables: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in variables {
        zip.start_file(format!("{name}.npy"), zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Writes MAT version 5.
#[derive(Clone, Copy, Default)]
pub struct Mat5 {
    pub big_endian: bool,
    pub compressed: bool,
}

impl Mat5 {
    fn word(self, word: u32) -> [u8; 4] {
        if self.big_endian { word.to_be_bytes() } else { word.to_le_bytes() }
    }

    fn element(self, tag: u32, data: &[u8]) -> Vec<u8> {
        let padding = if tag == 15 { 0 } else { data.len().wrapping_neg() % 8 };
        [&self.word(tag), &self.word(data.len() as u32), data, &[0; 8][..padding]].concat()
    }

    /// A part of 32-bit integers, in which MATLAB may store the values of any class.
    fn part(self, words: &[u32]) -> Vec<u8> {
        self.element(5, &words.iter().flat_map(|&word| self.word(word)).collect::<Vec<_>>())
    }

    /// A file with the variable `a`.
    pub fn file(self, flags: u32, dimensions: &[u32], parts: &[&[u32]]) -> Vec<u8> {
        let mut body =
            [self.part(&[flags, 0]), self.part(dimensions), self.element(1, b"a")].concat();
        body.extend(parts.iter().flat_map(|part| self.part(part)));
        let mut variable = self.element(14, &body);
        if self.compressed {
            let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
            encoder.write_all(&variable).unwrap();
            variable = self.element(15, &encoder.finish().unwrap());
        }
        let version = if self.big_endian { b"\x01\x00MI" } else { b"\x00\x01IM" };
        [format!("{:124}", "MATLAB 5.0 MAT-file").as_bytes(), version, &variable].concat()
    }
}

pub fn mat4(rows: u32, columns: u32, by_column: &[f64]) -> Vec<u8> {
    let header = [0, rows, columns, 0, 2].into_iter().flat_map(u32::to_le_bytes);
    header.chain(*b"a\0").chain(by_column.iter().flat_map(|value| value.to_le_bytes())).collect()
}

/// The matrix `[1 0 3; 4 5 0]` as `dense` and as `sparse`, and the string `name`.
pub fn mat73() -> Vec<u8> {
    let class = |name: &str| AttrValue::AsciiString(name.into());
    let mut file = FileBuilder::new();
    file.with_userblock(UserblockSize::MIN);
    file.with_userblock_content(format!("{:124}\0\x02IM", "MATLAB 7.3 MAT-file").as_bytes());
    let dense = file.create_dataset("dense").with_f64_data(&[1.0, 4.0, 0.0, 5.0, 3.0, 0.0]);
    dense.with_shape(&[3, 2]).set_attr("MATLAB_class", class("double"));
    file.create_dataset("name").with_u8_data(b"abc").set_attr("MATLAB_class", class("char"));
    let mut sparse = file.create_group("sparse");
    sparse.set_attr("MATLAB_sparse", AttrValue::U64(2));
    sparse.create_dataset("jc").with_u64_data(&[0, 2, 3, 4]);
    sparse.create_dataset("ir").with_u64_data(&[0, 1, 1, 0]);
    sparse.create_dataset("data").with_f64_data(&[1.0, 4.0, 5.0, 3.0]);
    file.add_group(sparse.finish());
    file.finish().unwrap()
}

/// Required float columns, each with its values, or one repeated one with its `repetitions`.
pub fn parquet(fields: &str, columns: &[&[f32]], repetitions: Option<&[i16]>) -> Vec<u8> {
    let schema = parquet::schema::parser::parse_message_type(&format!("message m {{ {fields} }}"));
    let mut file =
        SerializedFileWriter::new(Vec::new(), Arc::new(schema.unwrap()), Arc::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    for values in columns {
        let mut column = group.next_column().unwrap().unwrap();
        let definitions = repetitions.map(|levels| vec![1; levels.len()]);
        let writer = column.typed::<FloatType>();
        writer.write_batch(values, definitions.as_deref(), repetitions).unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    file.into_inner().unwrap()
}
