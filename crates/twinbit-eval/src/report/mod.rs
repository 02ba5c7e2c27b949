//! The results as one HTML page that needs no other file and no script.

mod chart;

use html_escape::encode_text;

use self::chart::{Axes, Line, Panel, figure};
use crate::results::distinct;
use crate::{Cell, Measures, Results, Scoring, Subject};

/// How every report starts.
pub const START: &str =
    "<!doctype html><html lang=en><meta charset=utf-8><meta name=generator content=twinbit>";
const DASHES: &str =
    "Solid lines rank by Hamming distance, dashed lines by the query's full weights.";

/// The page for `results`, which were measured on `source`.
pub fn html(results: &Results, source: &str) -> String {
    let title = encode_text(source);
    let mut page = format!(
        "{START}<meta name=viewport content=\"width=device-width\"><title>{title}</title>\
         <style>{}</style><h1>Cross-modal retrieval on {title}</h1>",
        include_str!("style.css")
    );
    let relevance = if results.by_labels {
        "shares a label with the query"
    } else {
        "is the query's own partner"
    };
    let method = format!("An item is relevant if it {relevance}. Encoding time is for one query.");
    for paragraph in [results.summary(), method].iter().chain(&results.notes) {
        page += &format!("<p>{}</p>", encode_text(paragraph));
    }
    page += &table(&results.table());

    let (swept, plain): (Vec<&Cell>, Vec<&Cell>) = results
        .cells
        .iter()
        .filter(|cell| cell.scoring != Scoring::Float || cell.training_seconds == 0.0)
        .partition(|cell| !cell.subject.settings.is_empty());
    if !swept.is_empty() {
        page += &format!("<h2>Sensitivity</h2>{}", sensitivity(&swept, &results.metric()));
    }
    if plain.iter().any(|cell| cell.scoring != Scoring::Float) {
        let levels = (1..).map(|level| f64::from(level) / Measures::RECALL_LEVELS as f64);
        let recall =
            curves(&plain, |measures| levels.clone().zip(measures.precision_at_recall).collect());
        let depth = curves(&plain, |measures| {
            Measures::DEPTHS.map(f64::from).into_iter().zip(measures.precision_at_depth).collect()
        });
        let axes = |x| Axes { x, y: "precision", categories: &[] };
        page +=
            &format!("<h2>Precision and recall</h2>{}", figure(&recall, axes("recall"), DASHES));
        page += &format!("<h2>Precision of the top N</h2>{}", figure(&depth, axes("N"), DASHES));
    }
    let with_words: Vec<&Cell> =
        plain.into_iter().filter(|cell| !cell.overlap.is_empty()).collect();
    if !with_words.is_empty() {
        let line = |cell: &Cell| {
            let middles = (0..).map(|bin| (f64::from(bin) + 0.5) / cell.overlap.len() as f64);
            Line {
                name: cell.subject.label(),
                dashed: false,
                points: middles.zip(cell.overlap.iter().copied()).collect(),
            }
        };
        let axes = Axes {
            x: "cosine of the two sets of words",
            y: "correct hits a query",
            categories: &[],
        };
        let caption = "Correct hits among the first 50 by Hamming distance. Those on the left share few words with the query.";
        page += &format!(
            "<h2>Word overlap</h2>{}",
            figure(
                &panels(&with_words, |cells| cells.into_iter().map(line).collect()),
                axes,
                caption
            )
        );
    }
    if !results.convergence.is_empty() {
        page += &format!("<h2>Convergence</h2>{}", convergence(results));
    }
    page
}

/// A row starts a group, and shows its first cell, only where that changes.
fn table(rows: &[Vec<String>]) -> String {
    let mut html = String::from("<div class=scroll><table>");
    for (number, row) in rows.iter().enumerate() {
        let repeats = number > 0 && rows[number - 1][0] == row[0];
        html += if repeats || number < 2 { "<tr>" } else { "<tr class=group>" };
        for (column, text) in row.iter().enumerate() {
            let text = if repeats && column == 0 { "" } else { text };
            html += &format!("<{}>{}", if number == 0 { "th" } else { "td" }, encode_text(text));
        }
    }
    html + "</table></div>"
}

