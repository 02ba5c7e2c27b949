use std::fs;

use twinbit::{Collection, Error, Matrix, Silent, UpdateOptions, View};

use crate::fixture::{Folder, skipped};

#[test]
fn only_new_content_is_embedded() {
    let folder = Folder::new();
    folder.images(0..6);
    assert_eq!(folder.update().added, 6);
    let (embedded, report) = folder.embedded_by(|| folder.update());
    assert_eq!((embedded, report.unchanged), (0, 6));

    folder.image("0.ppm", 0);
    folder.image("1.ppm", 11);
    folder.rename("2.ppm", "renamed.ppm");
    folder.remove("3.ppm");
    folder.image("new/0.ppm", 12);
    let (embedded, r) = folder.embedded_by(|| folder.update());
    assert_eq!((embedded, r.added, r.updated, r.moved, r.removed, r.unchanged), (2, 1, 1, 1, 1, 3));
    assert_eq!(
        folder.all(View::Image),
        ["0.ppm", "1.ppm", "4.ppm", "5.ppm", "new/0.ppm", "renamed.ppm"]
    );
    assert_eq!([11, 2, 12].map(|n| folder.best(n)), ["1.ppm", "renamed.ppm", "new/0.ppm"]);
}

#[test]
fn images_that_take_each_others_names_are_not_embedded_again() {
    let folder = Folder::new();
    (0..7).for_each(|number| folder.image(format!("{number}/x.ppm"), number));
    folder.update();
    // A chain that a new image starts, a swap, and a move over another image.
    for (place, number) in [(0, 10), (1, 0), (9, 1), (2, 3), (3, 2), (5, 4)] {
        folder.image(format!("{place}/x.ppm"), number);
    }
    folder.remove("4/x.ppm");
    let (embedded, r) = folder.embedded_by(|| folder.update());
    assert_eq!((embedded, r.added, r.updated, r.moved, r.removed, r.unchanged), (1, 1, 0, 5, 1, 1));
    let places = [10, 0, 1, 2, 3, 4, 6].map(|number| folder.best(number));
    assert_eq!(places, [0, 1, 9, 3, 2, 5, 6].map(|place| format!("{place}/x.ppm")));
    assert_eq!(folder.collection().check(&Silent).unwrap(), Default::default());
}

#[test]
fn bad_files_are_listed_and_the_others_keep_their_own_vectors() {
    let folder = Folder::new();
    folder.images(0..5);
    folder.write("1-empty.jpg", "");
    folder.write("2-text.PNG", "not a picture");
    folder.write("3-raw.NEF", "II*\0");
    for junk in ["._0.jpg", "Thumbs.db", "@eaDir/0.jpg", ".cache/0.jpg", "notes.txt"] {
        folder.write(junk, "junk");
    }
    for _ in 0..2 {
        assert_eq!(skipped(&folder.update()), ["1-empty.jpg", "2-text.PNG", "3-raw.NEF"]);
    }
    assert!((0..5).all(|n| folder.best(n) == format!("{n}.ppm")));

    folder.image("1-empty.jpg", 9);
    folder.write("0.ppm", "broken since");
    assert_eq!(skipped(&folder.update()), ["0.ppm", "2-text.PNG", "3-raw.NEF"]);
    assert_eq!(folder.best(9), "1-empty.jpg");
    assert!(!folder.all(View::Image).contains(&"0.ppm".into()));
}

#[test]
fn a_refresh_hides_missing_files_but_keeps_their_vectors() {
    let folder = Folder::new();
    folder.images(0..3);
    let refresh = || folder.collection().refresh(&Silent).unwrap();
    assert_eq!(refresh().unwrap().added, 3);
    assert_eq!(refresh(), None);
    folder.rename("1.ppm", "../1.ppm");
    assert_eq!(refresh().unwrap().missing, 1);
    assert_eq!(folder.all(View::Image), ["0.ppm", "2.ppm"]);
    folder.rename("../1.ppm", "1.ppm");
    assert_eq!(folder.embedded_by(refresh).0, 0);
    assert_eq!(folder.best(1), "1.ppm");
}

#[test]
fn an_offline_drive_is_not_pruned_unless_asked() {
    let folder = Folder::new();
    folder.image("here.ppm", 0);
    folder.image("drive/deep/1.ppm", 1);
    folder.write("drive/deep/1.txt", "1 caption");
    folder.update();
    folder.rename("drive/deep", "../deep");
    let report = folder.update();
    assert_eq!((report.removed, report.missing, report.texts_removed), (0, 1, 0));
    folder.remove("here.ppm");
    assert_eq!(folder.update().missing, 2);
    let report = folder.update_with(UpdateOptions { prune: true, ..Default::default() }).unwrap();
    assert_eq!((report.removed, report.texts_removed), (2, 1));
}

