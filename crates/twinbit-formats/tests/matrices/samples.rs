//! Files that SciPy, h5py, NumPy, PyArrow and openpyxl wrote.

use twinbit_testkit::fixtures;

use crate::{assemble, source, values};

const MATRIX: [f32; 12] = [1.5, 0.0, -3.0, 4.0, 5.0, 0.0, 0.0, 0.25, 7.0, 8.0, 0.0, 9.0];

#[test]
fn every_writer_gives_the_same_matrix() {
    let folders = ["mat4", "mat5", "mat73", "numpy", "parquet", "features", "features-xlsx"];
    for path in folders.into_iter().flat_map(fixtures::inputs) {
        let file = source("", path.to_str().unwrap());
        for view in assemble(&[file.clone(), file], None).unwrap().views {
            assert_eq!(values(view.rows.as_ref()), MATRIX, "{path:?}");
        }
    }
}

#[test]
fn every_form_of_labels_gives_the_same_classes() {
    let view = [source(fixtures::path("inputs"), "numpy/half.npy")];
    for path in fixtures::inputs("labels").into_iter().chain(fixtures::inputs("parquet")) {
        let dataset = assemble(&view, Some(&source("", path.to_str().unwrap()))).unwrap();
        let labels = dataset.labels.unwrap();
        assert_eq!((labels.names().len(), labels.of(0)), (3, labels.of(2)), "{path:?}");
    }
}