/// A panel for each code length and direction. References appear in all of their direction's.
fn panels(cells: &[&Cell], lines: impl Fn(Vec<&Cell>) -> Vec<Line>) -> Vec<Panel> {
    let coded = cells.iter().filter(|cell| cell.scoring != Scoring::Float);
    let panel = |(bits, direction): (usize, String)| {
        let belongs = |cell: &&Cell| {
            cell.direction() == direction
                && (cell.subject.bits == bits || cell.scoring == Scoring::Float)
        };
        let mut cells: Vec<&Cell> = cells.iter().copied().filter(belongs).collect();
        cells.sort_by_key(|cell| cell.scoring == Scoring::Float);
        Panel {
            title: format!("{}, {bits} bits", direction.replace('→', " → ")),
            lines: lines(cells),
        }
    };
    distinct(coded.map(|cell| (cell.subject.bits, cell.direction())))
        .into_iter()
        .map(panel)
        .collect()
}

fn curves(cells: &[&Cell], points: impl Fn(Measures) -> Vec<(f64, f64)>) -> Vec<Panel> {
    let line = |cell: &Cell| Line {
        name: cell.subject.label(),
        dashed: cell.scoring == Scoring::Weighted,
        points: points(cell.mean()),
    };
    panels(cells, |cells| cells.into_iter().map(line).collect())
}

/// The first swept setting runs along x, and any other gets a line for each value.
fn sensitivity(cells: &[&Cell], metric: &str) -> String {
    let value = |cell: &Cell| cell.subject.settings[0].1.clone();
    let categories = distinct(cells.iter().map(|cell| value(cell)));
    let series = |cell: &Cell| {
        let rest =
            Subject { settings: cell.subject.settings[1..].to_vec(), ..cell.subject.clone() };
        (rest.label(), cell.scoring == Scoring::Weighted)
    };
    let point = |cell: &&Cell| {
        (
            categories.iter().take_while(|&other| *other != value(cell)).count() as f64,
            cell.mean().map,
        )
    };
    let lines = |cells: Vec<&Cell>| {
        let line = |key: (String, bool)| {
            let points = cells.iter().filter(|cell| series(cell) == key).map(point).collect();
            Line { name: key.0, dashed: key.1, points }
        };
        distinct(cells.iter().map(|cell| series(cell))).into_iter().map(line).collect()
    };
    figure(
        &panels(cells, lines),
        Axes { x: &cells[0].subject.settings[0].0, y: metric, categories: &categories },
        DASHES,
    )
}

fn convergence(results: &Results) -> String {
    let line = |run: &crate::Convergence| Line {
        name: format!("{}, {} bits", run.subject.label(), run.subject.bits),
        dashed: false,
        points: (1..)
            .map(f64::from)
            .zip(run.objective.iter().map(|value| value / run.objective[0]))
            .collect(),
    };
    let panel =
        Panel { title: "objective".into(), lines: results.convergence.iter().map(line).collect() };
    let axes = Axes { x: "iteration", y: "share of the first value", categories: &[] };

    let runs = || results.convergence.iter().filter(|run| !run.settings.is_empty());
    let names = runs().take(1).flat_map(|run| &run.settings).map(|(name, _)| name.clone());
    let mut rows = vec![["method".into(), "bits".into()].into_iter().chain(names).collect()];
    for run in runs() {
        let values = run.settings.iter().map(|(_, value)| value.clone());
        rows.push(
            [run.subject.label(), run.subject.bits.to_string()].into_iter().chain(values).collect(),
        );
    }
    let caption = "The objective in the first run. That run used the settings below, with a slash between views.";
    match rows.len() {
        1 => figure(&[panel], axes, "The objective in the first run."),
        _ => figure(&[panel], axes, caption) + &table(&rows),
    }
}
