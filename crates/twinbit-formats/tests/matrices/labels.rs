use twinbit_core::Dataset;
use twinbit_formats::Error;

use crate::fixtures::*;
use crate::{assemble, assert_refused};

/// Four items with the labels in `bytes`.
fn labelled(name: &str, bytes: impl AsRef<[u8]>) -> Result<Dataset, Error> {
    let folder = Folder::new();
    assemble(&[folder.put("view.npy", counting(4, 7, 0))], Some(&folder.put(name, bytes)))
}

fn classes(name: &str, bytes: impl AsRef<[u8]>) -> Vec<Vec<usize>> {
    let labels = labelled(name, bytes).unwrap().labels.unwrap();
    (0..labels.len()).map(|row| labels.of(row).to_vec()).collect()
}

#[test]
fn every_form_gives_the_same_classes() {
    let one_hot = [0., 1., 0., 1., 0., 0., 0., 0., 1., 0., 1., 0.];
    let expected = [[1], [0], [2], [1]];
    for bytes in [
        npy("4,", &[1., 0., 2., 1.]),
        npy("1, 4", &[9., 1., 10., 9.]),
        npy("4, 3", &one_hot),
        npy("4, 3", &one_hot.map(|value| 2. * value - 1.)),
        npy_raw("|S2", "False", "4,", b"b\0aac\0B\0"),
        npy_raw("<U1", "False", "4,", b"b\0\0\0a\0\0\0c\0\0\0b\0\0\0"),
    ] {
        assert_eq!(classes("a.npy", bytes), expected);
    }
    for text in [
        "dog\ncat\nemu\nDog\n",
        "Animals\n\nLabel\r\ndog\r\ncat\r\n\r\nemu\r\ndog\r\n\r\n",
        "dog\nclass\nemu\ndog",
        "file,label\na.jpg,dog\nb.jpg,cat\nc.jpg,emu\nd.jpg,dog",
        ",0\n0,dog\n1,cat\n2,emu\n3,dog",
        ",0\n0,1\n1,0\n2,2\n3,1",
        "y\n9\n1\n10\n9",
        "1,0,2,1",
        "0\n1\n0\n2\n1\n",
        "0\ndog\ncat\nemu\ndog\n",
        "species\ndog\ncat\nemu\ndog\n",
        "id,label\r1,dog\r2,cat\r3,emu\r4,dog\r",
        "label,\ndog,\ncat,\nemu,\ndog,\n",
        "0,1,label\n.5,.5,1\n.5,.5,0\n.5,.5,2\n.5,.5,1",
        ",0,1,label\n0,.5,.5,1\n1,.5,.5,0\n2,.5,.5,2\n3,.5,.5,1",
        "file,cat,dog,emu\na.jpg,0,1,0\nb.jpg,1,0,0\nc.jpg,0,0,1\nd.jpg,0,1,0",
        "label\n[0 1 0]\n[1 0 0]\n[0 0 1]\n[0 1 0]",
        "cat;dog;emu\n0;1;0\n1;0;0\n0;0;1\n0;1;0",
    ] {
        assert_eq!(classes("a.csv", text), expected, "{text}");
    }
    assert_eq!(classes("a.csv:Kind", "n,kind\n1,b\n2,a\n3,c\n4,b"), expected);
}

#[test]
fn rows_may_have_several_labels_or_none() {
    let expected = [vec![0, 2], vec![], vec![1], vec![0]];
    let matrix = npy("4, 3", &[1., 0., 1., 0., 0., 0., 0., 1., 0., 1., 0., 0.]);
    assert_eq!(classes("a.npy", matrix), expected);
    for text in ["a, c\n\nb\na", "2;10\n\n3\n2\n", "labels\n\"['a', 'c']\"\n[]\nb\na"] {
        assert_eq!(classes("a.txt", text), expected, "{text}");
    }
    for text in ["file,label\na.jpg,0\nb.jpg,-1\nc.jpg,1\nd.jpg,1", "0\n0.0\n\"\"\n1.0\n1.0"] {
        assert_eq!(classes("a.csv", text), [vec![0], vec![], vec![1], vec![1]], "{text}");
    }
    let with_gap = parquet("required float label;", &[&[0., f32::NAN, 1., 1.]], None);
    assert!(classes("a.parquet", with_gap)[1].is_empty());
    assert!(classes("a.npy", npy("4,", &[0., -1., 1., 1.]))[1].is_empty());
    assert_eq!(classes("a.npy", npy("4,", &[1., -1., 1., 1.]))[1], [0]);
}

#[test]
fn unused_classes_are_noted() {
    for bytes in [npy("4,", &[1., 3., 3., 1.]), npy("4, 2", &[1., 0., 1., 0., 1., 0., 0., 0.])] {
        assert!(labelled("a.npy", bytes).unwrap().notes[0].ends_with("no row has class 2"));
    }
}

#[test]
fn bad_labels_are_refused_with_their_row() {
    assert_refused(labelled("a.npy", npy("4,", &[1., 0.5, 1., 1.])), "row 2 holds 0.5");
    assert_refused(labelled("a.npy", npy("4,", &[1., 1., f32::NAN, 1.])), "row 3 holds NaN");
    assert_refused(labelled("a.npy", counting(4, 2, 0)), "row 2 holds 2");
    assert_refused(labelled("a.csv", "0,1,0\n1,0,0\n0,1\n1,0,0"), "line 3");
    assert_refused(labelled("a.csv", "a\nb\nc\nb\na\n"), "row 5 has no partner");
    assert_refused(labelled("a.csv", "a\nb\nc\n"), "row 4 has no partner");
    assert_refused(labelled("a.csv", "id,label\n1,\n2,\n3,\n4,"), "ids but no labels");
}
