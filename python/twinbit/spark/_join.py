"""The top-k join: every partition scans its codes, and the hits are merged."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyspark.sql import DataFrame, Window, functions
from pyspark.sql.types import ArrayType, BinaryType, IntegerType, LongType

from .._index import Index
from ..errors import ArgumentError
from ._columns import Batches, column, require, to_matrix, type_of, use_task_cores

# A task holds about this many bytes of codes, and this many hits, at a time.
INDEX_BYTES, HITS = 256 << 20, 1 << 20


def top_k(
    queries: DataFrame,
    codes: DataFrame,
    k: int = 10,
    *,
    query: str = "weights",
    query_id: str = "id",
    code: str = "code",
    id: str = "id",
) -> DataFrame:
    """The best `k` codes for each query, exactly as one Index of all codes would find them.

    `query` holds weights, which give a `score`, or packed codes, which give a `distance`. The other
    columns of the result are `query_id`, `rank` from 1, and `id`. The queries pass through the
    driver to every task. Rows with a null query or code are left out.
    """
    is_weighted = isinstance(require(queries, query, "query", ArrayType, BinaryType), ArrayType)
    name_type = type_of(queries, query_id, "query_id")
    require(codes, code, "code", BinaryType)
    require(codes, id, "id", LongType, IntegerType)
    asked = queries.where(column(query).isNotNull())
    table = asked.select(column(query_id).alias("name"), column(query).alias("row")).toArrow()
    if not len(table):
        raise ArgumentError("queries: there are none")
    rows, names = to_matrix(table["row"], query), table["name"].combine_chunks()
    bits = rows.shape[1] * (1 if is_weighted else 8)
    # Checks k and the queries here, and not in each task.
    Index(bits).search(rows, k)

    def scan(batches: Batches) -> Batches:
        use_task_cores()
        step = max(1, HITS // max(k, 1))
        for index in _indexes(batches, bits):
            for start in range(0, len(rows), step):
                values, ids = index.search(rows[start : start + step], k)
                at = np.arange(start, start + len(ids)).repeat(ids.shape[1])
                columns = [at, names.take(at), ids.ravel(), values.ravel()]
                yield pa.RecordBatch.from_arrays(columns, ["at", "query_id", "id", value])

    value, kind = ("score", "float") if is_weighted else ("distance", "int")
    stored = codes.where(column(code).isNotNull())
    stored = stored.select(column(id).alias("id"), column(code).alias("code"))
    hits = stored.mapInArrow(
        scan, f"at long, query_id {name_type.simpleString()}, id long, {value} {kind}"
    )
    order = column(value).desc() if is_weighted else column(value)
    rank = functions.row_number().over(Window.partitionBy("at").orderBy(order, column("id")))
    return (
        hits.withColumn("rank", rank)
        .where(f"rank <= {int(k)}")
        .select("query_id", "rank", "id", value)
    )


def _indexes(batches: Batches, bits: int) -> Iterator[Index]:
    ids: list[NDArray[Any]] = []
    codes: list[NDArray[Any]] = []

    def flush() -> Index:
        index, all_ids = Index(bits), np.concatenate(ids)
        order = np.argsort(all_ids, kind="stable")
        index.add(np.concatenate(codes)[order], all_ids[order])
        ids.clear()
        codes.clear()
        return index

    for batch in filter(len, batches):
        ids.append(batch["id"].to_numpy(zero_copy_only=False))
        codes.append(to_matrix(batch["code"], "code"))
        if sum(part.nbytes for part in codes + ids) >= INDEX_BYTES:
            yield flush()
    if ids:
        yield flush()
