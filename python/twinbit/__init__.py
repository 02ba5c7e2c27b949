"""Find images by text and texts by image, from learned binary codes."""

from ._collection import Collection
from ._embedder import Embedder
from ._evaluation import Results, evaluate
from ._hasher import Hasher, load
from ._index import Index, Only, Without
from ._methods import Additive, Classifier, Cmfh, Cvh, Djsah, Scm, Scmh
from ._native import __version__, get_threads, set_progress, set_threads
from ._records import (
    Cell,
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
from .errors import (
    ArgumentError,
    ArgumentTypeError,
    BusyError,
    FileError,
    FormatError,
    InternalError,
    MissingFileError,
    NotFittedError,
    TwinbitError,
    TwinbitWarning,
)

__all__ = [
    "Additive",
    "ArgumentError",
    "ArgumentTypeError",
    "BusyError",
    "Cell",
    "Checked",
    "Classifier",
    "Cmfh",
    "CodeSet",
    "Collection",
    "Cvh",
    "Djsah",
    "Duplicates",
    "Embedder",
    "Exported",
    "FileError",
    "FormatError",
    "Gain",
    "Hasher",
    "Hit",
    "Index",
    "Info",
    "InternalError",
    "MissingFileError",
    "NotFittedError",
    "Only",
    "Recall",
    "RecallReport",
    "Report",
    "Results",
    "Scm",
    "Scmh",
    "Trained",
    "TwinbitError",
    "TwinbitWarning",
    "Without",
    "__version__",
    "evaluate",
    "get_threads",
    "load",
    "set_progress",
    "set_threads",
]
