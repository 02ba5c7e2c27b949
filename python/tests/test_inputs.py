"""The forms in which rows and labels can be passed, and the errors for all others."""

import contextlib
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import twinbit
from scipy import sparse
from support import clustered_pairs


def unaligned(rows):
    return np.frombuffer(b"\0" + rows.tobytes(), rows.dtype, offset=1).reshape(rows.shape)


def memory_mapped(rows):
    np.save("rows.npy", rows)
    return np.load("rows.npy", mmap_mode="r")


def with_repeated_entries(rows):
    halves = sparse.csr_array(rows / 2)
    parts = (halves.data.repeat(2), halves.indices.repeat(2), halves.indptr * 2)
    return sparse.csr_array(parts, shape=rows.shape)


DTYPES = ["f2", "f8", "longdouble", ">f4", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "O"]
FORMS = {
    **{dtype: lambda rows, dtype=dtype: rows.astype(dtype) for dtype in DTYPES},
    "column order": np.asfortranarray,
    "gaps": lambda rows: rows.repeat(2, axis=0).repeat(3, axis=1)[::2, ::3],
    "backwards": lambda rows: rows[::-1, ::-1].copy()[::-1, ::-1],
    "unaligned": unaligned,
    "memory-mapped": memory_mapped,
    "lists": np.ndarray.tolist,
    "list of arrays": list,
    "column of vectors": lambda rows: pd.Series(list(rows), index=range(7, 7 + len(rows))),
    "csr": sparse.csr_matrix,
    "csc": sparse.csc_array,
    "coo": lambda rows: sparse.coo_array(rows.astype(int)),
    "repeated entries": with_repeated_entries,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_a_matrix_gives_the_same_result(form, pairs, cmfh):
    expected = cmfh.probe(pairs.image, 0, 1)
    assert np.array_equal(cmfh.probe(form(pairs.image), 0, 1), expected)
    refitted = twinbit.Cmfh(bits=16).fit([form(pairs.image), pairs.text])
    assert np.array_equal(refitted.probe(pairs.image, 0, 1), expected)
    assert twinbit.Additive(bits=8).fit(form(pairs.image)).widths_ == [12]


def test_flags_and_broadcast_rows_are_read(pairs, cmfh):
    for rows in (pairs.image > 20, np.broadcast_to(pairs.image[0], (5, 12))):
        assert np.array_equal(cmfh.probe(rows, 0, 1), cmfh.probe(rows.astype("f4", "C"), 0, 1))


def test_numpy_makes_no_copy_of_the_rows(cmfh):
    rows = np.asfortranarray(clustered_pairs(50_000).image, dtype=np.float64)
    tracemalloc.start()
    cmfh.encode(rows, 0)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < rows.nbytes / 10


LABEL_FORMS = {
    "list": list,
    "column": lambda numbers: numbers[:, None].astype(float),
    "from one": lambda numbers: numbers + 1,
    "names": lambda numbers: ["abcd"[number] for number in numbers],
    "array of names": lambda numbers: np.array(list("abcd"))[numbers],
    "array of bytes": lambda numbers: np.array(list("abcd"), "S")[numbers],
    "lists of names": lambda numbers: [["abcd"[number]] for number in numbers],
    "lists of numbers": lambda numbers: [[number, number] for number in numbers],
    "ragged": lambda numbers: [[number] * (1 + number) for number in numbers],
    "sets": lambda numbers: ({number} for number in numbers),
    "matrix": lambda numbers: np.eye(4, dtype=bool)[numbers],
    "matrix as lists": lambda numbers: np.eye(4)[numbers].tolist(),
    "column of matrix rows": lambda numbers: pd.Series(list(np.eye(4)[numbers])),
    "column of lists": lambda numbers: pd.Series([[number] * (1 + number) for number in numbers]),
    "sparse matrix": lambda numbers: sparse.csr_array(np.eye(4)[numbers]),
}


@pytest.mark.parametrize("form", LABEL_FORMS.values(), ids=LABEL_FORMS)
def test_every_form_of_labels_gives_the_same_codes(form, pairs):
    model = twinbit.Djsah(bits=16, preset="paper", anchors=20)
    expected = model.fit(pairs.views, pairs.labels).training_codes_
    assert np.array_equal(model.fit(pairs.views, form(pairs.labels)).training_codes_, expected)


@pytest.mark.parametrize("nothing", [None, float("nan"), pd.NA, "", []])
def test_rows_without_a_label_are_left_out(nothing, pairs):
    labels = ["abcd"[number] for number in pairs.labels[:100]] + [nothing] * 100
    with pytest.warns(twinbit.TwinbitWarning, match="left out: 100"):
        twinbit.evaluate(pairs.views, labels, methods="scm", bits=8)


@pytest.mark.parametrize("dtype", ["float64", "Int64", "string", "category", "object"])
def test_gaps_in_a_column_of_labels_are_rows_without_one(dtype, pairs):
    labels = pd.Series(pairs.labels).astype(dtype).where(np.arange(200) < 100)
    with pytest.warns(twinbit.TwinbitWarning, match="left out: 100"):
        twinbit.evaluate(pairs.views, labels, methods="scm", bits=8)


@pytest.mark.parametrize("method", [twinbit.Additive, twinbit.Cmfh, twinbit.Djsah])
def test_a_second_view_in_place_of_the_labels_is_pointed_out(method, pairs):
    with pytest.raises(twinbit.ArgumentError, match=r"fit\(\[X, T\]\)"):
        method().fit(pairs.image, pairs.text + 0.5)


def with_value(value, row, count=5000):
    rows = np.ones((count, 12))
    rows[row, 3] = value
    return rows


@pytest.mark.parametrize(
    ("rows", "error", "message"),
    [
        (np.ones(12), ValueError, r"shape \(12,\)"),
        (np.ones((2, 2, 12)), ValueError, "shape"),
        (np.ones((2, 5)), ValueError, "12 columns, not 5"),
        (np.ones((2, 0)), ValueError, "no columns"),
        ([[1, 2], [3]], ValueError, "cannot make a matrix"),
        (with_value(np.nan, 4500).astype("f4"), ValueError, "row 4500 holds NaN"),
        (with_value(1e300, 7), ValueError, "row 7 .* too large"),
        (sparse.csr_array(with_value(np.inf, 9)), ValueError, "row 9"),
        (np.ma.masked_equal(with_value(0, 1), 0), ValueError, "masked"),
        (np.ones((2, 12), complex), TypeError, "complex"),
        ([["a"] * 12], TypeError, "real numbers"),
        ("rows.npy", TypeError, "not str"),
        (None, TypeError, "not NoneType"),
    ],
)
def test_bad_rows_are_named(rows, error, message, cmfh):
    with pytest.raises(error, match=f"^rows: .*{message}") as raised:
        cmfh.encode(rows, view=0)
    assert isinstance(raised.value, twinbit.TwinbitError)


@pytest.mark.parametrize("view", [None, 2, -1, 10**30, "sound", 0.0, True])
def test_bad_views_are_named(view, pairs, cmfh):
    with pytest.raises(twinbit.TwinbitError, match="^view: "):
        cmfh.encode(pairs.image, view)
    with pytest.raises(twinbit.TwinbitError, match="^target: "):
        cmfh.probe(pairs.image, 0, view)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("bits", 0),
        ("bits", 5000),
        ("bits", 16.0),
        ("seed", -1),
        ("preset", "best"),
        ("anchors", 2.5),
        ("lambda1", float("nan")),
        ("scaling", "huge"),
        ("colour", "red"),
    ],
)
def test_bad_settings_are_named(name, value, pairs):
    with pytest.raises(twinbit.TwinbitError, match=f"^{name}"):
        twinbit.Djsah().set_params(**{name: value}).fit(pairs.views, pairs.labels)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("views", []),
        ("views", None),
        ("views", [np.ones((200, 3)), np.ones((199, 3))]),
        ("views", [np.ones((200, 3)), with_value(np.nan, 5, 200)]),
        ("labels", [0, 1]),
        ("labels", "abc"),
        ("labels", np.linspace(0, 1, 200)),
        ("labels", np.full((200, 3), 2)),
        ("labels", np.zeros((200, 2, 2))),
        ("labels", [object()] * 200),
        ("groups", [1, 2]),
        ("groups", [[1]] * 200),
    ],
)
def test_bad_training_data_is_named(name, value, pairs):
    arguments = {"views": pairs.views, "labels": pairs.labels, name: value}
    with pytest.raises(twinbit.TwinbitError, match=f"^{name}"):
        twinbit.Djsah().fit(**arguments)


@pytest.mark.parametrize("method", [twinbit.Additive, twinbit.Cvh])
def test_views_that_are_too_wide_are_refused(method):
    with pytest.raises(twinbit.ArgumentError, match="up to 16384 columns"):
        method().fit([sparse.eye_array(4, 2**20)] * 2)


def test_a_result_that_cannot_fit_in_memory_is_refused(pairs, cmfh):
    with pytest.raises(twinbit.ArgumentError, match="^rows: .*memory"):
        cmfh.probe(np.broadcast_to(pairs.image[0], (10**16, 12)), 0, 1)


@pytest.mark.parametrize("method", twinbit.Hasher.__subclasses__())
@pytest.mark.parametrize("rows", [np.zeros((8, 3)), np.eye(2), np.eye(1), np.eye(8) * 3e38])
def test_degenerate_rows_give_finite_weights_or_a_refusal(method, rows):
    with contextlib.suppress(twinbit.ArgumentError):
        model = method(bits=8).fit([rows, rows], np.arange(len(rows)) % 2)
        assert np.isfinite(model.probe(rows, 0, 1)).all()
