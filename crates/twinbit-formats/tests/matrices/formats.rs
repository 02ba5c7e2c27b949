use twinbit_formats::matrices::{MatrixRef, is_matrix_archive, npy_bytes, open_rows};

use crate::fixtures::*;
use crate::{assert_refused, rows_of};

const BY_ROW: [f32; 6] = [1.0, 0.0, 3.0, 4.0, 5.0, 0.0];
const BY_COLUMN: [u8; 6] = [1, 4, 0, 5, 3, 0];

/// The same 2 x 3 matrix in every binary form.
fn forms() -> Vec<(&'static str, Vec<u8>)> {
    let halves = BY_ROW.map(|value| half::f16::from_f32(value).to_le_bytes());
    let doubles = BY_ROW.map(|value| f64::from(value).to_be_bytes());
    let plain = "required float a; required float b; required float label; required float c;";
    let mut forms = vec![
        ("a.npy", npy("2, 3", &BY_ROW)),
        ("a.npy", npy("3, 2", &BY_COLUMN.map(f32::from))),
        ("a.npy", npy_raw("<f2", "False", "2, 3", halves.as_flattened())),
        ("a.npy", npy_raw(">f8", "False", "2, 3", doubles.as_flattened())),
        ("a.npy", npy_raw("|i1", "True", "2, 3", &BY_COLUMN)),
        ("a.npy", npy_bytes(&BY_ROW.map(|value| value as u8), 3)),
        ("a.npz", npz(&[("a", npy("2, 3", &BY_ROW)), ("other", counting(4, 4, 0))])),
        ("a.mat", mat4(2, 3, &BY_COLUMN.map(f64::from))),
        ("a.mat:dense", mat73()),
        ("a.mat:sparse", mat73()),
        ("a.parquet", parquet(plain, &[&[1., 4.], &[0., 5.], &[7., 7.], &[3., 0.]], None)),
        ("a.parquet:v", parquet("repeated float v;", &[&BY_ROW], Some(&[0, 1, 1, 0, 1, 1]))),
    ];
    for (big_endian, compressed) in [(false, false), (false, true), (true, false), (true, true)] {
        let mat = Mat5 { big_endian, compressed };
        forms.push(("a.mat", mat.file(6, &[2, 3], &[&BY_COLUMN.map(u32::from)])));
        forms.push(("a.mat", mat.file(5, &[2, 3], &[&[0, 1, 1, 0], &[0, 2, 3, 4], &[1, 4, 5, 3]])));
    }
    forms
}

#[test]
fn every_format_gives_the_same_rows() {
    let folder = Folder::new();
    for (index, (name, bytes)) in forms().into_iter().enumerate() {
        let rows = open_rows(&folder.put(name, bytes), "image", 3).unwrap();
        let reversed = rows.gather(&[1, 0]).unwrap();
        assert_eq!([reversed.row(1), reversed.row(0)].concat(), BY_ROW, "form {index}");
    }
}

#[test]
fn damaged_files_give_an_error_or_rows() {
    let folder = Folder::new();
    for (name, bytes) in forms() {
        for position in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[position] ^= 0xff;
            for damaged in [&changed, &bytes[..position]] {
                let file = folder.put(name, damaged);
                match open_rows(&file, "image", 3) {
                    Ok(rows) => drop(rows.read(0..1)),
                    Err(error) => assert!(!error.to_string().contains('\n')),
                }
                // Some file systems flush a file that is overwritten, which is slow.
                std::fs::remove_file(file.path).unwrap();
            }
        }
    }
}

#[test]
fn what_is_no_matrix_is_refused_with_its_cause() {
    let (folder, mat) = (Folder::new(), Mat5::default());
    let ragged = parquet("repeated float v;", &[&BY_ROW], Some(&[0, 1, 1, 1, 0, 1]));
    for (name, bytes, cause) in [
        ("a.mat", mat.file(1, &[1, 1], &[]), "`a`: it is a cell array"),
        ("a.mat", mat.file(2, &[1, 1], &[]), "a struct"),
        ("a.mat", mat.file(4, &[1, 1], &[]), "text"),
        ("a.mat", mat.file(0x806, &[1, 1], &[&[1], &[1]]), "complex"),
        ("a.mat", mat.file(6, &[1, 1, 2], &[&[1, 2]]), "3 dimensions"),
        ("a.mat", mat.file(6, &[0, 3], &[&[]]), "empty"),
        ("a.mat", mat.file(6, &[1 << 30, 3], &[&[1]]), "damaged"),
        ("a.mat:b", mat.file(6, &[1, 1], &[&[1]]), "`b`: not in the file, which holds a"),
        ("a.mat:name", mat73(), "text"),
        ("a.mat", mat73(), "choose one with FILE:VAR"),
        ("a.mat", b"<html>".to_vec(), "not a MAT file"),
        ("a.npy", npy_raw("<c8", "False", "1,", &[0; 8]), "complex"),
        ("a.npy", npy_raw("|O", "False", "1,", &[]), "pickled"),
        ("a.npy", npy("1000000000000, 3", &[]), "ends too early"),
        ("a.npy", counting(4, 5, 0), "have 5 values (4 x 5), but 3 are needed"),
        ("a.parquet", ragged, "row 2 has 2 values"),
    ] {
        assert_refused(open_rows(&folder.put(name, bytes), "image", 3), cause);
    }
}

#[test]
fn values_that_are_not_finite_are_refused_with_their_row() {
    let folder = Folder::new();
    let huge = folder.put("a.mat", mat4(2, 1, &[0.0, 1e300]));
    assert_refused(open_rows(&huge, "image", 1), "a.mat: `a`: row 2 holds NaN");

    let mut values = vec![1.0; 200_000];
    values[150_001] = f32::NAN;
    let streamed = open_rows(&folder.put("a.npy", npy("100000, 2", &values)), "image", 2).unwrap();
    let mut target = streamed.read(0..75_000).unwrap();
    assert_refused(streamed.append_to(5..100_000, &mut target), "a.npy: row 75001 holds NaN");
    assert_eq!(target.len(), 75_000);
}

#[test]
fn a_lone_vector_is_one_row() {
    assert_eq!(rows_of(&Folder::new().put("a.npy", npy("6,", &BY_ROW)), 6), BY_ROW);
}

#[test]
fn references_split_at_the_last_colon() {
    for (text, path, variable) in [
        ("data/a.mat:I_tr", "data/a.mat", Some("I_tr")),
        ("12:30/a.npy", "12:30/a.npy", None),
        (r"C:\data\a.mat", r"C:\data\a.mat", None),
        (r"C:\data\a.mat:X", r"C:\data\a.mat", Some("X")),
    ] {
        let parsed = MatrixRef::parse(text.as_ref());
        assert_eq!((parsed.path, parsed.variable.as_deref()), (path.into(), variable));
    }
    assert!(is_matrix_archive("a.MAT".as_ref()) && !is_matrix_archive("a.npy".as_ref()));
}

#[test]
#[cfg(unix)]
fn an_existing_file_keeps_its_colon() {
    let file = tempfile::Builder::new().suffix("12:30.npy").tempfile().unwrap();
    assert_eq!(MatrixRef::parse(file.path().as_os_str()).path, file.path());
}
