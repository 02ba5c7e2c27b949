//! Sums of terms, paging, exact words, dates and the relevance cut-off.

use std::sync::Arc;

use twinbit::embed::siglip::DEFAULT_MODEL;
use twinbit::{
    Collection, ExactWords, Filter, Matrix, Period, Query, SearchOptions, SearchWarning, Silent,
    Term, UpdateOptions, View,
};

use crate::fixture::{Folder, assert_refused, names, sorted_names};

fn with_exact(exact: ExactWords) -> SearchOptions {
    SearchOptions { exact, ..SearchOptions::default() }
}

#[test]
fn terms_are_added_and_subtracted() {
    let folder = Folder::new();
    folder.images(0..40);
    folder.update();
    let options = SearchOptions { k: 40, ..SearchOptions::default() };
    let search = |terms: &[Term]| folder.collection().search(Query::Sum(terms), &options, &Silent);
    let [one, two, three] = ["1", "2", "3"].map(Query::Text);
    let found = names(&search(&[Term::plus(one), Term::plus(two), Term::minus(three)]).unwrap());
    assert!(found[..2].contains(&"1.ppm".into()) && found[..2].contains(&"2.ppm".into()));
    assert_eq!(found[39], "3.ppm");

    let image = folder.path("7.ppm");
    let mixed = search(&[Term::plus(Query::Image(&image)), Term::plus(one)]).unwrap();
    assert_eq!(names(&mixed)[..2], ["1.ppm", "7.ppm"]);
    assert_refused(search(&[Term::plus(one), Term { query: one, weight: -1.0 }]), "cancel");
    assert_refused(search(&[]), "empty");
}

#[test]
fn an_item_finds_what_its_file_finds_but_not_itself() {
    let folder = Folder::new();
    folder.images(0..20);
    folder.update();
    let search = |query| folder.collection().search(query, &SearchOptions::default(), &Silent);
    let bytes = std::fs::read(folder.path("5.ppm")).unwrap();
    let by_file = search(Query::ImageBytes(&bytes)).unwrap();
    let by_item = search(Query::Item(by_file.hits[0].key)).unwrap();
    assert_eq!(names(&by_item)[..9], names(&by_file)[1..]);
    assert_refused(search(Query::Item(u64::MAX)), "no such item");
}

#[test]
fn pages_follow_each_other() {
    let folder = Folder::new();
    folder.images(0..25);
    folder.update();
    let page = |offset, k| {
        names(&folder.search(3, SearchOptions { offset, k, ..SearchOptions::default() }).unwrap())
    };
    assert_eq!([page(0, 10), page(10, 10), page(20, 10), page(30, 10)].concat(), page(0, 25));
}

#[test]
fn exact_words_match_paths_and_captions_and_follow_changes() {
    let folder = Folder::new();
    folder.images(0..20);
    folder.image("Zoë/IMG_3.ppm", 30);
    folder.image("other.ppm", 31);
    folder.write("other.txt", "3 \"Zoe\" AND (friends)");
    folder.update();
    let search = |text: &str, exact| {
        folder.collection().search(Query::Text(text), &with_exact(exact), &Silent).unwrap()
    };
    assert_eq!(names(&search("3 zoe", ExactWords::Off))[0], "3.ppm");
    let first = search("3 zoe", ExactWords::First);
    assert_eq!((first.hits.len(), &names(&first)[2][..]), (10, "3.ppm"));
    assert_eq!(Vec::from_iter(first.hits.iter().map(|hit| hit.exact))[..3], [true, true, false]);
    let only = |text| sorted_names(&search(text, ExactWords::Only));
    assert_eq!(only("3 zoe"), ["Zoë/IMG_3.ppm", "other.ppm"]);
    assert_eq!(only("3 img_3"), ["Zoë/IMG_3.ppm"]);
    assert_eq!(only("3 AND \"(friends* -"), ["other.ppm"]);

    folder.rename("Zoë/IMG_3.ppm", "Anna 3.ppm");
    folder.remove("other.txt");
    folder.update();
    assert_eq!((only("3 zoe"), only("3 anna")), (vec![], vec!["Anna 3.ppm".into()]));
    let database = std::fs::read(folder.path(".twinbit/twinbit.sqlite")).unwrap();
    assert!(!database.windows(7).any(|bytes| bytes == b"friends"));
}

