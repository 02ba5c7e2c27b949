//! Collections of imported vectors.

use std::collections::BTreeSet;

use twinbit::formats::export::npy;
use twinbit::{
    Collection, Filter, ImportOptions, Matrix, NO_MODEL, Query, SearchOptions, Silent,
    UpdateOptions, View,
};

use crate::fixture::{Folder, assert_refused, names, npy_of, skipped};

fn plain() -> ImportOptions {
    ImportOptions::default()
}

fn code_files(folder: &Folder) -> BTreeSet<String> {
    let files = std::fs::read_dir(folder.path(".twinbit")).unwrap();
    let names = files.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.ends_with(".codes")).collect()
}

#[test]
fn a_second_import_changes_only_what_changed() {
    let folder = Folder::new();
    let counts = |options| {
        let report = folder.import("v.npy", options).unwrap();
        [report.added, report.updated, report.unchanged, report.removed]
    };
    folder.vectors("v.npy", 0..30);
    assert_eq!(counts(plain()), [30, 0, 0, 0]);
    assert_eq!(counts(plain()), [0, 0, 30, 0]);
    let hit = folder.search(7, Default::default()).unwrap().hits.remove(0);
    assert_eq!((hit.id.as_deref(), hit.imported), (Some("7"), true));

    folder.write("v.npy", npy_of(&folder.lookup.images.rows().select(&[0, 1, 99])));
    assert_eq!(counts(plain()), [0, 1, 2, 0]);
    assert_eq!((folder.best(99), folder.best(29)), ("v.npy#2".into(), "v.npy#29".into()));
    assert_eq!(counts(ImportOptions { prune: true, ..plain() }), [0, 0, 3, 27]);
    assert_eq!(folder.all(View::Image).len(), 3);
}

#[test]
fn files_of_one_name_stay_apart_and_a_moved_one_is_known() {
    let folder = Folder::new();
    for (name, numbers) in [("a/v.npy", 0..5), ("b/v.npy", 5..10)] {
        folder.vectors(name, numbers);
        assert_eq!(folder.import(name, plain()).unwrap().added, 5);
    }
    assert_eq!((folder.best(1), folder.best(6)), ("v.npy#1".into(), "b/v.npy#1".into()));
    folder.rename("a/v.npy", "moved.npy");
    assert_eq!(folder.import("moved.npy", plain()).unwrap().unchanged, 5);
}

#[test]
fn imported_items_outlive_every_update_beside_real_files() {
    let folder = Folder::new();
    folder.vectors("clip/img_emb/img_emb_0.npy", 0..20);
    folder.vectors("clip/text_emb/text_emb_0.npy", 0..20);
    folder.import("clip", plain()).unwrap();
    std::fs::remove_dir_all(folder.path("clip")).unwrap();
    assert_eq!(folder.collection().refresh(&Silent).unwrap(), None);

    folder.images(20..22);
    assert_eq!(folder.update().added, 2);
    folder.remove("21.ppm");
    let report = folder.update_with(UpdateOptions { prune: true, ..Default::default() }).unwrap();
    assert_eq!((report.removed, report.unchanged, report.texts_removed), (1, 21, 0));
    let info = folder.collection().info().unwrap();
    assert_eq!((info.images, info.imported, info.texts, info.links), (21, 20, 20, 20));
    assert_eq!((folder.best(3), folder.best(20)), ("clip#3".into(), "20.ppm".into()));
}

#[test]
fn rows_with_paths_stand_for_their_files_and_keep_their_captions_and_labels() {
    let folder = Folder::new();
    let strings = |cells: [&str; 4]| {
        let values = cells.iter().flat_map(|cell| format!("{cell:\0<400}").into_bytes());
        npy::header("|S400", &[4]).into_iter().chain(values).collect()
    };
    let inside = folder.collection().root().join("a/0.ppm");
    let variables = [
        ("image", npy_of(&folder.lookup.images.rows().select(&[0, 1, 1, 2]))),
        ("path", strings([inside.to_str().unwrap(), "/far/1.jpg", "/far/1.jpg", "/far/1.jpg"])),
        ("caption", strings(["zero", "", "", ""])),
        ("label", strings(["Red", "red", "blue", "green"])),
    ];
    folder.write("v.npz", twinbit_testkit::npz(&variables));
    folder.image("a/0.ppm", 0);
    let report = folder.import("v.npz", plain()).unwrap();
    assert_eq!((report.added, skipped(&report)), (2, vec!["/far/1.jpg"]));
    assert_eq!(folder.embedded_by(|| folder.update().unchanged), (0, 2));

    let hits = folder.search(0, Default::default()).unwrap().hits;
    assert_eq!(
        (hits[0].captions.join(" "), hits[1].labels.join(" ")),
        ("zero".into(), "blue red".into())
    );
    let filtered =
        |filter| names(&folder.search(0, SearchOptions { filter, ..Default::default() }).unwrap());
    assert_eq!(filtered(Filter { under: Some("a".into()), ..Default::default() }), ["a/0.ppm"]);
    assert_eq!(
        filtered(Filter { under: Some("/far".into()), ..Default::default() }),
        ["/far/1.jpg"]
    );
    assert_eq!(
        filtered(Filter { labels: vec!["blue".into()], ..Default::default() }),
        ["/far/1.jpg"]
    );
}

