//! Both towers of a tiny model against a plain transcription of the architecture.

use std::collections::BTreeMap;

use twinbit_core::Silent;
use twinbit_core::vector::{cosine, dot};
use twinbit_embed::siglip::{Precision, Siglip};
use twinbit_embed::{Embedder, RgbImage};
use twinbit_testkit::tiny_model::{
    self, HEADS, IMAGE_SIZE, LAYERS, PATCH_SIZE, TEXT_LENGTH, WIDTH,
};
use twinbit_testkit::{squares, write};

type Token = Vec<f32>;

struct Plain(BTreeMap<String, Vec<f32>>);

fn add(a: &[f32], b: &[f32]) -> Token {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}

fn affine(weights: &[f32], bias: &[f32], x: &[f32]) -> Token {
    weights.chunks(x.len()).zip(bias).map(|(row, bias)| dot(row, x) + bias).collect()
}

fn attend(query: &[f32], keys: &[Token], values: &[Token]) -> Token {
    let size = WIDTH / HEADS;
    let channel = |channel: usize| {
        let head = channel / size * size..(channel / size + 1) * size;
        let score = |key: &Token| dot(&query[head.clone()], &key[head.clone()]);
        let weights: Vec<f32> =
            keys.iter().map(|key| (score(key) / (size as f32).sqrt()).exp()).collect();
        let mixed: f32 = weights.iter().zip(values).map(|(w, value)| w * value[channel]).sum();
        mixed / weights.iter().sum::<f32>()
    };
    (0..WIDTH).map(channel).collect()
}

impl Plain {
    fn layer(&self, name: &str) -> (&[f32], &[f32]) {
        (&self.0[&format!("{name}.weight")], &self.0[&format!("{name}.bias")])
    }

    fn linear(&self, name: &str, x: &[f32]) -> Token {
        let (weights, bias) = self.layer(name);
        affine(weights, bias, x)
    }

    fn norm(&self, name: &str, x: &[f32]) -> Token {
        let mean = x.iter().sum::<f32>() / WIDTH as f32;
        let variance = x.iter().map(|x| (x - mean).powi(2)).sum::<f32>() / WIDTH as f32;
        let (scale, bias) = self.layer(name);
        (0..WIDTH).map(|i| (x[i] - mean) / (variance + 1e-6).sqrt() * scale[i] + bias[i]).collect()
    }

    fn perceptron(&self, prefix: &str, norm: &str, x: &[f32]) -> Token {
        let gelu = |x: f32| 0.5 * x * (1.0 + (0.797_884_6 * (x + 0.044_715 * x.powi(3))).tanh());
        let wide =
            self.linear(&format!("{prefix}.mlp.fc1"), &self.norm(&format!("{prefix}.{norm}"), x));
        let wide: Token = wide.into_iter().map(gelu).collect();
        add(x, &self.linear(&format!("{prefix}.mlp.fc2"), &wide))
    }

    fn encode(&self, tower: &str, tokens: impl Iterator<Item = Token>) -> Vec<Token> {
        let positions =
            self.0[&format!("{tower}.embeddings.position_embedding.weight")].chunks(WIDTH);
        let mut tokens: Vec<Token> = tokens.zip(positions).map(|(x, p)| add(&x, p)).collect();
        for layer in (0..LAYERS).map(|n| format!("{tower}.encoder.layers.{n}")) {
            let [queries, keys, values] = ["q", "k", "v"].map(|part| {
                let normal = tokens.iter().map(|x| self.norm(&format!("{layer}.layer_norm1"), x));
                let name = format!("{layer}.self_attn.{part}_proj");
                normal.map(|x| self.linear(&name, &x)).collect::<Vec<_>>()
            });
            for (x, query) in tokens.iter_mut().zip(queries) {
                let attended = attend(&query, &keys, &values);
                *x = add(x, &self.linear(&format!("{layer}.self_attn.out_proj"), &attended));
                *x = self.perceptron(&layer, "layer_norm2", x);
            }
        }
        tokens
    }

    fn text(&self, ids: &[u32]) -> Token {
        let table = &self.0["text_model.embeddings.token_embedding.weight"];
        let rows = ids.iter().map(|&id| table[id as usize * WIDTH..][..WIDTH].to_vec());
        let last = self.encode("text_model", rows).pop().unwrap();
        self.linear("text_model.head", &self.norm("text_model.final_layer_norm", &last))
    }

