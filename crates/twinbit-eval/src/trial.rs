//! One run: one split, on which each subject is trained and measured.

use std::collections::HashSet;
use std::time::Instant;

use crate::overlap;
use twinbit_core::vector::normalize;
use twinbit_core::{Dataset, Labels, Matrix, Progress, RowSource, Subset, split};
use twinbit_hash::{Method, Training};
use twinbit_index::Codes;

use crate::measure::Database;
use crate::protocol::Split;
use crate::{Cell, Convergence, Error, Measures, Protocol, Scoring, Subject};

/// Rows are read and encoded this many at a time.
const CHUNK: usize = 8192;

/// The sweep over the share of the training rows.
pub(crate) const SHARE: &str = "share";

pub(crate) fn parse_share(value: &str) -> Result<f64, Error> {
    let share = value.trim().parse().ok().filter(|&share| share > 0.0 && share <= 1.0);
    share.ok_or_else(|| Error::Setup(format!("share must be above 0 and at most 1, not {value:?}")))
}

pub(crate) struct Trial<'a> {
    pub data: &'a Dataset,
    /// An item is relevant to a query if they share one of these.
    pub relevance: &'a Labels,
    pub protocol: Protocol,
    pub split: Split,
    pub top: Option<usize>,
    pub seed: u64,
}

