use serde_json::json;
use twinbit_testkit::{tiny_model, write, write_squares};

use crate::fixture::{Desk, Run};

#[test]
fn index_search_and_info_speak_json() {
    let desk = Desk::new();
    write(&desk.path("photos/empty.jpg"), "");
    write(&desk.path("photos/a.txt"), "a caption");
    let report = &desk.command("index photos --model model --labels-from folders --json").json()[0];
    assert_eq!(
        ["added", "updated", "moved", "removed", "unchanged"].map(|key| &report[key]),
        [3, 0, 0, 0, 0]
    );
    assert_eq!(report["skipped"], json!([{"path": "empty.jpg", "reason": "the file is empty"}]));

    let hits = desk.command("search --image photos/trip/c.png --in photos -k 2 --json").json();
    assert_eq!(
        (hits.len(), &hits[0]["rank"], &hits[0]["path"]),
        (2, &json!(1), &json!("trip/c.png"))
    );
    assert!(hits[0]["score"].as_f64().unwrap() > 0.9999);
    let hits = desk.command("search a caption --in photos --find texts --json").json();
    assert_eq!(hits[0]["text"], "a caption");

    let info = &desk.command("info photos --json").json()[0];
    assert_eq!(["images", "texts", "skipped", "format"].map(|key| &info[key]), [3, 1, 1, 1]);
    assert_eq!(info["labels"], json!({"trip": 1}));
}

#[test]
fn search_indexes_only_a_named_folder_and_picks_up_changes() {
    let desk = Desk::new();
    assert!(desk.command("search boat").stderr_with_code(1).contains("twinbit index"));
    assert!(
        desk.command("search boat --in photos --no-update")
            .stderr_with_code(1)
            .contains("no collection")
    );
    assert_eq!(desk.command("search boat --in photos --model model").lines().len(), 3);
    write_squares(&desk.path("photos/d.png"), 9);
    assert_eq!(desk.command("search boat --in photos --no-update").lines().len(), 3);
    assert_eq!(desk.command("search boat --in photos").lines().len(), 4);
}

#[test]
fn a_subfolder_is_searched_within_the_collection_that_has_it() {
    let desk = Desk::new();
    write_squares(&desk.path("photos/private/d.png"), 9);
    desk.command("index photos --model model --exclude private").finish(0);
    assert_eq!(desk.command("search boat --in photos/trip").lines(), ["photos/trip/c.png"]);
    assert_eq!(desk.command("search boat --in photos/trip --json").json()[0]["path"], "c.png");
    assert!(!desk.path("photos/trip/.twinbit").exists());

    let excluded = desk.command("search boat --in photos/private --model model").lines();
    assert_eq!(excluded, ["photos/private/d.png"]);
    assert!(desk.path("photos/private/.twinbit").exists());
}

#[test]
fn plain_paths_work_from_the_current_folder() {
    let desk = Desk::new();
    desk.command("index photos --model model").finish(0);
    assert_eq!(desk.command("search x --in photos --under trip").lines(), ["photos/trip/c.png"]);
    assert_eq!(
        desk.command("search x --in photos --under photos/trip").lines(),
        ["photos/trip/c.png"]
    );
    let from_trip = |line| desk.command(line).current_dir(desk.path("photos/trip")).lines();
    assert_eq!(from_trip("search --image ../a.png -k 1"), ["../a.png"]);
    assert_eq!(from_trip("search x --under ."), ["c.png"]);
    assert_eq!(from_trip("search x --exclude ../*.png --exclude ./c.png"), ["../b.JPG"]);
    assert_eq!(desk.command("index photos --exclude photos/trip/ --json").json()[0]["removed"], 1);

    desk.command("index photos --model model --store elsewhere").finish(0);
    let path = desk.command("search x --store elsewhere --exclude *.png").lines().concat();
    assert!(path.ends_with("b.JPG") && desk.path(path).is_file());
}

#[cfg(target_os = "linux")]
#[test]
fn odd_names_lose_nothing_and_stay_text() {
    use std::os::unix::ffi::OsStrExt;
    let desk = Desk::new();
    let name = b"-odd\n\x1b[31m\xff \"%.png";
    write_squares(&desk.path("odd").join(std::ffi::OsStr::from_bytes(name)), 1);
    desk.command("index odd --model model").finish(0);
    let search = |line| desk.command(line).current_dir(desk.path("odd")).finish(0).stdout;
    assert_eq!(search("search x --print0"), [b"./", &name[..], b"\0"].concat());
    assert_eq!(search("search x"), b"./-odd\\n\\u{1b}[31m\xff \"%.png\n");
    assert_eq!(desk.command("search x --in odd --json").json()[0]["path_bytes"], json!(name));
}

#[test]
fn failures_exit_with_1_and_bad_usage_with_2() {
    let desk = Desk::new();
    tiny_model::write(&desk.path("other"), 2);
    for line in ["search", "search x -k 0", "search x --image a.png", "index", "info --threads 0"] {
        desk.command(line).finish(2);
    }
    assert!(
        desk.command("index photos --model ../x").stderr_with_code(1).contains("neither a folder")
    );
    assert!(!desk.path("photos/.twinbit").exists());
    desk.command("index photos --model model").finish(0);
    let failures = [
        ("index photos --model other", "cannot be mixed"),
        ("search x --in photos --model other", "cannot be mixed"),
        ("index absent", "absent"),
        ("index photos/a.png", "not a folder"),
        ("search --image absent.jpg --in photos", "absent.jpg"),
        ("search  --in photos", "empty"),
    ];
    for (line, cause) in failures {
        let message = desk.command(line).stderr_with_code(1);
        assert!(message.contains(cause), "{line}: {message}");
    }
    let long = format!("search {} --in photos", "x".repeat(99));
    assert!(desk.command(&long).stderr_with_code(0).contains("longer than the model reads"));
}
