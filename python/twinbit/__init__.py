"""Find images by text and texts by image, from learned binary codes."""

from ._hasher import Hasher, load
from ._methods import Additive, Classifier, Cmfh, Cvh, Djsah, Scm, Scmh
from ._native import __version__, get_threads, set_progress, set_threads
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
    "Classifier",
    "Cmfh",
    "Cvh",
    "Djsah",
    "FileError",
    "FormatError",
    "Hasher",
    "InternalError",
    "MissingFileError",
    "NotFittedError",
    "Scm",
    "Scmh",
    "TwinbitError",
    "TwinbitWarning",
    "__version__",
    "get_threads",
    "load",
    "set_progress",
    "set_threads",
]
