//! Stochastic gradient descent, on one thread so that a seed fixes the result.

use fastrand::Rng;
use twinbit_core::Matrix;
use twinbit_core::vector::{add_scaled, dot};

use super::corpus::Corpus;
use super::{Architecture, Settings};

/// The most neighbours on either side of a word.
const WINDOW: usize = 5;
/// Random words to tell from each true one.
const NEGATIVES: usize = 5;

pub(super) struct Trainer<'a> {
    corpus: &'a Corpus,
    settings: &'a Settings,
    rng: Rng,
    /// The vectors of words that predict: the result.
    inputs: Matrix,
    /// The vectors of words that are predicted.
    outputs: Matrix,
    /// Word numbers, repeated in proportion to their chance as a negative example.
    noise: Vec<u32>,
    /// The change to the input that the last prediction asks for.
    correction: Vec<f32>,
    mean_input: Vec<f32>,
}

impl<'a> Trainer<'a> {
    pub fn new(corpus: &'a Corpus, settings: &'a Settings, mut rng: Rng) -> Self {
        let (words, width) = (corpus.words.len(), settings.width);
        // Part of the random start survives training. Among few words a large start keeps those
        // that always occur together apart; among many it would drown the rare ones.
        let start_length = (60.0 / words.max(1) as f32).clamp(0.05, 1.5);
        let range = start_length * (12.0 / width as f32).sqrt();
        Self {
            corpus,
            settings,
            inputs: Matrix::from_fn(words, width, |_, _| (rng.f32() - 0.5) * range),
            outputs: Matrix::zeros(words, width),
            noise: noise_table(&corpus.counts),
            correction: vec![0.0; width],
            mean_input: vec![0.0; width],
            rng,
        }
    }

    pub fn train(mut self, architecture: Architecture) -> Matrix {
        let first_rate = match architecture {
            Architecture::SkipGram => 0.025,
            Architecture::Cbow => 0.05,
        };
        let (corpus, epochs) = (self.corpus, self.settings.epochs);
        let chances = self.chances_to_keep();
        let total = corpus.length() * epochs;
        let (mut seen, mut kept, mut neighbours) = (0, Vec::new(), Vec::new());
        for text in (0..epochs).flat_map(|_| &corpus.texts) {
            kept.clear();
            twinbit_core::interrupt::checkpoint();
            let words = text.iter().map(|&word| word as usize);
            kept.extend(words.filter(|&word| self.rng.f32() < chances[word]));
            for (position, &word) in kept.iter().enumerate() {
                let rate = first_rate * (1.0 - (seen + position) as f32 / total as f32);
                // A random reach weighs near words more.
                let reach = self.rng.u32(1..=WINDOW as u32) as usize;
                neighbours.clear();
                neighbours.extend(&kept[position.saturating_sub(reach)..position]);
                neighbours.extend(kept[position + 1..].iter().take(reach));
                match architecture {
                    Architecture::SkipGram => {
                        neighbours.iter().for_each(|&other| self.predict(&[word], other, rate));
                    }
                    Architecture::Cbow if neighbours.is_empty() => {}
                    Architecture::Cbow => self.predict(&neighbours, word, rate),
                }
            }
            seen += text.len();
        }
        self.inputs
    }

    /// For each word, the chance that an occurrence is trained on; above one for most.
    fn chances_to_keep(&self) -> Vec<f32> {
        let frequent = self.settings.frequent_share * self.corpus.length() as f32;
        self.corpus.counts.iter().map(|&count| (frequent / count as f32).sqrt()).collect()
    }

    /// One step towards telling `target` from random words, given the mean of `clues`.
    fn predict(&mut self, clues: &[usize], target: usize, rate: f32) {
        self.mean_input.fill(0.0);
        for &clue in clues {
            add_scaled(&mut self.mean_input, 1.0 / clues.len() as f32, self.inputs.row(clue));
        }
        self.correction.fill(0.0);
        self.fit_output(target, 1.0, rate);
        for _ in 0..NEGATIVES {
            let negative = self.noise[self.rng.u32(..self.noise.len() as u32) as usize] as usize;
            if negative != target {
                self.fit_output(negative, 0.0, rate);
            }
        }
        for &clue in clues {
            add_scaled(self.inputs.row_mut(clue), 1.0, &self.correction);
        }
    }

    /// One step of logistic regression towards `label`.
    fn fit_output(&mut self, word: usize, label: f32, rate: f32) {
        let output = self.outputs.row_mut(word);
        let chance = 1.0 / (1.0 + (-dot(&self.mean_input, output).clamp(-20.0, 20.0)).exp());
        let step = rate * (label - chance);
        add_scaled(&mut self.correction, step, output);
        add_scaled(output, step, &self.mean_input);
    }
}

/// Each word about `count ^ 0.75` times, as the paper recommends.
fn noise_table(counts: &[usize]) -> Vec<u32> {
    let repeats = |count: usize| (count as f64).powf(0.75).round() as usize;
    (0..).zip(counts).flat_map(|(word, &count)| std::iter::repeat_n(word, repeats(count))).collect()
}
