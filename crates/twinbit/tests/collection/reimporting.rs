//! Imports that meet the items of earlier ones.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use twinbit::formats::export::npy;
use twinbit::formats::matrices::MatrixRef;
use twinbit::{ImportOptions, Matrix, Progress, Report, Silent, View};

use crate::fixture::{Folder, npy_of, skipped};

/// A path, the numbers of its image's and its caption's vectors, the caption and a label.
type Row<'a> = (&'a str, usize, usize, &'a str, &'a str);

const PLAIN: ImportOptions =
    ImportOptions { codes_only: false, bits: None, prune: false, replace: false };

fn import(folder: &Folder, file: &str, rows: &[Row], options: ImportOptions) -> Report {
    let vectors = |number: fn(&Row) -> usize| {
        npy_of(&folder.lookup.images.rows().select(&Vec::from_iter(rows.iter().map(number))))
    };
    let strings = |cell: for<'a> fn(&Row<'a>) -> &'a str| {
        let cells = rows.iter().flat_map(|row| format!("{:\0<40}", cell(row)).into_bytes());
        npy::header("|S40", &[rows.len()]).into_iter().chain(cells).collect()
    };
    let variables = [
        ("path", strings(|row| row.0)),
        ("image", vectors(|row| row.1)),
        ("text_emb", vectors(|row| row.2)),
        ("caption", strings(|row| row.3)),
        ("label", strings(|row| row.4)),
    ];
    folder.write(file, twinbit_testkit::npz(&variables));
    let report = folder.import(file, options).unwrap();
    assert_eq!(folder.collection().check(&Silent).unwrap(), Default::default());
    report
}

fn captions_and_labels(folder: &Folder, number: usize) -> Vec<String> {
    let hit = folder.hit(number);
    [hit.captions, hit.labels].concat()
}

#[test]
fn another_file_replaces_an_image_only_on_request() {
    let folder = Folder::new();
    import(&folder, "train.npz", &[("a", 0, 10, "dog", "")], PLAIN);
    let rows = [("a", 1, 11, "cat", ""), ("b", 2, 11, "cat", "")];
    let report = import(&folder, "test.npz", &rows, PLAIN);
    assert_eq!((report.added, skipped(&report)), (1, vec!["a"]));
    assert_eq!(captions_and_labels(&folder, 0), ["dog"]);
    let report = import(&folder, "test.npz", &rows, ImportOptions { replace: true, ..PLAIN });
    assert_eq!((report.updated, folder.best(1)), (1, "a".into()));
}

#[test]
fn what_two_files_share_stays_until_both_have_dropped_it() {
    let (folder, prune) = (Folder::new(), || ImportOptions { prune: true, ..PLAIN });
    import(&folder, "a.npz", &[("a", 0, 10, "dog", ""), ("both", 1, 11, "owl", "")], PLAIN);
    import(&folder, "b.npz", &[("b", 2, 12, "dog", ""), ("both", 1, 11, "owl", "")], PLAIN);
    import(&folder, "a.npz", &[("a", 0, 13, "dog", "")], prune());
    for (number, caption) in [(0, "dog"), (1, "owl"), (2, "dog")] {
        assert_eq!(captions_and_labels(&folder, number), [caption]);
    }
    import(&folder, "b.npz", &[("b", 2, 14, "cat", "")], prune());
    assert_eq!([View::Image, View::Text].map(|x| folder.all(x)), [["a", "b"], ["cat", "dog"]]);
}

#[test]
fn captions_and_labels_that_left_the_file_leave_the_image() {
    let folder = Folder::new();
    let first = ("a", 0, 10, "cat", "pet");
    import(&folder, "v.npz", &[first, ("a", 0, 11, "owl", "wrong")], PLAIN);
    let report = import(&folder, "v.npz", &[first, ("a", 0, 12, "dog", "right")], PLAIN);
    assert_eq!(report.unchanged, 1);
    assert_eq!(captions_and_labels(&folder, 0), ["cat", "dog", "pet", "right"]);
}

#[test]
fn paths_from_above_the_folder_name_its_files() {
    let folder = Folder::new();
    folder.images(0..1);
    let rows = [("photos/0.ppm", 0, 10, "cat", ""), ("photos/far.ppm", 1, 10, "cat", "")];
    import(&folder, "v.npz", &rows, PLAIN);
    folder.update();
    assert_eq!(folder.all(View::Image), ["0.ppm", "photos/far.ppm"]);
}

/// Slows the encoding down until its steps are worth keeping, and then ends it.
#[derive(Default)]
struct StopsEncoding(AtomicUsize);

impl Progress for StopsEncoding {
    fn begin(&self, name: &str, _: u64, _: twinbit::Unit) {
        self.0.store(usize::from(name == "Encoding"), Relaxed);
    }

    fn advance(&self, _: u64) {
        match self.0.load(Relaxed) {
            0 => return,
            1 => std::thread::sleep(std::time::Duration::from_millis(1100)),
            _ => std::panic::resume_unwind(Box::new(())),
        }
        self.0.fetch_add(1, Relaxed);
    }
}

#[test]
fn an_encoding_that_was_stopped_leaves_steps_for_the_next_run() {
    let mut rng = fastrand::Rng::with_seed(0);
    let vectors = Matrix::from_fn(9000, 8, |_, _| rng.f32() - 0.5);
    let [stopped, unbroken] = [(); 2].map(|()| {
        let folder = Folder::with_vectors(vectors.clone(), vectors.clone());
        folder.vectors("v.npy", 0..9000);
        folder
    });
    let files = |folder: &Folder, extension: &str| -> Vec<Vec<u8>> {
        let paths = folder.path(".twinbit").read_dir().unwrap().map(|x| x.unwrap().path());
        let mut paths: Vec<_> = paths.filter(|x| x.extension().unwrap() == extension).collect();
        paths.sort();
        paths.iter().map(|path| std::fs::read(path).unwrap()).collect()
    };
    let options = ImportOptions { bits: Some(16), ..PLAIN };
    let file = MatrixRef { path: stopped.path("v.npy"), variable: None };
    let run = || stopped.collection().import(&file, &options, &StopsEncoding::default());
    assert!(catch_unwind(AssertUnwindSafe(run)).is_err());
    assert!(!files(&stopped, "step").is_empty());

    for folder in [&stopped, &unbroken] {
        folder.import("v.npy", options.clone()).unwrap();
    }
    assert!(files(&stopped, "step").is_empty());
    assert!(files(&stopped, "codes") == files(&unbroken, "codes"));
}
