"""A folder of images and captions that can be searched."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from datetime import date
from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._hasher import Hasher, as_hasher
from ._inputs import EmbedderArguments, as_single_row, one_or_many, unexpected
from ._records import (
    Checked,
    CodeSet,
    Duplicates,
    Exported,
    Gain,
    Hit,
    Info,
    Recall,
    RecallReport,
    Report,
    Trained,
)
from .errors import ArgumentError, TwinbitWarning

if TYPE_CHECKING:
    from pathlib import Path

    from ._types import Matrix, StrPath

Forgettable = Literal["pairs", "exclude"]


class Collection:
    """The images and texts of one folder. It is the collection that the command line uses.

    Nothing is written until the first `update` or `import_vectors`. A collection remembers its
    embedder, so the arguments from `embedder` on are needed only that once.

    Args:
        folder: The folder.
        create: Makes the folder if it is missing, as a home for imported vectors.
        store: Where the collection is kept, in place of `folder/.twinbit`.
        embedder: "siglip" is pretrained; "classic" is fitted on the folder and downloads nothing.
        model: For siglip: a model on huggingface.co, or a folder with one. "none" says that
            imported vectors come from some other model.
        words: For classic: a file of word vectors. Without one they are learned from the texts.
        sift: For classic: where descriptors are taken.
        word_model: For classic: how word vectors are learned.
    """

    def __init__(
        self,
        folder: StrPath,
        *,
        create: bool = False,
        store: StrPath | None = None,
        embedder: Literal["siglip", "classic"] | None = None,
        model: StrPath | None = None,
        words: StrPath | None = None,
        sift: Literal["dense", "keypoints"] | None = None,
        word_model: Literal["skip-gram", "cbow"] | None = None,
    ) -> None:
        self._embedder = EmbedderArguments(embedder, model, words, sift, word_model)
        self._native = _native.Collection(folder, store, self._embedder, create)

    @property
    def folder(self) -> Path:
        """The folder, as an absolute path."""
        return self._native.root

    def exists(self) -> bool:
        """Whether the collection has been created."""
        return self._native.exists()

    def update(
        self,
        *,
        pairs: StrPath | None = None,
        labels_from_folders: bool | None = None,
        exclude: str | Iterable[str] = (),
        bits: int | None = None,
        forget: Forgettable | Iterable[Forgettable] = (),
        prune: bool = False,
    ) -> Report:
        """Embeds new and changed files, forgets deleted ones, and keeps the codes current.

        The collection remembers the first four arguments. An interrupted update resumes.

        Args:
            pairs: A table of image paths, texts and labels.
            labels_from_folders: Whether the name of an image's folder is a label.
            exclude: Patterns for files and folders to leave out, on top of earlier ones.
            bits: The length of the default set's codes. `recall` helps to choose it.
            forget: Drops the remembered table or patterns.
            prune: Removes missing files even where their drive may just be offline.
        """
        options = {
            "pairs": pairs,
            "labels_from_folders": labels_from_folders,
            "exclude": one_or_many(exclude),
            "bits": bits,
            "forget": one_or_many(forget),
            "prune": prune,
        }
        return _report(self._native.update(options))

    def refresh(self) -> Report | None:
        """As `update`, but only hides missing files. Returns None at once if nothing changed."""
        report = self._native.refresh()
        return None if report is None else _report(report)

    def import_vectors(
        self,
        path: StrPath,
        *,
        codes_only: bool = False,
        bits: int | None = None,
        prune: bool = False,
        replace: bool = False,
    ) -> Report:
        """Adds an image for each row of your own vectors, or replaces it if the row has changed.

        Args:
            path: A .npy, .npz or Parquet file as FILE[:VAR], or an output folder of clip-retrieval.
            codes_only: Keeps the codes and not the vectors: far smaller, but hits are approximate.
            bits: As in `update`.
            prune: Removes the items that came from this file earlier and have left it.
            replace: Lets rows replace images that another file gave the same path or id.
        """
        options = {"codes_only": codes_only, "bits": bits, "prune": prune, "replace": replace}
        return _report(self._native.import_vectors(path, options))

    def search(
        self,
        text: str | None = None,
        k: int = 10,
        *,
        image: StrPath | None = None,
        vector: Matrix | None = None,
        vector_of: Literal["image", "text"] = "image",
        find: Literal["images", "texts"] = "images",
        using: str | None = None,
        labels: str | Iterable[str] = (),
        under: StrPath | None = None,
        exclude: str | Iterable[str] = (),
        since: str | date | None = None,
        until: str | date | None = None,
        plus: str | Iterable[str] = (),
        minus: str | Iterable[str] = (),
        plus_images: StrPath | Iterable[StrPath] = (),
        minus_images: StrPath | Iterable[StrPath] = (),
        exact: Literal["off", "first", "only"] = "off",
        relevant_only: bool = False,
        offset: int = 0,
    ) -> list[Hit]:
        """The best `k` items for one query, best first, as of the last `update` or `refresh`.

        Args:
            text: A description.
            k: How many hits.
            image: An image file, which need not be in the collection.
            vector: An embedding, at any scale. It needs no model.
            vector_of: What `vector` stands for, which trained sets and classic need to know.
            find: Which kind of item to return.
            using: A code set that `train` made.
            labels: Only items that have one of these.
            under: Only images in this folder, which is absolute or relative to the collection's.
            exclude: Only images whose paths match none of these patterns.
            since: Only photos taken in or after this year, month or day, such as "2019-07".
            until: Only photos taken in or before this year, month or day.
            plus: Texts that hits should be like too.
            minus: Texts that hits should be unlike.
            plus_images: Image files that hits should be like too.
            minus_images: Image files that hits should be unlike.
            exact: What to do with items whose path or caption holds every word of `text`.
            relevant_only: Drops the hits below the relevance cut-off, which otherwise marks them.
            offset: How many better hits to pass over first.
        """
        options = {
            "k": k,
            "find": find,
            "using": using,
            "labels": one_or_many(labels),
            "under": under,
            "exclude": one_or_many(exclude),
            "since": _as_period(since),
            "until": _as_period(until),
            "plus": one_or_many(plus),
            "minus": one_or_many(minus),
            "plus_images": one_or_many(plus_images),
            "minus_images": one_or_many(minus_images),
            "exact": exact,
            "relevant_only": relevant_only,
            "offset": offset,
        }
        if sum(query is not None for query in (text, image, vector)) != 1:
            raise ArgumentError("text, image, vector: pass exactly one of them")
        if text is not None:
            hits, notes = self._native.search_text(text, options)
        elif image is not None:
            hits, notes = self._native.search_image(image, options)
        else:
            hits, notes = self._native.search_vector(as_single_row(vector), vector_of, options)
        for note in notes:
            warnings.warn(note, TwinbitWarning, stacklevel=2)
        return [Hit(**hit) for hit in hits]

    def train(self, method: str | Hasher = "djsah", *, name: str | None = None) -> Trained:
        """Learns a code set from the labels or captions, in place of any earlier one of that name.

        Args:
            method: A method's name, or a Hasher with its settings, which is left as it is.
            name: The set's name. The default is the method's.
        """
        recipe = as_hasher(method, "method")._recipe()
        trained = self._native.train(recipe.method if name is None else name, recipe)
        trained["settings"] = dict(trained["settings"])
        trained["gains"] = [Gain(**gain) for gain in trained["gains"]]
        return Trained(**trained)

    def drop(self, name: str) -> None:
        """Deletes a code set that `train` made."""
        self._native.drop(name)

    def info(self) -> Info:
        """Describes the collection as it is stored."""
        info = self._native.info()
        info["labels"] = dict(info["labels"])
        info["code_sets"] = [CodeSet(**code_set) for code_set in info["code_sets"]]
        return Info(**info)

    def check(self) -> Checked:
        """Verifies the collection, and rebuilds whatever is damaged and can be derived."""
        return Checked(**self._native.check())

    def recall(
        self,
        bits: int | Iterable[int] = (),
        *,
        k: int = 10,
        sample: int | None = None,
        texts: str | Iterable[str] = (),
        seed: int = 0,
    ) -> RecallReport:
        """Measures what each code length would find here, for text and for image queries.

        Args:
            bits: The code lengths. The default is the usual ones and the collection's own.
            k: The number of hits that a query asks for.
            sample: The most images to search. A larger collection is sampled.
            texts: Text queries, in place of the collection's own texts or of everyday phrases.
            seed: The seed for the sample and the queries.
        """
        options = {
            "bits": one_or_many(bits),
            "k": k,
            "sample": sample,
            "texts": one_or_many(texts),
            "seed": seed,
        }
        report = self._native.recall(options)
        report["rows"] = [Recall(**row) for row in report["rows"]]
        return RecallReport(**report)

    def duplicates(self, against: Collection | None = None) -> list[Duplicates]:
        """Groups of duplicates, or only those shared with another collection. It deletes nothing."""
        if not (against is None or isinstance(against, Collection)):
            raise unexpected(against, "against", "a Collection")
        groups, unchecked = self._native.duplicates(against._native if against else None)
        if unchecked:
            message = (
                f"{unchecked} images have no readable file or no vector, and were not compared"
            )
            warnings.warn(message, TwinbitWarning, stacklevel=2)
        return [Duplicates(*group) for group in groups]

    def export(self, folder: StrPath, *, using: str | None = None) -> Exported:
        """Fills a new or empty folder with codes, ids and the model, for Faiss and pgvector."""
        return Exported(**self._native.export(folder, using))

    def __getstate__(self) -> tuple[Path, Path | None, EmbedderArguments]:
        return self.folder, self._native.store, self._embedder

    def __setstate__(self, state: tuple[Path, Path | None, EmbedderArguments]) -> None:
        self._embedder, self._native = state[2], _native.Collection(*state, False)

    def __repr__(self) -> str:
        return f"Collection({str(self.folder)!r})"


def _as_period(when: str | date | None) -> str | None:
    return f"{when:%Y-%m-%d}" if isinstance(when, date) else when


def _report(report: dict[str, Any]) -> Report:
    report["skipped"] = dict(report["skipped"])
    for note in report["notes"]:
        warnings.warn(note, TwinbitWarning, stacklevel=3)
    return Report(**report)
