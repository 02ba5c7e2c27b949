use twinbit::{Error, UpdateOptions, View};

use crate::fixture::{Folder, skipped};

fn captions_and_labels(folder: &Folder, number: usize) -> (Vec<String>, Vec<String>) {
    let hit = folder.hit(number);
    (hit.captions, hit.labels)
}

#[test]
fn tables_text_files_and_folders_all_annotate() {
    let folder = Folder::new();
    folder.image("Cats/0.ppm", 0);
    folder.image("1.ppm", 1);
    folder.write("Cats/0.TXT", "10 first line\r\n\r\n11 second line\r\n");
    folder.write("1.ppm.txt", "\u{feff}12 shared");
    let table = "image,text,label\nphotos\\cats\\0.PPM,12 shared,Pet\n1.ppm,,\n,13 alone,x\nphotos/gone.jpg,14 orphan,";
    folder.write("../pairs.csv", table);
    let options = UpdateOptions { labels_from_folders: Some(true), ..folder.pairs("../pairs.csv") };
    assert_eq!(skipped(&folder.update_with(options).unwrap()), ["gone.jpg"]);

    assert_eq!(
        folder.all(View::Text),
        ["10 first line", "11 second line", "12 shared", "13 alone", "14 orphan"]
    );
    let (captions, labels) = captions_and_labels(&folder, 0);
    assert_eq!(captions, ["12 shared", "10 first line", "11 second line"]);
    assert_eq!(labels, ["cats", "pet"]);
    assert_eq!(captions_and_labels(&folder, 1), (vec!["12 shared".into()], vec![]));
}

#[test]
fn edits_to_the_remembered_table_are_picked_up() {
    let folder = Folder::new();
    folder.images(0..1);
    folder.write("pairs.csv", "image,text,label\n0.ppm,5 old,a");
    folder.update_with(folder.pairs("pairs.csv")).unwrap();
    folder.write("pairs.csv", "image,text,label\n0.ppm,6 new,b");
    folder.image("0.ppm", 1);
    folder.collection().refresh(&twinbit::Silent).unwrap();
    assert_eq!(captions_and_labels(&folder, 1), (vec!["6 new".into()], vec!["b".into()]));
    assert_eq!(folder.all(View::Text), ["6 new"]);
    assert_eq!(folder.update().texts_removed, 1);
}

#[test]
fn captions_and_labels_follow_a_moved_image() {
    let folder = Folder::new();
    folder.images(0..2);
    folder.write("0.txt", "6 beside");
    folder.write("pairs.csv", "image,text,label\n0.ppm,5 in the table,a");
    folder.update_with(folder.pairs("pairs.csv")).unwrap();
    for (from, to) in [("0.ppm", "first.ppm"), ("first.ppm", "second.ppm"), ("1.ppm", "other.ppm")]
    {
        folder.rename(from, to);
        assert!(folder.update().skipped.is_empty());
        let (captions, labels) = captions_and_labels(&folder, 0);
        assert_eq!(
            (captions, labels),
            (vec!["5 in the table".into(), "6 beside".into()], vec!["a".into()])
        );
    }
}

#[cfg(unix)]
#[test]
fn every_path_to_an_image_annotates_it() {
    let folder = Folder::new();
    folder.image("a/cafe\u{301}.ppm", 0);
    folder.write("z/copy.txt", "5 beside the link");
    folder.write("pairs.csv", "image,label\na/caf\u{e9}.ppm,table");
    std::fs::hard_link(folder.path("a/cafe\u{301}.ppm"), folder.path("z/copy.ppm")).unwrap();
    folder
        .update_with(UpdateOptions { labels_from_folders: Some(true), ..folder.pairs("pairs.csv") })
        .unwrap();
    let (captions, labels) = captions_and_labels(&folder, 0);
    assert_eq!((captions.len(), labels.join(" ")), (1, "a table z".into()));
}

#[test]
fn the_captions_of_excluded_images_stay_out() {
    let folder = Folder::new();
    folder.images(0..2);
    folder.write("1.txt", "3 secret");
    folder.write("pairs.csv", "image,text\n0.ppm,0 open\n1.ppm,1 secret");
    folder.update_with(folder.pairs("pairs.csv")).unwrap();
    let options = UpdateOptions { exclude: vec!["1.ppm".into()], ..folder.pairs("pairs.csv") };
    assert!(folder.update_with(options).unwrap().skipped.is_empty());
    assert_eq!(folder.all(View::Text), ["0 open"]);
    let database = std::fs::read(folder.path(".twinbit/twinbit.sqlite")).unwrap();
    assert!(!database.windows(6).any(|bytes| bytes == b"secret"));
}

#[test]
fn a_bad_table_changes_nothing() {
    let folder = Folder::new();
    folder.images(0..2);
    folder.write("good.csv", "image,text\n0.ppm,0 caption");
    folder.write("ragged.csv", "image,text\n0.ppm,1 a, b");
    folder.write("unrelated.csv", "image,text\nelsewhere.jpg,1");
    assert!(matches!(folder.update_with(folder.pairs("ragged.csv")), Err(Error::Table(_))));
    assert!(!folder.path(".twinbit").exists());

    folder.update_with(folder.pairs("good.csv")).unwrap();
    folder.images(2..3);
    let database = || std::fs::read(folder.path(".twinbit/twinbit.sqlite")).unwrap();
    let before = database();
    for table in ["ragged.csv", "unrelated.csv", "absent.csv"] {
        assert!(folder.update_with(folder.pairs(table)).unwrap_err().to_string().contains(table));
    }
    folder.remove("good.csv");
    assert!(matches!(folder.update_with(Default::default()), Err(Error::RememberedTable(_))));
    assert!(before == database());
    let forgetting = UpdateOptions { forget_pairs: true, ..Default::default() };
    assert_eq!(folder.update_with(forgetting).unwrap().texts_removed, 1);
}

#[test]
fn a_table_may_leave_out_the_folders_of_its_images() {
    let folder = Folder::new();
    for (number, name) in ["Images/0.ppm", "a/1.ppm", "b/1.ppm", "private/3.ppm"].iter().enumerate()
    {
        folder.image(name, number);
    }
    folder.write("pairs.csv", "image,text,breed\n0.ppm,5 found\n1.ppm,6 unclear\n3.ppm,7 secret");
    let options = UpdateOptions { exclude: vec!["private".into()], ..folder.pairs("pairs.csv") };
    let report = folder.update_with(options).unwrap();
    assert_eq!(skipped(&report), ["1.ppm"]);
    assert!(report.notes[0].contains("`breed`"));
    assert_eq!(captions_and_labels(&folder, 0).0, ["5 found"]);
    assert_eq!(folder.all(View::Text), ["5 found", "6 unclear"]);

    // Once any path works as it is, none is guessed.
    folder.write("pairs.csv", "image,text\n0.ppm,5 found\na/1.ppm,6 clear");
    assert_eq!(skipped(&folder.update()), ["0.ppm"]);
}
