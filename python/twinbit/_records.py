"""What collections and evaluations return."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from pathlib import Path


@dataclass
class Hit:
    """One result of a search: an image or a text.

    Attributes:
        score: The cosine with the query; with a trained set, that of their projections.
        path: An image's absolute path. `relative_path` starts from the collection's folder. For an
            imported image that is not a file here, both are the name that it was imported with.
        id: An imported image's id, or its row's number if it has neither an id nor a path.
        text: A text.
        captions: An image's captions.
        taken: The day on which a photo was taken, such as "2019-07-14".
        relevant: Whether it lies above the relevance cut-off, if this kind of search has one.
        exact: Whether it was put first for holding the query's words.
    """

    score: float
    path: str | None
    relative_path: str | None
    id: str | None
    text: str | None
    labels: list[str]
    captions: list[str]
    taken: str | None
    relevant: bool | None
    exact: bool


@dataclass
class Checked:
    """What a check found. Both lists are empty for a sound collection.

    Attributes:
        repaired: What was damaged and has been rebuilt.
        damaged: What cannot be derived from the rest, each with its remedy.
    """

    repaired: list[str]
    damaged: list[str]


@dataclass
class Report:
    """What an update did. Counts are of images unless their name says otherwise.

    Attributes:
        missing: Files that are gone, and are hidden but kept in case they return.
        texts_truncated: New texts that were longer than the model reads.
        texts_unknown: New texts with no known word, which match nothing.
        skipped: Why each file could not be used, by its relative path.
        notes: Which columns of the table were ignored, and the like. Each is also a warning.
    """

    added: int
    updated: int
    moved: int
    removed: int
    unchanged: int
    missing: int
    texts_added: int
    texts_removed: int
    texts_truncated: int
    texts_unknown: int
    skipped: dict[str, str]
    notes: list[str]


@dataclass
class CodeSet:
    """One set of codes in a collection. `bytes` is what a search needs in memory."""

    name: str
    method: str
    bits: int
    bytes: int


@dataclass
class Info:
    """What a collection holds, as `twinbit info` shows it.

    Attributes:
        imported: How many of the images came from files of vectors.
        codes_only: Whether some of those are kept as codes alone.
        labels: The number of images that have each label.
        code_sets: Empty for a small collection, which is searched by its vectors alone.
    """

    root: Path
    store: Path
    model: str
    dimensions: int | None
    pairs: Path | None
    labels_from_folders: bool
    exclude: list[str]
    images: int
    imported: int
    codes_only: bool
    texts: int
    links: int
    missing: int
    skipped: int
    labels: dict[str, int]
    code_sets: list[CodeSet]
    disk_bytes: int


@dataclass
class Recall:
    """The share of the exact best k images that codes of one length find, for queries of `view`.

    Attributes:
        codes: By the codes alone.
        rescored: After the shortlist has been ordered by its vectors.
    """

    bits: int
    view: str
    queries: int
    codes: float
    rescored: float


@dataclass
class RecallReport:
    """The recall of each code length, in a search of so many `images`."""

    images: int
    shortlist: int
    rows: list[Recall]
    notes: list[str]


@dataclass
class Duplicates:
    """Identical files, edited copies or near-identical texts: absolute paths or texts, best first."""

    kind: Literal["identical", "copy", "text"]
    members: list[str]


@dataclass
class Exported:
    """What an export wrote. With `given_ids`, the images' ids are those of their import."""

    folder: Path
    bits: int
    images: int
    texts: int
    given_ids: bool
    files: list[str]


@dataclass
class Gain:
    """Held-out mAP from `view` to `target`, by the stored vectors and by the new codes."""

    view: str
    target: str
    before: float
    after: float


@dataclass
class Trained:
    """How a collection's new code set was made. Search it with `using=name`."""

    name: str
    rows: int
    settings: dict[str, str]
    objective: list[float]
    gains: list[Gain]
    notes: list[str]


@dataclass
class Cell:
    """One method, code length, direction and scoring in an evaluation.

    Attributes:
        method: A method, or one of the references "chance" and "float".
        view: The queries' view.
        target: The searched view.
        scoring: "hamming", "weighted" or "float".
        map: The mean of `maps`, which has the mean average precision of each run.
        settings: The values of the swept settings.
        encoding_seconds: The time to turn one query into its weights.
    """

    method: str
    bits: int
    view: str
    target: str
    scoring: str
    map: float
    map_std: float
    maps: list[float]
    recall_at_1: float
    recall_at_5: float
    recall_at_10: float
    settings: dict[str, str]
    training_seconds: float
    encoding_seconds: float