    fn image(&self, image: &RgbImage) -> Token {
        let (size, per_side) = (PATCH_SIZE as u32, (IMAGE_SIZE / PATCH_SIZE) as u32);
        let patch = |patch: u32| {
            let value = |i: u32| {
                let x = patch % per_side * size + i % size;
                let y = patch / per_side * size + i / size % size;
                f32::from(image[(x, y)][(i / size / size) as usize]) / 127.5 - 1.0
            };
            let values: Token = (0..3 * size * size).map(value).collect();
            self.linear("vision_model.embeddings.patch_embedding", &values)
        };
        let tokens = self.encode("vision_model", (0..per_side * per_side).map(patch));
        let project = |part: usize, x: &[f32]| {
            let weights = &self.0["vision_model.head.attention.in_proj_weight"];
            let bias = &self.0["vision_model.head.attention.in_proj_bias"];
            affine(&weights[part * WIDTH * WIDTH..], &bias[part * WIDTH..][..WIDTH], x)
        };
        let [keys, values] = [1, 2].map(|part| {
            let normal = tokens.iter().map(|x| self.norm("vision_model.post_layernorm", x));
            normal.map(|x| project(part, &x)).collect::<Vec<_>>()
        });
        let pooled = attend(&project(0, &self.0["vision_model.head.probe"]), &keys, &values);
        let pooled = self.linear("vision_model.head.attention.out_proj", &pooled);
        self.perceptron("vision_model.head", "layernorm", &pooled)
    }
}

fn open(folder: &tempfile::TempDir) -> Result<Siglip, twinbit_embed::Error> {
    Siglip::open(folder.path().to_str().unwrap(), &Silent)
}

#[test]
fn towers_match_the_plain_transcription_in_any_batch() {
    let folder = tempfile::tempdir().unwrap();
    let plain = Plain(tiny_model::write(folder.path(), 1));
    let texts = ["a boat", "", "夜の街", "1", "2", "3", "the seventh text"];
    for (precision, least) in [(Precision::F32, 0.999_99), (Precision::Int8, 0.998)] {
        let model = open(&folder).unwrap().with_precision(precision);
        let images: Vec<_> = (0..5).map(|seed| model.prepare(&squares(seed)).unwrap()).collect();
        for (image, vector) in images.iter().zip(model.images(&images).unwrap().rows().iter()) {
            assert!(cosine(vector, &plain.image(image)) > least);
            assert!((dot(vector, vector) - 1.0).abs() < 1e-5);
            assert_eq!(model.images(std::slice::from_ref(image)).unwrap().values(), vector);
        }
        for (text, vector) in texts.iter().zip(model.texts(&texts).unwrap().vectors.rows().iter()) {
            assert!(cosine(vector, &plain.text(&model.token_ids(text).unwrap())) > least);
            assert_eq!(model.texts(&[text]).unwrap().vectors.values(), vector);
        }
    }
}

#[test]
fn texts_are_lower_cased_ended_padded_and_cut() {
    let folder = tempfile::tempdir().unwrap();
    tiny_model::write(folder.path(), 1);
    let model = open(&folder).unwrap();
    assert_eq!(model.token_ids("A").unwrap()[..3], [3 + u32::from(b'a'), 1, 0]);
    assert_eq!(model.token_ids("<eos>").unwrap().iter().position(|&id| id == 1), Some(5));
    let (fits, long) = ("x".repeat(TEXT_LENGTH - 1), "x".repeat(1_000_000));
    assert_eq!(model.token_ids(&long).unwrap(), model.token_ids(&fits).unwrap());
    assert_eq!(model.texts(&[&fits, &long]).unwrap().truncated, [1]);
}

#[test]
fn other_weights_have_another_fingerprint() {
    let fingerprints = [1, 1, 2].map(|seed| {
        let folder = tempfile::tempdir().unwrap();
        tiny_model::write(folder.path(), seed);
        open(&folder).unwrap().fingerprint()
    });
    assert_eq!(fingerprints[0], fingerprints[1]);
    assert_ne!(fingerprints[0], fingerprints[2]);
}

#[test]
fn broken_models_name_the_cause() {
    let cases = [
        ("model.safetensors", "half a download", "cut short"),
        ("config.json", r#"{"model_type": "clip"}"#, "\"clip\""),
        ("config.json", r#"{"model_type": "siglip"}"#, "but the config says"),
        ("tokenizer.json", "{", "tokenizer.json"),
    ];
    for (file, content, cause) in cases {
        let folder = tempfile::tempdir().unwrap();
        tiny_model::write(folder.path(), 1);
        write(&folder.path().join(file), content);
        let error = open(&folder).and_then(|model| model.texts(&["a"])).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
