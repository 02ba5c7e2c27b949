//! NumPy's `.npy` files, in C order.

/// With the ten bytes before it, this aligns the data to 64 bytes and fits any shape.
const HEADER_BYTES: u16 = 118;

/// NumPy ends its headers with one space where this has two.
const ENDING: &str = ",  }";

/// Whether a file that starts with these bytes has one of twinbit's [headers](header).
pub fn is_ours(start: &[u8]) -> bool {
    start.starts_with(b"\x93NUMPY") && start.trim_ascii_end().ends_with(ENDING.as_bytes())
}

/// What precedes the values of an array with a NumPy type such as `|u1` or `<f4`.
pub fn header(element: &str, shape: &[usize]) -> Vec<u8> {
    let sizes: Vec<String> = shape.iter().map(usize::to_string).collect();
    let shape = sizes.join(", ") + if sizes.len() == 1 { "," } else { "" };
    let fields =
        format!("{{'descr': '{element}', 'fortran_order': False, 'shape': ({shape}){ENDING}");
    let fields = format!("{fields:0$}\n", usize::from(HEADER_BYTES) - 1);
    [b"\x93NUMPY\x01\x00", &HEADER_BYTES.to_le_bytes()[..], fields.as_bytes()].concat()
}
