"""The codes and queries that the scans are timed on."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import numpy.typing as npt

Bytes = npt.NDArray[np.uint8]
Floats = npt.NDArray[np.float32]

LONGEST, QUERIES, CHUNK = 768, 128, 250


@dataclass
class Workload:
    codes: Bytes
    weights: Floats

    def cut(self, count: int, bits: int) -> "Workload":
        codes, weights = self.codes[:count, : bits // 8], self.weights[:, :bits]
        return Workload(np.ascontiguousarray(codes), np.ascontiguousarray(weights))

    @property
    def bits(self) -> int:
        return int(self.weights.shape[1])

    @property
    def packed_queries(self) -> Bytes:
        return np.packbits(self.weights >= 0, axis=1)


def random(count: int) -> Workload:
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 2**64, (count, LONGEST // 64), dtype=np.uint64).view(np.uint8)
    return Workload(codes, rng.standard_normal((QUERIES, LONGEST), dtype=np.float32))


def real(count: int, data: Path) -> Workload:
    """Signs of rotated blends of two photos' vectors, and captions' vectors as the queries."""
    rng = np.random.default_rng(0)
    folder = data / "embeddings"
    images = np.concatenate([np.load(folder / f"{n}.npz")["image"] for n in ("labelme", "corel")])
    rotation = np.linalg.qr(rng.normal(size=(images.shape[1], LONGEST)))[0]
    images, captions = (
        ((rows - rows.mean(axis=0, dtype=float)) @ rotation).astype(np.float32)
        for rows in (images, np.load(folder / "queries-captions.npy"))
    )
    codes = np.empty((count, LONGEST // 8), np.uint8)
    for start in range(0, count, CHUNK):
        chunk = codes[start : start + CHUNK]
        first, second = images[rng.integers(len(images), size=(2, len(chunk)))]
        second *= -rng.random((len(chunk), 1), dtype=np.float32)
        chunk[:] = np.packbits(first >= second, axis=1)
    return Workload(codes, captions[:QUERIES])
