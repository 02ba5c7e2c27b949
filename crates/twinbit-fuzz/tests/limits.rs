//! Small files that declare more than the limits are refused before the memory is taken.

use std::fs::File;
use std::path::Path;

use twinbit_embed::picture;
use twinbit_formats::matrices::{MatrixRef, assemble_dataset};
use twinbit_formats::pairs;
use twinbit_testkit::{fixtures, npz};
use twinbit_words::WordFile;

fn refusal(path: &Path) -> String {
    let view = ("image".into(), MatrixRef::parse(path.as_os_str()));
    match path.extension().unwrap().to_str().unwrap() {
        "png" => {
            picture::read(path).and_then(|x| picture::decode(&x, 224)).unwrap_err().to_string()
        }
        "csv" | "xlsx" | "parquet" => pairs::read(path).unwrap_err().to_string(),
        "vec" => WordFile::open(path).err().unwrap().to_string(),
        _ => assemble_dataset(&[view], None).err().unwrap().to_string(),
    }
}

/// A sample with `bytes` written at `offset` from the first `landmark`.
fn patched(sample: &str, landmark: &[u8], offset: usize, bytes: &[u8]) -> Vec<u8> {
    let mut file = std::fs::read(fixtures::path("inputs").join(sample)).unwrap();
    let start = file.windows(landmark.len()).position(|window| window == landmark).unwrap();
    file[start + offset..][..bytes.len()].copy_from_slice(bytes);
    file
}

fn npy_header(shape: &[usize]) -> Vec<u8> {
    twinbit_formats::export::npy::header("|u1", shape)
}

#[test]
fn what_is_over_a_limit_is_refused_in_little_memory() {
    twinbit_fuzz::cap_memory(64 << 20);
    let folder = tempfile::tempdir().unwrap();
    let side = 60_000_u32;
    let sides = [side.to_le_bytes(); 2].concat();
    let jpeg =
        patched("jpeg/baseline.jpg", b"\xff\xc0", 5, &[(side as u16).to_be_bytes(); 2].concat());
    let gif = patched("other/animated.gif", b"GIF", 6, &[(side as u16).to_le_bytes(); 2].concat());
    let tiff =
        patched("tiff/grey-alpha.tif", b"\0\x01\x04\0\x01\0\0\0", 8, &(1_u32 << 24).to_le_bytes());
    let workbook =
        patched("pairs-xlsx/sheets.xlsx", b"PK\x01\x02", 24, &(3_u32 << 30).to_le_bytes());
    let wide_mat = patched("mat5/plain.mat", b"\x05\0\0\0\x08\0\0\0", 8, &[0, 0, 2, 0, 0, 0, 2, 0]);
    let long_name =
        patched("mat5/plain.mat", b"\x01\0\0\0\x05\0\0\0", 4, &(1_u32 << 30).to_le_bytes());
    let oversized = |name| std::fs::read(fixtures::path("inputs/oversized").join(name)).unwrap();
    const AS_IS: u64 = 0;
    let cases = [
        ("a.png", b"P6 60000 60000 255 ".to_vec(), AS_IS, "60000 × 60000"),
        ("a.png", jpeg, AS_IS, "60000 × 60000"),
        ("a.png", gif, AS_IS, "60000 × 60000"),
        ("a.png", tiff, AS_IS, "16777216 × 24"),
        ("a.png", Vec::new(), 3 << 30, "larger than 2 GiB"),
        ("a.csv", b"image,text\n".to_vec(), 3 << 30, "larger than 2048 MiB"),
        ("a.parquet", oversized("repeats.parquet"), AS_IS, "unpacks to more than 2 GiB"),
        ("a.parquet", oversized("dictionary.parquet"), AS_IS, "more values than it holds"),
        ("a.xlsx", workbook, AS_IS, "unpacks to more than 2 GiB"),
        ("a.npy", npy_header(&[1 << 20, 1 << 20]), AS_IS, "ends too early"),
        ("a.npy", npy_header(&[2, 1 << 25]), 1 << 27, "a row holds at most"),
        ("a.npz", npz(&[("image", npy_header(&[1 << 20, 1 << 20]))]), AS_IS, "ends too early"),
        ("a.mat", patched("mat4/views.mat", b"\x04\0\0\0", 0, &sides), AS_IS, "ends too early"),
        ("a.mat", oversized("long-chunk.mat"), AS_IS, "longer than the file"),
        ("a.mat", wide_mat, AS_IS, "too large to hold"),
        ("a.mat", long_name, AS_IS, "longer than it can be"),
        ("a.vec", b"4000000000 4000000000\nword \0\0\0\0".to_vec(), AS_IS, "cut short"),
    ];
    let repeats = MatrixRef::parse(fixtures::path("inputs/oversized/repeats.parquet").as_os_str());
    let view = MatrixRef::parse(fixtures::path("inputs/numpy/half.npy").as_os_str());
    let as_labels = assemble_dataset(&[("image".into(), view)], Some(&repeats)).err().unwrap();
    assert!(as_labels.reason.contains("unpacks to more than 2 GiB"), "{as_labels}");
    for (name, bytes, length, cause) in cases {
        let path = folder.path().join(name);
        std::fs::write(&path, &bytes).unwrap();
        let file = File::options().write(true).open(&path).unwrap();
        file.set_len(length.max(bytes.len() as u64)).unwrap();
        let refusal = refusal(&path);
        assert!(refusal.contains(cause), "{refusal}");
    }
}
