"""Fits a Hasher on a DataFrame: DJSAH on all rows, and the others on a sample."""

import math
from collections.abc import Sequence
from typing import Any, TypeVar

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import DataFrame, functions
from pyspark.sql.types import ArrayType

from .. import _inputs
from .._hasher import Hasher
from .._methods import Additive, Djsah
from .._native import Sums
from ..errors import ArgumentError
from ._columns import Batches, column, require, to_matrix, type_of, use_task_cores

SomeHasher = TypeVar("SomeHasher", bound=Hasher)

# The most that any method would read of a larger sample.
SAMPLE_ROWS, DJSAH_SAMPLE_ROWS = 20_000, 8_000
# Sums are merged this many at a time, so neither an executor nor the driver holds more.
FAN_IN = 4
SUMS_SCHEMA = "part long, sums binary"


def sample(frame: DataFrame, rows: int = SAMPLE_ROWS, seed: int = 0) -> pa.Table:
    """About `rows` random rows, or all. They and their order depend on the values alone."""
    values = [column(name) for name in frame.columns]
    key = functions.pmod(functions.xxhash64(functions.lit(seed), *values), functions.lit(1 << 62))
    # Without the filter, each partition would send `rows` rows of its own to the driver.
    share = min(1.0, 1.1 * rows / max(frame.count(), 1))
    return frame.where(key < math.ceil(share * (1 << 62))).orderBy(key).limit(rows).toArrow()


def fit(
    hasher: SomeHasher,
    frame: DataFrame,
    views: str | Sequence[str],
    labels: str | None = None,
    *,
    sample_rows: int | None = None,
) -> SomeHasher:
    """Fits `hasher` and returns it. `frame` is read several times, so it should be stored or cached.

    Args:
        views: The columns of vectors. They are numbered in this order, and keep their names. Rows
            with a null are left out; `Additive`, which needs no pairs, leaves out only the null.
        labels: A column of names or class numbers, or of arrays of them.
        sample_rows: The most rows that travel to the driver.
    """
    names = [views] if isinstance(views, str) else list(views)
    for name in names:
        require(frame, name, "views", ArrayType)
    if labels is not None:
        type_of(frame, labels, "labels")
    elif isinstance(hasher, Djsah):
        raise ArgumentError("labels: Djsah learns from labels; name their column")
    limit = sample_rows or (DJSAH_SAMPLE_ROWS if isinstance(hasher, Djsah) else SAMPLE_ROWS)

    def complete(*columns: str) -> DataFrame:
        return frame.select(*map(column, columns)).dropna()

    if isinstance(hasher, Additive):
        drawn = {name: sample(complete(name), limit, hasher.seed)[name] for name in names}
        return hasher.fit({name: to_matrix(rows, name) for name, rows in drawn.items()})
    rows = complete(*names, *filter(None, [labels]))
    examples = _examples(sample(rows, limit, hasher.seed), names, labels)
    if not isinstance(hasher, Djsah):
        return hasher.fit({name: view for name, _, view in examples.views}, examples.labels)
    plan = Sums.plan(hasher._recipe(), examples).to_bytes()
    del examples
    return hasher._keep(_add_up(rows, plan, names, labels).solve(names))


def _examples(rows: pa.Table | pa.RecordBatch, views: list[str], labels: str | None) -> Any:
    matrices = {name: to_matrix(rows[name], name) for name in views}
    if labels is None:
        return _inputs.examples(matrices, None, None)
    # As names, classes mean the same in every batch, whichever of them it happens to hold.
    named = [_inputs.label_names(row) for row in rows[labels].to_pylist()]
    return _inputs.examples(matrices, named, None)


def _add_up(rows: DataFrame, plan: bytes, views: list[str], labels: str | None) -> Sums:
    def sum_partition(batches: Batches) -> Batches:
        use_task_cores()
        sums, task = None, TaskContext.get()
        for batch in filter(len, batches):
            sums = sums or Sums(plan)
            sums.add(_examples(batch, views, labels))
        if sums and task:
            yield pa.record_batch({"part": [task.partitionId()], "sums": [sums.to_bytes()]})

    def merge_group(table: pa.Table) -> pa.Table:
        use_task_cores()
        part = table["part"][0].as_py() // FAN_IN
        return pa.table({"part": [part], "sums": [_merged(table).to_bytes()]})

    parts, count = rows.mapInArrow(sum_partition, SUMS_SCHEMA), rows.rdd.getNumPartitions()
    while count > FAN_IN:
        groups = parts.groupBy(functions.floor(column("part") / FAN_IN))
        parts, count = groups.applyInArrow(merge_group, SUMS_SCHEMA), math.ceil(count / FAN_IN)
    return _merged(parts.toArrow())


def _merged(parts: pa.Table) -> Sums:
    """Adds in the order of the partitions, so that a repeated task changes no digit."""
    order = sorted(range(len(parts)), key=parts["part"].to_pylist().__getitem__)
    total = Sums(parts["sums"][order[0]].as_py())
    for at in order[1:]:
        total.merge(parts["sums"][at].as_py())
    return total
