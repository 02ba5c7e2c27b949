use twinbit::hash::{Method, Preset};
use twinbit::learn::Trainer;
use twinbit::{Error, Matrix, SearchOptions, SearchWarning, Silent, UpdateOptions};

use crate::fixture::{Folder, names};

/// Image n is of class n % 4, which shows in a few of many dimensions. Texts 0 to 3 name the classes,
/// and text 4 has nothing to do with them.
fn partly_labelled() -> Folder {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut images = Matrix::from_fn(1600, 32, |row, column| {
        f32::from(u8::from(column == row % 4)) * 2.0 + rng.f32() - 0.5
    });
    images.iter_mut().for_each(twinbit_core::vector::normalize);
    let folder = Folder::with_vectors(
        images,
        Matrix::from_fn(5, 32, |row, column| f32::from(u8::from(column == 10 + row))),
    );
    (0..200).for_each(|number| folder.image(format!("{}/{number}.ppm", number % 4), number));
    folder.images(200..1500);
    folder
        .update_with(UpdateOptions { labels_from_folders: Some(true), ..Default::default() })
        .unwrap();
    folder
}

fn trainer() -> Trainer {
    Trainer { method: Method::named("djsah", Preset::Default).unwrap(), bits: 32, seed: 0 }
}

fn using(name: &str, k: usize) -> SearchOptions {
    SearchOptions { using: Some(name.into()), k, ..SearchOptions::default() }
}

#[test]
fn a_trained_set_finds_unlabelled_and_later_images_by_label() {
    let folder = partly_labelled();
    let by_default = names(&folder.search(1, SearchOptions::default()).unwrap());
    let trained = folder.collection().train("mine", &trainer(), &Silent).unwrap();
    assert_eq!(trained.gains.len(), 2);
    assert!(
        trained.gains.iter().all(|gain| gain.before < 0.5 && gain.after > 0.95),
        "{:?}",
        trained.gains
    );
    assert_eq!(names(&folder.search(1, SearchOptions::default()).unwrap()), by_default);

    folder.images(1500..1600);
    folder.update();
    let found = folder.search(1, using("mine", 400)).unwrap();
    let number = |name: &String| {
        name.rsplit('/').next().unwrap().trim_end_matches(".ppm").parse::<usize>().unwrap()
    };
    assert!(found.warnings.is_empty() && names(&found).iter().all(|name| number(name) % 4 == 1));
    // The whole class shares a code, and the shortlist must not cut it off by id.
    assert_eq!(names(&folder.search(1, using("mine", 5)).unwrap()), names(&found)[..5]);
    assert_eq!(
        folder.search(4, using("mine", 1)).unwrap().warnings,
        [SearchWarning::FarFromLabels]
    );

    folder.collection().drop_code_set("mine").unwrap();
    assert!(matches!(folder.search(1, using("mine", 1)), Err(Error::UnknownSet(_))));
    assert_eq!(folder.collection().info().unwrap().code_sets.len(), 1);
}

#[test]
fn training_needs_labels_and_never_replaces_the_default() {
    let folder = Folder::new();
    folder.images(0..5);
    folder.update();
    assert!(matches!(
        folder.collection().train("x", &trainer(), &Silent),
        Err(Error::NothingToLearn)
    ));
    assert!(matches!(
        folder.collection().train("default", &trainer(), &Silent),
        Err(Error::SetName(_))
    ));
}
