import copy
import inspect
import pickle

import numpy as np
import pytest
import sklearn.base
import twinbit
from sklearn.utils.validation import check_is_fitted
from support import clustered_pairs, signs, twinbit_json

METHODS = twinbit.Hasher.__subclasses__()


@pytest.fixture(scope="module", params=METHODS)
def model(request, pairs):
    return request.param(bits=16).fit(pairs.views, pairs.labels)


def test_texts_find_images_of_their_class(model, pairs):
    codes = model.encode(pairs.image, view=0)
    weights = model.probe(pairs.text, view=1, target=0)
    assert (codes.shape, codes.dtype) == ((200, 2), np.uint8)
    assert (weights.shape, weights.dtype) == ((200, 16), np.float32)
    best = (weights @ signs(codes).T).argmax(axis=1)
    assert np.mean(pairs.labels[best] == pairs.labels) > 0.9


def test_refined_vectors_of_both_views_share_a_space(model, pairs):
    images, texts = model.refine(pairs.image, 0, 0), model.refine(pairs.text, 1, 0)
    best = (texts @ (images / np.linalg.norm(images, axis=1, keepdims=True)).T).argmax(axis=1)
    assert np.mean(pairs.labels[best] == pairs.labels) > 0.75


def test_no_rows_give_no_codes(model, pairs):
    assert model.encode(pairs.image[:0], 0).shape == (0, 2)
    assert model.probe(pairs.text[:0], 1, 0).shape == (0, 16)


def test_copies_and_files_encode_alike(model, pairs):
    model.save("model")
    copies = [pickle.loads(pickle.dumps(model)), copy.deepcopy(model)]
    for other in [*copies, twinbit.load("model"), type(model).load("model")]:
        assert repr(other) == repr(model)
        assert np.array_equal(other.encode(pairs.text, "text"), model.encode(pairs.text, 1))


def test_a_clone_has_the_settings_but_not_the_fit(model, pairs):
    check_is_fitted(model)
    clone = sklearn.base.clone(model)
    assert clone.get_params() == model.get_params()
    with pytest.raises(twinbit.NotFittedError):
        clone.encode(pairs.image, 0)
    assert clone.fit(pairs.views, pairs.labels) is clone
    assert np.array_equal(clone.encode(pairs.image, 0), model.encode(pairs.image, 0))


def test_models_pass_to_and_from_the_command_line(pairs):
    np.savez("pairs.npz", image=pairs.image, text=pairs.text, labels=pairs.labels)
    twinbit_json("train", "pairs.npz", "--bits", 16, "--set", "anchors=50", "-o", "theirs")
    model = twinbit.Djsah(bits=16, anchors=50).fit(pairs.views, pairs.labels)
    model.save("ours")
    twinbit_json("encode", "ours", "pairs.npz:text", "--view", "text", "-o", "codes.npy")
    assert np.array_equal(np.load("codes.npy"), model.encode(pairs.text, 1))
    assert np.array_equal(np.load("codes.npy"), twinbit.load("theirs").encode(pairs.text, 1))


def test_settings_show_in_repr_and_reach_the_method(pairs):
    model = twinbit.Djsah(32, preset="paper").set_params(anchors=20, scaling="unit")
    assert repr(model) == "Djsah(bits=32, preset='paper', anchors=20, scaling='unit')"
    model.fit(pairs.views, pairs.labels)
    assert (model.settings_["anchors"], model.settings_["scaling"]) == ("20/20", "unit/unit")
    assert (model.views_, model.widths_) == (["image", "text"], [12, 12])
    assert len(model.objective_) > 0


@pytest.mark.parametrize("method", [twinbit.Djsah, twinbit.Scmh])
def test_every_setting_of_the_method_is_a_keyword(method, pairs):
    recipe = method()._recipe()._replace(settings=[("unknown", "1")])
    with pytest.raises(twinbit.ArgumentError) as refusal:
        twinbit._native.Model.fit(recipe, twinbit._inputs.examples(pairs.views, None, None))
    known = str(refusal.value).split("it has ")[1].split(", ")
    assert list(inspect.signature(method).parameters) == ["bits", "seed", "preset", *known]


def test_training_codes_are_shared_by_a_class(pairs):
    codes = twinbit.Djsah(bits=16).fit(pairs.views, pairs.labels).training_codes_
    assert np.array_equal(codes, codes[pairs.labels])
    assert len(np.unique(codes, axis=0)) == 4


def test_partial_fit_learns_new_classes(pairs):
    model = twinbit.Djsah(bits=16, preset="paper")
    for rows in (pairs.labels < 3, pairs.labels == 3):
        model.partial_fit([pairs.image[rows], pairs.text[rows]], pairs.labels[rows])
    scores = model.probe(pairs.text, 1, 0) @ signs(model.encode(pairs.image, 0)).T
    assert np.mean(pairs.labels[scores.argmax(axis=1)] == pairs.labels) > 0.9


def test_additive_takes_one_view_or_views_of_unequal_length(pairs):
    alone = twinbit.Additive(bits=12).fit(pairs.image)
    assert np.array_equal(alone.encode(pairs.image), alone.encode(pairs.image, view=0))
    assert alone.probe(pairs.text).shape == (200, 12)
    assert alone.training_codes_ is None
    named = twinbit.Additive(bits=8).fit({"photo": pairs.image, "query": pairs.text[:50]})
    assert named.probe(pairs.text, "query", "photo").shape == (200, 8)


def test_many_rows_are_encoded_in_order(cmfh):
    rows = clustered_pairs(10_000).image
    pieces = [cmfh.probe(piece, 0, 1) for piece in np.split(rows, 100)]
    assert np.allclose(cmfh.probe(rows, 0, 1), np.concatenate(pieces), atol=1e-4)


def test_files_are_checked(cmfh, tmp_path):
    cmfh.save("model")
    with pytest.raises(twinbit.FormatError, match="not of djsah"):
        twinbit.Djsah.load("model")
    with pytest.raises(FileNotFoundError, match="absent"):
        twinbit.load("absent")
    (tmp_path / "model").write_bytes((tmp_path / "model").read_bytes()[:-1])
    with pytest.raises(twinbit.FormatError):
        twinbit.load("model")
    (tmp_path / "notes").write_text("precious")
    with pytest.raises(twinbit.FileError, match="left alone"):
        cmfh.save("notes")
