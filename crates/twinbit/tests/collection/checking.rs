use twinbit::hash::{Method, Preset};
use twinbit::learn::Trainer;
use twinbit::{Checked, Silent, UpdateOptions};
use twinbit_testkit::stored;

use crate::fixture::Folder;

/// Enough images for default codes, some of them labelled, and the trained set `mine`.
fn trained() -> Folder {
    let folder = Folder::new();
    (0..40).for_each(|number| folder.image(format!("{}/{number}.ppm", number % 2), number));
    folder.images(40..1010);
    folder.write("0/0.txt", "0 is its caption");
    let options =
        UpdateOptions { labels_from_folders: Some(true), bits: Some(16), ..Default::default() };
    folder.update_with(options).unwrap();
    let method = Method::named("djsah", Preset::Paper).unwrap();
    folder.collection().train("mine", &Trainer { method, bits: 8, seed: 0 }, &Silent).unwrap();
    folder
}

fn check(folder: &Folder) -> Checked {
    folder.collection().check(&Silent).unwrap()
}

#[test]
fn whatever_can_be_derived_is_rebuilt() {
    let folder = trained();
    let store = folder.path(".twinbit");
    let items =
        || stored::facts(&store).into_iter().filter(|fact| !fact.starts_with("set default"));
    let before: Vec<_> = items().collect();
    assert_eq!(check(&folder), Checked::default());
    for (damage, repair) in [
        ("UPDATE groups SET ids = x'00'", "bitmaps"),
        ("DELETE FROM groups WHERE key = CAST('label:1' AS BLOB)", "bitmaps"),
        ("UPDATE models SET data = substr(data, 2) WHERE code_set = 'default'", "the model"),
        ("UPDATE code_sets SET edition = 99 WHERE name = 'mine'", "code files of the set \"mine\""),
        (
            "UPDATE vectors SET data = unhex('007E' || substr(hex(data), 5)) WHERE item = 1",
            "0/0.ppm",
        ),
        (
            "UPDATE vectors SET data = unhex('003C' || substr(hex(data), 5)) WHERE item = 2",
            "0/10.ppm",
        ),
        ("DELETE FROM vectors WHERE item IN (SELECT text FROM links)", "its caption"),
    ] {
        stored::database(&store).execute(damage, []).unwrap();
        let Checked { repaired, damaged } = check(&folder);
        assert!(damaged.is_empty() && repaired.concat().contains(repair), "{damage}: {repaired:?}");
        assert_eq!(check(&folder), Checked::default(), "{damage}");
        assert!(items().eq(before.iter().cloned()), "{damage}");
    }
    assert_eq!(folder.best(0), "0/0.ppm");
}

#[test]
fn what_cannot_be_derived_is_named_with_its_remedy() {
    let folder = trained();
    folder.vectors("more.npy", 2000..2002);
    folder.import("more.npy", Default::default()).unwrap();
    let database = stored::database(&folder.path(".twinbit"));
    database.pragma_update(None, "foreign_keys", false).unwrap();
    for (damage, remedy) in [
        (
            "UPDATE vectors SET data = x'' WHERE item = (SELECT max(id) FROM items)",
            "import its file",
        ),
        ("UPDATE models SET data = x'00' WHERE code_set = 'mine'", "train it again"),
        ("DELETE FROM items WHERE id = 1", "index the folder again"),
    ] {
        database.execute(damage, []).unwrap();
        let damaged = check(&folder).damaged;
        assert!(damaged.concat().contains(remedy), "{damage}: {damaged:?}");
    }
}