/// A JPEG whose EXIF data holds nothing but the time at which it was taken.
fn dated_jpeg(day: &str) -> Vec<u8> {
    let entry = |tag: u16, kind: u16, count: u32, value: u32| {
        let fields = [&tag.to_be_bytes()[..], &kind.to_be_bytes(), &count.to_be_bytes()].concat();
        [&[0, 1], &fields[..], &value.to_be_bytes(), &[0; 4]].concat()
    };
    let time = format!("{day} 12:00:00\0");
    let head = b"Exif\0\0MM\0*\0\0\0\x08";
    let exif = [head, &entry(0x8769, 4, 1, 26)[..], &entry(0x9003, 2, 20, 44), time.as_bytes()];
    let exif = exif.concat();
    let black = twinbit::embed::RgbImage::new(1, 1);
    let jpeg = twinbit_testkit::encode(black, twinbit_testkit::ImageFormat::Jpeg);
    let length = (exif.len() as u16 + 2).to_be_bytes();
    [&jpeg[..2], b"\xff\xe1", &length, &exif, &jpeg[2..]].concat()
}

#[test]
fn photos_are_filtered_by_the_day_they_were_taken() {
    let folder = Folder::new();
    folder.images(0..3);
    for (name, day) in [("a", "2018:12:31"), ("b", "2019:07:14"), ("c", "0000:00:00")] {
        folder.write(format!("{name}.jpg"), dated_jpeg(day));
    }
    folder.update();
    let between = |since: &str, until: &str| {
        let filter = Filter {
            since: since.parse().ok().map(|period: Period| period.first),
            until: until.parse().ok().map(|period: Period| period.last),
            ..Filter::default()
        };
        folder.search(0, SearchOptions { filter, ..SearchOptions::default() }).unwrap()
    };
    assert_eq!(names(&between("", "2018")), ["a.jpg"]);
    assert_eq!(sorted_names(&between("2018-12-31", "2019-07")), ["a.jpg", "b.jpg"]);
    assert_eq!(between("2019", "").hits[0].taken.unwrap().to_string(), "2019-07-14");
    assert!(between("2019-07-15", "").hits.is_empty());
}

#[test]
fn the_cut_off_marks_hits_and_drops_them_only_on_request() {
    // Text 0 has these cosines with the images, and text 1 has none with any.
    let cosines = [0.15, 0.12, 0.09, 0.02_f32];
    let images = Matrix::from_fn(4, 3, |row, column| {
        [cosines[row], 0.0, (1.0 - cosines[row].powi(2)).sqrt()][column]
    });
    let texts = Matrix::from_fn(2, 3, |row, column| f32::from(row == column));
    let folder = Folder::with_vectors(images, texts);
    folder.images(0..4);
    let named = |model| {
        Collection::new(folder.path(""))
            .unwrap()
            .with_embedder(model, Arc::clone(&folder.lookup) as _)
    };
    named(DEFAULT_MODEL).update(&UpdateOptions::default(), &Silent).unwrap();
    let search = |model, text, relevant_only| {
        let options = SearchOptions { relevant_only, find: View::Image, ..Default::default() };
        let found = named(model).search(Query::Text(text), &options, &Silent).unwrap();
        (Vec::from_iter(found.hits.iter().map(|hit| hit.relevant)), found.warnings)
    };
    assert_eq!(search(DEFAULT_MODEL, "0", false).0, [true, true, false, false].map(Some));
    assert_eq!(search(DEFAULT_MODEL, "0", true).0, [Some(true); 2]);
    assert_eq!(search(DEFAULT_MODEL, "1", true).0, []);
    assert_eq!(search("another", "0", true), (vec![None; 4], vec![SearchWarning::NoCutOff]));
}
