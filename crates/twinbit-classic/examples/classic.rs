//! twinbit's side of `benchmarks/classic.py`, on one thread: `classic POINTS WORDS TEXTS IMAGE...`.
//! POINTS holds rows of 64 `f32`, and TEXTS a line for each image. Prints one JSON object.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use twinbit_classic::{ClassicSettings, Mixture, Sampling, WordFile};
use twinbit_core::{Matrix, Silent};
use twinbit_embed::{Embedder, picture};
use twinbit_hash::scmh::Scmh;
use twinbit_hash::{Hasher, Training};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [points, words, texts, images @ ..] =
        &std::env::args_os().skip(1).map(PathBuf::from).collect::<Vec<_>>()[..]
    else {
        return Err("usage: classic POINTS WORDS TEXTS IMAGE...".into());
    };
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    let points = Matrix::new(
        std::fs::read(points)?.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect(),
        64,
    )?;
    let mixture = Mixture::fit(points.rows(), 32, 0.01, &mut fastrand::Rng::with_seed(0));
    print!("{{\"log_likelihood\": {}", mixture.log_likelihood(points.rows()));

    let texts = std::fs::read_to_string(texts)?;
    let (texts, words) = (texts.lines().collect::<Vec<_>>(), Arc::new(WordFile::open(words)?));
    for (name, sampling) in [("keypoints", Sampling::Keypoints), ("dense", Sampling::Dense)] {
        let classic =
            ClassicSettings { sampling, words: Some(words.clone()), ..Default::default() }
                .fit(images, &texts, &Silent)?;
        let (mut vectors, start) = (classic.images(&[])?, Instant::now());
        for path in images {
            let image =
                classic.prepare(&picture::decode(&picture::read(path)?, classic.resolution())?)?;
            vectors.push(classic.images(&[image])?.values());
        }
        print!(", \"{name}\": {}", start.elapsed().as_secs_f64() / images.len() as f64);

        let training = Training {
            views: &[&vectors, &classic.texts(&texts)?.vectors],
            labels: None,
            groups: None,
        };
        let (model, start) = (Scmh::default().fit(training, &Silent)?.0, Instant::now());
        for &text in &texts {
            let weights = model.probe(1, 0, classic.texts(&[text])?.vectors.rows())?;
            std::hint::black_box(twinbit_index::Codes::from_signs(weights.rows())?);
        }
        print!(", \"text_for_{name}\": {}", start.elapsed().as_secs_f64() / texts.len() as f64);
    }
    println!("}}");
    Ok(())
}
