"""Data and helpers that several test files use."""

import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "twinbit"]
# Only so that a deadlock fails and does not hang.
PATIENCE = 300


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
