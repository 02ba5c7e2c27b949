"""Columns of codes and of queries' weights, and reading shards of codes on one machine."""

import os

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame
from pyspark.sql.types import ArrayType, BinaryType

from .._hasher import Hasher
from .._index import Index
from ..errors import ArgumentError
from ._columns import VECTOR, append, from_matrix, require, to_matrix


def encode(
    frame: DataFrame,
    model: Hasher,
    column: str = "vector",
    *,
    view: int | str | None = None,
    output: str = "code",
) -> DataFrame:
    """Adds each vector's packed code, as `Hasher.encode` makes it."""
    require(frame, column, "column", ArrayType)
    fitted = model._fitted()
    # A wrong view is reported here, and not by each task.
    fitted.width(view, "view")

    def compute(values: pa.Array) -> list[pa.Array]:
        return [from_matrix(fitted.encode(to_matrix(values, column), view))]

    return append(frame, column, {output: BinaryType()}, compute)


def probe(
    frame: DataFrame,
    model: Hasher,
    column: str = "text_vector",
    *,
    view: int | str | None = None,
    target: int | str | None = None,
    output: str = "weights",
) -> DataFrame:
    """Adds each query's weights, as `Hasher.probe` makes them."""
    require(frame, column, "column", ArrayType)
    fitted = model._fitted()
    fitted.width(view, "view")
    fitted.width(target, "target")

    def compute(values: pa.Array) -> list[pa.Array]:
        return [from_matrix(fitted.probe(to_matrix(values, column), view, target))]

    return append(frame, column, {output: VECTOR}, compute)


def read_index(
    path: str | os.PathLike[str], *, bits: int | None = None, id: str = "id", code: str = "code"
) -> Index:
    """An Index of the codes in Parquet shards. It needs no running Spark.

    `bits` defaults to all that a code's bytes hold. Rows without a code are left out.
    """
    if missing := {id, code} - set(pq.ParquetDataset(path).schema.names):
        raise ArgumentError(f"path: the shards have no column {missing.pop()!r}")
    table = pq.read_table(path, columns=[id, code])
    table = table.filter(table[code].is_valid())
    if not len(table):
        raise ArgumentError("path: the shards hold no codes")
    # One array of Arrow holds at most 2 GB.
    codes = np.concatenate([to_matrix(chunk, code) for chunk in table[code].chunks if len(chunk)])
    ids = table[id].to_numpy()
    index, order = Index(bits or 8 * codes.shape[1]), np.argsort(ids, kind="stable")
    index.add(codes[order], ids[order])
    return index
