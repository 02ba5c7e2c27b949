//! What an evaluation finds.

use crate::Protocol;

/// How a query is compared with the database.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scoring {
    /// The signs of the query's weights against the codes.
    Hamming,
    /// The query's full weights against the codes.
    Weighted,
    /// No codes: a reference row, or a method's real-valued vectors before hashing.
    Float,
}

impl Scoring {
    /// `hamming`, `weighted` or `float`.
    pub fn name(self) -> &'static str {
        ["hamming", "weighted", "float"][self as usize]
    }
}

/// What was evaluated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subject {
    /// A method, or one of the references `chance` and `float`.
    pub method: &'static str,
    /// The values of the swept settings.
    pub settings: Vec<(String, String)>,
    /// The bits that an item takes.
    pub bits: usize,
}

impl Subject {
    /// The method with its swept settings.
    pub fn label(&self) -> String {
        self.settings
            .iter()
            .fold(self.method.into(), |label, (name, value)| format!("{label} {name}={value}"))
    }
}

/// Means over the queries of one run. All are expectations over the orders of ties, except that
/// mAP over the top N breaks ties by a seeded shuffle.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Measures {
    /// Mean average precision.
    pub map: f64,
    /// How often a relevant item is among the first 1, 5 and 10.
    pub recall: [f64; 3],
    /// Precision where recall reaches each of [`Measures::RECALL_LEVELS`] equal steps.
    pub precision_at_recall: Vec<f64>,
    /// Precision among the first N, for each of [`Measures::DEPTHS`] that the database reaches.
    pub precision_at_depth: Vec<f64>,
}

impl Measures {
    /// The number of points of the precision-recall curve.
    pub const RECALL_LEVELS: usize = 20;
    /// The N of the top-N precision curve.
    pub const DEPTHS: [u32; 14] =
        [1, 10, 25, 50, 100, 200, 300, 400, 500, 600, 700, 800, 900, 1000];

    pub(crate) fn mean(all: &[Self]) -> Self {
        let mean =
            |value: &dyn Fn(&Self) -> f64| all.iter().map(value).sum::<f64>() / all.len() as f64;
        let curve = |curve: fn(&Self) -> &Vec<f64>| {
            let points = all.iter().map(|one| curve(one).len()).min().unwrap_or(0);
            (0..points).map(|point| mean(&|one| curve(one)[point])).collect()
        };
        Self {
            map: mean(&|one| one.map),
            recall: [0, 1, 2].map(|depth| mean(&|one| one.recall[depth])),
            precision_at_recall: curve(|one| &one.precision_at_recall),
            precision_at_depth: curve(|one| &one.precision_at_depth),
        }
    }
}

/// One subject in one direction with one scoring.
#[derive(Clone, Debug)]
pub struct Cell {
    /// What was evaluated.
    pub subject: Subject,
    /// The queries' view.
    pub from: String,
    /// The database's view, or `codes` for the learned codes of a single view.
    pub to: String,
    /// How they were compared.
    pub scoring: Scoring,
    /// The measures of each run.
    pub runs: Vec<Measures>,
    /// For Hamming scoring of rows that have texts: a query's correct hits among its first 50, in
    /// ten bins by how far their words overlap with its own.
    pub overlap: Vec<f64>,
    /// The mean time to train, settings' choice included.
    pub training_seconds: f64,
    /// The mean time to turn one query row into its weights.
    pub encoding_seconds: f64,
}

impl Cell {
    /// The means over the runs.
    pub fn mean(&self) -> Measures {
        Measures::mean(&self.runs)
    }

    /// The sample standard deviation of mAP over the runs, or zero for one run.
    pub fn spread(&self) -> f64 {
        let mean = self.mean().map;
        let squares: f64 = self.runs.iter().map(|run| (run.map - mean).powi(2)).sum();
        (squares / (self.runs.len() - 1).max(1) as f64).sqrt()
    }

    /// Such as `text→image`.
    pub fn direction(&self) -> String {
        format!("{}→{}", self.from, self.to)
    }
}

