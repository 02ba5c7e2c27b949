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
fn folders_with_odd_names_filter_exactly() {
    let desk = Desk::new();
    let folders = ["100%", "100%x", "a_b", "axb", "it's", "写真"];
    for (seed, folder) in (10..).zip(folders) {
        write_squares(&desk.path(format!("photos/{folder}/a.png")), seed);
    }
    desk.command("index photos --model model").finish(0);
    for folder in folders {
        let hits = desk.command(&format!("search boat --in photos --under {folder}")).lines();
        assert_eq!(hits, [format!("photos/{folder}/a.png")]);
    }
}

#[cfg(unix)]
#[test]
fn a_read_only_folder_names_the_store_option_and_can_be_searched_and_checked() {
    use std::os::unix::fs::MetadataExt;
    use std::os::unix::process::CommandExt;
    use std::process::Command;
    let desk = Desk::new();
    write_squares(&desk.path("new/a.png"), 1);
    desk.command("index photos --model model").finish(0);
    std::fs::copy(env!("CARGO_BIN_EXE_twinbit"), desk.path("twinbit")).unwrap();
    let chmod = |mode| Command::new("chmod").args(["-R", mode]).arg(desk.path("")).finish(0);
    let unprivileged = |line: &str| {
        let mut command = Command::new(desk.path("twinbit"));
        command
            .args(line.split(' '))
            .current_dir(desk.path(""))
            .env("TWINBIT_CACHE", desk.path("cache"));
        // Permissions do not bind root.
        if desk.path("").metadata().unwrap().uid() == 0 {
            command.uid(65534);
        }
        command
    };
    chmod("a=rX");
    assert!(unprivileged("index new --model model").stderr_with_code(1).contains("--store"));
    assert_eq!(unprivileged("search boat --in photos").lines().len(), 3);
    assert_eq!(unprivileged("check photos").lines(), ["The collection is sound."]);
    chmod("u+w");
}

#[test]
fn check_repairs_what_it_can_and_fails_on_the_rest() {
    let desk = Desk::new();
    desk.command("index photos --model model").finish(0);
    let database = twinbit_testkit::stored::database(&desk.path("photos/.twinbit"));
    database.execute("DELETE FROM groups", []).unwrap();
    assert_eq!(
        desk.command("check photos --json").json()[0]["repaired"],
        json!(["the bitmaps for filters"])
    );
    database.execute_batch("PRAGMA foreign_keys = OFF; DELETE FROM items").unwrap();
    assert!(desk.command("check photos").stderr_with_code(1).contains("cannot be rebuilt"));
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
