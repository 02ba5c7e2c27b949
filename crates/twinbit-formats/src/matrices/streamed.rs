//! Rows that stay in their file.
//!
//! They are read by position and not mapped: threads share no cursor, the process stays small, and
//! a file that shrinks gives an error instead of a signal.

use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::ops::Range;

use twinbit_core::{Matrix, RowSource, Rows};

use super::element::{BLOCK_BYTES, Element, to_feature};
use super::fault::{Fault, Origin};
use super::grid::Shape;

/// Consecutive values in a file.
pub struct Stream {
    pub file: File,
    /// The position of the first value.
    pub offset: u64,
    pub element: Element,
}

impl Stream {
    /// Loads all `count` values, for a matrix whose rows are not consecutive.
    pub fn read_all(mut self, count: usize) -> Result<Vec<f32>, Fault> {
        self.file.seek(SeekFrom::Start(self.offset))?;
        self.element.read(&mut self.file, count, to_feature)
    }

    pub fn append(&self, values: Range<usize>, target: &mut Vec<f32>) -> io::Result<()> {
        let offset = self.offset + values.start as u64 * self.element.size() as u64;
        if self.element.is_native_f32() {
            let start = target.len();
            target.resize(start + values.len(), 0.0);
            return read_at(&self.file, bytemuck::cast_slice_mut(&mut target[start..]), offset);
        }
        let mut bytes = vec![0; values.len() * self.element.size()];
        read_at(&self.file, &mut bytes, offset)?;
        self.element.decode(&bytes, target, to_feature);
        Ok(())
    }
}

#[cfg(unix)]
fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset)
}

#[cfg(windows)]
fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    use std::os::windows::fs::FileExt;
    let mut done = 0;
    while done < bytes.len() {
        match file.seek_read(&mut bytes[done..], offset + done as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => done += count,
        }
    }
    Ok(())
}

/// A stream in row-major order.
pub struct StreamedRows {
    pub stream: Stream,
    pub shape: Shape,
    pub origin: Origin,
}

impl StreamedRows {
    /// Works in blocks, so that each is checked while it is still in the cache.
    fn append_checked(&self, rows: Range<usize>, target: &mut Vec<f32>) -> Result<(), Fault> {
        let width = self.width();
        let block_rows = (BLOCK_BYTES / size_of::<f32>()).div_ceil(width);
        target.reserve(rows.len() * width);
        for first in rows.clone().step_by(block_rows) {
            let (start, end) = (target.len(), rows.end.min(first + block_rows));
            self.stream.append(first * width..end * width, target)?;
            let block = Rows::new(&target[start..], width).map_err(Fault::damaged)?;
            if let Some(row) = block.first_non_finite() {
                return Err(Fault::NotFinite(first + row));
            }
        }
        Ok(())
    }
}

impl RowSource for StreamedRows {
    fn count(&self) -> usize {
        self.shape.rows
    }

    fn width(&self) -> usize {
        self.shape.columns
    }

    fn append_to(&self, rows: Range<usize>, target: &mut Matrix) -> io::Result<()> {
        // Borrowing the matrix's own buffer saves a copy.
        let mut values = std::mem::replace(target, Matrix::zeros(0, self.width())).into_values();
        let before = values.len();
        let outcome = self.append_checked(rows, &mut values);
        if outcome.is_err() {
            values.truncate(before);
        }
        *target = Matrix::new(values, self.width()).map_err(io::Error::other)?;
        outcome.map_err(|fault| io::Error::other(self.origin.error(fault)))
    }
}
