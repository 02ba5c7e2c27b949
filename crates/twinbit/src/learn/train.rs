//! Training, into a model file or into a code set of a collection.

use twinbit_core::{Dataset, Labels, Progress, RowSource, Subset, resume};
use twinbit_eval::{Evaluation, Scoring};
use twinbit_hash::model::ModelFile;
use twinbit_hash::{Fit, Method, Training};

use super::paired::ExtraTexts;
use super::source::digest_of;
use crate::store::{Journal, WriterLock};
use crate::{Collection, Error, Result, code_set};

/// The gain of a collection's new set is measured on a sample of about this many rows.
const GAIN_ROWS: usize = 20_000;

/// A method with all that it needs to be fitted.
#[derive(Clone, Debug)]
pub struct Trainer {
    /// The method and its settings.
    pub method: Method,
    /// The length of a code.
    pub bits: usize,
    /// The seed.
    pub seed: u64,
}

/// Held-out mAP in one direction.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Gain {
    /// The queries' view.
    pub from: String,
    /// The searched view.
    pub to: String,
    /// By the stored vectors, or by chance if the views share no space.
    pub before: f64,
    /// By the new codes.
    pub after: f64,
}

/// A model, and how it was made.
#[non_exhaustive]
pub struct Trained {
    /// The model.
    pub fit: Fit,
    /// Its views' names.
    pub views: Vec<String>,
    /// The rows that it was given.
    pub rows: usize,
    /// For a collection: what a model trained on 40% of up to 20,000 rows gains on the others.
    pub gains: Vec<Gain>,
    /// What was left out, and the like.
    pub notes: Vec<String>,
}

/// What to tell the user about rows without a label, if there are any.
pub fn note_on_unlabelled(labels: &Labels) -> Option<String> {
    let count = labels.len() - labels.labelled_rows().len();
    (count > 0)
        .then(|| format!("rows without a label, which supervised methods leave out: {count}"))
}

impl Trained {
    /// Calls `fit` with the rows of `data`, less its queries if it has a split of its own.
    fn by(
        data: &Dataset,
        fit: impl FnOnce(Training) -> Result<Fit, twinbit_hash::Error>,
    ) -> Result<Self> {
        let count = data.views.first().map_or(0, |view| view.rows.count());
        let indices: Vec<usize> = (0..data.first_query.unwrap_or(count)).collect();
        let subsets: Vec<_> = data
            .views
            .iter()
            .map(|view| Subset { source: &*view.rows, indices: &indices })
            .collect();
        let views: Vec<&dyn RowSource> = subsets.iter().map(|subset| subset as _).collect();
        let labels = data.labels.as_ref().map(|labels| labels.select(&indices));
        let groups = data.groups.as_ref().map(|groups| &groups[..indices.len()]);
        let fit = fit(Training { views: &views, labels: labels.as_ref(), groups })?;

        let mut notes = data.notes.clone();
        let queries = count - indices.len();
        notes.extend(
            (queries > 0).then(|| format!("the source's query rows are left out: {queries}")),
        );
        notes.extend(labels.as_ref().and_then(note_on_unlabelled));
        let views = data.views.iter().map(|view| view.name.clone()).collect();
        Ok(Self { fit, views, rows: indices.len(), gains: Vec::new(), notes })
    }

    /// Teaches a stored DJSAH model the rows of `data` too. The earlier rows are not needed.
    pub fn continued(earlier: ModelFile, data: &Dataset, progress: &dyn Progress) -> Result<Self> {
        if !data.views.iter().map(|view| &view.name).eq(&earlier.views) {
            return Err(Error::OtherViews(earlier.views));
        }
        Self::by(data, |training| Fit::continued(earlier.model, training, progress))
    }
}

impl Trainer {
    /// Fits a model to `data`.
    pub fn fit(&self, data: &Dataset, progress: &dyn Progress) -> Result<Trained> {
        Trained::by(data, |training| self.method.fit(self.bits, self.seed, training, progress))
    }

    fn gains(
        &self,
        data: &Dataset,
        progress: &dyn Progress,
    ) -> Result<Vec<Gain>, twinbit_eval::Error> {
        let evaluation = Evaluation {
            seed: self.seed,
            ..Evaluation::new(vec![self.method.clone()], vec![self.bits])
        };
        let cells = evaluation.run(data, progress)?.cells;
        // Views that share no space cannot search each other at all before training.
        let reference = if cells.iter().any(|cell| cell.subject.method == "float") {
            "float"
        } else {
            "chance"
        };
        let before = cells.iter().filter(|cell| cell.subject.method == reference);
        let after = cells.iter().filter(|cell| cell.scoring == Scoring::Weighted);
        let gain = |(before, after): (&twinbit_eval::Cell, &twinbit_eval::Cell)| Gain {
            from: after.from.clone(),
            to: after.to.clone(),
            before: before.mean().map,
            after: after.mean().map,
        };
        Ok(before.zip(after).map(gain).collect())
    }
}

impl Collection {
    /// Learns a code set from the images that have labels or captions, encodes every item with it,
    /// and stores it as `name`, in place of any earlier set of that name. Later items are encoded as
    /// they arrive.
    pub fn train(&self, name: &str, trainer: &Trainer, progress: &dyn Progress) -> Result<Trained> {
        if code_set::is_automatic(name) || name.trim().is_empty() {
            return Err(Error::SetName(name.into()));
        }
        let store = self.open_store()?;
        let _lock = WriterLock::take(&self.store)?;
        let journal = |data: &Dataset| {
            let work = (format!("{trainer:?}"), digest_of(data)?);
            Ok::<_, Error>(Journal::new(&store.folder, work, progress))
        };
        let data = self.dataset(&store, ExtraTexts::Labels, usize::MAX, progress)?;
        let mut trained = trainer.fit(&data, &journal(&data)?)?;
        drop(data);
        // Label names give the labels away, so the measurement uses them only where it must.
        let sample = self.dataset(&store, ExtraTexts::LabelsIfUncaptioned, GAIN_ROWS, progress)?;
        let journal = journal(&sample)?;
        match resume::step(&journal, "gains", || trainer.gains(&sample, &journal)) {
            Ok(gains) => trained.gains = gains,
            Err(error) => {
                trained.notes.push(format!("the gain cannot be measured on held-out rows: {error}"))
            }
        }
        // The collection keeps its rows, so it can always train afresh.
        trained.fit.model.drop_training_state();
        code_set::install(&store, name, &*trained.fit.model, progress)?;
        store.delete_stale_files()?;
        Ok(trained)
    }

    /// Deletes a code set that [`train`](Self::train) made.
    pub fn drop_code_set(&self, name: &str) -> Result<()> {
        if code_set::is_automatic(name) {
            return Err(Error::SetName(name.into()));
        }
        let store = self.open_store()?;
        let _lock = WriterLock::take(&self.store)?;
        code_set::require(&store, name)?;
        store.remove_code_set(name)?;
        store.delete_stale_files()
    }
}
