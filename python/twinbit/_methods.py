"""The methods and their settings. A setting left at None is filled in by the preset."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Literal

from . import _inputs
from ._hasher import Hasher

if TYPE_CHECKING:
    from ._types import Labels, Views


@dataclass(eq=False, repr=False)
class Additive(Hasher, method="additive"):
    """Additive codes, for embeddings whose views share a space.

    They need neither labels nor pairs, so the views may differ in length.
    """

    bits: int = 768


@dataclass(eq=False, repr=False)
class Djsah(Hasher, method="djsah"):
    """Discrete Joint Semantic Alignment Hashing, which learns from labels.

    Args:
        preset: Whether settings left at None come from validation or from the paper.
        lambda1: The weight of the pairwise similarities.
        lambda2: The weight of the class labels.
        lambda3: The weight of the hash functions' error.
        lambda4: The weight of the regularisation.
        theta: The penalty of the Lagrangian step.
        iterations: The most iterations.
        codes: How the codes are updated.
        anchors: The most kernel anchors in each view.
        scaling: What is done to rows before the kernel.
        width: The kernel's width, as a multiple of the mean distance between rows and anchors.
        ridge: The ridge of the hash functions.
    """

    _: KW_ONLY
    preset: Literal["default", "paper"] = "default"
    lambda1: float | None = None
    lambda2: float | None = None
    lambda3: float | None = None
    lambda4: float | None = None
    theta: float | None = None
    iterations: int | None = None
    codes: Literal["lagrangian", "descent", "relaxed"] | None = None
    anchors: int | None = None
    scaling: Literal["none", "unit", "root", "standard"] | None = None
    width: float | None = None
    ridge: float | None = None

    def partial_fit(self, views: Views, labels: Labels, *, groups: Any = None) -> Djsah:
        """Learns these rows on top of the earlier ones, which are not needed. Returns self.

        The first call chooses the anchors and the settings. Earlier codes must be made again.
        """
        if not self.__sklearn_is_fitted__():
            return self.fit(views, labels, groups=groups)
        return self._keep(self._fitted().continued(_inputs.examples(views, labels, groups)))


@dataclass(eq=False, repr=False)
class Scmh(Hasher, method="scmh"):
    """Semantic Cross-Media Hashing, which learns from pairs and needs no labels.

    Args:
        preset: "paper" makes Semantic Hashing the default hash.
        hash: Which hash makes the codes.
        components: The most principal components of a view.
        hidden: The RBM's hidden units.
        iterations: Passes of contrastive divergence.
        tuning: Passes of fine-tuning.
        noise: The standard deviation of the noise on the inputs during fine-tuning.
        sharing: The power of its correlation that weights a shared direction.
    """

    _: KW_ONLY
    preset: Literal["default", "paper"] = "default"
    hash: Literal["semantic", "itq", "additive"] | None = None
    components: int | None = None
    hidden: int | None = None
    iterations: int | None = None
    tuning: int | None = None
    noise: float | None = None
    sharing: float | None = None


class Cvh(Hasher, method="cvh"):
    """Cross-view hashing, a linear yardstick that learns from pairs."""


class Cmfh(Hasher, method="cmfh"):
    """Collective matrix factorisation hashing, a linear yardstick that learns from pairs."""


class Scm(Hasher, method="scm"):
    """Sequential semantic correlation maximisation, a linear yardstick that learns from labels."""


class Classifier(Hasher, method="classifier"):
    """A yardstick that learns from labels: a ridge classifier that stores the predicted class."""
