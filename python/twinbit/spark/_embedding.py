"""Columns of vectors from columns of images or texts."""

import functools
import os
from urllib.parse import unquote, urlparse

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.types import BinaryType, StringType

from .. import _native
from ._columns import VECTOR, append, from_matrix, require, spread


def _embedder(model: str | os.PathLike[str] | None) -> _native.Embedder:
    return _loaded(None if model is None else os.fspath(model))


# Spark keeps its Python workers from task to task, so each loads a model once.
_loaded = functools.lru_cache(maxsize=1)(_native.Embedder)


def embed_images(
    frame: DataFrame,
    column: str = "content",
    *,
    output: str = "vector",
    error: str = "error",
    model: str | os.PathLike[str] | None = None,
) -> DataFrame:
    """Adds each image's vector, or else null and the reason in `error`.

    `column` holds the files' bytes, or paths that every executor can read.
    """
    is_bytes = isinstance(require(frame, column, "column", BinaryType, StringType), BinaryType)

    def compute(values: pa.Array) -> list[pa.Array]:
        images = values.to_pylist() if is_bytes else list(map(_local_path, values.to_pylist()))
        vectors, reasons = _embedder(model).each_image(images)
        readable = np.array([reason is None for reason in reasons])
        return [spread(from_matrix(vectors), readable), pa.array(reasons, pa.string())]

    return append(frame, column, {output: VECTOR, error: StringType()}, compute)


def embed_texts(
    frame: DataFrame,
    column: str = "text",
    *,
    output: str = "text_vector",
    model: str | os.PathLike[str] | None = None,
) -> DataFrame:
    """Adds each text's vector. The model ignores whatever follows a text's first 63 tokens."""
    require(frame, column, "column", StringType)

    def compute(values: pa.Array) -> list[pa.Array]:
        return [from_matrix(_embedder(model).texts(values.to_pylist())[0])]

    return append(frame, column, {output: VECTOR}, compute)


def _local_path(path: str) -> str:
    """Spark names local files by URL."""
    return unquote(urlparse(path).path) if path.startswith("file:/") else path
