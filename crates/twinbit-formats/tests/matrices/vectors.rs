//! Embeddings with their ids, paths, captions and labels.

use std::sync::Arc;

use parquet::data_type::{ByteArrayType, FloatType, Int64Type};
use parquet::file::writer::SerializedFileWriter;
use twinbit_formats::Error;
use twinbit_formats::matrices::{MatrixRef, RowFacts, VectorFiles};

use crate::assert_refused;
use crate::fixtures::{Folder, npy, npy_raw, npz, parquet};

/// Too large for an `f64` to hold exactly.
const FIRST_ID: i64 = (1 << 60) + 1;

/// The image values, the text values and the facts of all rows.
type Content = (Vec<f32>, Vec<f32>, Vec<RowFacts>);

fn read(source: &MatrixRef) -> Result<Content, Error> {
    let (mut images, mut texts, mut facts) = (Vec::new(), Vec::new(), Vec::new());
    VectorFiles::open(source)?.for_each_batch(|batch| {
        assert_eq!(batch.first_row, facts.len());
        images.extend(batch.images.values());
        texts.extend(batch.texts.iter().flat_map(|texts| texts.values()));
        facts.extend(batch.facts.iter().cloned());
        Ok::<_, Error>(())
    })?;
    Ok((images, texts, facts))
}

/// Row n points along axis n mod 2.
fn axes(rows: std::ops::Range<usize>, length: f32) -> Vec<f32> {
    rows.flat_map(|row| [[length, 0.0], [0.0, length]][row % 2]).collect()
}

/// Row groups of 7,000 rows, in which only even rows have a caption.
fn table(rows: usize) -> Vec<u8> {
    let schema = "message m { required int64 id; required binary image_path (UTF8);
                  optional binary caption (UTF8); repeated float embedding; }";
    let schema = Arc::new(parquet::schema::parser::parse_message_type(schema).unwrap());
    let mut file = SerializedFileWriter::new(Vec::new(), schema, Arc::default()).unwrap();
    for first in (0..rows).step_by(7000) {
        let rows = first..rows.min(first + 7000);
        let mut group = file.next_row_group().unwrap();
        macro_rules! column {
            ($type:ty, $values:expr, $definitions:expr, $repetitions:expr) => {
                let mut column = group.next_column().unwrap().unwrap();
                let values = Vec::from_iter($values);
                column.typed::<$type>().write_batch(&values, $definitions, $repetitions).unwrap();
                column.close().unwrap();
            };
        }
        let text = |row: usize| format!("{row}").as_str().into();
        let is_even: Vec<i16> = rows.clone().map(|row| (row % 2 == 0).into()).collect();
        column!(Int64Type, rows.clone().map(|row| FIRST_ID + row as i64), None, None);
        column!(ByteArrayType, rows.clone().map(text), None, None);
        column!(ByteArrayType, rows.clone().step_by(2).map(text), Some(&is_even), None);
        let levels = [[1, 1], [0, 1]].map(|levels| levels.repeat(rows.len()));
        column!(FloatType, axes(rows, 2.0), Some(&levels[0]), Some(&levels[1]));
        group.close().unwrap();
    }
    file.into_inner().unwrap()
}

#[test]
fn parquet_columns_stay_in_step_across_row_groups_and_batches() {
    let (images, _, facts) = read(&Folder::new().put("v.parquet", table(20_000))).unwrap();
    assert_eq!(images, axes(0..20_000, 1.0));
    let expected = (0..20_000).map(|row| RowFacts {
        id: Some((FIRST_ID + row).to_string()),
        path: Some(row.to_string()),
        caption: (row % 2 == 0).then(|| row.to_string()),
        labels: Vec::new(),
    });
    assert!(facts.into_iter().eq(expected));
}

#[test]
fn every_layout_gives_the_same_unit_rows() {
    let (folder, values) = (Folder::new(), axes(0..20_000, 3.0));
    let columns: [Vec<f32>; 2] =
        [0, 1].map(|column| values[column..].iter().step_by(2).copied().collect());
    let fortran = npy_raw("<f4", "True", "20000, 2", bytemuck::cast_slice(&columns.concat()));
    let files = [
        ("c.npy", npy("20000, 2", &values)),
        ("fortran.npy", fortran.clone()),
        ("c.npz", npz(&[("arr_0", npy("20000, 2", &values))])),
        ("fortran.npz", npz(&[("arr_0", fortran)])),
        (
            "wide.parquet",
            parquet("required float a; required float b;", &[&columns[0], &columns[1]], None),
        ),
    ];
    for (name, bytes) in files {
        assert!(read(&folder.put(name, bytes)).unwrap().0 == axes(0..20_000, 1.0), "{name}");
    }
    assert_eq!(read(&folder.put("one.npy", npy("2,", &[0.0, 2.0]))).unwrap().0, [0.0, 1.0]);
}

