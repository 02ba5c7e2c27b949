//! word2vec with negative sampling (Mikolov et al., 2013), with settings chosen from the corpus.

mod corpus;
mod trainer;

use fastrand::Rng;
use twinbit_core::Matrix;
use twinbit_core::vector::{add_scaled, normalize};

use crate::LearnedWords;
use corpus::Corpus;
use trainer::Trainer;

/// What word2vec predicts from what.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Architecture {
    /// Each neighbour from a word. Slower, and better for rare words.
    #[default]
    SkipGram,
    /// A word from the mean of its neighbours (continuous bag of words).
    Cbow,
}

/// Learns unit vectors for the lower-cased words of `texts`. A seed always gives the same result.
///
/// Of a corpus of more than four million words a random sample of texts is used, which bounds
/// the time. Rare words are left out only when there are thousands of different words.
pub fn learn(texts: &[&str], architecture: Architecture, seed: u64) -> LearnedWords {
    let mut rng = Rng::with_seed(seed);
    let corpus = Corpus::sample(texts, &mut rng);
    let settings = Settings::for_corpus(&corpus);
    let mut vectors = Trainer::new(&corpus, &settings, rng).train(architecture);
    spread_out(&mut vectors);
    LearnedWords::new(corpus.words, vectors)
}

struct Settings {
    width: usize,
    epochs: usize,
    /// Words with well over this share of the corpus are skipped some of the time.
    frequent_share: f32,
}

impl Settings {
    fn for_corpus(corpus: &Corpus) -> Self {
        /// Passes are repeated until about this many words have been seen.
        const WORDS_TO_SEE: usize = 4_000_000;
        let vocabulary = corpus.words.len();
        Self {
            width: if vocabulary < 10_000 { 64 } else { 96 },
            epochs: (WORDS_TO_SEE / corpus.length().max(1)).clamp(2, 20),
            // Among a few dozen tags, every word would be frequent by the usual 0.001.
            frequent_share: (3.0 / vocabulary.max(1) as f32).max(0.001),
        }
    }
}

/// Removes the direction that negative sampling gives all words, and scales them to unit length.
fn spread_out(vectors: &mut Matrix) {
    /// With fewer words, the mean is mostly the words themselves.
    const FEWEST_TO_CENTRE: usize = 8;
    vectors.iter_mut().for_each(normalize);
    if vectors.len() < FEWEST_TO_CENTRE {
        return;
    }
    let mut mean = vec![0.0; vectors.width()];
    let share = 1.0 / vectors.len() as f32;
    vectors.rows().iter().for_each(|vector| add_scaled(&mut mean, share, vector));
    for vector in vectors.iter_mut() {
        add_scaled(vector, -1.0, &mean);
        normalize(vector);
    }
}
