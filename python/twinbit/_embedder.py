"""Vectors of images and texts, from a pretrained model."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from . import _inputs, _native
from .errors import TwinbitWarning

if TYPE_CHECKING:
    from ._types import Floats, Image, StrPath


class Embedder:
    """Maps images and texts to unit-length float32 vectors in one space.

    Args:
        model: A SigLIP model on huggingface.co, which is downloaded once, or a folder with one.
            The default is google/siglip2-base-patch16-224.
    """

    def __init__(self, model: StrPath | None = None) -> None:
        self._native = _native.Embedder(model)

    @property
    def model(self) -> str:
        """The model's name or folder."""
        return self._native.model

    def images(self, images: Iterable[Image]) -> Floats:
        """A row for each image: a path, a file's bytes, a Pillow image or a uint8 RGB array."""
        given = _inputs.as_list(images, "images")
        return self._native.images([_as_image(image) for image in given])

    def texts(self, texts: Iterable[str]) -> Floats:
        """A row for each text. It warns of texts that are longer than the model reads."""
        vectors, cut = self._native.texts(_inputs.as_list(texts, "texts"))
        if cut:
            message = (
                f"the model ignored the end of {len(cut)} long texts, first of texts[{cut[0]}]"
            )
            warnings.warn(message, TwinbitWarning, stacklevel=2)
        return vectors

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.model,)

    def __repr__(self) -> str:
        return f"Embedder({self.model!r})"


def _as_image(image: Any) -> Any:
    if not hasattr(image, "getbands"):
        return image
    import numpy as np

    return np.asarray(image.convert("RGB"))
