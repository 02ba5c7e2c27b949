"""From a file to its Fisher vector on one thread: twinbit against OpenCV, scikit-learn and NumPy.

`python benchmarks/classic.py PAIRS.tsv WORDS.txt`. The peer's dense grid has one scale and no
colour, so it has half as many descriptors as twinbit's. The two mixtures' likelihoods are compared
on the same points.
"""

import csv
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

PHOTOS, POINTS, COMPONENTS, GAUSSIANS = 400, 30_000, 64, 32
SIFT = cv2.SIFT.create()
GRID = [cv2.KeyPoint(x, y, 8 / 3, 0) for x in range(8, 249, 8) for y in range(8, 249, 8)]


def describe(path: Path, sampling: str) -> Any:
    gray = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    found = SIFT.compute(gray, GRID) if sampling == "dense" else SIFT.detectAndCompute(gray, None)
    descriptors = np.ones((1, 128), np.float32) if found[1] is None else found[1]
    return np.sqrt(descriptors / (descriptors.sum(axis=1, keepdims=True) + 1e-9))


def fisher_vector(points: Any, mixture: Any) -> Any:
    posteriors = mixture.predict_proba(points) / len(points)
    counts, first = posteriors.sum(axis=0)[:, None], posteriors.T @ points
    means, variances = mixture.means_, mixture.covariances_
    squares = posteriors.T @ points**2 - 2 * means * first + means**2 * counts
    parts = [(first - means * counts) / np.sqrt(variances), (squares / variances - counts) / 2**0.5]
    vector = np.hstack(parts) / np.sqrt(mixture.weights_)[:, None]
    vector = np.sign(vector) * np.sqrt(np.abs(vector))
    return vector.ravel() / np.linalg.norm(vector)


def main(table: Path, words: str) -> None:
    with table.open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    rows = rows[:: len(rows) // PHOTOS]
    paths = [table.parent / row["image"] for row in rows]
    cv2.setNumThreads(1)
    peer = {}
    with threadpool_limits(1):
        for sampling in ("dense", "keypoints"):
            sample = np.vstack([describe(path, sampling) for path in paths[::4]])
            pca = PCA(COMPONENTS).fit(sample)
            points = pca.transform(sample[:: len(sample) // POINTS])
            mixture = GaussianMixture(GAUSSIANS, covariance_type="diag", random_state=0).fit(points)
            start = time.perf_counter()
            for path in paths:
                fisher_vector(pca.transform(describe(path, sampling)), mixture)
            peer[sampling] = (time.perf_counter() - start) / len(paths)

    with tempfile.TemporaryDirectory() as folder:
        points.astype("<f4").tofile(f"{folder}/points")
        Path(folder, "texts").write_text("".join(row["text"] + "\n" for row in rows))
        example = ["cargo", "run", "-q", "--release", "--example", "classic", "--"]
        files = [f"{folder}/points", words, f"{folder}/texts", *map(str, paths)]
        ours = json.loads(subprocess.check_output(example + files))

    for sampling, seconds in peer.items():
        times = f"twinbit {ours[sampling] * 1e3:.2f} ms, peer {seconds * 1e3:.2f} ms"
        print(f"{sampling}: {times}, {seconds / ours[sampling]:.1f}x")
    print(f"a text to its code: {ours['text_for_dense'] * 1e6:.0f} µs")
    likelihood = mixture.score(points)
    print(f"log-likelihood: twinbit {ours['log_likelihood']:.2f}, scikit-learn {likelihood:.2f}")
    if ours["log_likelihood"] < likelihood - 0.005 * COMPONENTS:
        raise SystemExit("twinbit's mixture fits clearly worse")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
