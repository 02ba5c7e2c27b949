//! The `classic` Embedder: Fisher vectors of an image's SIFT descriptors and of a text's word
//! vectors. It is fitted on the user's own data and downloads nothing. Its two views do not share a
//! space, so searching across them takes a method that learns from pairs or labels.

mod descriptors;
mod fisher;
mod mixture;
mod vocabulary;

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use twinbit_core::sealed::Format;
use twinbit_core::{Matrix, Progress, Task, Unit, resume};
use twinbit_embed::{Embedder, Error, RgbImage, TextVectors, picture};
use twinbit_linalg::sample;
pub use twinbit_words::{Architecture, WordFile};
use twinbit_words::{LearnedWords, WordVectors};

pub use self::descriptors::Sampling;
use self::descriptors::{CONTEXT_WIDTH, Patches, describe};
use self::fisher::{FisherEncoder, Shape};
pub use self::mixture::Mixture;
use self::vocabulary::Vocabulary;

const FORMAT: Format = Format { name: "classic embedder", magic: *b"TWBTCLSC", version: 1 };
/// Larger images are shrunk to this side squared, in their own proportions.
const SIDE: u32 = 256;
const IMAGE_SHAPE: Shape = Shape { components: 64, gaussians: 32, variance_floor: 0.01 };
/// Words repeat, so without a high floor a Gaussian would collapse onto one of them.
const TEXT_SHAPE: Shape = Shape { components: 64, gaussians: 2, variance_floor: 0.5 };
/// The mixtures are fitted on this many images and texts, and about this many descriptors.
const SAMPLE_IMAGES: usize = 400;
const SAMPLE_TEXTS: usize = 10_000;
const SAMPLE_DESCRIPTORS: usize = 60_000;

/// The settings of the classic Embedder.
#[derive(Clone, Default)]
pub struct ClassicSettings {
    /// Where descriptors are taken.
    pub sampling: Sampling,
    /// Ready word vectors. Without them, they are learned from the texts.
    pub words: Option<Arc<WordFile>>,
    /// How they are learned.
    pub architecture: Architecture,
    /// The seed.
    pub seed: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Words {
    Learned(LearnedWords),
    /// The fingerprint of a file.
    File(u64),
}

#[derive(Serialize, Deserialize)]
struct Fitted {
    sampling: Sampling,
    images: Option<FisherEncoder>,
    words: Words,
    vocabulary: Vocabulary,
    texts: Option<FisherEncoder>,
}

/// A fitted classic Embedder. An image with no descriptor, and a text with no known word, get zeros.
pub struct Classic {
    fitted: Fitted,
    file: Option<Arc<WordFile>>,
    fingerprint: u64,
}

impl ClassicSettings {
    /// Fits both views, on a sample of each. Files that cannot be read are passed over.
    pub fn fit(
        &self,
        images: &[PathBuf],
        texts: &[&str],
        progress: &dyn Progress,
    ) -> Result<Classic, Error> {
        let mut rng = fastrand::Rng::with_seed(self.seed);
        let task = Task::begin(progress, "Learning features", 3, Unit::Steps);
        let fit_images = |rng: &mut _| {
            let patches = self.sample_patches(images, rng);
            task.advance(1);
            FisherEncoder::fit(&patches, &IMAGE_SHAPE, rng)
        };
        let images = resume::random_step(progress, "images", &mut rng, fit_images)?;
        task.advance(1);

        let learn = || Ok::<_, Error>(twinbit_words::learn(texts, self.architecture, self.seed));
        let words = match &self.words {
            Some(file) => Words::File(file.fingerprint()),
            None => Words::Learned(resume::step(progress, "words", learn)?),
        };
        let fitted = Fitted {
            sampling: self.sampling,
            images,
            words,
            vocabulary: Vocabulary::default(),
            texts: None,
        };
        let mut classic = Classic { fitted, file: self.words.clone(), fingerprint: 0 };
        classic.fitted.vocabulary = Vocabulary::of(texts, classic.words());
        let chosen = sample(texts.len(), SAMPLE_TEXTS, &mut rng);
        let words = classic.word_vectors(
            chosen
                .iter()
                .flat_map(|&row| twinbit_words::split(texts[row]))
                .take(2 * SAMPLE_DESCRIPTORS),
        );
        classic.fitted.texts = FisherEncoder::fit(&words, &TEXT_SHAPE, &mut rng)?;
        classic.fingerprint = xxhash_rust::xxh3::xxh3_64(&classic.to_bytes());
        Ok(classic)
    }

