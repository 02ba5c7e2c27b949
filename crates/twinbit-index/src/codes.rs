//! Binary codes, packed as `numpy.packbits` packs them.

use twinbit_core::Rows;

use crate::Error;

/// The longest code.
pub const MAX_BITS: usize = 4096;

/// Codes of equal length, one after another.
///
/// A code's first bit is the highest bit of its first byte, and unused bits of its last byte are
/// zero. A set bit stands for +1 and a clear bit for −1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Codes<Bytes = Vec<u8>> {
    bytes: Bytes,
    bits: usize,
}

impl<'a> Codes<&'a [u8]> {
    /// Like [`Codes::new`], for bytes that lie elsewhere.
    pub fn borrowed(bytes: &'a [u8], bits: usize) -> Result<Self, Error> {
        Self { bytes, bits }.checked()
    }
}

impl Codes {
    /// Takes packed bytes as codes of `bits` bits.
    pub fn new(bytes: Vec<u8>, bits: usize) -> Result<Self, Error> {
        Self { bytes, bits }.checked()
    }

    /// One code a row, with a set bit for each value that is zero or more.
    pub fn from_signs(rows: Rows) -> Result<Self, Error> {
        let pack = |values: &[f32]| {
            let bits = values.iter().enumerate().map(|(i, &x)| u8::from(x >= 0.0) << (7 - i));
            bits.fold(0, |byte, bit| byte | bit)
        };
        Self::new(rows.iter().flat_map(|row| row.chunks(8).map(pack)).collect(), rows.width())
    }

    /// Gives up the bytes, code after code.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
}

impl<Bytes: AsRef<[u8]>> Codes<Bytes> {
    fn checked(self) -> Result<Self, Error> {
        let (bytes, bits) = (self.bytes().len(), self.bits);
        if !(1..=MAX_BITS).contains(&bits) {
            return Err(Error::Bits(bits));
        }
        if !bytes.is_multiple_of(self.code_bytes()) {
            return Err(Error::PartialCode { bytes, bits });
        }
        let unused = (1u8 << (self.code_bytes() * 8 - bits)) - 1;
        let padded = |code: &[u8]| code[code.len() - 1] & unused != 0;
        if unused != 0
            && let Some(row) = self.iter().position(padded)
        {
            return Err(Error::Padding { row, bits });
        }
        Ok(self)
    }

    /// The bits of one code as ±1.
    pub fn signs(&self, index: usize) -> impl Iterator<Item = f32> {
        let code = self.code(index);
        (0..self.bits).map(|bit| if code[bit / 8] & (0x80 >> (bit % 8)) != 0 { 1.0 } else { -1.0 })
    }

    /// The length of a code in bits.
    pub fn bits(&self) -> usize {
        self.bits
    }

    /// The length of a code in bytes.
    pub fn code_bytes(&self) -> usize {
        self.bits.div_ceil(8)
    }

    /// The number of codes.
    pub fn len(&self) -> usize {
        self.bytes().len() / self.code_bytes()
    }

    /// Whether there are no codes.
    pub fn is_empty(&self) -> bool {
        self.bytes().is_empty()
    }

    /// One code.
    pub fn code(&self, index: usize) -> &[u8] {
        &self.bytes()[index * self.code_bytes()..][..self.code_bytes()]
    }

    /// The codes in order.
    pub fn iter(&self) -> std::slice::ChunksExact<'_, u8> {
        self.bytes().chunks_exact(self.code_bytes())
    }

    /// All bytes, code after code.
    pub fn bytes(&self) -> &[u8] {
        self.bytes.as_ref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_value_is_the_highest_bit_and_zero_counts_as_positive() {
        let values = [1.0, -1.0, 0.0, -1.0, -1.0, -1.0, -1.0, -1.0, -2.0, 3.0];
        let codes = Codes::from_signs(Rows::single(&values)).unwrap();
        assert_eq!(codes.bytes(), [0b1010_0000, 0b0100_0000]);
        assert!(codes.signs(0).eq(values.map(f32::signum)));
    }

    #[test]
    fn malformed_codes_are_refused() {
        assert!(matches!(Codes::new(vec![], 0), Err(Error::Bits(0))));
        assert!(matches!(Codes::new(vec![0; 3], 16), Err(Error::PartialCode { .. })));
        assert!(matches!(Codes::new(vec![0, 0, 0, 1], 12), Err(Error::Padding { row: 1, .. })));
    }
}
