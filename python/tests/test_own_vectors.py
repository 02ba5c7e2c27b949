"""A collection of imported vectors."""

import numpy as np
import pytest
import twinbit


@pytest.fixture
def vectors():
    vectors = np.random.default_rng(0).normal(size=(300, 24))
    np.save("vectors.npy", vectors)
    return vectors


@pytest.fixture
def items(vectors):
    items = twinbit.Collection("items", create=True)
    assert items.import_vectors("vectors.npy", bits=64).added == len(vectors)
    return items


@pytest.mark.parametrize("form", [np.asarray, list, np.atleast_2d, lambda vector: vector * 9])
def test_a_vector_finds_its_row(form, items, vectors):
    [hit] = items.search(vector=form(vectors[7]), k=1)
    assert (hit.id, hit.path) == ("7", "vectors.npy#7")
    assert hit.score == pytest.approx(1, abs=1e-3)


def test_codes_alone_find_it_too(vectors):
    items = twinbit.Collection("items", create=True)
    items.import_vectors("vectors.npy", codes_only=True, bits=128)
    assert (items.info().imported, items.info().codes_only) == (300, True)
    assert items.search(vector=vectors[7])[0].id == "7"


def test_longer_codes_recall_more(items):
    short, long = items.recall([8, 128]).rows
    assert (short.bits, short.view, long.bits) == (8, "image", 128)
    assert short.codes < long.codes <= long.rescored


def test_an_export_holds_codes_and_a_model_that_python_can_use(items, vectors):
    exported = items.export("out")
    assert (exported.images, exported.bits, exported.given_ids) == (300, 64, True)
    model = twinbit.load(exported.folder / "model.twinbit")
    index = twinbit.Index(exported.bits)
    index.add(np.load(exported.folder / "images.codes.npy"))
    _, ids = index.search(model.probe(vectors[:20], "image", "image"), k=1)
    assert ids[:, 0].tolist() == list(range(20))
    with pytest.raises(twinbit.FileError, match="left alone"):
        items.export("out")


@pytest.mark.parametrize("vector", [np.ones(5), np.zeros(24), [np.nan] * 24, np.ones((2, 24)), "x"])
def test_bad_vectors_are_named(vector, items):
    with pytest.raises(twinbit.TwinbitError, match="vector"):
        items.search(vector=vector)