#[test]
fn exclusions_are_remembered_until_forgotten() {
    let folder = Folder::new();
    folder.images(0..2);
    folder.image("a/private/2.ppm", 2);
    folder.update();
    let excluding = |glob: &str| UpdateOptions { exclude: vec![glob.into()], ..Default::default() };
    assert_eq!(folder.update_with(excluding("private")).unwrap().removed, 1);
    folder.update_with(excluding("1.*")).unwrap();
    assert!(matches!(folder.update_with(excluding("[")), Err(Error::Pattern(_))));
    assert!(matches!(folder.update_with(excluding("")), Err(Error::EmptyPattern)));
    folder.update();
    assert_eq!(folder.all(View::Image), ["0.ppm"]);
    let forgetting = UpdateOptions { forget_exclude: true, ..Default::default() };
    assert_eq!(folder.update_with(forgetting).unwrap().added, 2);
}

#[cfg(unix)]
#[test]
fn loops_end_and_a_file_with_several_paths_is_one_item() {
    use std::os::unix::fs::symlink;
    let folder = Folder::new();
    folder.image("real/0.ppm", 0);
    folder.image("../outside/1.ppm", 1);
    folder.image("../unrelated.ppm", 2);
    fs::hard_link(folder.path("real/0.ppm"), folder.path("real/hard.ppm")).unwrap();
    let links = [
        ("real", "album"),
        ("real/0.ppm", "0.ppm"),
        ("", "real/loop"),
        ("..", "up"),
        ("../outside", "linked"),
        ("nowhere", "gone.jpg"),
    ];
    for (target, link) in links {
        symlink(folder.path(target), folder.path(link)).unwrap();
    }
    assert_eq!(skipped(&folder.update()), ["gone.jpg"]);
    assert_eq!(folder.all(View::Image), ["linked/1.ppm", "real/0.ppm"]);
}

#[test]
fn the_collection_moves_with_its_folder() {
    let folder = Folder::new();
    folder.images(0..2);
    folder.write("pairs.csv", "image,text\n0.ppm,0 caption");
    folder.update_with(folder.pairs("pairs.csv")).unwrap();
    let moved = folder.path("").with_file_name("moved");
    fs::rename(folder.path(""), &moved).unwrap();
    let collection = Collection::new(moved).unwrap().with_embedder("lookup", folder.lookup.clone());
    let (embedded, report) = folder.embedded_by(|| collection.update(&Default::default(), &Silent));
    assert_eq!((embedded, report.unwrap().unchanged, collection.info().unwrap().links), (0, 2, 1));
}

#[test]
fn a_separate_store_leaves_the_folder_alone_and_serves_no_other() {
    let (folder, other) = (Folder::new(), Folder::new());
    folder.images(0..2);
    let store = folder.path("").with_file_name("store");
    let collection = Collection::with_store(folder.path(""), &store).unwrap();
    collection.with_embedder("lookup", folder.lookup.clone()).refresh(&Silent).unwrap();
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 2);
    assert_eq!(Collection::from_store(&store).unwrap().info().unwrap().images, 2);
    assert!(matches!(
        Collection::with_store(other.path(""), &store),
        Err(Error::OtherFolder { .. })
    ));

    let refresh = |root| {
        Collection::with_store(root, &store)?
            .with_embedder("lookup", folder.lookup.clone())
            .refresh(&Silent)
    };
    let moved = folder.path("").with_file_name("moved");
    fs::rename(folder.path(""), &moved).unwrap();
    other.images(5..7);
    assert!(matches!(refresh(other.path("")), Err(Error::OtherFolder { .. })));
    assert_eq!(refresh(moved).unwrap().unwrap().unchanged, 2);
}

#[test]
fn vectors_of_two_models_never_mix() {
    let folder = Folder::new();
    folder.images(0..2);
    folder.update();
    folder.images(2..3);
    let other = Folder::with_vectors(Matrix::zeros(9, 5), Matrix::zeros(9, 5));
    let collection = folder.collection().with_embedder("other", other.lookup.clone());
    assert!(matches!(collection.refresh(&Silent), Err(Error::OtherModel { .. })));
    assert_eq!(folder.all(View::Image).len(), 2);
}

#[test]
fn a_second_writer_is_told_why_and_searches_go_on() {
    let folder = Folder::new();
    folder.images(0..2);
    folder.update();
    let lock = fs::File::open(folder.path(".twinbit/twinbit.lock")).unwrap();
    lock.lock().unwrap();
    assert!(matches!(folder.update_with(Default::default()), Err(Error::Busy(_))));
    assert_eq!(folder.collection().refresh(&Silent).unwrap(), None);
    assert_eq!(folder.best(1), "1.ppm");
}

#[test]
fn a_later_format_and_a_damaged_database_are_named() {
    let folder = Folder::new();
    folder.update();
    let database = folder.path(".twinbit/twinbit.sqlite");
    rusqlite::Connection::open(&database).unwrap().pragma_update(None, "user_version", 99).unwrap();
    assert!(matches!(folder.collection().info(), Err(Error::TooNew { found: 99, .. })));
    fs::write(database, [7; 9000]).unwrap();
    assert!(folder.collection().info().unwrap_err().to_string().contains("damaged"));
}