impl Trial<'_> {
    /// A random order and, where all views are equally wide, the cosine of the rows themselves.
    pub fn references(&self) -> Result<Vec<Cell>, Error> {
        let width = self.data.views[0].rows.width();
        let share_a_space = self.data.views.iter().all(|view| view.rows.width() == width)
            && (self.data.views.len() > 1 || !self.searches_training_rows());
        let mut cells = Vec::new();
        for (from, to) in self.directions() {
            let (queries, rows) =
                (self.items(from, &self.split.queries), self.items(to, &self.split.database));
            let mut add = |method, bits, asking: Matrix, searched: Matrix| {
                let database = Database::new(searched.rows(), &rows, self.relevance);
                let subject = Subject { method, settings: Vec::new(), bits };
                cells.push(self.cell(
                    subject,
                    (from, to),
                    Scoring::Float,
                    self.measure(&database, &asking, &queries),
                ));
            };
            add("chance", 0, Matrix::zeros(queries.len(), 1), Matrix::zeros(rows.len(), 1));
            if share_a_space {
                let unit = |mut rows: Matrix| {
                    rows.iter_mut().for_each(normalize);
                    Ok(rows)
                };
                add(
                    "float",
                    32 * width,
                    self.map_rows(from, &queries, width, unit)?,
                    self.map_rows(to, &rows, width, unit)?,
                );
            }
        }
        Ok(cells)
    }

    /// Trains `method`, and measures it in every direction with both scorings.
    pub fn evaluate(
        &self,
        method: &Method,
        subject: &Subject,
        steps: &dyn Progress,
    ) -> Result<(Vec<Cell>, Convergence), Error> {
        let mut indices = self.split.training.clone();
        if let Some((_, share)) = subject.settings.iter().find(|(name, _)| name == SHARE) {
            let size = (parse_share(share)? * indices.len() as f64).ceil() as usize;
            [indices] = split::deal(
                &indices,
                self.data.groups.as_deref(),
                [size],
                &mut fastrand::Rng::with_seed(self.seed),
            );
        }
        let indices = &indices[..];
        let subsets: Vec<_> =
            self.data.views.iter().map(|view| Subset { source: &*view.rows, indices }).collect();
        let views: Vec<&dyn RowSource> = subsets.iter().map(|subset| subset as _).collect();
        let labels = self.data.labels.as_ref().map(|labels| labels.select(indices));
        let groups: Option<Vec<u32>> = self
            .data
            .groups
            .as_ref()
            .map(|groups| indices.iter().map(|&row| groups[row]).collect());
        let training =
            Training { views: &views, labels: labels.as_ref(), groups: groups.as_deref() };
        let start = Instant::now();
        let fit = method.fit(subject.bits, self.seed, training, steps)?;
        let training_seconds = start.elapsed().as_secs_f64();

        let mut cells = Vec::new();
        for (from, to) in self.directions() {
            let (queries, rows) =
                (self.items(from, &self.split.queries), self.items(to, &self.split.database));
            let searched = match fit
                .codes
                .as_ref()
                .filter(|_| self.searches_training_rows() && indices == self.split.training)
            {
                Some(learned) => {
                    signs(learned, rows.iter().flat_map(|row| indices.binary_search(row)))
                }
                None => self.map_rows(to, &rows, subject.bits, |rows| {
                    Ok(signs(&fit.model.encode(to, rows.rows())?, 0..rows.len()))
                })?,
            };
            let database = Database::new(searched.rows(), &rows, self.relevance);
            let start = Instant::now();
            let weights = self.map_rows(from, &queries, subject.bits, |rows| {
                Ok(fit.model.probe(from, to, rows.rows())?)
            })?;
            let encoding_seconds = start.elapsed().as_secs_f64() / queries.len() as f64;
            let packed = Codes::from_signs(weights.rows()).map_err(twinbit_hash::Error::from)?;
            for (scoring, asking) in
                [(Scoring::Hamming, signs(&packed, 0..packed.len())), (Scoring::Weighted, weights)]
            {
                let cell = self.cell(
                    subject.clone(),
                    (from, to),
                    scoring,
                    self.measure(&database, &asking, &queries),
                );
                let overlap = match &self.data.texts {
                    Some(texts) if scoring == Scoring::Hamming => overlap::histogram(
                        texts,
                        self.relevance,
                        (&packed, &queries),
                        (searched.rows(), &rows),
                    )?,
                    _ => Vec::new(),
                };
                cells.push(Cell { training_seconds, encoding_seconds, overlap, ..cell });
            }
            // What the translation achieves before any hashing.
            if matches!(method, Method::Scmh(_)) {
                let width = fit
                    .model
                    .refine(to, to, Matrix::zeros(0, fit.model.widths()[to]).rows())?
                    .width();
                let refine = |view, rows: &[usize]| {
                    self.map_rows(view, rows, width, |rows| {
                        Ok(fit.model.refine(view, to, rows.rows())?)
                    })
                };
                let database = Database::new(refine(to, &rows)?.rows(), &rows, self.relevance);
                let cell = self.cell(
                    subject.clone(),
                    (from, to),
                    Scoring::Float,
                    self.measure(&database, &refine(from, &queries)?, &queries),
                );
                cells.push(Cell { training_seconds, encoding_seconds, ..cell });
            }
        }
        Ok((
            cells,
            Convergence {
                subject: subject.clone(),
                objective: fit.objective,
                settings: fit.settings,
            },
        ))
    }

    fn searches_training_rows(&self) -> bool {
        self.protocol == Protocol::Paper && self.data.labels.is_some()
    }

    /// Every pair of different views, or a single view with itself.
    fn directions(&self) -> impl Iterator<Item = (usize, usize)> {
        let views = self.data.views.len();
        (0..views)
            .flat_map(move |from| (0..views).map(move |to| (from, to)))
            .filter(move |(from, to)| from != to || views == 1)
    }

    /// `rows` with each item of `view` once: an image with five captions is still one image.
    fn items(&self, view: usize, rows: &[usize]) -> Vec<usize> {
        let mut seen = HashSet::new();
        let groups = self.data.groups.as_ref().filter(|_| view == 0);
        rows.iter()
            .copied()
            .filter(|&row| groups.is_none_or(|groups| seen.insert(groups[row])))
            .collect()
    }

    fn map_rows(
        &self,
        view: usize,
        rows: &[usize],
        width: usize,
        map: impl Fn(Matrix) -> Result<Matrix, Error>,
    ) -> Result<Matrix, Error> {
        let mut mapped = Matrix::with_capacity(rows.len(), width);
        for indices in rows.chunks(CHUNK) {
            let chunk = self.data.views[view].rows.gather(indices)?;
            if let Some(row) = chunk.rows().first_non_finite() {
                return Err(twinbit_hash::Error::NotFinite { view, row: indices[row] }.into());
            }
            mapped.push(map(chunk)?.values());
        }
        Ok(mapped)
    }

    fn measure(&self, database: &Database, asking: &Matrix, queries: &[usize]) -> Measures {
        database.measure(asking.rows(), queries, self.relevance, self.top, self.seed)
    }

    fn cell(
        &self,
        subject: Subject,
        (from, to): (usize, usize),
        scoring: Scoring,
        measures: Measures,
    ) -> Cell {
        let name = |view: usize| self.data.views[view].name.clone();
        let to =
            if from == to && self.searches_training_rows() { "codes".into() } else { name(to) };
        Cell {
            subject,
            from: name(from),
            to,
            scoring,
            runs: vec![measures],
            overlap: Vec::new(),
            training_seconds: 0.0,
            encoding_seconds: 0.0,
        }
    }
}

fn signs(codes: &Codes, rows: impl Iterator<Item = usize>) -> Matrix {
    let mut signs = Matrix::with_capacity(0, codes.bits());
    signs.push(&rows.flat_map(|row| codes.signs(row)).collect::<Vec<_>>());
    signs
}
