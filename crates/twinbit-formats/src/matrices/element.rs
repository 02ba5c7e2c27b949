//! Numbers as files store them.

use std::io::Read;

use half::f16;

use super::fault::Fault;
use crate::limits::MAX_VALUES;

/// Bytes are converted in blocks that stay in the cache.
pub const BLOCK_BYTES: usize = 256 << 10;

/// A type of number.
#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

/// A type of number with its byte order.
#[derive(Clone, Copy)]
pub struct Element {
    pub scalar: Scalar,
    pub big_endian: bool,
}

impl Element {
    /// The size of one value in bytes.
    pub fn size(self) -> usize {
        match self.scalar {
            Scalar::I8 | Scalar::U8 => 1,
            Scalar::I16 | Scalar::U16 | Scalar::F16 => 2,
            Scalar::I32 | Scalar::U32 | Scalar::F32 => 4,
            Scalar::I64 | Scalar::U64 | Scalar::F64 => 8,
        }
    }

    /// Whether the stored bytes are this machine's `f32`.
    pub fn is_native_f32(self) -> bool {
        self.scalar == Scalar::F32 && self.big_endian == cfg!(target_endian = "big")
    }

    /// Appends the values in `bytes`. They pass through `f64`, which keeps indices exact.
    pub fn decode<T>(self, bytes: &[u8], target: &mut Vec<T>, convert: impl Fn(f64) -> T) {
        macro_rules! decode {
            ($type:ty, $widen:expr) => {{
                let values = bytes.as_chunks().0.iter().copied();
                if self.big_endian {
                    target.extend(values.map(<$type>::from_be_bytes).map($widen).map(convert));
                } else {
                    target.extend(values.map(<$type>::from_le_bytes).map($widen).map(convert));
                }
            }};
        }
        match self.scalar {
            Scalar::I8 => decode!(i8, f64::from),
            Scalar::U8 => decode!(u8, f64::from),
            Scalar::I16 => decode!(i16, f64::from),
            Scalar::U16 => decode!(u16, f64::from),
            Scalar::I32 => decode!(i32, f64::from),
            Scalar::U32 => decode!(u32, f64::from),
            Scalar::I64 => decode!(i64, |value| value as f64),
            Scalar::U64 => decode!(u64, |value| value as f64),
            Scalar::F16 => decode!(f16, f64::from),
            Scalar::F32 => decode!(f32, f64::from),
            Scalar::F64 => decode!(f64, f64::from),
        }
    }

    /// One value of an integer type, exactly.
    pub fn integer(self, bytes: &[u8]) -> i128 {
        let append = |value: i128, byte: &u8| value << 8 | i128::from(*byte);
        let value = match self.big_endian {
            true => bytes.iter().fold(0, append),
            false => bytes.iter().rev().fold(0, append),
        };
        let is_signed = matches!(self.scalar, Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64);
        let unused = 128 - 8 * bytes.len();
        if is_signed { value << unused >> unused } else { value }
    }

    /// Reads `count` values. Memory is taken as they arrive, so a false `count` costs nothing.
    pub fn read<T>(
        self,
        reader: &mut dyn Read,
        count: usize,
        convert: impl Fn(f64) -> T,
    ) -> Result<Vec<T>, Fault> {
        if count > MAX_VALUES {
            return Err(Fault::TooLarge);
        }
        let block_values = count.min(BLOCK_BYTES / self.size());
        let mut block = vec![0; block_values * self.size()];
        let mut values = Vec::new();
        while values.len() < count {
            let next = block_values.min(count - values.len());
            let bytes = &mut block[..next * self.size()];
            reader.read_exact(bytes)?;
            values.try_reserve(next).map_err(|_| Fault::TooLarge)?;
            self.decode(bytes, &mut values, &convert);
        }
        Ok(values)
    }
}

/// A feature's value. What is too large becomes infinite and is refused with its row later.
pub fn to_feature(value: f64) -> f32 {
    value as f32
}

/// A size or position. What is negative becomes too large for any range check.
pub fn to_index(value: f64) -> usize {
    if value >= 0.0 { value as usize } else { usize::MAX }
}
