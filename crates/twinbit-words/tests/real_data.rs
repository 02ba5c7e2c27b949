//! Checks on published data, found in the folder that `TWINBIT_DATA` names.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Instant;

use twinbit_core::Matrix;
use twinbit_core::vector::cosine;
use twinbit_words::{Architecture, LearnedWords, WordFile, WordVectors, learn, split};

const ARCHITECTURES: [Architecture; 2] = [Architecture::SkipGram, Architecture::Cbow];

fn data(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("TWINBIT_DATA").expect("TWINBIT_DATA is not set")).join(name)
}

fn last_column(table: &str) -> Vec<&str> {
    table.lines().filter_map(|line| line.rsplit('\t').next()).collect()
}

fn timed_learn(texts: &[&str], architecture: Architecture) -> LearnedWords {
    let start = Instant::now();
    let learned = learn(texts, architecture, 1);
    let (texts, words) = (texts.len(), learned.len());
    println!("{architecture:?}: {texts} texts, {words} words, {:.2?}", start.elapsed());
    learned
}

fn similarity(words: &impl WordVectors, a: &str, b: &str) -> f32 {
    let mut pair = Matrix::zeros(0, words.width());
    assert!(words.append(a, &mut pair) && words.append(b, &mut pair), "{a} or {b} is unknown");
    cosine(pair.row(0), pair.row(1))
}

fn assert_related_words_are_closest(words: &impl WordVectors) {
    let pairs = [("dog", "dogs"), ("red", "blue"), ("ocean", "beach"), ("two", "three")];
    for (word, related) in pairs {
        for (_, other) in pairs.into_iter().filter(|pair| pair.0 != word) {
            let margin = similarity(words, word, related) - similarity(words, word, other);
            assert!(margin > 0.0, "{word} is nearer to {other} than to {related}");
        }
    }
}

#[test]
#[ignore = "needs TWINBIT_DATA"]
fn glove_is_read() {
    let glove = WordFile::open(&data("words/glove-10k-100d.txt")).unwrap();
    assert_eq!((glove.len(), glove.width()), (10_000, 100));
    assert_related_words_are_closest(&glove);
}

#[test]
#[ignore = "needs TWINBIT_DATA"]
fn tags_are_all_kept_and_stay_apart() {
    let table = std::fs::read_to_string(data("labelme/pairs.tsv")).unwrap();
    let texts = &last_column(&table)[1..];
    let tags: BTreeSet<&str> = texts.iter().flat_map(|text| split(text)).collect();
    for architecture in ARCHITECTURES {
        let learned = timed_learn(texts, architecture);
        let pairs = tags.iter().flat_map(|a| tags.range(..*a).map(move |b| (a, b)));
        let closest = pairs.map(|(a, b)| similarity(&learned, a, b)).fold(-1.0, f32::max);
        println!("highest cosine of two tags: {closest:.2}");
        assert!(closest < 0.8);
    }
}

#[test]
#[ignore = "needs TWINBIT_DATA"]
fn captions_teach_related_words() {
    let table = std::fs::read_to_string(data("captions/flickr8k.tsv")).unwrap();
    for architecture in ARCHITECTURES {
        assert_related_words_are_closest(&timed_learn(&last_column(&table), architecture));
    }
}

#[test]
#[ignore = "needs TWINBIT_DATA"]
fn millions_of_captions_are_sampled() {
    let table = std::fs::read_to_string(data("captions/flickr8k.tsv")).unwrap();
    let texts = last_column(&table).repeat(75);
    assert_related_words_are_closest(&timed_learn(&texts, Architecture::SkipGram));
}
