//! The real data sets, which are not part of the repository.

use std::io::Read;
use std::path::{Path, PathBuf};

use npyz::NpyFile;
use twinbit_core::Matrix;

/// A path below `TWINBIT_DATA`. Tests that call this are `#[ignore]`d, and fail without the data.
pub fn path(relative: &str) -> PathBuf {
    let root = std::env::var_os("TWINBIT_DATA").expect("TWINBIT_DATA must name the data folder");
    Path::new(&root).join(relative)
}

/// An `.npy` file, or the array `name` of an `.npz` file.
pub fn array(relative: &str, name: &str) -> NpyFile<std::io::Cursor<Vec<u8>>> {
    let mut bytes = std::fs::read(path(relative)).unwrap();
    if relative.ends_with(".npz") {
        let mut archive = zip::ZipArchive::new(std::io::Cursor::new(bytes.split_off(0))).unwrap();
        archive.by_name(&format!("{name}.npy")).unwrap().read_to_end(&mut bytes).unwrap();
    }
    NpyFile::new(std::io::Cursor::new(bytes)).unwrap()
}

/// An [`array`] of 16-bit or 32-bit floats.
pub fn matrix(relative: &str, name: &str) -> Matrix {
    let array = array(relative, name);
    let width = array.shape()[1] as usize;
    let values = match array.dtype().num_bytes() {
        Some(2) => array.into_vec::<half::f16>().unwrap().into_iter().map(f32::from).collect(),
        _ => array.into_vec().unwrap(),
    };
    Matrix::new(values, width).unwrap()
}
