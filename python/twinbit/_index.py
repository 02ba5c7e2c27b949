"""Exact search over packed binary codes."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable
from itertools import accumulate
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

from . import _native
from ._inputs import as_matrix, unexpected
from .errors import ArgumentError, ArgumentTypeError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from typing_extensions import Self

    from ._types import Codes, Floats, Matrix, StrPath

    Ids = NDArray[np.int64]
    SomeIds = int | Iterable[int] | NDArray[Any]


class Only:
    """Limits a search to some ids: a list of them, or booleans with one place for each id.

    It is prepared once, and can serve any number of searches.
    """

    _inside = True

    def __init__(self, ids: SomeIds) -> None:
        self._filter = _native.IdFilter(_as_ids(ids, masks=True), self._inside)


class Without(Only):
    """Limits a search to all ids but these."""

    _inside = False


class Index:
    """Codes of 1 to 4,096 bits with ids. Searches are exact, and equal hits are ordered by id."""

    def __init__(self, bits: int) -> None:
        self._use(_native.Index(bits))

    def _use(self, native: _native.Index) -> None:
        self._native, self._bits = native, native.bits

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Maps a saved index. Each part of it is verified when it is first read."""
        index = cls.__new__(cls)
        index._use(_native.Index.load(path))
        return index

    def save(self, path: StrPath) -> None:
        """Writes the index in one step. An existing file is replaced only if it is an index."""
        self._native.save(path)

    @staticmethod
    def kernels() -> list[str]:
        """The instruction sets that a search can use on this CPU, fastest first."""
        return _native.Index.kernels()

    @property
    def bits(self) -> int:
        return self._bits

    @property
    def ids(self) -> Ids:
        """All ids, in the order in which they were added."""
        return self._native.ids().view("int64")

    def codes(self, ids: SomeIds | None = None) -> Codes:
        """The packed codes of `ids`, or all of them in the order of `Index.ids`."""
        return self._native.codes(self._native.ids() if ids is None else _as_ids(ids))

    def add(self, codes: Codes, ids: SomeIds | None = None) -> None:
        """Adds `uint8` rows, packed as `numpy.packbits` packs them.

        Without `ids`, they are numbered on from the highest id so far, starting at 0. If an id is
        taken, nothing is added.
        """
        self._native.add(self._packed(codes, "codes"), None if ids is None else _as_ids(ids))

    def remove(self, ids: SomeIds) -> int:
        """Removes those of `ids` that exist, in one pass, and returns how many did."""
        return self._native.remove(_as_ids(ids))

    def search(
        self,
        queries: Codes | Matrix,
        k: int = 10,
        *,
        filter: Only | None = None,
        kernel: str | None = None,
    ) -> tuple[NDArray[Any], Ids]:
        """The best `k` codes for each query, or as many as there are.

        Rows of floats are weights, one for each bit, and give scores, highest first. Rows of
        `uint8` are packed codes, and give Hamming distances, lowest first.
        """
        limits = _limits(k, filter, kernel)
        values: NDArray[Any]
        rows = _matrix(queries, "queries")
        if rows.dtype.kind == "f":
            values, ids, counts = self._native.above(rows, -math.inf, limits)
        else:
            packed = self._packed(rows, "queries")
            values, ids, counts = self._native.within(packed, sys.maxsize, limits)
        shape = (len(counts), counts[0] if counts else min(k or 0, len(self)))
        return values.reshape(shape), ids.reshape(shape)

    def within(
        self, queries: Codes, radius: int, *, k: int | None = None, filter: Only | None = None
    ) -> tuple[list[NDArray[np.int32]], list[Ids]]:
        """For each packed query, the distances and ids of the codes at most `radius` bits away."""
        packed = self._packed(queries, "queries")
        distances, ids, counts = self._native.within(packed, radius, _limits(k, filter, None))
        return _split(distances, counts), _split(ids, counts)

    def above(
        self, queries: Matrix, score: float, *, k: int | None = None, filter: Only | None = None
    ) -> tuple[list[Floats], list[Ids]]:
        """For each row of weights, the scores and ids of the codes that reach `score`."""
        if not isinstance(score, Real):
            raise unexpected(score, "score", "a number")
        if math.isnan(score):
            raise ArgumentError("score: expected a number, not NaN")
        scores, ids, counts = self._native.above(queries, score, _limits(k, filter, None))
        return _split(scores, counts), _split(ids, counts)

    def __len__(self) -> int:
        return len(self._native)

    def __contains__(self, id: object) -> bool:
        return isinstance(id, Integral) and 0 <= int(id) < 2**64 and self._native.contains(int(id))

    def __repr__(self) -> str:
        return f"<Index of {len(self):,} codes of {self.bits} bits>"

    def __getstate__(self) -> bytes:
        return self._native.to_bytes()

    def __setstate__(self, state: bytes) -> None:
        self._use(_native.Index.from_bytes(state))

    def _packed(self, codes: Any, name: str) -> Codes:
        import numpy as np

        codes, width = _matrix(codes, name), (self._bits + 7) // 8
        if codes.dtype == np.uint8 and codes.shape[1] == width and isinstance(codes, np.ndarray):
            return np.ascontiguousarray(codes)
        message = (
            f"{name}: expected packed rows of {width} uint8, not {codes.shape[1]} {codes.dtype}"
        )
        if codes.shape[1] == self._bits:
            message += f"; pack one value for each bit with numpy.packbits({name} > 0, axis=1)"
        raise (ArgumentError if codes.dtype == np.uint8 else ArgumentTypeError)(message)


def _matrix(value: Any, name: str) -> Any:
    """Spares a plain array the general checks, which take longer than a small search."""
    is_plain = type(value).__name__ == "ndarray" and value.ndim == 2
    return value if is_plain else as_matrix(value, name)


def _limits(k: int | None, filter: Only | None, kernel: str | None) -> _native._Limits:
    if not (filter is None or isinstance(filter, Only)):
        raise unexpected(filter, "filter", "twinbit.Only(ids) or twinbit.Without(ids)")
    if not (kernel is None or isinstance(kernel, str)):
        raise unexpected(kernel, "kernel", "a name")
    return k, None if filter is None else filter._filter, kernel


def _as_ids(ids: Any, masks: bool = False) -> NDArray[np.uint64]:
    import numpy as np

    is_lazy = isinstance(ids, Iterable) and not hasattr(ids, "__array__")
    try:
        array = np.atleast_1d(list(ids) if is_lazy else ids)
    except ValueError as error:
        raise ArgumentError(f"ids: expected a flat list; {error}") from None
    if array.ndim != 1:
        raise ArgumentError(f"ids: expected a flat list, not shape {array.shape}")
    if masks and array.dtype == bool:
        array = np.flatnonzero(array)
    if array.size and array.dtype.kind not in "iu":
        raise ArgumentTypeError(f"ids: expected whole numbers below 2**63, not {array.dtype}")
    signed = np.require(array, np.int64, ["C", "A"])
    if array.size and signed.min() < 0:
        raise ArgumentError(f"ids: expected 0 to 2**63 - 1, not {array[signed.argmin()]}")
    return signed.view(np.uint64)


def _split(values: NDArray[Any], counts: list[int]) -> list[NDArray[Any]]:
    return [
        values[end - count : end] for count, end in zip(counts, accumulate(counts), strict=True)
    ]