    fn sample_patches(&self, images: &[PathBuf], rng: &mut fastrand::Rng) -> Patches {
        let chosen = sample(images.len(), SAMPLE_IMAGES, rng);
        let some_patches = |&position: &usize| {
            twinbit_core::interrupt::checkpoint();
            let image = picture::decode(&picture::read(&images[position]).ok()?, SIDE).ok()?;
            let Patches { descriptors, context } = describe(&shrink(&image).ok()?, self.sampling);
            let mut rng = fastrand::Rng::with_seed(self.seed ^ position as u64);
            let rows = sample(descriptors.len(), SAMPLE_DESCRIPTORS / chosen.len(), &mut rng);
            Some((
                descriptors.rows().select(&rows),
                context.map(|context| context.rows().select(&rows)),
            ))
        };
        let (mut descriptors, mut all_context) = (Matrix::with_capacity(0, 128), None);
        for (some, context) in chosen.par_iter().filter_map(some_patches).collect::<Vec<_>>() {
            descriptors.push(some.values());
            context.iter().for_each(|context| {
                all_context.get_or_insert(Matrix::zeros(0, CONTEXT_WIDTH)).push(context.values())
            });
        }
        Patches { descriptors, context: all_context }
    }
}

fn shrink(image: &RgbImage) -> Result<RgbImage, Error> {
    let factor = f64::from(SIDE) / (f64::from(image.width()) * f64::from(image.height())).sqrt();
    if factor >= 1.0 && !image.is_empty() {
        return Ok(image.clone());
    }
    let [width, height] = [image.width(), image.height()]
        .map(|side| (f64::from(side) * factor).round().max(1.0) as u32);
    picture::resize(image, width, height, fast_image_resize::FilterType::Bilinear)
        .filter(|_| !image.is_empty())
        .ok_or(Error::Input("the image has no pixels".into()))
}

impl Classic {
    /// The bytes of a versioned, checksummed file. A file of word vectors is not part of them.
    pub fn to_bytes(&self) -> Vec<u8> {
        FORMAT.seal(&rmp_serde::to_vec_named(&self.fitted).expect("plain data always serialises"))
    }

    /// Reads what [`Classic::to_bytes`] wrote. It needs the word vectors that it was fitted with.
    pub fn from_bytes(bytes: &[u8], file: Option<Arc<WordFile>>) -> Result<Self, Error> {
        let payload = FORMAT.unseal(bytes).map_err(|error| Error::Stored(error.to_string()))?;
        let fitted: Fitted =
            rmp_serde::from_slice(payload).map_err(|error| Error::Stored(error.to_string()))?;
        if matches!(fitted.words, Words::File(fingerprint) if file.as_ref().map(|file| file.fingerprint()) != Some(fingerprint))
        {
            return Err(Error::Stored(
                "its word vectors have changed; name the original file with --words".into(),
            ));
        }
        let classic = Self { fitted, file, fingerprint: xxhash_rust::xxh3::xxh3_64(bytes) };
        let Fitted { sampling, images, texts, .. } = &classic.fitted;
        let fits = images.iter().all(|images| images.takes(128, *sampling == Sampling::Dense))
            && texts.iter().all(|texts| texts.takes(classic.words().width(), false));
        if fits { Ok(classic) } else { Err(Error::Stored("its parts do not fit together".into())) }
    }

    fn words(&self) -> &dyn WordVectors {
        match (&self.fitted.words, &self.file) {
            (Words::Learned(words), _) => words,
            (Words::File(_), file) => file.as_deref().expect("both constructors check it"),
        }
    }

    fn word_vectors<'a>(&self, words: impl Iterator<Item = &'a str>) -> Patches {
        Patches { descriptors: self.fitted.vocabulary.vectors(words, self.words()), context: None }
    }
}

/// A view that had nothing to learn from gives a single zero.
fn encode_all(
    encoder: Option<&FisherEncoder>,
    items: impl ExactSizeIterator<Item = Patches>,
) -> Matrix {
    let mut vectors = Matrix::zeros(items.len(), encoder.map_or(1, FisherEncoder::width));
    if let Some(encoder) = encoder {
        vectors
            .iter_mut()
            .zip(items)
            .for_each(|(vector, patches)| vector.copy_from_slice(&encoder.encode(&patches)));
    }
    vectors
}

impl Embedder for Classic {
    fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    fn resolution(&self) -> u32 {
        SIDE
    }

    fn prepare(&self, image: &RgbImage) -> Result<RgbImage, Error> {
        shrink(image)
    }

    fn images(&self, prepared: &[RgbImage]) -> Result<Matrix, Error> {
        Ok(encode_all(
            self.fitted.images.as_ref(),
            prepared.iter().map(|image| describe(image, self.fitted.sampling)),
        ))
    }

    fn texts(&self, texts: &[&str]) -> Result<TextVectors, Error> {
        let words = texts.iter().map(|text| self.word_vectors(twinbit_words::split(text)));
        Ok(TextVectors {
            vectors: encode_all(self.fitted.texts.as_ref(), words),
            truncated: Vec::new(),
        })
    }
}