/// How the first run's training went.
#[derive(Clone, Debug)]
pub struct Convergence {
    /// What was trained.
    pub subject: Subject,
    /// The objective after each iteration.
    pub objective: Vec<f64>,
    /// The settings that it used.
    pub settings: Vec<(String, String)>,
}

/// All that an evaluation found.
#[derive(Clone, Debug, Default)]
pub struct Results {
    /// How the rows were divided.
    pub protocol: Protocol,
    /// The depth of mAP, if it is not the whole ranking.
    pub top: Option<usize>,
    /// Whether shared labels made an item relevant. If not, only a query's own partner was.
    pub by_labels: bool,
    /// The rows that trained, were searched and were queries in the first run.
    pub sizes: [usize; 3],
    /// The references, then each method.
    pub cells: Vec<Cell>,
    /// For the methods that have an objective.
    pub convergence: Vec<Convergence>,
    /// What was left out, and the like.
    pub notes: Vec<String>,
}

/// Each value once, in the order of first appearance.
pub(crate) fn distinct<T: PartialEq>(values: impl Iterator<Item = T>) -> Vec<T> {
    values.fold(Vec::new(), |mut seen, value| {
        if !seen.contains(&value) {
            seen.push(value);
        }
        seen
    })
}

impl Results {
    /// `mAP` or `mAP@N`.
    pub fn metric(&self) -> String {
        self.top.map_or("mAP".into(), |top| format!("mAP@{top}"))
    }

    /// One sentence on how the figures were measured.
    pub fn summary(&self) -> String {
        let [training, database, queries] = self.sizes;
        let runs = match self.cells.first().map_or(0, |cell| cell.runs.len()) {
            1 => "one run".into(),
            runs => format!("mean ± standard deviation of {runs} runs"),
        };
        let (metric, protocol) = (self.metric(), self.protocol.name());
        format!(
            "{metric}, {protocol} protocol, {runs}: {training} training rows, {database} searched, {queries} queries."
        )
    }

    /// The cells as text, header first, with a row for each subject and direction.
    pub fn table(&self) -> Vec<Vec<String>> {
        let mut header = vec![
            "search", "method", "bits", "Hamming", "weighted", "float", "training", "encoding",
        ];
        if !self.by_labels {
            header.push("recall@1/5/10, weighted or float");
        }
        let mut table = vec![header.into_iter().map(String::from).collect()];
        for direction in distinct(self.cells.iter().map(Cell::direction)) {
            let cells: Vec<&Cell> =
                self.cells.iter().filter(|cell| cell.direction() == direction).collect();
            for cells in cells.chunk_by(|a, b| a.subject == b.subject) {
                let figure = |scoring| match cells.iter().find(|cell| cell.scoring == scoring) {
                    Some(cell) if cell.runs.len() > 1 => {
                        format!("{:.3} ± {:.3}", cell.mean().map, cell.spread())
                    }
                    Some(cell) => format!("{:.3}", cell.mean().map),
                    None => String::new(),
                };
                let last = cells[cells.len() - 1];
                let mut row =
                    vec![direction.clone(), last.subject.label(), last.subject.bits.to_string()];
                row.extend([Scoring::Hamming, Scoring::Weighted, Scoring::Float].map(figure));
                row.extend(match cells[0].scoring {
                    Scoring::Float => Default::default(),
                    _ => [
                        format!("{:.2} s", last.training_seconds),
                        format!("{:.1} µs", last.encoding_seconds * 1e6),
                    ],
                });
                row.extend(
                    (!self.by_labels)
                        .then(|| last.mean().recall.map(|value| format!("{value:.3}")).join(" / ")),
                );
                table.push(row);
            }
        }
        let columns = (0..table[0].len())
            .filter(|&column| table[1..].iter().any(|row| !row[column].is_empty()));
        let columns: Vec<usize> = columns.collect();
        table
            .iter()
            .map(|row| columns.iter().map(|&column| row[column].clone()).collect())
            .collect()
    }
}
