//! Captions and labels stay with their picture, whatever happens to its file.

use twinbit::{Collection, Silent, UpdateOptions};

use crate::fixture::{Folder, assert_refused};

/// The name, captions and labels of the picture `number`.
fn described(folder: &Folder, number: usize) -> String {
    let hit = folder.hit(number);
    [vec![folder.best(number)], hit.captions, hit.labels].concat().join(", ")
}

fn enter_label(folder: &Folder, number: usize, label: &str) {
    let hit = folder.hit(number);
    folder.collection().add_label(label, &[hit.key]).unwrap();
}

#[test]
fn a_copy_inherits_when_its_original_is_deleted_but_not_when_that_is_excluded() {
    let folder = Folder::new();
    folder.images(0..2);
    folder.write("pairs.csv", "image,text\n0.ppm,5 boat\n1.ppm,6 secret");
    folder.update_with(folder.pairs("pairs.csv")).unwrap();
    enter_label(&folder, 0, "mine");
    folder.image("sorted/a.ppm", 0);
    folder.image("sorted/b.ppm", 1);
    folder.update();
    folder.remove("0.ppm");
    let options = UpdateOptions { exclude: vec!["1.ppm".into()], ..Default::default() };
    assert_eq!(folder.update_with(options).unwrap().removed, 2);
    for _ in 0..2 {
        assert_eq!(described(&folder, 0), "sorted/a.ppm, 5 boat, mine");
        assert_eq!(described(&folder, 1), "sorted/b.ppm");
        folder.update();
    }
}

#[test]
fn an_entered_label_does_not_pass_to_a_later_photo_of_the_same_name() {
    let folder = Folder::new();
    folder.images(0..2);
    folder.update();
    enter_label(&folder, 0, "mum");
    folder.remove("0.ppm");
    folder.update();
    folder.image("0.ppm", 2);
    folder.update();
    folder.image("mum.ppm", 0);
    folder.update();
    assert_eq!([described(&folder, 0), described(&folder, 2)], ["mum.ppm, mum", "0.ppm"]);
}

#[test]
#[cfg(unix)]
fn files_of_one_size_and_time_cannot_take_each_others_names_unnoticed() {
    let folder = Folder::new();
    folder.images(0..3);
    for name in ["0.ppm", "1.ppm", "2.ppm"] {
        let file = std::fs::File::options().write(true).open(folder.path(name)).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    folder.update();
    // File times move in ticks of up to 10 ms.
    std::thread::sleep(std::time::Duration::from_millis(20));
    for (from, to) in [("0.ppm", "x.ppm"), ("1.ppm", "0.ppm"), ("x.ppm", "1.ppm")] {
        folder.rename(from, to);
    }
    let (embedded, report) = folder.embedded_by(|| folder.collection().refresh(&Silent).unwrap());
    assert_eq!((embedded, report.unwrap().moved), (0, 2));
    assert_eq!([0, 1, 2].map(|number| folder.best(number)), ["1.ppm", "0.ppm", "2.ppm"]);
}

#[test]
fn identical_files_keep_their_own_captions_in_a_renamed_folder() {
    let folder = Folder::new();
    let mut table = String::from("image,text\n");
    for number in 0..8 {
        folder.image(format!("x/{number}.ppm"), 0);
        table += &format!("x/{number}.ppm,{number}\n");
    }
    folder.write("pairs.csv", table);
    folder.update_with(folder.pairs("pairs.csv")).unwrap();
    folder.rename("x", "y");
    assert_eq!(folder.update().moved, 8);
    for hit in folder.search(0, Default::default()).unwrap().hits {
        assert_eq!(hit.item, twinbit::Item::Image(format!("y/{}.ppm", hit.captions[0]).into()));
    }
}

#[test]
fn a_table_beside_the_folder_moves_with_it() {
    let folder = Folder::new();
    folder.images(0..1);
    folder.write("../pairs.csv", format!("image,text\n{},5 boat", folder.path("0.ppm").display()));
    folder.update_with(folder.pairs("../pairs.csv")).unwrap();
    let copy = Folder::new();
    twinbit_testkit::mirror(&folder.path(""), &copy.path(""));
    let update = |collection: Collection| collection.update(&UpdateOptions::default(), &Silent);
    assert_refused(update(copy.collection()), "none of the images");

    copy.write("../pairs.csv", "image,text\nphotos/0.ppm,6 ship");
    update(copy.collection()).unwrap();
    assert_eq!([described(&copy, 0), described(&folder, 0)], ["0.ppm, 6 ship", "0.ppm, 5 boat"]);
}

#[test]
fn an_excluded_caption_is_erased_while_other_images_are_missing() {
    let folder = Folder::new();
    for (number, name) in ["private/a", "drive/b", "c"].into_iter().enumerate() {
        folder.image(format!("{name}.ppm"), number);
    }
    folder.write("private/a.txt", "5 secret");
    folder.update();
    folder.remove("drive/b.ppm");
    let typed = folder.path("private").to_str().unwrap().into();
    let report = folder.update_with(UpdateOptions { exclude: vec![typed], ..Default::default() });
    let report = report.unwrap();
    assert_eq!((report.missing, report.removed, report.texts_removed), (1, 1, 1));
}
