//! `twinbit dups`. The tiny model's vectors mean nothing, but in a small folder every pair is proposed.

use image::imageops::{self, FilterType};
use image::{ImageFormat, Rgb, RgbImage};
use serde_json::json;
use twinbit_testkit::{encode, write};

use crate::fixture::{Desk, Run};

/// Smooth shapes of several sizes. The finest come from `detail`, and the rest from `scene`.
fn photo(scene: u64, detail: u64) -> RgbImage {
    let layers = [(scene, 4), (scene + 100, 14), (detail + 200, 60)].map(|(seed, side)| {
        let mut rng = fastrand::Rng::with_seed(seed);
        let noise = RgbImage::from_fn(side, side, |_, _| Rgb([0; 3].map(|_| rng.u8(..85))));
        imageops::resize(&noise, 240, 180, FilterType::Triangle)
    });
    RgbImage::from_fn(240, 180, |x, y| {
        Rgb([0, 1, 2].map(|c| layers.iter().map(|layer| layer[(x, y)][c]).sum()))
    })
}

fn save(desk: &Desk, name: &str, image: &RgbImage) {
    write(&desk.path(name), encode(image.clone(), ImageFormat::from_path(name).unwrap()));
}

#[test]
fn copies_are_grouped_best_first_and_lookalikes_are_not() {
    let (desk, original) = (Desk::new(), photo(1, 1));
    let mut marked = original.clone();
    (20..200)
        .filter(|x| x % 8 < 3)
        .for_each(|x| (150..165).for_each(|y| marked[(x, y)] = Rgb([255; 3])));
    let mut recoloured = original.clone();
    recoloured.pixels_mut().for_each(|Rgb([red, _, blue])| std::mem::swap(red, blue));
    let cropped = imageops::crop_imm(&original, 40, 10, 190, 140).to_image();
    let small =
        imageops::resize(&imageops::contrast(&original, 25.0), 128, 96, FilterType::Triangle);
    for (name, image) in [
        ("original.png", &original),
        ("a copy of original.png", &original),
        ("marked.jpg", &marked),
        ("cropped.jpg", &imageops::flip_horizontal(&cropped)),
        ("small.jpg", &small),
        ("second shot.png", &photo(1, 2)),
        ("other colours.png", &recoloured),
        ("other.png", &photo(2, 1)),
    ] {
        save(&desk, &format!("own/{name}"), image);
    }
    write(&desk.path("own/texts.csv"), "text\nA red boat.\na red baot\na red boat at sea\n");
    assert!(desk.command("dups own").stderr_with_code(1).contains("twinbit index"));
    desk.command("index own --model model --pairs own/texts.csv").finish(0);

    let same = ["original.png", "a copy of original.png"];
    let copies = [&same[..], &["marked.jpg", "cropped.jpg", "small.jpg"]].concat();
    assert_eq!(
        desk.command("dups own --json").json(),
        [
            json!({"kind": "identical", "paths": same}),
            json!({"kind": "copy", "paths": copies}),
            json!({"kind": "text", "texts": ["A red boat.", "a red baot"]}),
        ]
    );
    assert_eq!(desk.command("dups own").lines()[..2], ["Identical files:", "  own/original.png"]);
}

#[test]
fn against_another_folder_only_shared_pictures_are_reported() {
    let desk = Desk::new();
    for (name, scene) in
        [("new/a.jpg", 1), ("new/b.jpg", 2), ("new/b.png", 2), ("new/old/a.png", 1)]
    {
        save(&desk, name, &photo(scene, scene));
    }
    desk.command("index new/old --model model").finish(0);
    desk.command("index new --model model").finish(0);
    // The inner folder's file is in both collections, and is not its own duplicate.
    let old = dunce::canonicalize(desk.path("new/old/a.png")).unwrap();
    let groups = desk.command("dups new --against new/old --json").json();
    assert_eq!(groups, [json!({"kind": "copy", "paths": [old, "a.jpg"]})]);

    twinbit_testkit::tiny_model::write(&desk.path("second"), 2);
    desk.command("index photos --model second").finish(0);
    assert!(
        desk.command("dups new --against photos").stderr_with_code(1).contains("another model")
    );
}
