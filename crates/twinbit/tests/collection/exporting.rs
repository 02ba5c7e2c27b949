//! Exports, read back as other programs read them.

use twinbit::formats::matrices::{MatrixRef, open_rows};
use twinbit::index::Codes;
use twinbit::{ExportOptions, Exported, ImportOptions, Matrix, Rows, Silent};

use crate::fixture::{Folder, assert_refused};

const NPY_HEADER_BYTES: usize = 128;

fn export(folder: &Folder, name: &str) -> twinbit::Result<Exported> {
    folder.collection().export(folder.path(name), &ExportOptions::default(), &Silent)
}

#[test]
fn every_file_holds_the_same_codes_and_the_model_makes_queries_for_them() {
    let folder = Folder::new();
    folder.vectors("v.npy", 0..1200);
    folder.import("v.npy", ImportOptions { bits: Some(100), ..Default::default() }).unwrap();
    let exported = export(&folder, "out").unwrap();
    assert_eq!((exported.images, exported.bits, exported.given_ids), (1200, 100, true));
    let read = |name: &str| std::fs::read(folder.path("out").join(name)).unwrap();

    let codes = Codes::new(read("images.codes.npy").split_off(NPY_HEADER_BYTES), 100).unwrap();
    let ids: Vec<u8> = (0..1200i64).flat_map(i64::to_le_bytes).collect();
    assert_eq!(read("images.ids.npy")[NPY_HEADER_BYTES..], ids);
    let faiss = read("images.faiss");
    assert!(faiss.starts_with(b"IBMp\x68\0\0\0\x0d\0\0\0"));
    assert!(faiss.ends_with(&[codes.bytes(), &1200u64.to_le_bytes(), &ids].concat()));
    let last_row = [b"\0\0\0\x0av.npy#1199\0\0\0\x11\0\0\0\x64", codes.code(1199), b"\xff\xff"];
    assert!(read("images.pgcopy").ends_with(&last_row.concat()));
    assert!(read("images.jsonl").starts_with(br#"{"id":0,"path":"v.npy#0","given_id":"0"}"#));

    let probe = MatrixRef { path: folder.path("out/images.probe.npy"), variable: None };
    let probe: Matrix = open_rows(&probe, "image", 100).unwrap().read(0..96).unwrap();
    let query = Rows::single(folder.lookup.texts.row(77));
    let weights = twinbit_linalg::multiply(query, probe.rows());
    let score = |row| codes.signs(row).zip(weights.values()).map(|(b, w)| b * w).sum::<f32>();
    assert_eq!((0..1200).max_by(|&a, &b| score(a).total_cmp(&score(b))), Some(77));
    let model = twinbit::learn::load_model(&folder.path("out/model.twinbit")).unwrap().model;
    let own = model.probe(1, 0, query).unwrap();
    assert!(own.values().iter().zip(weights.values()).all(|(a, b)| (a - b).abs() < 1e-5));
}

#[test]
fn a_small_folder_exports_what_searches_find_and_overwrites_nothing() {
    let folder = Folder::new();
    folder.update();
    assert_refused(export(&folder, "out"), "no items");
    folder.images(0..4);
    folder.write("0.txt", "0 =SUM(A1)\t\"quoted\"");
    folder.update();
    folder.remove("3.ppm");
    folder.collection().refresh(&Silent).unwrap();

    std::fs::create_dir(folder.path("out")).unwrap();
    let exported = export(&folder, "out").unwrap();
    assert_eq!((exported.images, exported.texts, exported.given_ids), (3, 1, false));
    assert_eq!(std::fs::read_dir(folder.path("out")).unwrap().count(), exported.files.len());
    let line = std::fs::read(folder.path("out/texts.jsonl")).unwrap();
    let line: serde_json::Value = serde_json::from_slice(&line).unwrap();
    assert_eq!(line["text"], "0 =SUM(A1)\t\"quoted\"");

    folder.write("out/export.json", "mine");
    for taken in ["out", "0.txt"] {
        assert_refused(export(&folder, taken), "left alone");
    }
    assert_eq!(std::fs::read(folder.path("out/export.json")).unwrap(), b"mine");
}
