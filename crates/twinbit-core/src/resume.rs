//! Lets work that was killed go on from its last finished step.
//!
//! Long work hands each step's result to its [`Progress`], and asks there first. Whoever stores the
//! results must give them back only to the same work on the same inputs.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Progress;

/// The result of `step`: the one that an earlier run kept, or else that of `work`.
pub fn step<T: Serialize + DeserializeOwned, E>(
    progress: &dyn Progress,
    step: &str,
    work: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    match recall(progress, step) {
        Some(result) => Ok(result),
        None => work().inspect(|result| keep(progress, step, result)),
    }
}

/// As [`step`], for work that draws from `rng`, which ends in the same state either way.
pub fn random_step<T: Serialize + DeserializeOwned, E>(
    progress: &dyn Progress,
    name: &str,
    rng: &mut fastrand::Rng,
    work: impl FnOnce(&mut fastrand::Rng) -> Result<T, E>,
) -> Result<T, E> {
    let (result, state) = step(progress, name, || Ok((work(rng)?, rng.get_seed())))?;
    rng.seed(state);
    Ok(result)
}

/// What was last kept for `step`.
pub fn recall<T: DeserializeOwned>(progress: &dyn Progress, step: &str) -> Option<T> {
    rmp_serde::from_slice(&progress.recall(step)?).ok()
}

/// Offers `state` for keeping, in place of any earlier one of `step`.
pub fn keep(progress: &dyn Progress, step: &str, state: &impl Serialize) {
    progress.keep(step, &|| rmp_serde::to_vec_named(state).expect("plain data always serialises"));
}

/// A part of some work, with steps of its own. It shows no tasks.
pub struct Part<'a> {
    /// The whole work's.
    pub progress: &'a dyn Progress,
    /// What tells it from the other parts.
    pub name: String,
}

impl Progress for Part<'_> {
    fn recall(&self, step: &str) -> Option<Vec<u8>> {
        self.progress.recall(&format!("{}/{step}", self.name))
    }

    fn keep(&self, step: &str, result: &dyn Fn() -> Vec<u8>) {
        self.progress.keep(&format!("{}/{step}", self.name), result);
    }
}
