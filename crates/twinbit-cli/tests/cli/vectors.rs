//! A user's own vectors, in and out.

use twinbit::formats::export::npy;
use twinbit_testkit::tiny_model::WIDTH;

use crate::fixture::{Desk, Run};

fn write_vectors(desk: &Desk, name: &str, rows: usize, width: usize) {
    let mut rng = fastrand::Rng::with_seed(1);
    let values = (0..rows * width).flat_map(|_| (rng.f32() - 0.5).to_le_bytes());
    let bytes: Vec<u8> = npy::header("<f4", &[rows, width]).into_iter().chain(values).collect();
    std::fs::write(desk.path(name), bytes).unwrap();
}

#[test]
fn vectors_are_imported_searched_measured_and_exported_without_a_model() {
    let desk = Desk::new();
    write_vectors(&desk, "v.npy", 1200, 10);
    let index = "index new/items --vectors v.npy --bits 24 --json";
    assert_eq!(desk.command(index).json()[0]["added"], 1200);
    assert_eq!(desk.command(index).json()[0]["unchanged"], 1200);

    let search = "search --in new/items -k 1 --vector v.npy";
    assert_eq!(desk.command(&format!("{search} --row 5")).lines(), ["v.npy#5"]);
    assert_eq!(desk.command(&format!("{search} --row 5 --json")).json()[0]["id"], "5");
    for rest in ["", " --row 1200"] {
        assert!(desk.command(&format!("{search}{rest}")).stderr_with_code(2).contains("0 to 1199"));
    }
    assert!(desk.command("search boat --in new/items").stderr_with_code(1).contains("--vector"));

    let rows = desk.command("info new/items --recall --bits 8,64 --json").json();
    assert_eq!((rows.len(), &rows[0]["from"]), (2, &"image".into()));
    assert!(rows[0]["codes"].as_f64() < rows[1]["codes"].as_f64());

    assert_eq!(desk.command("export new/items --json").json()[0]["bits"], 24);
    assert!(desk.path("twinbit-export/images.faiss").is_file());
    assert!(desk.command("export new/items").stderr_with_code(1).contains("left alone"));
    assert!(!desk.path("cache").exists());
}

#[test]
fn vectors_that_fit_a_model_are_searched_by_text() {
    let desk = Desk::new();
    write_vectors(&desk, "v.npy", 4, WIDTH);
    desk.command("index items --vectors v.npy").finish(0);
    desk.command("index items --model model").finish(0);
    assert_eq!(desk.command("search boat --in items").lines().len(), 4);
    assert!(
        desk.command("index items --embedder classic").stderr_with_code(1).contains("imported")
    );
}

#[test]
fn a_refused_import_leaves_no_folder() {
    let desk = Desk::new();
    assert!(
        desk.command("index items --vectors none.npy").stderr_with_code(1).contains("none.npy")
    );
    desk.command("index items --codes-only").finish(2);
    assert!(!desk.path("items").exists());
}
