import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import twinbit


def filled(bits, count=700, ids=None):
    signs = np.random.default_rng(bits).choice([-1, 1], (count, bits))
    index = twinbit.Index(bits)
    index.add(np.packbits(signs > 0, axis=1), ids)
    return index, signs


@pytest.mark.parametrize("bits", [8, 12, 48, 1544])
def test_searches_equal_numpy(bits):
    ids = np.random.default_rng(0).permutation(700) * 10**12
    index, signs = filled(bits, ids=ids)
    weights = np.random.default_rng(1).integers(-9, 9, (5, bits)).astype(float)
    scores, distances = weights @ signs.T, (bits - signs[:5] @ signs.T) // 2
    packed = index.codes(ids[:5])
    for queries, plain, sign in [(weights, scores, -1), (packed, distances, 1)]:
        order = np.lexsort((np.broadcast_to(ids, plain.shape), sign * plain))[:, :20]
        for kernel in twinbit.Index.kernels():
            values, found = index.search(queries, k=20, kernel=kernel)
            np.testing.assert_array_equal(found, ids[order])
            np.testing.assert_array_equal(values, np.take_along_axis(plain, order, axis=1))
    for row in range(5):
        assert set(index.within(packed, bits // 2)[1][row]) == set(ids[distances[row] <= bits // 2])
        assert set(index.above(weights, 7)[1][row]) == set(ids[scores[row] >= 7])


def test_results_are_never_padded():
    index, _ = filled(16, count=3)
    assert index.search(np.ones((2, 16)), k=10)[1].shape == (2, 3)
    assert index.search(np.ones((0, 16)), k=10)[1].shape == (0, 3)
    assert twinbit.Index(16).search(index.codes(), k=10)[0].shape == (3, 0)


def test_a_filter_that_keeps_little_still_gives_k():
    index, _ = filled(64)
    mask = np.arange(700) % 100 == 7
    everything = index.search(np.ones((1, 64)), k=700)[1][0]
    for only in [twinbit.Only(mask), twinbit.Only(range(7, 700, 100)), twinbit.Without(~mask)]:
        found = index.search(np.ones((1, 64)), k=5, filter=only)[1][0]
        np.testing.assert_array_equal(found, everything[mask[everything]][:5])


def test_ids_outlive_removal_saving_and_pickling(tmp_path):
    index, _ = filled(24, count=5)
    codes = index.codes()
    assert index.remove([1, 4, 99]) == 2
    index.save(tmp_path / "codes")
    for copy in [twinbit.Index.load(tmp_path / "codes"), pickle.loads(pickle.dumps(index))]:
        copy.add(np.asfortranarray(codes[:2]))
        assert copy.ids.tolist() == [0, 2, 3, 5, 6] and 5 in copy and 4 not in copy
        np.testing.assert_array_equal(copy.codes(), codes[[0, 2, 3, 0, 1]])


def test_files_are_neither_overwritten_nor_trusted(tmp_path):
    index, _ = filled(64)
    path = tmp_path / "notes"
    path.write_text("mine")
    with pytest.raises(twinbit.FileError):
        index.save(path)
    assert path.read_text() == "mine"
    with pytest.raises(twinbit.FormatError, match="not a twinbit"):
        twinbit.Index.load(path)

    index.save(tmp_path / "codes")
    path.write_bytes((tmp_path / "codes").read_bytes()[:-1] + b"\1")
    with pytest.raises(twinbit.FormatError, match="damaged"):
        twinbit.Index.load(path).search(np.ones((1, 64)))


ONE = np.zeros((1, 2), np.uint8)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda index: index.add(np.ones((1, 12), np.uint8)), "codes: .*packbits"),
        (lambda index: index.add(-np.ones((1, 12))), "codes: .*packbits"),
        (lambda index: index.add(ONE + 1), "codes: .*beyond its 12 bits"),
        (lambda index: index.add(ONE[0]), "codes: .*shape"),
        (lambda index: index.add(ONE, [3]), "ids: .*twice"),
        (lambda index: index.add(ONE, [-1]), "ids: .*-1"),
        (lambda index: index.add(ONE, [0.5]), "ids: .*whole"),
        (lambda index: index.add(ONE, [800, 801]), "ids: .*1 codes but 2"),
        (lambda index: index.codes([900]), "ids: .*900"),
        (lambda index: index.remove([True]), "ids: .*bool"),
        (lambda index: index.search(np.ones((1, 12), int)), "queries: .*packbits"),
        (lambda index: index.search(np.ones((1, 13))), "queries: .*13"),
        (lambda index: index.search(np.full((1, 12), np.nan)), "queries: .*NaN"),
        (lambda index: index.search(ONE, k=-1), "k: "),
        (lambda index: index.search(ONE, filter=[1]), "filter: "),
        (lambda index: index.search(ONE, kernel="mmx"), "kernel: "),
        (lambda index: index.within(ONE, 1.5), "radius: "),
        (lambda index: index.above(np.ones((1, 12)), np.nan), "score: "),
    ],
)
def test_bad_arguments_are_named_and_change_nothing(call, message):
    index, _ = filled(12)
    with pytest.raises(twinbit.TwinbitError, match=message):
        call(index)
    assert len(index) == 700


def test_threads_add_and_search_at_once():
    index = twinbit.Index(64)

    def add_and_find(number):
        code = np.array([[number]], np.uint64).view(np.uint8)
        index.add(code, [number])
        return index.search(code, k=1)[1][0, 0]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(add_and_find, range(200))) == list(range(200))
