"""A SigLIP model with random weights. Its vectors mean nothing, but they tell inputs apart."""

import json
from pathlib import Path

import numpy as np

WIDTH = 32
TEXT_LENGTH = 64
IMAGE_SIZE, PATCH_SIZE = 16, 4
MARKS = ["<pad>", "<eos>", "<unk>"]
TOKENS = MARKS + [f"<0x{byte:02X}>" for byte in range(256)]


def write(folder: Path) -> None:
    tower = {
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "num_hidden_layers": 1,
        "num_attention_heads": 4,
        "image_size": IMAGE_SIZE,
        "patch_size": PATCH_SIZE,
        "vocab_size": len(TOKENS),
        "max_position_embeddings": TEXT_LENGTH,
    }
    vocabulary = {token: number for number, token in enumerate(TOKENS)}
    flags = dict.fromkeys(["normalized", "single_word", "lstrip", "rstrip"], False)
    marks = [{"id": vocabulary[mark], "content": mark, "special": True, **flags} for mark in MARKS]
    bpe = {
        "type": "BPE",
        "vocab": vocabulary,
        "merges": [],
        "unk_token": "<unk>",
        "byte_fallback": True,
    }
    files = {
        "config": {"model_type": "siglip", "text_config": tower, "vision_config": tower},
        "preprocessor_config": {"resample": 2},
        "tokenizer_config": {"eos_token": "<eos>", "pad_token": "<pad>"},
        "tokenizer": {"version": "1.0", "added_tokens": marks, "model": bpe},
    }
    folder.mkdir(parents=True)
    for name, content in files.items():
        (folder / f"{name}.json").write_text(json.dumps(content))
    (folder / "model.safetensors").write_bytes(random_weights())


def random_weights() -> bytes:
    rng = np.random.default_rng(0)
    header, data = {}, b""
    for name, shape in shapes().items():
        is_scale = "norm" in name and name.endswith("weight")
        values = (rng.uniform(-0.3, 0.3, shape) + is_scale).astype("<f4").tobytes()
        span = [len(data), len(data) + len(values)]
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": span}
        data += values
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    return len(text).to_bytes(8, "little") + text + data


def shapes() -> dict[str, list[int]]:
    blocks = [f"{tower}_model.encoder.layers.0" for tower in ("text", "vision")]
    norms = [
        "text_model.final_layer_norm",
        "vision_model.post_layernorm",
        "vision_model.head.layernorm",
    ]
    norms += [f"{block}.layer_norm{n}" for block in blocks for n in (1, 2)]
    linear = ["text_model.head", "vision_model.head.attention.out_proj"]
    linear += [f"{block}.self_attn.{p}_proj" for block in blocks for p in ("q", "k", "v", "out")]
    linear += [f"{block}.mlp.fc{n}" for block in [*blocks, "vision_model.head"] for n in (1, 2)]
    layers = {name: [WIDTH] for name in norms} | {name: [WIDTH, WIDTH] for name in linear}
    layers["vision_model.embeddings.patch_embedding"] = [WIDTH, 3, PATCH_SIZE, PATCH_SIZE]
    patches = (IMAGE_SIZE // PATCH_SIZE) ** 2
    return {
        **{f"{name}.weight": shape for name, shape in layers.items()},
        **{f"{name}.bias": [WIDTH] for name in layers},
        "text_model.embeddings.token_embedding.weight": [len(TOKENS), WIDTH],
        "text_model.embeddings.position_embedding.weight": [TEXT_LENGTH, WIDTH],
        "vision_model.embeddings.position_embedding.weight": [patches, WIDTH],
        "vision_model.head.probe": [1, 1, WIDTH],
        "vision_model.head.attention.in_proj_weight": [3 * WIDTH, WIDTH],
        "vision_model.head.attention.in_proj_bias": [3 * WIDTH],
    }
