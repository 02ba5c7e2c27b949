use serde_json::Value;
use twinbit_testkit::{data, write, write_squares};

use crate::fixture::{Desk, Run, twinbit};

const MATRICES: &str = "--view image=x.csv --view text=y.csv --labels labels.csv";

fn desk_with_matrices() -> Desk {
    let desk = Desk::new();
    let column =
        |line: fn(usize) -> String| (0..120).map(|row| line(row) + "\n").collect::<String>();
    write(&desk.path("x.csv"), column(|row| format!("{},{}", row % 3, row as f32 / 500.0)));
    write(&desk.path("y.csv"), column(|row| format!("{},1,{}", row % 3 / 2, row % 3 % 2)));
    write(&desk.path("labels.csv"), column(|row| ["cat", "dog", "owl"][row % 3].into()));
    desk
}

fn map(cells: &[Value], method: &str, bits: u64, from: &str, scoring: &str) -> f64 {
    let is_wanted = |cell: &&Value| {
        cell["method"] == method
            && cell["bits"] == bits
            && cell["from"] == from
            && cell["scoring"] == scoring
    };
    cells.iter().find(is_wanted).unwrap()["map"].as_f64().unwrap()
}

#[test]
fn a_model_is_trained_continued_and_used_to_encode() {
    let desk = desk_with_matrices();
    assert_eq!(
        desk.command(&format!("train {MATRICES} --method djsah --bits 12 -o m --json")).json()[0]["rows"],
        120
    );
    desk.command(&format!("train {MATRICES} --from m -o m")).finish(0);
    desk.command("encode m y.csv --view text -o codes.npy").finish(0);
    let file = std::fs::read(desk.path("codes.npy")).unwrap();
    let codes: Vec<_> = file[file.len() - 240..].chunks(2).collect();
    assert!(codes[0] == codes[3] && codes[0] != codes[1]);

    let failures = [
        (format!("train {MATRICES} -o x.csv"), 1, "left alone"),
        (format!("eval {MATRICES} --report m"), 1, "left alone"),
        ("encode m y.csv --view text -o m".into(), 1, "left alone"),
        ("encode m y.csv --view sound -o c.npy".into(), 1, "image, text"),
        ("encode m y.csv --view image -o c.npy".into(), 1, "y.csv"),
        ("encode x.csv y.csv --view 0 -o c.npy".into(), 1, "not a twinbit model"),
        (format!("train {MATRICES}"), 2, "-o MODEL"),
        (format!("eval {MATRICES} --method lsh"), 2, "choose from"),
        (format!("eval {MATRICES} --set width=wide"), 2, "width"),
    ];
    for (line, code, cause) in failures {
        let message = desk.command(&line).stderr_with_code(code);
        assert!(message.contains(cause), "{line}: {message}");
    }
}

#[test]
fn eval_prints_a_line_for_each_cell_and_scoring() {
    let desk = desk_with_matrices();
    let cells = desk
        .command(&format!(
            "eval {MATRICES} --method djsah,scm --bits 8,16 --runs 2 --report r.html --json"
        ))
        .json();
    assert_eq!((cells.len(), &cells[0]["protocol"]), (2 + 16, &Value::from("held-out")));
    assert!(
        map(&cells, "djsah", 16, "text", "weighted") > 0.99
            && map(&cells, "chance", 0, "text", "float") < 0.45
    );
    assert!(std::fs::read_to_string(desk.path("r.html")).unwrap().contains("<svg"));
}

#[test]
fn tables_and_collections_are_sources_too() {
    let desk = Desk::new();
    let mut table = String::from("image,label\n");
    for number in 0..40 {
        write_squares(&desk.path(format!("shop/{number}.png")), number % 2);
        table += &format!("{number}.png,{}\n", ["hat", "shoe"][number as usize % 2]);
    }
    write(&desk.path("shop/pairs.csv"), table);
    assert_eq!(
        map(
            &desk.command("eval shop/pairs.csv --model model --json").json(),
            "djsah",
            64,
            "text",
            "hamming"
        ),
        1.0
    );
    assert_eq!(std::fs::read_dir(desk.path("shop")).unwrap().count(), 41);

    desk.command("index shop --model model --pairs shop/pairs.csv").finish(0);
    assert_eq!(
        desk.command("train shop --method djsah --json").json()[0]["held_out_map"][0]["after"],
        1.0
    );
    let hits = desk.command("search shoe --in shop --using djsah -k 20 --json").json();
    assert!(hits.iter().all(|hit| hit["labels"][0] == "shoe"));
    desk.command("drop djsah --in shop").finish(0);
    desk.command("search shoe --in shop --using djsah").finish(1);
}

fn real(line: &str) -> Vec<Value> {
    twinbit(format!("eval {line} --runs 5 --json").split(' ')).current_dir(data::path("")).json()
}

#[test]
#[ignore = "needs TWINBIT_DATA"]
fn wiki_matches_the_paper_and_the_default_beats_its_table() {
    let rows = [
        ("image", [0.3595, 0.3615, 0.3808, 0.3935], [0.3605, 0.3796, 0.3886, 0.3995]),
        ("text", [0.7430, 0.7509, 0.7603, 0.7625], [0.7430, 0.7519, 0.7603, 0.7625]),
    ];
    let line = "wiki/wiki.mat --protocol paper --bits 16,32,64,128";
    let (paper, default) = (real(&format!("{line} --preset paper")), real(line));
    for (from, published, best_published) in rows {
        for (column, bits) in [16, 32, 64, 128].into_iter().enumerate() {
            assert!((map(&paper, "djsah", bits, from, "hamming") - published[column]).abs() < 0.02);
            assert!(map(&default, "djsah", bits, from, "hamming") > best_published[column]);
        }
    }
}

#[test]
#[ignore = "needs TWINBIT_DATA"]
fn several_labels_a_row_and_pretrained_vectors_work() {
    let tags = real(
        "--view text=mirflickr/tags.mat --labels mirflickr/labels.mat --protocol paper --queries 2000 --bits 128",
    );
    assert!(map(&tags, "djsah", 128, "text", "hamming") >= 0.812);
    let scenes = real("embeddings/labelme.npz");
    assert!(
        ["image", "text"].iter().all(|from| map(&scenes, "djsah", 64, from, "weighted") >= 0.86)
    );
}
