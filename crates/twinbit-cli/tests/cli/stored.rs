//! What earlier versions stored, which `tools/write-stored-fixtures` wrote.

use serde_json::json;
use twinbit_testkit::{fixtures, mirror};

use crate::fixture::{Desk, Run};

/// A scratch copy of each version's files.
fn versions() -> impl Iterator<Item = Desk> {
    fixtures::path("stored").read_dir().unwrap().map(|version| {
        let (desk, version) = (Desk::new(), version.unwrap().path());
        for part in ["cache", "models", "photos"] {
            mirror(&version.join(part), &desk.path(part));
        }
        desk
    })
}

#[test]
fn a_stored_collection_is_sound_and_answers_without_embedding_again() {
    for desk in versions() {
        let sound = json!({"ok": true, "repaired": [], "damaged": []});
        assert_eq!(desk.command("check photos --json").json(), [sound]);
        let report = desk.command("index photos --json").json().remove(0);
        assert_eq!((&report["unchanged"], &report["texts_added"]), (&json!(12), &json!(0)));
        assert_eq!(report["skipped"][0]["path"], "broken.png");

        for set in ["", " --using djsah"] {
            let line =
                format!("search --image photos/moved.png --in photos --label nature --json{set}");
            let hits = desk.command(&line).json();
            let moved = hits.iter().find(|hit| hit["path"] == "moved.png").unwrap();
            assert_eq!(hits.len(), 6);
            assert!(moved["score"].as_f64().unwrap() > 0.98, "{moved}");
            assert!(moved["captions"][0].as_str().unwrap().contains("red fish"), "{moved}");
        }
    }
}

#[test]
fn stored_models_give_the_codes_that_they_gave() {
    for desk in versions() {
        for method in ["additive", "djsah", "scmh", "cvh", "cmfh", "scm", "classifier"] {
            let line =
                format!("encode models/{method}.model models/rows.npy --view image -o now.npy");
            desk.command(&line).finish(0);
            let read = |name: &str| std::fs::read(desk.path(name)).unwrap();
            assert_eq!(read("now.npy"), read(&format!("models/{method}.npy")), "{method}");
        }
    }
}
