"""Between Spark's columns, Arrow's arrays and NumPy's matrices."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyspark import TaskContext
from pyspark.sql import Column, DataFrame, functions
from pyspark.sql.types import ArrayType, BinaryType, DataType, FloatType, NumericType, StructType

from .._inputs import unexpected
from .._native import set_threads
from ..errors import ArgumentError, ArgumentTypeError

VECTOR = ArrayType(FloatType())
Batches = Iterator[pa.RecordBatch]


def column(name: str) -> Column:
    """The column of exactly this name, even if it has dots."""
    return functions.col("`" + name.replace("`", "``") + "`")


def type_of(frame: DataFrame, name: str, argument: str) -> DataType:
    if not isinstance(frame, DataFrame):
        raise unexpected(frame, "frame", "a Spark DataFrame")
    if name not in frame.columns:
        raise ArgumentError(f"{argument}: there is no column {name!r}, only {frame.columns}")
    return frame.schema[name].dataType


def require(frame: DataFrame, name: str, argument: str, *kinds: type[DataType]) -> DataType:
    """The column's type, which must be one of `kinds`. An array must hold numbers."""
    found = type_of(frame, name, argument)
    holds_numbers = not isinstance(found, ArrayType) or isinstance(found.elementType, NumericType)
    if not (isinstance(found, kinds) and holds_numbers):
        expected = " or ".join(kind.typeName() for kind in kinds)
        expected = expected.replace("array", "array of numbers")
        raise ArgumentTypeError(f"{argument}: {name!r} is {found.simpleString()}, not {expected}")
    return found


def use_task_cores() -> None:
    """Keeps twinbit to the cores that Spark gave this task."""
    task = TaskContext.get()
    set_threads(task.cpus() if task else None)


def append(
    frame: DataFrame,
    source: str,
    outputs: dict[str, DataType],
    compute: Callable[[pa.Array], list[pa.Array]],
) -> DataFrame:
    """Adds what `compute` makes of the values of `source`. Nulls skip it, and stay null."""
    schema = StructType(list(frame.schema))
    for name, kind in outputs.items():
        if name.lower() in map(str.lower, schema.names):
            raise ArgumentError(f"output: there is a column {name!r} already")
        schema.add(name, kind)
    empty = [pa.nulls(0, _arrow_type(kind)) for kind in outputs.values()]
    names = schema.names

    def work(batches: Batches) -> Batches:
        use_task_cores()
        for batch in batches:
            values = batch.column(source)
            present = values.is_valid().to_numpy(zero_copy_only=False)
            added = compute(values.drop_null()) if present.any() else empty
            if not present.all():
                added = [spread(array, present) for array in added]
            yield pa.RecordBatch.from_arrays([*batch.columns, *added], names)

    return frame.mapInArrow(work, schema)


def _arrow_type(kind: DataType) -> pa.DataType:
    if kind == VECTOR:
        return pa.list_(pa.float32())
    return pa.binary() if isinstance(kind, BinaryType) else pa.string()


def spread(values: pa.Array, present: NDArray[np.bool_]) -> pa.Array:
    """`values` at the places that are `present`, and nulls between them."""
    return values.take(pa.array(present.cumsum() - 1, mask=~present))


def to_matrix(values: pa.Array | pa.ChunkedArray, name: str) -> NDArray[Any]:
    """Arrays of numbers as rows, or binary values as rows of `uint8`. None may be null."""
    if isinstance(values, pa.ChunkedArray):
        values = values.combine_chunks()
    is_binary = "binary" in str(values.type) and "list" not in str(values.type)
    measure = pc.binary_length if is_binary else pc.list_value_length
    least, most = (length or 0 for length in pc.min_max(measure(values)).as_py().values())
    if least != most:
        raise ArgumentError(f"{name}: its rows differ in length, from {least} to {most}")
    if is_binary and most:
        values = values.cast(pa.binary(most))
        flat = np.frombuffer(
            values.buffers()[1], np.uint8, len(values) * most, values.offset * most
        )
    elif is_binary:
        flat = np.empty(0, np.uint8)
    else:
        flat = values.flatten().cast(pa.float32(), safe=False).to_numpy(zero_copy_only=False)
    return flat.reshape(len(values), most)


def from_matrix(rows: NDArray[Any]) -> pa.Array:
    """Undoes `to_matrix`, without a copy."""
    offsets = np.arange(len(rows) + 1, dtype=np.int32) * np.int32(rows.shape[1])
    if rows.dtype == np.uint8:
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(rows)]
        return pa.Array.from_buffers(pa.binary(), len(rows), buffers)
    return pa.ListArray.from_arrays(offsets, rows.ravel())
