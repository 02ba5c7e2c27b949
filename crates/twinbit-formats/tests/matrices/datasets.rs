use twinbit_core::Dataset;
use twinbit_formats::Error;
use twinbit_formats::matrices::open_dataset;

use crate::fixtures::*;
use crate::{assemble, assert_refused, values};

/// Opens an archive of counting matrices with these names and shapes.
fn open(variables: &[(&str, usize, usize)]) -> Result<Dataset, Error> {
    let arrays = variables.iter().map(|&(name, rows, columns)| (name, counting(rows, columns, 0)));
    open_dataset(&Folder::new().put("a.npz", npz(&arrays.collect::<Vec<_>>())).path)
}

fn shapes(dataset: &Dataset) -> Vec<(&str, usize, usize)> {
    dataset.views.iter().map(|x| (x.name.as_str(), x.rows.count(), x.rows.width())).collect()
}

#[test]
fn queries_follow_the_training_rows() {
    let training = [("P_tr", 3, 4), ("t_TRAIN", 3, 1), ("I_tr", 3, 2), ("L_tr", 3, 1)];
    let others = [("P_te", 1, 4), ("T_test", 1, 1), ("I_te", 1, 2), ("L_te", 1, 1), ("I_db", 9, 2)];
    let dataset = open(&[&training[..], &others].concat()).unwrap();
    assert_eq!(shapes(&dataset), [("image", 4, 2), ("text", 4, 1), ("p", 4, 4)]);
    assert_eq!(dataset.first_query, Some(3));
    assert_eq!(dataset.views[0].rows.read(2..4).unwrap().values(), [4.0, 5.0, 0.0, 1.0]);
    assert_eq!(dataset.labels.unwrap().of(3), [0]);
    assert!(dataset.notes[0].starts_with("ignored I_db"));
}

#[test]
fn other_usual_names_are_known() {
    let whole = open(&[("YAll", 5, 3), ("XAll", 5, 2), ("LAll", 1, 5)]).unwrap();
    assert_eq!(shapes(&whole), [("image", 5, 2), ("text", 5, 3)]);
    assert_eq!((whole.first_query, whole.labels.unwrap().len()), (None, 5));
    assert_eq!(open(&[("I_db", 5, 2), ("I_query", 3, 2)]).unwrap().first_query, Some(5));
    assert!(open(&[("text", 5, 2)]).unwrap().labels.is_none());
    assert_refused(
        open(&[("a", 5, 2), ("b", 5, 2)]),
        "a, b; name them with --view NAME=FILE[:VAR]",
    );
    assert_refused(open(&[("I_tr", 5, 2), ("T_tr", 5, 2), ("I_te", 3, 2)]), "have no text");
}

#[test]
fn items_may_be_columns() {
    let turned = open(&[("image", 2, 5), ("text", 3, 5)]).unwrap();
    assert_eq!(shapes(&turned), [("image", 5, 2), ("text", 5, 3)]);
    assert_eq!(turned.notes.len(), 2);
    let mixed = open(&[("image", 9, 5), ("text", 5, 5)]).unwrap();
    assert_eq!(shapes(&mixed), [("image", 5, 9), ("text", 5, 5)]);
    assert_eq!(values(mixed.views[1].rows.as_ref())[1], 1.0);
    assert!(open(&[("image", 2, 5), ("text", 2, 5)]).unwrap().notes.is_empty());
    // Square queries run the same way as their training matrix.
    let split = open(&[("I_tr", 2, 5), ("I_te", 2, 3)]).unwrap();
    assert_eq!(shapes(&split), [("image", 8, 2)]);
    let square = open(&[("I_tr", 2, 5), ("T_tr", 3, 5), ("I_te", 2, 2), ("T_te", 3, 2)]).unwrap();
    assert_eq!(square.views[0].rows.read(5..6).unwrap().values(), [0.0, 2.0]);
}

#[test]
fn views_of_different_lengths_are_refused() {
    assert_refused(open(&[("image", 9, 2), ("text", 8, 3)]), "`text`: it has 8 rows");
    // An equal width is no sign of items in columns.
    assert_refused(open(&[("image", 9, 4), ("text", 8, 4)]), "row 9 has no partner");
    assert_refused(open(&[("image", 40, 64), ("text", 39, 64)]), "row 40 has no partner");
    assert_refused(open(&[("I_tr", 9, 4), ("I_te", 2, 3)]), "`I_te`: it is 2 x 3");
}

#[test]
fn variables_may_be_left_out_where_names_tell() {
    let arrays =
        [("XAll", counting(3, 2, 0)), ("YAll", counting(3, 4, 0)), ("LAll", counting(3, 1, 1))];
    let folder = Folder::new();
    let file = folder.put("a.npz", npz(&arrays));
    let dataset = assemble(&[file.clone(), file.clone()], Some(&file)).unwrap();
    assert_eq!(shapes(&dataset), [("image", 3, 2), ("text", 3, 4)]);
    assert_eq!(dataset.labels.unwrap().names(), ["1", "2", "3"]);
}