#[test]
fn an_archive_names_its_rows() {
    let folder = Folder::new();
    let archive = |ids: &[i64]| {
        npz(&[
            ("text", npy("2, 2", &axes(1..3, 1.0))),
            ("image", npy("2, 2", &axes(0..2, 1.0))),
            ("ids", npy_raw("<i8", "False", &format!("{},", ids.len()), bytemuck::cast_slice(ids))),
            ("labels", npy_raw("|S3", "False", "2,", b"A,B\0\0\0")),
        ])
    };
    let (images, texts, facts) = read(&folder.put("v.npz", archive(&[FIRST_ID, -2]))).unwrap();
    assert_eq!((images, texts), (axes(0..2, 1.0), axes(1..3, 1.0)));
    assert_eq!(
        [0, 1].map(|row| facts[row].id.clone().unwrap()),
        [FIRST_ID.to_string(), "-2".into()]
    );
    assert_eq!((facts[0].labels.join(" "), facts[1].labels.len()), ("a b".into(), 0));
    assert_refused(read(&folder.put("v.npz", archive(&[1]))), "row 2 has no partner");
}

#[test]
fn clip_retrieval_partitions_are_read_in_order_and_checked_one_by_one() {
    let folder = tempfile::tempdir().unwrap();
    let source = crate::source(&folder, "");
    assert_refused(read(&source), "no img_emb");
    let put = |part: &str, name: &str, bytes: Vec<u8>| {
        std::fs::create_dir_all(folder.path().join(part)).unwrap();
        std::fs::write(folder.path().join(part).join(format!("{part}_{name}")), bytes).unwrap();
    };
    for (number, rows) in [(10, 3..5), (9, 0..3)] {
        let shape = format!("{}, 2", rows.len());
        put("img_emb", &format!("{number}.npy"), npy(&shape, &axes(rows.clone(), 1.0)));
        put("text_emb", &format!("{number}.npy"), npy(&shape, &axes(rows.clone(), -1.0)));
        put("metadata", &format!("{number}.parquet"), table(rows.len()));
    }
    let (images, texts, facts) = read(&source).unwrap();
    assert_eq!((images, texts), (axes(0..5, 1.0), axes(0..5, -1.0)));
    assert_eq!(facts.iter().flat_map(|row| row.path.clone()).collect::<String>(), "01201");

    put("text_emb", "10.npy", npy("2, 2", &[1.0, 1.0, f32::INFINITY, 1.0]));
    assert_refused(read(&source), "text_emb_10.npy: row 2 holds NaN");
    put("text_emb", "10.npy", npy("2, 3", &[1.0; 6]));
    assert_refused(read(&source), "3 values, but the first vectors have 2");
    put("metadata", "9.parquet", table(2));
    assert_refused(read(&source), "row 3 has no partner");
}

fn labels(source: &MatrixRef) -> Vec<String> {
    read(source).unwrap().2.iter().map(|row| row.labels.join("|")).collect()
}

#[test]
fn ids_names_and_labels_are_no_dimensions() {
    let folder = Folder::new();
    let text = "image_id,image,a,b,c,label,size\n100,a.jpg,1,0,0,2.0,big\n101,b.jpg,0,1,0";
    let from_pandas = twinbit_testkit::fixtures::path("inputs/parquet");
    for source in [folder.put("v.csv", text), crate::source(from_pandas, "pandas.parquet")] {
        assert_eq!(VectorFiles::open(&source).unwrap().width(), 3);
        let (id, path) = (Some("100".into()), Some("a.jpg".into()));
        let expected = RowFacts { id, path, caption: None, labels: vec!["2".into()] };
        assert_eq!(read(&source).unwrap().2[0], expected);
    }
    let notes = VectorFiles::open(&folder.put("v.csv", text)).unwrap().notes().concat();
    assert!(notes.ends_with("ignored: size"), "{notes}");
}

#[test]
fn labels_may_be_floats_with_gaps_or_a_matrix() {
    let (folder, numbers) = (Folder::new(), [1.0, f32::NAN, 2.0]);
    let fields = "required float a; required float b; required float label;";
    let table = parquet(fields, &[&[1.0; 3], &[2.0; 3], &numbers], None);
    assert_eq!(labels(&folder.put("v.parquet", table)), ["1", "", "2"]);
    for variable in
        [npy("3,", &numbers), npy("1, 3", &[1., -1., 2.]), npy("3, 2", &[1., 0., 0., 0., 0., 1.])]
    {
        let archive = npz(&[("arr_0", npy("3, 2", &axes(0..3, 1.0))), ("labels", variable)]);
        assert_eq!(labels(&folder.put("v.npz", archive)), ["1", "", "2"]);
    }
}
