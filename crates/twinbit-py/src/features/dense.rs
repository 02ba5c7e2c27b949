//! A NumPy array of real numbers with two dimensions and any strides.

use std::ops::Range;

use half::f16;
use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use twinbit::{Matrix, Rows};

/// Rows that are filled together, so that an array in column order is read a cache line at a time.
const TILE_ROWS: usize = 16;

pub struct Dense {
    /// Keeps `data` alive: NumPy refuses to resize an array that has another reference.
    _array: Py<PyUntypedArray>,
    data: *const u8,
    shape: [usize; 2],
    /// In bytes.
    strides: [isize; 2],
    is_packed_f32: bool,
    fill: fn(&Self, Range<usize>, &mut Matrix),
}

// SAFETY: `data` is only read, and `_array` keeps it valid on any thread. As with NumPy's own
// functions, the caller must not write to the array during the call.
unsafe impl Send for Dense {}
// SAFETY: as above.
unsafe impl Sync for Dense {}

impl Dense {
    /// The array and its shape, if it has two dimensions and a type that can be read in place.
    pub fn new(array: &Bound<PyUntypedArray>) -> Option<(Self, [usize; 2])> {
        let (shape, strides) = (array.shape().try_into().ok()?, array.strides().try_into().ok()?);
        let dtype = array.dtype();
        let number = (dtype.kind(), dtype.itemsize());
        let fill: fn(&Self, Range<usize>, &mut Matrix) = match number {
            _ if dtype.is_native_byteorder() == Some(false) => return None,
            (b'f', 2) => |this, rows, to| this.convert(rows, to, f16::to_f32),
            (b'f', 4) => |this, rows, to| this.convert(rows, to, |x: f32| x),
            (b'f', 8) => |this, rows, to| this.convert(rows, to, |x: f64| x as f32),
            (b'i', 1) => |this, rows, to| this.convert(rows, to, |x: i8| x.into()),
            (b'i', 2) => |this, rows, to| this.convert(rows, to, |x: i16| x.into()),
            (b'i', 4) => |this, rows, to| this.convert(rows, to, |x: i32| x as f32),
            (b'i', 8) => |this, rows, to| this.convert(rows, to, |x: i64| x as f32),
            (b'u' | b'b', 1) => |this, rows, to| this.convert(rows, to, |x: u8| x.into()),
            (b'u', 2) => |this, rows, to| this.convert(rows, to, |x: u16| x.into()),
            (b'u', 4) => |this, rows, to| this.convert(rows, to, |x: u32| x as f32),
            (b'u', 8) => |this, rows, to| this.convert(rows, to, |x: u64| x as f32),
            _ => return None,
        };
        // SAFETY: a bound array points to a live array object.
        let data = unsafe { (*array.as_array_ptr()).fields.data }.cast_const().cast();
        let is_packed_f32 = number == (b'f', 4) && array.is_c_contiguous() && array.is_aligned();
        let _array = array.clone().unbind();
        Some((Self { _array, data, shape, strides, is_packed_f32, fill }, shape))
    }

    /// `rows` themselves, if they lie as twinbit needs them.
    pub fn borrow(&self, rows: Range<usize>) -> Option<Rows<'_>> {
        let [count, width] = self.shape;
        if !self.is_packed_f32 || rows.is_empty() {
            return None;
        }
        // SAFETY: the array is not empty, and holds this many aligned `f32` without gaps.
        let values = unsafe { std::slice::from_raw_parts(self.data.cast(), count * width) };
        Rows::new(&values[rows.start * width..rows.end * width], width).ok()
    }

    /// Writes `rows` to `block`, which has their shape.
    pub fn fill(&self, rows: Range<usize>, block: &mut Matrix) {
        (self.fill)(self, rows, block);
    }

    /// `T` must be the array's type of number.
    fn convert<T>(&self, rows: Range<usize>, block: &mut Matrix, to_f32: impl Fn(T) -> f32) {
        let ([count, width], [down, across]) = (self.shape, self.strides);
        assert!(rows.end <= count && (block.len(), block.width()) == (rows.len(), width));
        let at = |row: usize, column: usize| {
            let offset = (rows.start + row) as isize * down + column as isize * across;
            // SAFETY: the row and the column lie within the array's shape, as asserted above.
            to_f32(unsafe { self.data.offset(offset).cast::<T>().read_unaligned() })
        };
        if across.abs() <= down.abs() {
            for (row, values) in block.iter_mut().enumerate() {
                values.iter_mut().enumerate().for_each(|(column, value)| *value = at(row, column));
            }
            return;
        }
        for (tile, values) in block.values_mut().chunks_mut(TILE_ROWS * width).enumerate() {
            for column in 0..width {
                for row in 0..values.len() / width {
                    values[row * width + column] = at(tile * TILE_ROWS + row, column);
                }
            }
        }
    }
}
