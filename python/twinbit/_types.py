"""Types for annotations. It imports NumPy, so it is itself imported only by type checkers."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray


class SparseMatrix(Protocol):
    def tocsr(self) -> Any: ...


class PillowImage(Protocol):
    def getbands(self) -> tuple[str, ...]: ...


Matrix: TypeAlias = ArrayLike | SparseMatrix
Views: TypeAlias = Matrix | Sequence[Matrix] | Mapping[str, Matrix]
Labels: TypeAlias = Matrix | Iterable[str | int | Iterable[str | int] | None]
View: TypeAlias = int | str | None
StrPath: TypeAlias = str | os.PathLike[str]
Image: TypeAlias = StrPath | bytes | PillowImage | NDArray[np.uint8]
Codes: TypeAlias = NDArray[np.uint8]
Floats: TypeAlias = NDArray[np.float32]
