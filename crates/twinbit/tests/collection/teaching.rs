//! Labels that the user enters, and learning from them.

use twinbit::learn::TAUGHT_SET;
use twinbit::{Filter, Item, Matrix, SearchOptions, Silent, UpdateOptions, write_label_table};

use crate::fixture::{Folder, assert_refused, names, sorted_names};

fn keys(folder: &Folder, names: &[&str]) -> Vec<u64> {
    let items: Vec<_> = names.iter().map(|name| Item::Image(name.into())).collect();
    folder.collection().look_up(&items).unwrap().into_iter().map(|hit| hit.unwrap().key).collect()
}

fn labelled(folder: &Folder, label: &str) -> Vec<String> {
    let filter = Filter { labels: vec![label.into()], ..Filter::default() };
    let found = folder.search(0, SearchOptions { filter, ..SearchOptions::default() });
    found.map(|found| sorted_names(&found)).unwrap_or_default()
}

#[test]
fn an_entered_label_outlives_moves_edits_and_its_file() {
    let folder = Folder::new();
    folder.images(0..6);
    folder.update();
    let chosen = keys(&folder, &["0.ppm", "1.ppm", "2.ppm"]);
    folder.collection().add_label(" Rex ", &chosen).unwrap();
    folder.rename("0.ppm", "moved.ppm");
    folder.image("1.ppm", 100);
    folder.remove("2.ppm");
    folder.update();
    assert_eq!(labelled(&folder, "rex"), ["1.ppm", "moved.ppm"]);
    let entered = folder.collection().entered_labels().unwrap();
    let entered = entered.iter().map(|row| (row.path.to_str().unwrap(), row.missing));
    assert!(entered.eq([("1.ppm", false), ("2.ppm", true), ("moved.ppm", false)]));

    folder.image("restored/two.ppm", 2);
    folder.update();
    assert_eq!(labelled(&folder, "rex"), ["1.ppm", "moved.ppm", "restored/two.ppm"]);
    assert_eq!(folder.collection().entered_labels().unwrap().len(), 3);
}

#[test]
fn entered_labels_and_those_of_folders_do_not_undo_each_other() {
    let folder = Folder::new();
    folder.image("dogs/a.ppm", 0);
    folder.image("dogs/b.ppm", 1);
    let from_folders = |on| {
        let options = UpdateOptions { labels_from_folders: Some(on), ..UpdateOptions::default() };
        folder.update_with(options).unwrap()
    };
    from_folders(true);
    let (both, collection) = (keys(&folder, &["dogs/a.ppm", "dogs/b.ppm"]), folder.collection());
    collection.add_label("dogs", &both).unwrap();
    collection.remove_label("dogs", &both[1..]).unwrap();
    assert_eq!(labelled(&folder, "dogs").len(), 2);
    from_folders(false);
    assert_eq!(labelled(&folder, "dogs"), ["dogs/a.ppm"]);
    collection.remove_label("dogs", &both).unwrap();
    assert!(collection.info().unwrap().labels.is_empty());
}

#[test]
fn bad_labels_change_nothing_and_formulas_are_exported_as_text() {
    let folder = Folder::new();
    folder.image("=cmd.ppm", 0);
    folder.update();
    let (key, collection) = (keys(&folder, &["=cmd.ppm"])[0], folder.collection());
    assert_refused(collection.add_label("  ", &[key]), "1 to 100 characters");
    assert_refused(collection.add_label("a\nb", &[key]), "control");
    assert_refused(collection.add_label("cat", &[key, 99]), "no such item");
    assert_refused(collection.teach(&Silent), "give some a label");

    collection.add_label("@sum(1,2)", &[key]).unwrap();
    let mut table = Vec::new();
    write_label_table(&collection.entered_labels().unwrap(), &mut table).unwrap();
    assert_eq!(table, b"image,label\n./=cmd.ppm,\"'@sum(1,2)\"\n");
    collection.remove_label("@sum(1,2)", &[key]).unwrap();
    collection.add_label("0 all", &[key]).unwrap();
    assert_refused(collection.teach(&Silent), "nothing to tell them from");
}

#[test]
fn one_label_on_a_few_images_finds_the_rest_of_their_kind() {
    // Image n is of kind n % 20, and no text says anything about any image.
    let mut rng = fastrand::Rng::with_seed(3);
    let kinds = Matrix::from_fn(20, 48, |_, _| rng.f32() - 0.5);
    let mut images = Matrix::from_fn(1200, 48, |n, i| kinds.row(n % 20)[i] + rng.f32() - 0.5);
    let mut texts = Matrix::from_fn(1, 48, |_, _| rng.f32() - 0.5);
    images.iter_mut().chain(texts.iter_mut()).for_each(twinbit_core::vector::normalize);
    let folder = Folder::with_vectors(images, texts);
    folder.images(0..1200);
    folder.update();
    let examples = ["0.ppm", "20.ppm", "40.ppm", "60.ppm", "80.ppm", "100.ppm"];
    folder.collection().add_label("0 mine", &keys(&folder, &examples)).unwrap();

    let taught = folder.collection().teach(&Silent).unwrap();
    let gain = taught[0].gain.unwrap();
    assert_eq!((taught.len(), taught[0].examples), (1, 6));
    assert!(gain.after > 2.0 * gain.before, "{gain:?}");
    let options = SearchOptions { k: 60, using: Some(TAUGHT_SET.into()), ..Default::default() };
    let is_of_kind = |name: &&String| name.replace(".ppm", "").parse::<u32>().unwrap() % 20 == 0;
    let right = names(&folder.search(0, options).unwrap()).iter().filter(is_of_kind).count();
    assert!(right >= 55, "{right}");
}
