"""Brings the many ways to pass data into the few that the native module reads.

NumPy is imported on first use, which keeps `import twinbit` and the command quick.
"""

from __future__ import annotations

import math
import os
import sys
from collections.abc import Hashable, Iterable, Mapping
from numbers import Real
from typing import Any, NamedTuple

from .errors import ArgumentError, ArgumentTypeError


class Examples(NamedTuple):
    """Rows to learn from. Each view comes with its name and with what errors call it."""

    views: list[tuple[str, str, Any]]
    labels: Any
    groups: list[int] | None


class EmbedderArguments(NamedTuple):
    """What embeds a folder or a table, as `Collection` describes it."""

    embedder: Any
    model: Any
    words: Any
    sift: Any = None
    word_model: Any = None


def unexpected(value: object, name: str, expected: str) -> ArgumentTypeError:
    return ArgumentTypeError(f"{name}: expected {expected}, not {type(value).__name__}")


def as_matrix(value: Any, name: str) -> Any:
    """A NumPy array or a SciPy CSR matrix of real numbers, with two dimensions."""
    import numpy as np

    if np.ma.is_masked(value):
        raise ArgumentError(f"{name}: the array has masked values; fill them first")
    try:
        matrix: Any = value if _is_sparse(value) else np.asarray(_unpacked(value))
    except (ValueError, TypeError, RuntimeError) as error:
        raise ArgumentError(f"{name}: cannot make a matrix of it: {error}") from error
    if matrix.ndim == 0 and not isinstance(value, np.ndarray):
        raise unexpected(value, name, "a matrix")
    if matrix.dtype.kind == "O" and all(isinstance(x, Real) for x in matrix.flat):
        matrix = matrix.astype(np.float64)
    if matrix.dtype.kind not in "biuf":
        raise ArgumentTypeError(f"{name}: expected real numbers, not {matrix.dtype}")
    if matrix.ndim != 2:
        hint = "; pass one item as vector[None]" if matrix.ndim == 1 else ""
        raise ArgumentError(
            f"{name}: expected a matrix with a row for each item, not shape {matrix.shape}{hint}"
        )
    if _is_sparse(matrix):
        return matrix.tocsr()
    is_readable = matrix.dtype.isnative and matrix.dtype.itemsize <= 8
    return matrix if is_readable else matrix.astype(np.float64)


def as_single_row(vector: Any) -> Any:
    """A vector as a matrix of one row. Anything else is left for `as_matrix` to judge."""
    return [vector] if _is_row(vector) else vector


def as_labels(labels: Any) -> Any:
    """A matrix of class numbers or of 0 and 1, or else a list of names for each row."""
    import numpy as np

    if _is_sparse(labels):
        return labels
    labels = _unpacked(labels)
    rows = labels if hasattr(labels, "__array__") else as_list(labels, "labels")
    try:
        array = np.asarray(rows)
    except ValueError:  # The rows have different numbers of labels.
        return [label_names(row) for row in rows]
    if array.ndim not in (1, 2):
        raise ArgumentError(f"labels: expected a row for each item, not shape {array.shape}")
    is_list_of_lists = isinstance(rows, list) and array.ndim == 2
    if array.dtype.kind not in "biuf" or array.size == 0 or _is_column_with_gaps(array):
        return [label_names(row) for row in (rows if isinstance(rows, list) else array)]
    if is_list_of_lists and not np.isin(array, (-1, 0, 1)).all():
        return [label_names(row) for row in rows]
    return array.reshape(len(array), -1)


def _is_column_with_gaps(numbers: Any) -> bool:
    """One missing label makes pandas turn a column of class numbers into floats with NaN."""
    import numpy as np

    return bool(numbers.size == len(numbers) and np.isnan(numbers).any())


def label_names(row: Any) -> list[str]:
    is_one = isinstance(row, str | bytes) or not isinstance(row, Iterable)
    names = map(_label_name, [row] if is_one else row)
    return [name for name in names if name]


def _label_name(label: Any) -> str:
    """Empty for the ways to say "no label": None, NaN and pandas' NA."""
    if isinstance(label, str | bytes):
        return os.fsencode(label).decode(errors="replace")
    missing = getattr(sys.modules.get("pandas"), "NA", None)
    if label is None or label is missing or (isinstance(label, Real) and math.isnan(label)):
        return ""
    if isinstance(label, Real) and float(label).is_integer():
        return str(int(float(label)))
    raise unexpected(label, "labels", "names or whole numbers")


def as_list(values: Any, name: str) -> list[Any]:
    """The items of any iterable but a string, which is nearly always a slip."""
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise unexpected(values, name, "a list")
    return list(values)


def one_or_many(values: Any) -> list[Any]:
    """A list of `values`, which may also be a single value or None."""
    if values is None:
        return []
    is_one = isinstance(values, str | bytes) or not isinstance(values, Iterable)
    return [values] if is_one else list(values)


def examples(views: Any, labels: Any, groups: Any) -> Examples:
    named = _named_views(views)
    if len(named) == 1 and _holds_features(labels):
        raise ArgumentError(
            "labels: expected labels, not a matrix of features; two views go into one list, "
            "as in fit([X, T])"
        )
    return Examples(named, labels, None if groups is None else _numbered(groups))


def _holds_features(labels: Any) -> bool:
    """Whether it has several columns with fractions, which no form of labels has."""
    try:
        first_rows = as_matrix(labels, "labels")[:100]
    except (ArgumentError, ArgumentTypeError):
        return False
    values = first_rows.data if _is_sparse(first_rows) else first_rows
    return bool(first_rows.shape[1] > 1 and values.dtype.kind == "f" and (values % 1 > 0).any())


def _named_views(views: Any) -> list[tuple[str, str, Any]]:
    if isinstance(views, Mapping):
        return [(str(name), f"views[{name!r}]", rows) for name, rows in views.items()]
    if not isinstance(views, list | tuple) or (views and _is_row(views[0])):
        return [("0", "views", views)]
    names = ["image", "text"] if len(views) == 2 else [str(at) for at in range(len(views))]
    return [(names[at], f"views[{at}]", rows) for at, rows in enumerate(views)]


def _is_row(value: Any) -> bool:
    """Whether a list that starts with `value` is one matrix, and not a list of them."""
    if isinstance(value, list | tuple):
        return len(value) > 0 and isinstance(value[0], Real)
    return getattr(value, "ndim", None) == 1 and not _is_column_of_lists(value)


def _is_column_of_lists(value: Any) -> bool:
    """Whether it is a column with a vector in each cell, as `frame["embedding"]` is."""
    if getattr(value, "ndim", None) != 1 or getattr(value.dtype, "kind", None) != "O":
        return False
    first = next(iter(value), None)
    return isinstance(first, list | tuple) or getattr(first, "ndim", None) == 1


def _unpacked(value: Any) -> Any:
    """NumPy stacks a list of vectors, but not a column of them."""
    return list(value) if _is_column_of_lists(value) else value


def _numbered(groups: Any) -> list[int]:
    numbers: dict[Hashable, int] = {}
    groups = as_list(groups, "groups")
    try:
        return [numbers.setdefault(group, len(numbers)) for group in groups]
    except TypeError as error:
        raise ArgumentTypeError(f"groups: expected a name or a number a row; {error}") from None


def _is_sparse(value: object) -> bool:
    return hasattr(value, "tocsr")
