//! Learning word vectors from synthetic texts.

use twinbit_core::Matrix;
use twinbit_core::vector::cosine;
use twinbit_words::{Architecture, LearnedWords, WordVectors, learn};

const ARCHITECTURES: [Architecture; 2] = [Architecture::SkipGram, Architecture::Cbow];
const TOPICS: usize = 4;
const WORDS: usize = 40;

/// Word `n` belongs to topic `n % TOPICS`, and each text keeps to one topic.
fn learn_topics(architecture: Architecture, seed: u64) -> Matrix {
    let mut rng = fastrand::Rng::with_seed(7);
    let mut word = |topic| format!("Word{} ", rng.usize(..WORDS / TOPICS) * TOPICS + topic);
    let texts: Vec<String> = (0..600).map(|i| (0..6).map(|_| word(i % TOPICS)).collect()).collect();
    let learned = learn(&texts.iter().map(String::as_str).collect::<Vec<_>>(), architecture, seed);
    vectors(&learned, (0..WORDS).map(|word| format!("word{word}")))
}

fn vectors(learned: &LearnedWords, words: impl IntoIterator<Item: AsRef<str>>) -> Matrix {
    let mut vectors = Matrix::zeros(0, learned.width());
    words.into_iter().for_each(|word| assert!(learned.append(word.as_ref(), &mut vectors)));
    vectors
}

#[test]
fn words_of_one_topic_end_up_together() {
    for architecture in ARCHITECTURES {
        let vectors = learn_topics(architecture, 1);
        for word in 0..WORDS {
            let distance = |other: &usize| -cosine(vectors.row(word), vectors.row(*other));
            let mut nearest: Vec<usize> = (0..WORDS).collect();
            nearest.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
            let is_same_topic = |other: &usize| other % TOPICS == word % TOPICS;
            assert!(nearest[..WORDS / TOPICS].iter().all(is_same_topic), "{architecture:?}");
        }
    }
}

#[test]
fn the_seed_fixes_the_result() {
    let first = learn_topics(Architecture::Cbow, 1);
    assert_eq!(first, learn_topics(Architecture::Cbow, 1));
    assert_ne!(first, learn_topics(Architecture::Cbow, 2));
}

#[test]
fn words_without_neighbours_get_distinct_vectors() {
    for architecture in ARCHITECTURES {
        let vectors = vectors(&learn(&["Sea", "sky"], architecture, 1), ["SEA", "sky"]);
        assert!(cosine(vectors.row(0), vectors.row(1)).abs() < 0.5);
        assert!(vectors.rows().iter().all(|vector| cosine(vector, vector) > 0.99));
    }
}

#[test]
fn no_words_give_an_empty_vocabulary() {
    for texts in [&[][..], &["", "?!"]] {
        let learned = learn(texts, Architecture::default(), 1);
        assert!(learned.is_empty());
        assert!(!learned.append("sea", &mut Matrix::zeros(0, learned.width())));
    }
}
