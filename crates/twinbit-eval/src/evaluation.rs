//! The whole experiment: methods × settings × code lengths × runs.

use twinbit_core::{Dataset, Labels, Progress, Task, Unit, resume};
use twinbit_hash::{DEFAULT_SEED, Method};

use crate::results::distinct;
use crate::trial::{SHARE, Trial, parse_share};
use crate::{Error, Protocol, Results, Subject};

/// A setting, and the values to try for it.
#[derive(Clone, Debug)]
pub struct Sweep {
    /// A name that [`Method::set`] takes, or `share` for the share of the training rows to use.
    pub name: String,
    /// Its values.
    pub values: Vec<String>,
}

/// What to measure.
#[derive(Clone, Debug)]
pub struct Evaluation {
    /// The methods.
    pub methods: Vec<Method>,
    /// The code lengths.
    pub bits: Vec<usize>,
    /// How the rows are divided.
    pub protocol: Protocol,
    /// Takes mAP over the first N results only.
    pub top: Option<usize>,
    /// The number of random queries, unless the paper protocol finds a split in the data.
    pub queries: Option<usize>,
    /// How often everything is repeated, each time with the next seed.
    pub runs: usize,
    /// The first run's seed.
    pub seed: u64,
    /// Each method that has these settings is run with every combination of their values.
    pub sweeps: Vec<Sweep>,
}

impl Evaluation {
    /// One held-out run.
    pub fn new(methods: Vec<Method>, bits: Vec<usize>) -> Self {
        let protocol = Protocol::default();
        Self {
            methods,
            bits,
            protocol,
            top: None,
            queries: None,
            runs: 1,
            seed: DEFAULT_SEED,
            sweeps: Vec::new(),
        }
    }

    /// Refuses settings that no data could make work.
    pub fn check(&self) -> Result<(), Error> {
        self.subjects().map(drop)
    }

    /// Runs it. All methods see the same splits.
    pub fn run(&self, data: &Dataset, progress: &dyn Progress) -> Result<Results, Error> {
        self.run_with(data, |_, _| Ok::<_, Error>(None), progress)
    }

    /// As [`run`](Self::run), for features that are themselves learned. In each run, `embed` gets
    /// the training rows and the seed, and may return the same rows with new features.
    pub fn run_with<E: From<Error>>(
        &self,
        data: &Dataset,
        embed: impl Fn(&[usize], u64) -> Result<Option<Dataset>, E>,
        progress: &dyn Progress,
    ) -> Result<Results, E> {
        let subjects = self.subjects()?;
        let count = row_count(data)?;
        let relevance = data.labels.clone().unwrap_or_else(|| {
            let group = |row: usize| data.groups.as_ref().map_or(row as u32, |groups| groups[row]);
            Labels::from_rows((0..count).map(|row| [group(row).to_string()]))
        });
        let rows = relevance.labelled_rows();

        let mut results = Results {
            protocol: self.protocol,
            top: self.top,
            by_labels: data.labels.is_some(),
            ..Results::default()
        };

        if rows.len() < count {
            results
                .notes
                .push(format!("rows without a label are left out: {}", count - rows.len()));
        }
        if self.protocol == Protocol::Paper && data.first_query.is_some() && self.queries.is_some()
        {
            results
                .notes
                .push("the source has its own queries, so the number of queries is ignored".into());
        }
        let task = Task::begin(progress, "Evaluating", self.runs * subjects.len(), Unit::Steps);
        for run in 0..self.runs {
            let seed = self.seed.wrapping_add(run as u64);
            let split = self.protocol.split(data, &rows, self.queries, seed)?;
            let embedded = embed(&split.training, seed)?;
            let data = embedded.as_ref().unwrap_or(data);
            results.notes = distinct(results.notes.iter().chain(&data.notes).cloned());
            let trial = Trial {
                data,
                relevance: &relevance,
                protocol: self.protocol,
                split,
                top: self.top,
                seed,
            };
            let mut cells = trial.references()?;
            for (number, (method, subject)) in subjects.iter().enumerate() {
                let steps = resume::Part { progress, name: format!("run {run}, fit {number}") };
                let (measured, convergence) = trial.evaluate(method, subject, &steps)?;
                cells.extend(measured);
                results
                    .convergence
                    .extend((run == 0 && !convergence.objective.is_empty()).then_some(convergence));
                task.advance(1);
            }
            if run == 0 {
                results.sizes =
                    [&trial.split.training, &trial.split.database, &trial.split.queries]
                        .map(Vec::len);
                results.cells = cells;
                continue;
            }
            for (total, cell) in results.cells.iter_mut().zip(cells) {
                total.runs.extend(cell.runs);
                total
                    .overlap
                    .iter_mut()
                    .zip(cell.overlap)
                    .for_each(|(mean, hits)| *mean += (hits - *mean) / (run + 1) as f64);
                total.training_seconds +=
                    (cell.training_seconds - total.training_seconds) / (run + 1) as f64;
                total.encoding_seconds +=
                    (cell.encoding_seconds - total.encoding_seconds) / (run + 1) as f64;
            }
        }
        Ok(results)
    }

    fn subjects(&self) -> Result<Vec<(Method, Subject)>, Error> {
        if self.runs == 0 || self.top == Some(0) || self.methods.is_empty() || self.bits.is_empty()
        {
            return Err(Error::Setup(
                "an evaluation needs a method, a code length, a run and a depth above 0".into(),
            ));
        }
        for &bits in &self.bits {
            twinbit_index::Codes::new(Vec::new(), bits).map_err(twinbit_hash::Error::from)?;
        }
        let mut variants: Vec<_> =
            self.methods.iter().map(|method| (method.clone(), Vec::new())).collect();
        for Sweep { name, values } in &self.sweeps {
            let methods: Vec<Method> = variants.iter().map(|(method, _)| method.clone()).collect();
            let takers = if name == SHARE {
                (0..methods.len()).collect()
            } else {
                Method::takers(&methods, name)?
            };
            for (position, (method, settings)) in
                std::mem::take(&mut variants).into_iter().enumerate()
            {
                if !takers.contains(&position) {
                    variants.push((method, settings));
                    continue;
                }
                for value in distinct(values.iter()) {
                    let mut variant = method.clone();
                    if name == SHARE {
                        parse_share(value)?;
                    } else {
                        variant.set(name, value)?;
                    }
                    variants.push((
                        variant,
                        [&settings[..], &[(name.clone(), value.clone())]].concat(),
                    ));
                }
            }
        }
        let with_bits = |(method, settings): (Method, Vec<_>)| {
            let subject = move |&bits| {
                (
                    method.clone(),
                    Subject { method: method.name(), settings: settings.clone(), bits },
                )
            };
            distinct(self.bits.iter()).into_iter().map(subject)
        };
        Ok(variants.into_iter().flat_map(with_bits).collect())
    }
}

fn row_count(data: &Dataset) -> Result<usize, Error> {
    let mut counts: Vec<usize> = data.views.iter().map(|view| view.rows.count()).collect();
    if counts.len() < if data.labels.is_some() { 1 } else { 2 } {
        return Err(Error::Setup(
            "an evaluation needs labels or a second view to tell right from wrong".into(),
        ));
    }
    counts.extend(data.labels.iter().map(Labels::len).chain(data.groups.iter().map(Vec::len)));
    match distinct(counts.iter().copied())[..] {
        [count] => Ok(count),
        _ => Err(Error::Setup(format!(
            "views and labels must have equally many rows, not {counts:?}"
        ))),
    }
}
