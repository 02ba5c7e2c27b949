//! Collections that are large enough to have codes.

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;

use twinbit::{Filter, Matrix, Query, SearchOptions, SearchWarning, Silent, UpdateOptions};
use twinbit_core::vector::cosine;
use twinbit_testkit::data;

use crate::fixture::{Folder, names};

fn exact_top_ten(folder: &Folder, query: usize, among: impl Iterator<Item = usize>) -> Vec<String> {
    let score = |image| cosine(folder.lookup.images.row(image), folder.lookup.texts.row(query));
    let mut scored: Vec<_> = among.map(|image| (score(image), image)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored[..10].iter().map(|(_, image)| format!("{image}.ppm")).collect()
}

fn code_files(folder: &Folder) -> Vec<PathBuf> {
    let files =
        std::fs::read_dir(folder.path(".twinbit")).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|extension| extension == "codes")).collect()
}

fn fitted_through(folder: &Folder) -> u64 {
    let database = rusqlite::Connection::open(folder.path(".twinbit/twinbit.sqlite")).unwrap();
    database.query_row("SELECT fitted_through FROM code_sets", [], |row| row.get(0)).unwrap()
}

/// Asserts that a search over the images `among` is exact, and returns how many vectors it read.
fn assert_exact(folder: &Folder, query: usize, among: std::ops::Range<usize>) -> usize {
    let found = folder.search(query, SearchOptions::default()).unwrap();
    assert_eq!(names(&found), exact_top_ten(folder, query, among));
    found.rescored
}

#[test]
fn codes_appear_extend_and_are_refitted_as_the_collection_grows() {
    let folder = Folder::new();
    folder.images(0..1000);
    folder.update();
    assert_eq!((assert_exact(&folder, 3999, 0..1000), code_files(&folder).len()), (1000, 0));

    for (count, fitted) in [(1200, 1200), (1400, 1200), (1600, 1600)] {
        folder.images(count - 200..count);
        folder.update();
        assert_eq!((fitted_through(&folder), code_files(&folder).len()), (fitted, 2));
        assert_eq!(assert_exact(&folder, count - 1, 0..count), 200);
    }

    (0..300).for_each(|number| folder.remove(&format!("{number}.ppm")));
    folder.collection().refresh(&Silent).unwrap();
    assert_eq!(assert_exact(&folder, 5, 300..1600), 200, "hidden");
    folder.update();
    assert_eq!(assert_exact(&folder, 5, 300..1600), 200, "removed");
}

#[test]
fn searches_stay_right_after_an_interrupted_update() {
    let folder = Folder::new();
    folder.images(0..1500);
    folder.update();
    (0..400).for_each(|number| folder.remove(&format!("{number}.ppm")));
    folder.images(1500..1550);
    folder.write("400.txt", "7 the text that fails");
    folder.lookup.limit.store(folder.lookup.embedded.load(Relaxed) + 50, Relaxed);
    assert!(folder.update_with(UpdateOptions::default()).is_err());
    folder.lookup.limit.store(usize::MAX, Relaxed);

    for query in [5, 1549] {
        assert!(assert_exact(&folder, query, 400..1550) < 900);
    }
    assert_eq!(folder.embedded_by(|| folder.collection().refresh(&Silent).unwrap()).0, 1);
    assert_eq!(assert_exact(&folder, 1549, 400..1550), 200);
}

