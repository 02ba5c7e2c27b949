//! Files that MATLAB and NumPy wrote, in the folder that `TWINBIT_DATA` names.

use std::path::PathBuf;

use twinbit_formats::matrices::{open_dataset, open_rows};

use crate::{assemble, assert_refused, rows_of, source};

fn data() -> PathBuf {
    std::env::var_os("TWINBIT_DATA").expect("TWINBIT_DATA names the data folder").into()
}

#[test]
#[ignore = "needs TWINBIT_DATA"]
fn published_sets_open_without_flags() {
    for (name, count, views, first_query) in [
        ("wiki/wiki.mat", 2866, 2, Some(2173)),
        ("digits/three-views.mat", 2000, 3, Some(1500)),
        ("embeddings/labelme.npz", 2688, 2, None),
    ] {
        let dataset = open_dataset(&data().join(name)).unwrap();
        assert_eq!((dataset.views.len(), dataset.first_query), (views, first_query));
        assert!(dataset.views.iter().all(|view| view.rows.count() == count));
        assert_eq!(dataset.labels.unwrap().len(), count);
    }
    let labels = |name| open_dataset(&data().join(name)).unwrap().labels;
    assert_eq!(labels("wiki/wiki.mat"), labels("wiki/wiki-class-ids.mat"));

    let folder = data().join("mirflickr");
    let flickr = assemble(&[source(&folder, "tags.mat")], Some(&source(&folder, "labels.mat")));
    let flickr = flickr.unwrap();
    assert_eq!((flickr.views[0].rows.width(), flickr.labels.unwrap().names().len()), (1386, 24));
}

#[test]
#[ignore = "needs TWINBIT_DATA"]
fn every_matlab_release_gives_the_same_result() {
    let expected = [1, 2, 3, 4, 5, 2, 0, 0, 0, 0, 3, 0, 0, 0, 0].map(|value| value as f32);
    let folder = data().join("formats/mat");
    for entry in folder.read_dir().unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let file = source(&folder, &name);
        match name.split('_').next().unwrap() {
            "testmatrix" | "testsparse" => assert_eq!(rows_of(&file, 5), expected, "{name}"),
            "testdouble" | "testhdf5" => assert_eq!(rows_of(&file, 9)[4], std::f32::consts::PI),
            "testcell" => assert_refused(open_rows(&file, "image", 1), "a cell array"),
            "teststruct" => assert_refused(open_rows(&file, "image", 1), "a struct"),
            "teststring" => assert_refused(open_rows(&file, "image", 1), "text"),
            "testcomplex" => assert_refused(open_rows(&file, "image", 1), "it is complex"),
            "test3dmatrix" => assert_refused(open_rows(&file, "image", 1), "3 dimensions"),
            "testmulti" => assert_eq!(rows_of(&file, 5), expected, "{name}"),
            "big" | "little" => assert_eq!(rows_of(&file, 2), [2.0, 3.0, 3.0, 4.0]),
            "test" => assert_eq!(rows_of(&file, 2), [0.1, 1.2]),
            "testbool" => assert_eq!(rows_of(&file, 1), [1.0, 0.0]),
            "testsparsefloat" => assert_eq!(rows_of(&file, 6), [1.0, 0.0, 2.0, 0.0, -3.5, 0.0]),
            "v73-shapes.mat" => {
                let variable = |variable| source(&folder, &format!("{name}:{variable}"));
                assert_eq!(rows_of(&variable("x_10_10"), 10).len(), 100);
                assert_refused(open_rows(&variable("x_10_1_1_10"), "image", 10), "4 dimensions");
            }
            "logical" => assert_eq!(rows_of(&file, 4).iter().sum::<f32>(), 5.0),
            "v73-sparse.mat" => assert_eq!(rows_of(&file, 3), [0.0; 6]),
            _ => panic!("nothing is expected of {name}"),
        }
    }
}
