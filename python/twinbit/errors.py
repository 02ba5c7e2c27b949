"""What twinbit raises. Each class is also the built-in exception that one would catch."""


class TwinbitError(Exception):
    """The base of all of twinbit's errors."""


class ArgumentError(TwinbitError, ValueError):
    """An argument has a wrong shape or value."""


class ArgumentTypeError(TwinbitError, TypeError):
    """An argument has a wrong type."""


class NotFittedError(TwinbitError, ValueError, AttributeError):
    """A Hasher was used before `fit`."""


class FileError(TwinbitError, OSError):
    """A file cannot be read, written or downloaded."""


class MissingFileError(FileError, FileNotFoundError):
    """A file, a folder or a collection does not exist."""


class BusyError(FileError):
    """Another process or thread is writing to the collection."""


class FormatError(TwinbitError, ValueError):
    """A file's content is damaged, of another kind, or from a later version."""


class InternalError(TwinbitError, RuntimeError):
    """A bug in twinbit."""


class TwinbitWarning(UserWarning):
    """Something to know about a call that succeeded."""
