//! The default model on real photos.

use twinbit_testkit::data;

use crate::fixture::{Run, twinbit};

#[test]
#[ignore = "needs the model"]
fn the_sample_gives_sensible_hits() {
    let store = tempfile::tempdir().unwrap();
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/../../sample");
    for (query, best) in
        [("a red boat", "boat-red"), ("ein gelbes Auto", "car-yellow"), ("rain", "umbrella")]
    {
        let hits = twinbit(["search", query, "--in", sample, "--store"]).arg(store.path()).lines();
        assert!(hits[0].contains(best), "{query}: {hits:?}");
    }
}

#[test]
#[ignore = "needs TWINBIT_DATA and the model"]
fn labelme_scenes_are_found_by_their_descriptions() {
    let store = tempfile::tempdir().unwrap();
    let json = |args: &[&str]| twinbit(args).arg("--json").arg("--store").arg(store.path()).json();
    let folder = data::path("labelme");
    let index = || json(&["index", folder.to_str().unwrap()]).remove(0);
    assert_eq!(index()["added"], 2688);
    assert_eq!(index()["unchanged"], 2688);

    let queries = [
        ("a highway", "highway"),
        ("a dense forest", "forest"),
        ("skyscrapers", "tallbuilding"),
        ("a snowy mountain", "mountain"),
        ("the sea coast", "coast"),
    ];
    for (query, class) in queries {
        let prefix = format!("images/{class}_");
        let hits = json(&["search", query]);
        let right =
            hits.iter().filter(|hit| hit["path"].as_str().unwrap().starts_with(&prefix)).count();
        println!("{query}: {right} of {}", hits.len());
        assert!(right >= 9);
    }
}
