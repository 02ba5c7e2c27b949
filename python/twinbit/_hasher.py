"""What every method shares: fitting, coding, files, and scikit-learn's conventions."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, cast

from . import _inputs
from ._native import Model
from .errors import ArgumentError, FormatError, NotFittedError, TwinbitWarning

if TYPE_CHECKING:
    from typing_extensions import Self

    from ._native import _Fitted
    from ._types import Codes, Floats, Labels, Matrix, StrPath, View, Views

# The class of each method, by the name that the command line and model files use.
METHODS: dict[str, type[Hasher]] = {}


class Recipe(NamedTuple):
    """A method and its settings, as the native module reads them."""

    method: str
    bits: int
    seed: int
    preset: str
    settings: list[tuple[str, str]]


@dataclass(eq=False, repr=False)
class Hasher:
    """A method that learns binary codes. Its subclasses are the methods.

    As in scikit-learn, settings are checked by `fit`, and what it learns ends in `_`.

    Attributes:
        training_codes_: The training rows' own codes, if the method learns one for all views of a
            row, and otherwise None. The papers' protocol searches these.
        objective_: The objective after each iteration, if the method has one.
        settings_: The settings that were used, including those that validation chose.
    """

    method: ClassVar[str]

    bits: int = 64
    seed: int = field(default=0, kw_only=True)

    def __init_subclass__(cls, method: str | None = None) -> None:
        if method is not None:
            cls.method, METHODS[method] = method, cls

    def fit(self, views: Views, labels: Labels | None = None, *, groups: Any = None) -> Self:
        """Learns a model, in place of any earlier one, and returns self.

        Args:
            views: A matrix for each view, in a list or in a dict by name, or one matrix alone.
                Row i of each belongs together. A list of two is named "image" and "text".
            labels: For each row a name, a list of names or a class number; or a 0/1 matrix.
            groups: A value for each row, equal where rows show the same item. Validation keeps
                such rows on one side.
        """
        return self._keep(Model.fit(self._recipe(), _inputs.examples(views, labels, groups)))

    def encode(self, rows: Matrix, view: View = None) -> Codes:
        """The codes to store for `rows`: uint8, packed as `numpy.packbits` packs them.

        `view` is a number or a name. A model of one view needs neither.
        """
        return self._fitted().encode(rows, view)

    def probe(self, rows: Matrix, view: View = None, target: View = None) -> Floats:
        """One weight a bit for each of `rows` of `view`, to search the codes of `target` with.

        `numpy.packbits(weights >= 0, axis=1)` is the Hamming query; the full weights rank better.
        """
        return self._fitted().probe(rows, view, target)

    def refine(self, rows: Matrix, view: View = None, target: View = None) -> Floats:
        """Maps `rows` of `view` to the vectors whose cosine orders a shortlist from `target`.

        Queries and candidates both go through it.
        """
        return self._fitted().refine(rows, view, target)

    @property
    def views_(self) -> list[str]:
        """The names of the views."""
        return self._fitted().views

    @property
    def widths_(self) -> list[int]:
        """The number of columns of each view."""
        return self._fitted().widths

    def save(self, path: StrPath) -> None:
        """Writes the model as `twinbit train -o` does. It replaces only an earlier model."""
        self._fitted().save(path)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Reads a model file of this method. Of the settings, a file keeps only `bits`."""
        model = Model.load(path)
        found = METHODS[model.method]
        if cls is not Hasher and not issubclass(cls, found):
            raise FormatError(f"{path} holds a model of {model.method}, not of {cls.method}")
        hasher = cast("Self", (found if cls is Hasher else cls)(bits=model.bits))
        return hasher._keep((model, None, [], [], None))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings, by name."""
        return {setting.name: getattr(self, setting.name) for setting in fields(self)}

    def set_params(self, **params: Any) -> Self:
        """Changes settings for the next `fit`, and returns self."""
        known = self.get_params()
        for name in params.keys() - known.keys():
            raise ArgumentError(
                f"{name}: {type(self).__name__} has no such setting; it has {', '.join(known)}"
            )
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        shown = (
            f"{setting.name}={getattr(self, setting.name)!r}"
            for setting in fields(self)
            if setting.name == "bits" or repr(getattr(self, setting.name)) != repr(setting.default)
        )
        return f"{type(self).__name__}({', '.join(shown)})"

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags

        return Tags(None, TargetTags(required=False), input_tags=InputTags(sparse=True))

    def _recipe(self) -> Recipe:
        settings = self.get_params()
        bits, seed = settings.pop("bits"), settings.pop("seed")
        preset = settings.pop("preset", "default")
        given = [(name, str(value)) for name, value in settings.items() if value is not None]
        return Recipe(self.method, bits, seed, preset, given)

    def _keep(self, fitted: _Fitted) -> Self:
        self._model, self.training_codes_, self.objective_, settings, note = fitted
        self.settings_ = dict(settings)
        if note:
            warnings.warn(note, TwinbitWarning, stacklevel=3)
        return self

    def _fitted(self) -> Model:
        try:
            return self._model
        except AttributeError:
            raise NotFittedError(f"this {type(self).__name__} is not fitted; call fit") from None


def as_hasher(method: str | Hasher, name: str) -> Hasher:
    """A Hasher as it is, or the method of that name with its default settings."""
    if isinstance(method, Hasher):
        return method
    if not isinstance(method, str):
        raise _inputs.unexpected(method, name, "a method's name or a Hasher")
    if method.lower() not in METHODS:
        raise ArgumentError(f"{name}: expected one of {', '.join(METHODS)}, not {method!r}")
    return METHODS[method.lower()]()


def load(path: StrPath) -> Hasher:
    """Reads a model file of any method, from `Hasher.save` or `twinbit train -o`."""
    return Hasher.load(path)
