//! Learning the labels that the user entered, from a handful of examples and no counter-examples.

mod lesson;

use twinbit_core::vector::{cosine, is_zero};
use twinbit_core::{Matrix, Progress, Rows};
use twinbit_hash::{DEFAULT_SEED, Hasher};

use self::lesson::Lesson;
use crate::item::ItemId;
use crate::store::{Store, WriterLock};
use crate::{Collection, Error, Result, View, code_set};

/// The name of the code set that [`Collection::teach`] makes.
pub const TAUGHT_SET: &str = "taught";
/// The most examples of a label, and the most unlabelled images, that are read.
const SAMPLE: usize = 1200;

/// How well one label was learned.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TaughtLabel {
    /// The label.
    pub label: String,
    /// The images that it was learned from.
    pub examples: usize,
    /// The gain, which takes two examples to measure.
    pub gain: Option<LabelGain>,
}

/// The average precision of a search by the label's name, among images that training did not see.
/// Unlabelled images count as misses even if they fit, so both figures err on the low side.
#[derive(Clone, Copy, Debug)]
pub struct LabelGain {
    /// By the stored vectors, or by chance if texts and images share no space.
    pub before: f64,
    /// By the learned codes.
    pub after: f64,
}

impl Collection {
    /// Learns the [entered labels](Self::add_label) with DJSAH as the code set [`TAUGHT_SET`], in
    /// which a label's name finds its images. One label is enough, since unlabelled images serve as
    /// weak counter-examples.
    pub fn teach(&self, progress: &dyn Progress) -> Result<Vec<TaughtLabel>> {
        let store = self.open_store()?;
        let _lock = WriterLock::take(&self.store)?;
        let settings = store.settings()?;
        let (names, images, labels) = store.read(|| read_examples(&store))?;
        let texts: Vec<&str> = names.iter().map(String::as_str).collect();
        let texts = self.embedder(Some(&store), &settings, progress)?.texts(&texts)?.vectors;
        if texts.rows().iter().any(is_zero) {
            return Err(Error::Featureless("a label has no word that it knows"));
        }
        let lesson = Lesson { images, labels, names: texts };
        let mut model = lesson.learn(progress)?;
        let gains = held_out_gains(&lesson, !settings.is_classic(), progress)?;
        model.drop_training_state();
        code_set::install(&store, TAUGHT_SET, &*model, progress)?;
        store.delete_stale_files()?;
        let report = |(class, (label, gain))| TaughtLabel {
            label,
            examples: lesson.labels.iter().filter(|set| set.contains(&class)).count(),
            gain,
        };
        Ok(names.into_iter().zip(gains).enumerate().map(report).collect())
    }
}

/// The labels' names, the vectors of labelled and unlabelled images, and each image's labels.
fn read_examples(store: &Store) -> Result<(Vec<String>, Matrix, Vec<Vec<usize>>)> {
    if store.has_bare_codes()? {
        return Err(Error::NeedsVectors("training"));
    }
    let shown = store.shown_ids(View::Image)?;
    let (mut names, mut members) = (Vec::new(), Vec::new());
    for name in store.entered_label_names()? {
        let ids = store.members(crate::store::Group::Label(&name))? & &shown;
        if !ids.is_empty() {
            names.push(name);
            members.push(ids);
        }
    }
    let [width, _] = store.widths()?.filter(|_| !names.is_empty()).ok_or(Error::NothingTaught)?;
    let unlabelled = members.iter().fold(shown, |rest, ids| rest - ids);
    let mut rng = fastrand::Rng::with_seed(DEFAULT_SEED);
    let sample = |ids| rng.choose_multiple(ids, SAMPLE);
    let mut ids: Vec<ItemId> = members.iter().chain([&unlabelled]).flat_map(sample).collect();
    ids.sort_unstable();
    ids.dedup();
    // Neighbours in the order of indexing are often near copies, and must not decide the halves.
    rng.shuffle(&mut ids);
    let (ids, images) = store.vectors(&ids, width)?;
    let classes = |&id| (0..names.len()).filter(|&class| members[class].contains(id)).collect();
    let labels = ids.iter().map(classes).collect();
    Ok((names, images, labels))
}

/// Trains on each half of the lesson, and searches the other.
fn held_out_gains(
    lesson: &Lesson,
    shares_space: bool,
    progress: &dyn Progress,
) -> Result<Vec<Option<LabelGain>>> {
    let halves = lesson.halves();
    let mut gains = vec![Vec::new(); lesson.names.len()];
    for (seen, unseen) in [(&halves[0], &halves[1]), (&halves[1], &halves[0])] {
        let model = match seen.learn(progress) {
            Err(Error::NothingToTellApart) => continue,
            model => model?,
        };
        for (class, gains) in gains.iter_mut().enumerate() {
            if seen.has(class) && unseen.has(class) {
                gains.push(gain(&*model, unseen, class, shares_space)?);
            }
        }
    }
    let mean = |gains: Vec<LabelGain>| {
        let mean =
            |of: fn(&LabelGain) -> f64| gains.iter().map(of).sum::<f64>() / gains.len() as f64;
        (!gains.is_empty())
            .then(|| LabelGain { before: mean(|gain| gain.before), after: mean(|gain| gain.after) })
    };
    Ok(gains.into_iter().map(mean).collect())
}

fn gain(
    model: &dyn Hasher,
    unseen: &Lesson,
    class: usize,
    shares_space: bool,
) -> Result<LabelGain> {
    let (image, text) = (View::Image.number(), View::Text.number());
    let fits: Vec<bool> = unseen.labels.iter().map(|set| set.contains(&class)).collect();
    let name = unseen.names.row(class);
    let before = match shares_space {
        true => average_precision(name, &unseen.images, &fits),
        false => fits.iter().filter(|&&fits| fits).count() as f64 / fits.len() as f64,
    };
    let query = model.refine(text, image, Rows::single(name))?;
    let projected = model.refine(image, image, unseen.images.rows())?;
    Ok(LabelGain { before, after: average_precision(query.values(), &projected, &fits) })
}

fn average_precision(query: &[f32], rows: &Matrix, fits: &[bool]) -> f64 {
    let mut ranked: Vec<_> = rows.rows().iter().map(|row| cosine(row, query)).zip(fits).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let ranks = (1..).zip(ranked).filter(|(_, (_, fits))| **fits).map(|(rank, _)| rank);
    let precisions: Vec<f64> =
        (1..).zip(ranks).map(|(n, rank)| f64::from(n) / f64::from(rank)).collect();
    precisions.iter().sum::<f64>() / precisions.len() as f64
}