#[test]
fn damaged_codes_and_models_give_no_wrong_hit_and_are_rebuilt() {
    let folder = Folder::new();
    folder.images(0..1100);
    folder.write(".twinbit/twinbit-my-own.codes.txt", "the user's");
    folder.update();
    let damage_codes = || {
        for file in code_files(&folder) {
            let mut bytes = std::fs::read(&file).unwrap();
            bytes[100] ^= 1;
            std::fs::write(file, bytes).unwrap();
        }
    };
    let damage_model = || {
        let database = rusqlite::Connection::open(folder.path(".twinbit/twinbit.sqlite")).unwrap();
        database.execute("UPDATE models SET data = substr(data, 1, 999)", []).unwrap();
    };
    for damage in [&damage_codes as &dyn Fn(), &damage_model] {
        damage();
        assert_eq!(assert_exact(&folder, 7, 0..1100), 1100);
        assert_eq!(
            folder.search(7, Default::default()).unwrap().warnings,
            [SearchWarning::CodesUnusable]
        );
        assert_eq!(folder.embedded_by(|| folder.update()).0, 0);
        assert_eq!(assert_exact(&folder, 7, 0..1100), 200);
    }
    assert!(folder.path(".twinbit/twinbit-my-own.codes.txt").exists());
}

#[test]
fn narrow_and_wide_filters_still_give_k_exact_hits() {
    let folder = Folder::new();
    folder.images(0..2400);
    let label = |number| if number % 100 == 1 { "rare" } else { ["even", "odd"][number % 2] };
    let rows: String =
        (0..2400).map(|number| format!("{number}.ppm,{}\n", label(number))).collect();
    folder.write("pairs.csv", format!("image,label\n{rows}"));
    folder.update_with(folder.pairs("pairs.csv")).unwrap();
    for wanted in ["rare", "even"] {
        let filter = Filter { labels: vec![wanted.into()], ..Filter::default() };
        let found = folder.search(3, SearchOptions { filter, ..Default::default() }).unwrap();
        assert_eq!(
            names(&found),
            exact_top_ten(&folder, 3, (0..2400).filter(|&n| label(n) == wanted))
        );
        assert!(found.rescored <= 200);
    }
}

#[test]
#[ignore = "needs TWINBIT_DATA"]
fn real_text_queries_find_the_exact_top_ten_from_200_vectors() {
    let stack = |parts: &[(&str, &str)]| {
        let mut all = Matrix::with_capacity(0, 768);
        parts.iter().for_each(|(file, name)| {
            all.push(data::matrix(&format!("embeddings/{file}"), name).values())
        });
        all
    };
    let images = stack(&[("labelme.npz", "image"), ("corel.npz", "image")]);
    let texts = [
        ("labelme.npz", "text"),
        ("corel.npz", "text"),
        ("queries-captions.npy", ""),
        ("queries-words.npy", ""),
    ];
    let (count, texts) = (images.len(), stack(&texts));
    let query_sets = [
        ("tags", 0..count),
        ("captions", count..count + 1500),
        ("words", count + 1500..texts.len()),
    ];
    let folder = Folder::with_vectors(images, texts);
    folder.images(0..count);

    // The even rows' tags are the collection's texts, and only odd rows' are queries.
    let rows: String = (0..count).step_by(2).map(|n| format!("{n}.ppm,{n}\n")).collect();
    folder.write("pairs.csv", format!("image,text\n{rows}"));
    for (texts, options) in
        [("without", UpdateOptions::default()), ("with", folder.pairs("pairs.csv"))]
    {
        folder.update_with(options).unwrap();
        let collection = folder.collection();
        for (kind, queries) in query_sets.clone() {
            let queries: Vec<usize> = queries.filter(|&n| n >= count || n % 8 == 1).collect();
            let hits = |&query: &usize| {
                let found = collection
                    .search(Query::Text(&query.to_string()), &Default::default(), &Silent)
                    .unwrap();
                assert!(found.rescored <= 200);
                let exact = exact_top_ten(&folder, query, 0..count);
                names(&found).iter().filter(|name| exact.contains(name)).count()
            };
            let recall =
                queries.iter().map(hits).sum::<usize>() as f64 / (10 * queries.len()) as f64;
            println!(
                "{count} images {texts} texts, {} {kind}: recall@10 {recall:.4}",
                queries.len()
            );
            assert!(recall >= 0.99);
        }
    }
}
