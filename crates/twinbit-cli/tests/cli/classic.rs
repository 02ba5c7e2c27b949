//! The classic Embedder. No model is at hand, and none can be downloaded.

use serde_json::Value;
use twinbit::embed::RgbImage;
use twinbit_testkit::{data, encode, write};

use crate::fixture::{Desk, Run, twinbit};

const KINDS: [&str; 2] = ["upright", "level"];

/// Stripes of the kind `number` % 2, in a width and with noise of their own.
fn write_stripes(desk: &Desk, number: usize) {
    let mut rng = fastrand::Rng::with_seed(number as u64);
    let period = rng.u32(3..7);
    let shade = |x: u32, y: u32| {
        image::Rgb([([x, y][number % 2] / period % 2 * 200) as u8 + rng.u8(..40); 3])
    };
    let path = desk.path(format!("stripes/{}/{number}.png", KINDS[number % 2]));
    write(&path, encode(RgbImage::from_fn(64, 64, shade), image::ImageFormat::Png));
}

fn desk_with_stripes() -> Desk {
    let desk = Desk::new();
    (0..60).for_each(|number| write_stripes(&desk, number));
    let row = |number: usize| {
        format!(
            "{0}/{number}.png,{0} {1},{0}\n",
            KINDS[number % 2],
            ["stripes", "lines", "bars"][number % 3]
        )
    };
    write(
        &desk.path("stripes/pairs.csv"),
        "image,text,label\n".to_owned() + &(0..60).map(row).collect::<String>(),
    );
    let words = "upright 1 0 0 0\nvertical 0.9 0.1 0 0.2\nlevel 0 1 0 0\nstripes 0 0 1 0.1\nlines 0 0 1 0.3\nbars 0 0 1 -0.2\n";
    write(&desk.path("words.txt"), words);
    desk
}

fn assert_all_contain(desk: &Desk, search: &str, part: &str) {
    let hits = desk.command(&format!("search {search} --in stripes")).lines();
    assert!(!hits.is_empty() && hits.iter().all(|hit| hit.contains(part)), "{search}: {hits:?}");
}

#[test]
fn without_pairs_images_find_images_and_pairs_can_come_later() {
    let desk = desk_with_stripes();
    write(&desk.path("stripes/blank.png"), encode(RgbImage::new(64, 64), image::ImageFormat::Png));
    let report = desk.command("index stripes --embedder classic --json").json().remove(0);
    assert!(
        report["added"] == 60
            && report["skipped"][0]["reason"].as_str().unwrap().contains("keypoint")
    );
    assert_all_contain(&desk, "--image stripes/level/1.png", "level");
    assert!(desk.command("search level --in stripes").stderr_with_code(1).contains("needs pairs"));
    assert!(
        desk.command("search --image stripes/blank.png --in stripes")
            .stderr_with_code(1)
            .contains("no keypoint")
    );

    for options in ["--pairs stripes/pairs.csv", "--word-model cbow"] {
        desk.command(&format!("index stripes {options}")).finish(0);
        assert_all_contain(&desk, "level", "level");
        assert_all_contain(&desk, "upright", "upright");
    }
    assert_eq!(desk.command("index stripes --json").json()[0]["unchanged"], 60);
    for other in ["--model model", "--embedder siglip"] {
        assert!(
            desk.command(&format!("index stripes {other}"))
                .stderr_with_code(1)
                .contains("cannot be mixed")
        );
    }
    assert!(!desk.path("cache").exists());
}

#[test]
fn every_direction_works_for_new_files_and_unseen_words() {
    let desk = desk_with_stripes();
    desk.command("index stripes --embedder classic --pairs stripes/pairs.csv --words words.txt")
        .finish(0);
    write_stripes(&desk, 60);
    write(&desk.path("stripes/upright/60.txt"), "gibberish");
    assert_all_contain(&desk, "vertical -k 31", "upright");
    assert_all_contain(&desk, "--image stripes/upright/60.png --find texts -k 3", "upright");
    assert_all_contain(&desk, "level bars --find texts -k 1", "level bars");
    assert!(
        desk.command("search gibberish --in stripes")
            .stderr_with_code(1)
            .contains("none of its words")
    );

    desk.command("train stripes --method djsah").finish(0);
    assert_all_contain(&desk, "level --using djsah", "level");
    assert!(
        desk.command("index stripes --sift keypoints")
            .stderr_with_code(1)
            .contains("trained code sets")
    );
    std::fs::rename(desk.path("words.txt"), desk.path("moved.txt")).unwrap();
    assert!(desk.command("search level --in stripes").stderr_with_code(1).contains("words.txt"));
    assert_eq!(desk.command("index stripes --words moved.txt --json").json()[0]["added"], 0);
}

fn maps<'a>(cells: &'a [Value], scoring: &'a str) -> impl Iterator<Item = (&'a Value, f64)> {
    let is_wanted = move |cell: &&Value| cell["method"] == "scmh" && cell["scoring"] == scoring;
    cells.iter().filter(is_wanted).map(|cell| (cell, cell["map"].as_f64().unwrap()))
}

#[test]
fn eval_runs_each_hash_and_training_share() {
    let desk = desk_with_stripes();
    // Semantic Hashing's autoencoder only memorises a few dozen rows.
    (60..300).for_each(|number| write_stripes(&desk, number));
    let row = |number: usize| format!("{0}/{number}.png,{0} stripes,{0}\n", KINDS[number % 2]);
    write(
        &desk.path("stripes/pairs.csv"),
        "image,text,label\n".to_owned() + &(0..300).map(row).collect::<String>(),
    );
    let line = "eval stripes/pairs.csv --embedder classic --words words.txt --method scmh --sweep hash=itq,semantic,additive --sweep share=0.7,1 --json";
    let cells = desk.command(line).json();
    assert_eq!(maps(&cells, "float").count(), 12);
    let weighted: Vec<f64> = maps(&cells, "weighted").map(|(_, map)| map).collect();
    assert!(weighted.iter().all(|&map| map > 0.9), "{weighted:?}");
    assert!(
        maps(&cells, "hamming")
            .all(|(cell, _)| cell["word_overlap"].as_array().unwrap().len() == 10)
    );
}

#[test]
#[ignore = "needs TWINBIT_DATA"]
fn labelme_reaches_the_papers_table_and_ocean_finds_the_sea() {
    let run = |line: &str| {
        let mut command = twinbit(format!("{line} --json").split(' '));
        command.current_dir(data::path(""));
        command
    };
    let classic = "--embedder classic --words words/glove-10k-100d.txt";
    let cells = run(&format!(
        "eval labelme/pairs.tsv {classic} --method scmh --bits 32,64,128 --top 50 --runs 3"
    ))
    .json();
    assert_eq!(maps(&cells, "hamming").count(), 6);
    for ((cell, map), published) in
        maps(&cells, "hamming").zip([0.662, 0.694, 0.676, 0.701, 0.688, 0.714])
    {
        assert!(map >= published, "{cell}");
    }
    assert!(maps(&cells, "weighted").all(|(_, map)| map >= 0.74));

    let store = tempfile::tempdir().unwrap();
    run(&format!("index labelme --pairs labelme/pairs.tsv {classic}"))
        .arg("--store")
        .arg(store.path())
        .finish(0);
    let hits = run("search ocean").arg("--store").arg(store.path()).json();
    assert!(hits.iter().filter(|hit| hit["labels"][0] == "coast").count() >= 9);
}
