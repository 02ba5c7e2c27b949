"""Data and helpers that several test files use."""

import json
import os
import subprocess
import sys
import warnings
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pytest
import twinbit

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "twinbit"]
# Only so that a deadlock fails and does not hang.
PATIENCE = 300
INPUTS = ROOT / "fixtures/inputs"

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and signals")


class Pairs(NamedTuple):
    image: np.ndarray
    text: np.ndarray
    labels: np.ndarray

    @property
    def views(self) -> list[np.ndarray]:
        return [self.image, self.text]


def clustered_pairs(count: int, width: int = 12) -> Pairs:
    """Four classes in two views of one space. Any type of number holds the values exactly."""
    rng = np.random.default_rng(0)
    labels = np.arange(count) % 4
    centres = np.eye(4).repeat(width // 4, axis=1) * 40
    image, text = (centres[labels] + rng.integers(0, 9, (2, count, width))).astype(np.float32)
    return Pairs(image, text, labels)


def signs(codes: np.ndarray) -> np.ndarray:
    return np.unpackbits(codes, axis=1) * 2.0 - 1


def twinbit_json(*words: object) -> list[dict]:
    """Runs the command and reads the lines that it prints."""
    output = subprocess.check_output([*COMMAND, *map(str, words), "--json"], timeout=PATIENCE)
    return [json.loads(line) for line in output.splitlines()]


class Python:
    """The package, behind the verbs that it shares with `Command`."""

    def index(self, folder, model=None, embedder=None, **options):
        return twinbit.Collection(folder, model=model, embedder=embedder).update(**options)

    def index_process(self, folder):
        return [sys.executable, "-c", f"import twinbit; twinbit.Collection({folder!r}).update()"]

    def import_vectors(self, folder, path, bits=None):
        return twinbit.Collection(folder, create=True).import_vectors(path, bits=bits)

    def search(self, folder, text=None, *, vector=None, label=(), **options):
        vector = vector and np.load(vector)
        return twinbit.Collection(folder).search(text, vector=vector, labels=label, **options)

    def duplicates(self, folder):
        return [group.kind for group in twinbit.Collection(folder).duplicates()]

    def maps(self, source, *, method="scm"):
        return [cell.map for cell in twinbit.evaluate(source, methods=method, bits=8).cells]

    def codes(self, source, method, bits):
        """The codes of the images in a .npz file, from a model that is trained on it."""
        rows = np.load(source)
        model = getattr(twinbit, method.title())(bits=bits)
        return model.fit([rows["image"], rows["text"]], rows["labels"]).encode(rows["image"], 0)


class Command:
    """The command line, made to answer, warn and fail as the package does."""

    def run(self, *words, **options):
        for name, value in options.items():
            flag = "-k" if name == "k" else f"--{name}"
            words += (flag,) if value is True else (flag, value)
        words = [*COMMAND, *map(str, words), "--json"]
        done = subprocess.run(words, capture_output=True, timeout=PATIENCE, check=False)
        assert done.returncode in (0, 1), done.stderr
        if done.returncode == 1:
            raise twinbit.TwinbitError(done.stderr.decode())
        for line in done.stderr.decode().splitlines():
            if line.startswith(("warning: ", "note: ")):
                warnings.warn(line, twinbit.TwinbitWarning, stacklevel=3)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def index(self, folder, **options):
        [report] = self.run("index", folder, **options)
        skipped = {_path(file): file["reason"] for file in report["skipped"]}
        return SimpleNamespace(**report | {"skipped": skipped})

    def index_process(self, folder):
        return [*COMMAND, "index", folder]

    def import_vectors(self, folder, path, **options):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "note: the default model did not make")
            return self.index(folder, vectors=path, **options)

    def search(self, folder, *text, **options):
        hits = self.run("search", *text, "--in", folder, "--no-update", **options)
        return [SimpleNamespace(**hit, relative_path=_path(hit)) for hit in hits]

    def duplicates(self, folder):
        return [group["kind"] for group in self.run("dups", folder)]

    def maps(self, *source, method="scm"):
        return [cell["map"] for cell in self.run("eval", *source, method=method, bits=8)]

    def codes(self, source, method, bits):
        self.run("train", source, "-o", "model", method=method, bits=bits)
        self.run("encode", "model", f"{source}:image", "-o", "codes.npy", view="image")
        return np.load("codes.npy")


def _path(line: dict) -> str | None:
    return os.fsdecode(bytes(line["path_bytes"])) if "path_bytes" in line else line.get("path")


def paths(hits: list) -> list[str]:
    return [Path(hit.relative_path).as_posix() for hit in hits]
