//! Evaluations whose right answers are known.

use twinbit_core::{Dataset, Labels, Matrix, NamedView, Silent};
use twinbit_eval::{Cell, Evaluation, Protocol, Results, Scoring, Sweep, report};
use twinbit_hash::{Method, Preset};

fn dataset(views: Vec<Matrix>, labelled: bool) -> Dataset {
    let labels = Labels::from_rows((0..views[0].len()).map(|row| [(row % 4).to_string()]));
    let named = |(number, rows)| NamedView { name: format!("<v{number}>"), rows: Box::new(rows) };
    Dataset {
        views: views.into_iter().enumerate().map(named).collect(),
        labels: labelled.then_some(labels),
        ..Dataset::default()
    }
}

fn noise(seed: u64, width: usize) -> Matrix {
    let mut rng = fastrand::Rng::with_seed(seed);
    Matrix::from_fn(400, width, |_, _| rng.f32() - 0.5)
}

fn evaluation(method: &str) -> Evaluation {
    Evaluation::new(vec![Method::named(method, Preset::Paper).unwrap()], vec![32])
}

fn cells<'a>(results: &'a Results, method: &'a str) -> impl Iterator<Item = &'a Cell> {
    results.cells.iter().filter(move |cell| cell.subject.method == method)
}

#[test]
fn nothing_can_be_learned_from_noise_under_either_protocol() {
    let data = dataset(vec![noise(1, 50), noise(2, 60)], true);
    for (protocol, sizes, most) in
        [(Protocol::HeldOut, [160, 140, 100], 0.32), (Protocol::Paper, [300, 300, 100], 0.5)]
    {
        let results =
            Evaluation { protocol, runs: 3, ..evaluation("djsah") }.run(&data, &Silent).unwrap();
        assert_eq!(
            (results.sizes, cells(&results, "djsah").count(), cells(&results, "float").count()),
            (sizes, 4, 0)
        );
        assert!(cells(&results, "djsah").all(|cell| cell.mean().map < most && cell.spread() > 0.0));
        assert!(cells(&results, "chance").all(|cell| (cell.mean().map - 0.27).abs() < 0.02));
    }
}

#[test]
fn clear_classes_are_found_in_every_direction_of_the_sources_own_split() {
    let view = || Matrix::from_fn(400, 4, |row, column| f32::from(u8::from(row % 4 == column)));
    let data = Dataset { first_query: Some(390), ..dataset(vec![view(), view(), view()], true) };
    let results = Evaluation { protocol: Protocol::Paper, top: Some(50), ..evaluation("djsah") }
        .run(&data, &Silent)
        .unwrap();
    assert_eq!((results.sizes, cells(&results, "djsah").count()), ([390, 390, 10], 12));
    assert!(
        cells(&results, "djsah").chain(cells(&results, "float")).all(|cell| cell.mean().map == 1.0)
    );
}

#[test]
fn without_labels_the_partner_is_the_answer() {
    let results =
        evaluation("cvh").run(&dataset(vec![noise(1, 40), noise(1, 40)], false), &Silent).unwrap();
    assert!(cells(&results, "cvh").all(|cell| cell.mean().recall[0] > 0.99));
    assert!(
        cells(&results, "chance").all(|cell| (cell.mean().recall[2] - 10.0 / 240.0).abs() < 1e-9)
    );
    assert!(evaluation("cvh").run(&dataset(vec![noise(1, 4)], false), &Silent).is_err());
}

#[test]
fn a_grid_runs_every_combination_and_the_report_keeps_names_as_text() {
    let sweep = |name: &str, values: [&str; 2]| Sweep {
        name: name.into(),
        values: values.map(String::from).into(),
    };
    let mut evaluation = Evaluation {
        sweeps: vec![sweep("lambda1", ["0", "1"]), sweep("anchors", ["5", "50"])],
        ..evaluation("djsah")
    };
    evaluation.methods.push(Method::named("scm", Preset::Default).unwrap());
    let results = evaluation.run(&dataset(vec![noise(1, 5), noise(2, 5)], true), &Silent).unwrap();
    let hamming =
        |method| cells(&results, method).filter(|cell| cell.scoring == Scoring::Hamming).count();
    assert_eq!((hamming("djsah"), hamming("scm"), results.convergence.len()), (8, 2, 4));

    let page = report::html(&results, "<script>");
    assert_eq!(page.matches("<svg").count(), 7);
    assert!(!page.contains("<script") && !page.contains("<v0>") && page.contains("&lt;v0&gt;"));
    evaluation.sweeps.push(sweep("lambda9", ["0", "1"]));
    assert!(evaluation.check().unwrap_err().to_string().contains("lambda9"));
}
