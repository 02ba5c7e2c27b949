"""Measures how well methods retrieve, as `twinbit eval` does."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from . import _inputs, _native
from ._collection import Collection
from ._hasher import Hasher, as_hasher
from ._inputs import EmbedderArguments, one_or_many
from ._records import Cell
from .errors import ArgumentError, TwinbitWarning

if TYPE_CHECKING:
    from ._types import Labels, StrPath, Views


class Results:
    """What `evaluate` found. It prints as a table; `pandas.DataFrame(results.cells)` works too.

    Attributes:
        cells: The measures of each method, code length, direction and scoring.
        notes: What was left out, and the like. Each is also a warning.
    """

    def __init__(self, native: _native.Results) -> None:
        self._native = native
        self.cells = [_cell(cell) for cell in native.cells()]
        self.notes = native.notes()
        for note in self.notes:
            warnings.warn(note, TwinbitWarning, stacklevel=3)

    def cell(self, **values: Any) -> Cell:
        """The one cell whose fields have these values."""
        for name in values.keys() - Cell.__dataclass_fields__.keys():
            raise ArgumentError(f"{name}: a Cell has no such field")
        found = [cell for cell in self.cells if vars(cell) | values == vars(cell)]
        if len(found) != 1:
            raise ArgumentError(f"{', '.join(values)}: {len(found)} cells match {values}, not one")
        return found[0]

    def save_report(self, path: StrPath, title: str = "an evaluation") -> None:
        """Writes the table and the curves as one HTML page. It replaces only an earlier report."""
        self._native.save_report(path, title)

    def __repr__(self) -> str:
        table = self._native.table()
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)
        return "\n".join([self._native.summary(), "", *lines])


def evaluate(
    source: Views | StrPath | Collection,
    labels: Labels | None = None,
    *,
    methods: str | Hasher | Iterable[str | Hasher] = "djsah",
    bits: int | Iterable[int] | None = None,
    protocol: Literal["held-out", "paper"] = "held-out",
    top: int | None = None,
    queries: int | None = None,
    runs: int = 1,
    seed: int | None = None,
    sweep: Mapping[str, Iterable[Any]] | None = None,
    groups: Any = None,
    first_query: int | None = None,
    embedder: Literal["siglip", "classic"] | None = None,
    model: StrPath | None = None,
    words: StrPath | None = None,
) -> Results:
    """Trains each method at each code length, on the same splits, and measures its retrieval.

    Args:
        source: Views as `Hasher.fit` takes them; a Collection; or the path of a .mat or .npz file
            with the usual variable names, of a pairs table or of an indexed folder.
        labels: For views: what makes an item relevant. Without them only a row's partner is.
        methods: Names, or Hashers with their settings.
        bits: The code lengths. The default is each that a method has.
        protocol: "held-out" trains on 40% of the rows, searches 35% and asks with 25%. "paper"
            searches the training rows' learned codes, with the source's own queries if it has any.
        top: Takes mAP over so many results, and not over the whole ranking.
        queries: The number of random queries.
        runs: Repeats everything with so many seeds.
        seed: The first run's seed. The default is the first method's.
        sweep: The values to try for each setting, or for "share" of the training rows.
        groups: For views: a value for each row. Rows with equal ones stay on one side of a split.
        first_query: For views: the rows from this one on are the paper protocol's queries.
        embedder: For a pairs table, as in `Collection`. So are `model` and `words`.
    """
    hashers = [as_hasher(method, "methods") for method in one_or_many(methods)]
    if not hashers or len({hasher.method for hasher in hashers}) < len(hashers):
        raise ArgumentError("methods: name each method once; sweep compares settings of one")
    plan = {
        "methods": [hasher._recipe() for hasher in hashers],
        "bits": [hasher.bits for hasher in hashers] if bits is None else one_or_many(bits),
        "protocol": protocol,
        "top": top,
        "queries": queries,
        "runs": runs,
        "seed": hashers[0].seed if seed is None else seed,
        "sweeps": _sweeps(sweep),
    }
    if not isinstance(source, str | os.PathLike):
        _refuse("a path", embedder=embedder, model=model, words=words)
    if not isinstance(source, str | os.PathLike | Collection):
        examples = _inputs.examples(source, labels, groups)
        return Results(_native.Results.of_rows(plan, examples, first_query))
    _refuse("views", labels=labels, groups=groups, first_query=first_query)
    if isinstance(source, Collection):
        return Results(_native.Results.of_collection(plan, source._native))
    return Results(_native.Results.of_path(plan, source, EmbedderArguments(embedder, model, words)))


def _cell(cell: dict[str, Any]) -> Cell:
    cell["settings"] = dict(cell["settings"])
    return Cell(**cell)


def _sweeps(sweep: Mapping[str, Iterable[Any]] | None) -> list[tuple[str, list[str]]]:
    if sweep is None:
        return []
    if not isinstance(sweep, Mapping):
        raise _inputs.unexpected(sweep, "sweep", "a dict of lists")
    sweeps = [(str(name), list(map(str, one_or_many(values)))) for name, values in sweep.items()]
    if not all(values for _, values in sweeps):
        raise ArgumentError("sweep: each setting needs a value")
    return sweeps


def _refuse(needed_source: str, **arguments: object) -> None:
    for name, value in arguments.items():
        if value is not None:
            raise ArgumentError(f"{name}: it can be given only if the source is {needed_source}")
