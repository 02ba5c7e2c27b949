//! Feeds changed copies of sound files to twinbit's parsers, none of which may panic, hang or take
//! more memory than its cap. A seed always gives the same inputs.

mod allocator;
mod mutate;
mod stored;
mod targets;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub use allocator::cap_memory;
use fastrand::Rng;
pub use targets::{TARGETS, Target};

const MAX_CORPUS: usize = 500;
const MAX_INPUT_BYTES: usize = 16 << 10;

/// Fuzzes one target. An input with a new kind of outcome joins the corpus, which leads deeper into
/// the parser much as coverage would.
pub struct Fuzzer {
    target: &'static Target,
    input: PathBuf,
    rng: Rng,
    corpus: Vec<Vec<u8>>,
    /// How many of its first files are the sound ones.
    sound: usize,
    outcomes: HashSet<String>,
    /// How many inputs have been tried.
    pub tried: u64,
    /// How many of them were read without an error.
    pub accepted: u64,
}

impl Fuzzer {
    /// Each input is written into `folder` first, so the one that ended a run is still there.
    pub fn new(target: &'static Target, seed: u64, folder: &Path) -> Self {
        let input = folder.join(target.file_name);
        let corpus = (target.seeds)();
        for sound in &corpus {
            twinbit_testkit::write(&input, sound);
            (target.parse)(&input).unwrap_or_else(|cause| panic!("{}: {cause}", target.name));
        }
        let (rng, outcomes) = (Rng::with_seed(seed), HashSet::new());
        Self { target, input, rng, sound: corpus.len(), corpus, outcomes, tried: 0, accepted: 0 }
    }

    /// Tries one input.
    pub fn step(&mut self) {
        // Most of the corpus is refused early, so the sound files get half of the turns.
        let choice = if self.rng.bool() { self.sound } else { self.corpus.len() };
        let mut bytes = mutate::mutant(&self.corpus[..choice], &mut self.rng);
        bytes.truncate(MAX_INPUT_BYTES);
        stored::reseal(&mut bytes);
        // Writing over a file's contents makes some file systems flush it.
        std::fs::remove_file(&self.input)
            .and_then(|()| std::fs::write(&self.input, &bytes))
            .unwrap();
        let outcome = (self.target.parse)(&self.input);
        self.tried += 1;
        self.accepted += u64::from(outcome.is_ok());
        let is_worth_keeping = match outcome {
            Ok(()) => self.rng.u8(..) == 0,
            Err(cause) => self.corpus.len() < MAX_CORPUS && self.outcomes.insert(kind_of(&cause)),
        };
        if is_worth_keeping && self.corpus.len() < MAX_CORPUS {
            self.corpus.push(bytes);
        }
    }
}

/// A message without the numbers and quotations that it took from the input.
fn kind_of(cause: &str) -> String {
    let unquoted = cause.split(['`', '"']).step_by(2).flat_map(str::split_whitespace);
    let words = unquoted.filter(|word| word.chars().all(|c| c.is_ascii_lowercase()));
    words.take(9).collect()
}