#[test]
fn bad_vectors_change_nothing() {
    let folder = Folder::new();
    let mut rows = Matrix::from_fn(20_000, 96, |row, column| (row + column) as f32);
    rows.row_mut(19_000)[5] = f32::NAN;
    folder.write("nan.npy", npy_of(&rows));
    assert_refused(folder.import("nan.npy", plain()), "nan.npy: row 19001 holds NaN");
    assert!(!folder.collection().exists());

    folder.vectors("v.npy", 0..3);
    folder.import("v.npy", plain()).unwrap();
    folder.write("narrow.npy", npy_of(&Matrix::zeros(3, 8)));
    assert_refused(
        folder.import("narrow.npy", plain()),
        "8 values each, but the collection's have 96",
    );
    assert_refused(folder.import("v.npy", ImportOptions { bits: Some(0), ..plain() }), "1 to 4096");
    assert_eq!(folder.all(View::Image).len(), 3);
}

#[test]
fn vectors_of_an_unknown_model_are_searched_by_vector_alone() {
    let folder = Folder::new();
    folder.write("v.npy", npy_of(&Matrix::new(vec![1.0, 0.0, 3e30, 4e30], 2).unwrap()));
    folder.image("photo.ppm", 1);
    let collection = Collection::new(folder.path("")).unwrap();
    let vectors = twinbit::formats::matrices::MatrixRef::parse(folder.path("v.npy").as_os_str());
    collection.import(&vectors, &plain(), &Silent).unwrap();
    assert_eq!(collection.info().unwrap().model, NO_MODEL);
    assert_eq!(skipped(&collection.update(&Default::default(), &Silent).unwrap()), ["photo.ppm"]);

    let search = |query| collection.search(query, &SearchOptions::default(), &Silent);
    let found = search(Query::Vector(View::Image, &[0.0, 5.0])).unwrap();
    assert_eq!(names(&found), ["v.npy#1", "v.npy#0"]);
    assert!((found.hits[0].score - 0.8).abs() < 1e-3);
    assert_refused(search(Query::Text("a boat")), "search with --vector");
    assert_refused(search(Query::Vector(View::Image, &[1.0])), "the collection's have 2");
    assert_refused(search(Query::Vector(View::Image, &[1.0, f32::NAN])), "NaN");
    assert_refused(search(Query::Vector(View::Image, &[0.0, 0.0])), "all zeros");
    // A model of another width can neither search them nor add to them.
    assert_refused(folder.search(1, Default::default()), "makes vectors of 96 values");
    assert_refused(folder.update_with(Default::default()), "makes vectors of 96 values");
}

#[test]
fn codes_alone_find_items_and_survive_the_loss_of_the_code_files() {
    let folder = Folder::new();
    let codes_only = ImportOptions { codes_only: true, bits: Some(256), ..plain() };
    folder.vectors("v.npy", 0..1500);
    folder.import("v.npy", codes_only.clone()).unwrap();
    assert_eq!(folder.import("v.npy", codes_only.clone()).unwrap().unchanged, 1500);
    folder.vectors("more.npy", 1500..2500);
    folder.import("more.npy", codes_only).unwrap();
    let found = folder.search(1600, Default::default()).unwrap();
    assert_eq!((names(&found)[0].as_str(), found.rescored), ("more.npy#100", 0));
    assert!(found.hits[0].score > 0.8 && found.hits[1].score < 0.5, "{:?}", found.hits);

    for name in code_files(&folder) {
        folder.remove(&format!(".twinbit/{name}"));
    }
    assert_eq!(folder.search(1600, Default::default()).unwrap().hits, found.hits);
    folder.update();
    let again = folder.search(1600, Default::default()).unwrap();
    assert_eq!((again.hits, again.warnings), (found.hits, vec![]));

    let shorter = UpdateOptions { bits: Some(64), ..Default::default() };
    assert_refused(folder.update_with(shorter.clone()), "--codes-only keeps none");
    assert_refused(folder.collection().recall(&Default::default(), &Silent), "--codes-only");
    for (name, rows) in [("v.npy", 1500), ("more.npy", 1000)] {
        assert_eq!(folder.import(name, plain()).unwrap().updated, rows);
    }
    folder.update_with(shorter).unwrap();
    assert_eq!(folder.collection().info().unwrap().code_sets[0].bits, 64);
}

#[test]
fn a_few_changes_leave_the_main_codes_of_a_large_collection_alone() {
    let mut rng = fastrand::Rng::with_seed(1);
    let vectors = Matrix::from_fn(21_000, 16, |_, _| rng.f32() - 0.5);
    let folder = Folder::with_vectors(vectors.clone(), vectors);
    let options = ImportOptions { bits: Some(32), prune: true, ..plain() };
    folder.vectors("v.npy", 0..20_000);
    folder.import("v.npy", options.clone()).unwrap();
    let main = code_files(&folder);
    let stays = || code_files(&folder).is_superset(&main);

    for numbers in [20_000..20_300, 20_300..20_310] {
        folder.images(numbers.clone());
        folder.update();
        let found = folder.search(numbers.end - 1, Default::default()).unwrap();
        assert_eq!(names(&found)[0], format!("{}.ppm", numbers.end - 1));
        assert!(stays() && code_files(&folder).len() == 4 && found.rescored < 300);
    }
    for (rows, main_stays) in [(19_900, true), (19_000, false)] {
        folder.vectors("v.npy", 0..rows);
        folder.import("v.npy", options.clone()).unwrap();
        assert_eq!(stays(), main_stays);
        assert_ne!(folder.best(rows), format!("v.npy#{rows}"));
        assert_eq!((folder.best(5), folder.best(20_005)), ("v.npy#5".into(), "20005.ppm".into()));
    }
}
