//! A SigLIP model with random weights, small enough to run in microseconds. Its vectors mean
//! nothing, but equal inputs give equal vectors and different ones do not.

use std::collections::BTreeMap;
use std::path::Path;

use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::json;

/// The width of tokens and vectors.
pub const WIDTH: usize = 32;
/// Attention heads in each layer.
pub const HEADS: usize = 4;
/// Layers in each tower.
pub const LAYERS: usize = 2;
/// The side of an image, in pixels.
pub const IMAGE_SIZE: usize = 16;
/// The side of a patch, in pixels.
pub const PATCH_SIZE: usize = 4;
/// Tokens in a padded text. Each byte of a text is a token.
pub const TEXT_LENGTH: usize = 24;
const INNER_WIDTH: usize = 48;
const MARKS: [&str; 3] = ["<pad>", "<eos>", "<unk>"];
const VOCABULARY: usize = MARKS.len() + 256;

/// Writes the model for `seed` into `folder`, and returns its tensors by name.
pub fn write(folder: &Path, seed: u64) -> BTreeMap<String, Vec<f32>> {
    let tower = json!({
        "hidden_size": WIDTH, "intermediate_size": INNER_WIDTH, "num_hidden_layers": LAYERS,
        "num_attention_heads": HEADS, "image_size": IMAGE_SIZE, "patch_size": PATCH_SIZE,
        "vocab_size": VOCABULARY, "max_position_embeddings": TEXT_LENGTH,
    });
    let files = [
        ("config", json!({"model_type": "siglip", "text_config": tower, "vision_config": tower})),
        ("preprocessor_config", json!({"resample": 2})),
        ("tokenizer_config", json!({"eos_token": "<eos>", "pad_token": "<pad>"})),
        ("tokenizer", tokenizer()),
    ];
    for (name, content) in files {
        crate::write(&folder.join(format!("{name}.json")), content.to_string());
    }

    let mut rng = fastrand::Rng::with_seed(seed);
    let shapes = shapes();
    let mut tensors = BTreeMap::new();
    for (name, shape) in &shapes {
        let is_scale = name.contains("norm") && name.ends_with("weight");
        let value = |_| (rng.f32() - 0.5) * 0.6 + f32::from(u8::from(is_scale));
        tensors.insert(name.clone(), (0..shape.iter().product()).map(value).collect::<Vec<f32>>());
    }
    let views = shapes.into_iter().map(|(name, shape)| {
        let view = TensorView::new(Dtype::F32, shape, bytemuck::cast_slice(&tensors[&name]));
        (name, view.unwrap())
    });
    crate::write(&folder.join("model.safetensors"), safetensors::serialize(views, None).unwrap());
    tensors
}

fn tokenizer() -> serde_json::Value {
    let tokens =
        MARKS.map(String::from).into_iter().chain((0..256).map(|b| format!("<0x{b:02X}>")));
    let vocabulary: BTreeMap<String, usize> = tokens.zip(0..).collect();
    let marks = MARKS.map(|mark| {
        json!({"id": vocabulary[mark], "content": mark, "special": true, "normalized": false,
               "single_word": false, "lstrip": false, "rstrip": false})
    });
    json!({
        "version": "1.0", "added_tokens": marks,
        "model": {"type": "BPE", "vocab": vocabulary, "merges": [], "unk_token": "<unk>",
                  "byte_fallback": true},
    })
}

fn shapes() -> Vec<(String, Vec<usize>)> {
    let mut layers: Vec<(String, Vec<usize>)> = vec![
        ("text_model.final_layer_norm".into(), vec![WIDTH]),
        ("text_model.head".into(), vec![WIDTH, WIDTH]),
        ("vision_model.embeddings.patch_embedding".into(), vec![WIDTH, 3, PATCH_SIZE, PATCH_SIZE]),
        ("vision_model.post_layernorm".into(), vec![WIDTH]),
        ("vision_model.head.layernorm".into(), vec![WIDTH]),
        ("vision_model.head.attention.out_proj".into(), vec![WIDTH, WIDTH]),
    ];
    let mut perceptrons = vec![String::from("vision_model.head")];
    for tower in ["text_model", "vision_model"] {
        for prefix in (0..LAYERS).map(|layer| format!("{tower}.encoder.layers.{layer}")) {
            layers.extend([1, 2].map(|n| (format!("{prefix}.layer_norm{n}"), vec![WIDTH])));
            let projection = |part| (format!("{prefix}.self_attn.{part}_proj"), vec![WIDTH, WIDTH]);
            layers.extend(["q", "k", "v", "out"].map(projection));
            perceptrons.push(prefix);
        }
    }
    for prefix in perceptrons {
        layers.push((format!("{prefix}.mlp.fc1"), vec![INNER_WIDTH, WIDTH]));
        layers.push((format!("{prefix}.mlp.fc2"), vec![WIDTH, INNER_WIDTH]));
    }
    let patches = (IMAGE_SIZE / PATCH_SIZE).pow(2);
    let others = [
        ("text_model.embeddings.token_embedding.weight", vec![VOCABULARY, WIDTH]),
        ("text_model.embeddings.position_embedding.weight", vec![TEXT_LENGTH, WIDTH]),
        ("vision_model.embeddings.position_embedding.weight", vec![patches, WIDTH]),
        ("vision_model.head.probe", vec![1, 1, WIDTH]),
        ("vision_model.head.attention.in_proj_weight", vec![3 * WIDTH, WIDTH]),
        ("vision_model.head.attention.in_proj_bias", vec![3 * WIDTH]),
    ];
    let weight_and_bias = |(name, shape): (String, Vec<usize>)| {
        [(format!("{name}.bias"), vec![shape[0]]), (format!("{name}.weight"), shape)]
    };
    let others = others.map(|(name, shape)| (name.to_owned(), shape));
    layers.into_iter().flat_map(weight_and_bias).chain(others).collect()
}
