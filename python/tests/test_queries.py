"""Queries and codes at their edges, through the command line and through Python."""

import numpy as np
import pytest
import twinbit
from support import Command, paths

# Enough for a collection to be searched by its codes.
COUNT = 1500


@pytest.fixture
def vectors():
    """Rows 100 to 399 are equal, every hundredth row is rare, and query.npy holds row 100."""
    vectors = np.random.default_rng(0).normal(size=(COUNT, 8))
    vectors[100:400] = vectors[100]
    np.savez("rows.npz", image=vectors, label=np.where(np.arange(COUNT) % 100, "common", "rare"))
    np.save("query.npy", vectors[100])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def ids(hits):
    return [int(hit.id) for hit in hits]


def test_an_empty_query_is_refused(draw):
    draw("a.png")
    photos = twinbit.Collection("photos")
    photos.update()
    for text in ("", " \n"):
        with pytest.raises(twinbit.ArgumentError, match="the query is empty"):
            photos.search(text)


def test_only_items_that_exist_are_returned(interface, draw, tmp_path):
    (tmp_path / "photos").mkdir()
    interface.index("photos")
    assert interface.search("photos", "a boat", k=10) == []
    draw("a.png", "b.png")
    interface.index("photos")
    assert sorted(paths(interface.search("photos", "a boat", k=10**12))) == ["a.png", "b.png"]


@pytest.mark.parametrize("bits", [12, 24, 48, 1544])
def test_ties_are_ordered_by_id_at_every_code_length(bits, interface, vectors):
    interface.import_vectors("items", "rows.npz", bits=bits)
    assert [codes.bits for codes in twinbit.Collection("items").info().code_sets] == [bits]
    assert ids(interface.search("items", vector="query.npy", k=50)) == list(range(100, 150))


def test_pages_neither_repeat_nor_skip(vectors):
    items = twinbit.Collection("items", create=True)
    items.import_vectors("rows.npz", bits=64)
    pages = [items.search(vector=vectors[100], k=70, offset=at) for at in range(0, 280, 70)]
    assert ids(hit for page in pages for hit in page) == list(range(100, 380))


def test_a_filter_that_keeps_a_hundredth_still_gives_k(interface, vectors):
    interface.import_vectors("items", "rows.npz", bits=64)
    best = np.argsort(-(vectors[::100] @ vectors[100]).round(6), kind="stable")[:10] * 100
    assert ids(interface.search("items", vector="query.npy", label="rare", k=10)) == list(best)


@pytest.mark.parametrize("bits", [12, 1544])
def test_the_command_packs_codes_as_numpy_does(bits, pairs):
    np.savez("pairs.npz", **pairs._asdict())
    codes = Command().codes("pairs.npz", "classifier", bits)
    assert np.array_equal(codes, twinbit.load("model").encode(pairs.image, 0))
    assert codes.shape == (200, -(-bits // 8)) and not np.unpackbits(codes, axis=1)[:, bits:].any()


def test_the_command_encodes_the_variable_that_is_named_like_the_view(pairs, cmfh):
    np.savez("pairs.npz", **pairs._asdict())
    cmfh.save("model")
    Command().run("encode", "model", "pairs.npz", "-o", "codes.npy", view="text")
    assert np.array_equal(np.load("codes.npy"), cmfh.encode(pairs.text, "text"))
