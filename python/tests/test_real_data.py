"""Published data and the default model. They run if TWINBIT_DATA names the data's folder."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import twinbit
from PIL import Image, ImageOps
from support import paths, signs

PILLOW_READS = Image.registered_extensions()
DATA = Path(os.environ.get("TWINBIT_DATA", "")).absolute()
pytestmark = [
    pytest.mark.real_data,
    pytest.mark.skipif(not os.environ.get("TWINBIT_DATA"), reason="needs TWINBIT_DATA"),
]


def mean_average_precision(scores, relevant):
    ranked = np.take_along_axis(relevant, np.argsort(-scores, axis=1, kind="stable"), axis=1)
    precision = ranked.cumsum(axis=1) / np.arange(1, ranked.shape[1] + 1)
    return np.mean((precision * ranked).sum(axis=1) / ranked.sum(axis=1))


def test_djsah_on_wiki_scores_by_hand_what_evaluate_says():
    wiki = scipy.io.loadmat(DATA / "wiki/wiki.mat")
    model = twinbit.Djsah(bits=64, preset="paper").fit([wiki["I_tr"], wiki["T_tr"]], wiki["L_tr"])
    scores = signs(model.encode(wiki["T_te"], view=1)) @ signs(model.training_codes_).T
    by_hand = mean_average_precision(scores, wiki["L_te"] @ wiki["L_tr"].T > 0)
    results = twinbit.evaluate(DATA / "wiki/wiki.mat", methods=model, protocol="paper")
    assert by_hand == pytest.approx(results.cell(view="text", scoring="hamming").map, abs=0.01)
    assert by_hand > 0.7


def test_additive_codes_keep_the_neighbours_of_real_vectors():
    corel = np.load(DATA / "embeddings/corel.npz")
    images, texts = corel["image"], corel["text"]
    model = twinbit.Additive(bits=256).fit([images[:3000], texts[:3000]])
    images, texts = images[3000:], texts[3000:3300]
    scores = model.probe(texts, 1, 0) @ signs(model.encode(images, 0)).T
    nearest = (texts.astype("f4") @ images.astype("f4").T).argmax(axis=1)
    assert np.mean((np.argsort(-scores)[:, :10] == nearest[:, None]).any(axis=1)) > 0.8


def test_the_default_model_matches_the_reference():
    reference = np.load(DATA / "embeddings/siglip2-reference.npz")
    embedder = twinbit.Embedder()
    vectors = {
        "images": embedder.images(DATA / "labelme/images" / n for n in reference["image_names"]),
        "texts": embedder.texts(reference["text_strings"]),
    }
    for name, ours in vectors.items():
        theirs = reference[name] / np.linalg.norm(reference[name], axis=1, keepdims=True)
        assert (ours * theirs).sum(axis=1).min() > 0.99


def test_the_sample_gives_a_sensible_hit(sample):
    photos = twinbit.Collection(sample)
    photos.update()
    assert photos.search("a red boat")[0].path.endswith("boat-red.png")


def test_heic_is_indexed_and_found(interface):
    Path("photos").mkdir()
    for name in ("pillow/hopper.heif", "samplefilehub.heif", "exif/Landscape_1.jpg"):
        shutil.copy(DATA / "formats/images" / name, "photos")
    assert interface.index("photos").added == 3
    assert paths(interface.search("photos", "a woman in naval uniform"))[0] == "hopper.heif"


def test_images_are_embedded_as_pillow_shows_them():
    files = sorted(
        path for path in (DATA / "formats/images").glob("*/*") if path.suffix in PILLOW_READS
    )
    shown = [f"{number}.png" for number in range(len(files))]
    for path, copy in zip(files, shown, strict=True):
        image = ImageOps.exif_transpose(Image.open(path))
        if image.mode.startswith("I"):
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        white = Image.new("RGBA", image.size, "white")
        Image.alpha_composite(white, image.convert("RGBA")).save(copy, compress_level=0)
    embedder = twinbit.Embedder()
    cosines = (embedder.images(files) * embedder.images(shown)).sum(axis=1)
    assert len(files) > 180
    assert [path.name for path, cosine in zip(files, cosines, strict=True) if cosine < 0.99] == []
