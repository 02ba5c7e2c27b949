//! Which rows train, which are searched, and which ask.

use twinbit_core::{Dataset, split};

use crate::Error;

const TRAINING_SHARE: f64 = 0.40;
const DATABASE_SHARE: f64 = 0.35;
const QUERY_SHARE: f64 = 0.25;

/// How the rows are divided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Protocol {
    /// 40% train, 35% are encoded and searched, and 25% are queries. This is what a user sees.
    #[default]
    HeldOut,
    /// The training rows are searched, by their learned codes if the method has such. That builds
    /// the labels into the database, so figures are higher. It is how most papers report.
    Paper,
}

pub(crate) struct Split {
    pub training: Vec<usize>,
    pub database: Vec<usize>,
    pub queries: Vec<usize>,
}

impl Protocol {
    /// `held-out` or `paper`.
    pub fn name(self) -> &'static str {
        ["held-out", "paper"][self as usize]
    }

    /// Divides `rows`, with `queries` of them as queries if that is given.
    pub(crate) fn split(
        self,
        data: &Dataset,
        rows: &[usize],
        queries: Option<usize>,
        seed: u64,
    ) -> Result<Split, Error> {
        let share = |share: f64, of: usize| (share * of as f64).round() as usize;
        let query_count = queries.unwrap_or(share(QUERY_SHARE, rows.len()));
        let rest = rows.len().saturating_sub(query_count);
        let deal = |training| {
            let sizes = [query_count, training, usize::MAX];
            split::deal(rows, data.groups.as_deref(), sizes, &mut fastrand::Rng::with_seed(seed))
        };
        let [queries, training, mut database] = match (self, data.first_query) {
            (Self::HeldOut, _) => {
                deal(share(TRAINING_SHARE / (TRAINING_SHARE + DATABASE_SHARE), rest))
            }
            (Self::Paper, None) => deal(usize::MAX),
            (Self::Paper, Some(first)) => {
                let (queries, training) = rows.iter().partition(|&&row| row >= first);
                [queries, training, Vec::new()]
            }
        };
        if data.labels.is_none() {
            // The only right answer is the query's own partner, so that must be searched too.
            database.extend(&queries);
        } else if self == Self::Paper {
            database.clone_from(&training);
        }
        if [&queries, &training, &database].iter().any(|part| part.is_empty()) {
            let count = rows.len();
            return Err(Error::Setup(format!(
                "{count} rows are too few to give {query_count} queries and rows to train on and to search"
            )));
        }
        Ok(Split { training, database, queries })
    }
}
