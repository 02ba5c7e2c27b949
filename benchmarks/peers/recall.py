"""Text-to-image recall at equal bytes, and the time to train and encode: `recall.py DATA`."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import faiss
import matplotlib.pyplot as plt
import numpy as np
import numpy.typing as npt
import twinbit
from report import DOCS, figure, write_table
from threadpoolctl import threadpool_limits

Floats = npt.NDArray[np.float32]
Ids = npt.NDArray[np.integer]
Search = Callable[[Floats], Ids]
# Encodes the database and returns its search.
Encode = Callable[[Floats], Search]

SIZES, TRAINING_ROWS, K = (16, 32, 96), 4000, 10
RABITQ_FACTOR_BYTES = 8


@dataclass
class Split:
    images: Floats
    texts: Floats
    database: Floats
    queries: dict[str, Floats]


def load(data: Path, seed: int = 0) -> Split:
    folder = data / "embeddings"
    sets = [np.load(folder / f"{name}.npz") for name in ("labelme", "corel")]
    images, texts = (np.concatenate([s[v] for s in sets], dtype="f4") for v in ("image", "text"))
    training, rest = np.split(np.random.default_rng(seed).permutation(len(images)), [TRAINING_ROWS])
    seen = {text.tobytes() for text in texts[training]}
    tags = np.array([text for text in np.unique(texts[rest], axis=0) if text.tobytes() not in seen])
    others = {n: np.load(folder / f"queries-{n}.npy").astype("f4") for n in ("captions", "words")}
    return Split(images[training], texts[training], images[rest], {"tags": tags, **others})


def additive(size: int, views: list[Floats]) -> Encode:
    model = twinbit.Additive(bits=8 * size).fit(views)

    def encode(database: Floats) -> Search:
        index = twinbit.Index(bits=8 * size)
        index.add(model.encode(database, view=0))
        return lambda rows: index.search(model.probe(rows, view=len(views) - 1, target=0), k=K)[1]

    return encode


def from_factory(recipe: str, images: Floats) -> Encode:
    """The mean is taken out of the images, which leaves the ranking alone and helps the codecs."""
    mean = images.mean(axis=0)
    index = faiss.index_factory(images.shape[1], recipe, faiss.METRIC_INNER_PRODUCT)
    index.train(images - mean)

    def encode(database: Floats) -> Search:
        index.add(database - mean)
        return lambda rows: index.search(rows, K)[1]

    return encode


def rabitq(size: int, images: Floats) -> Encode:
    """One bit for each of as many principal components as fit, rotated at random."""
    width = 8 * (size - RABITQ_FACTOR_BYTES)
    axes = np.linalg.eigh(np.cov(images.T))[1][:, -width:]
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(width, width)))[0]
    basis = (axes @ rotation).astype("f4")
    index = faiss.IndexRaBitQ(width, faiss.METRIC_INNER_PRODUCT)
    index.qb = 0
    assert index.code_size == size
    mean = images.mean(axis=0)
    index.train((images - mean) @ basis)

    def encode(database: Floats) -> Search:
        index.add((database - mean) @ basis)
        return lambda rows: index.search(rows @ basis, K)[1]

    return encode


CODECS: dict[str, Callable[[int, Split], Encode]] = {
    "twinbit, images and texts": lambda size, split: additive(size, [split.images, split.texts]),
    "twinbit, images alone": lambda size, split: additive(size, [split.images]),
    "Faiss RQ": lambda size, split: from_factory(f"RQ{size}x8", split.images),
    "Faiss OPQ": lambda size, split: from_factory(f"OPQ{size},PQ{size}np", split.images),
    "Faiss RaBitQ": lambda size, split: rabitq(size, split.images),
}


def measure(codec: str, size: int, split: Split) -> list[float]:
    """The recall for each kind of query, then the CPU seconds of training and of encoding."""
    start = time.process_time()
    encode = CODECS[codec](size, split)
    trained = time.process_time()
    search = encode(split.database)
    training, encoding = trained - start, time.process_time() - trained
    recalls = []
    for queries in split.queries.values():
        truth = np.argsort(-queries @ split.database.T)[:, :K]
        recalls.append(float((search(queries)[:, :, None] == truth[:, None]).any(axis=1).mean()))
    return [*recalls, training, encoding]


def plot(results: dict[tuple[int, str], list[float]], kinds: list[str]) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "twinbit"})
    chart, panels = plt.subplots(1, len(kinds), figsize=(10, 3.4), sharey=True, layout="tight")
    for column, (panel, kind) in enumerate(zip(panels, kinds, strict=True)):
        for codec in CODECS:
            recalls = [results[size, codec][column] for size in SIZES]
            panel.plot(SIZES, recalls, "o-" if "twinbit" in codec else "s:", label=codec)
        panel.set(title=f"Queries: {kind}", xlabel="Bytes an image", xscale="log", ylim=(0, 1))
        panel.set_xticks(SIZES, map(str, SIZES))
        panel.minorticks_off()
        panel.grid(alpha=0.3)
    panels[0].set_ylabel(f"Recall@{K}")
    panels[-1].legend(fontsize="small", loc="upper left")
    chart.savefig(DOCS / "recall.svg", metadata={"Date": None, "Creator": None})


def main() -> None:
    threadpool_limits(1)
    faiss.omp_set_num_threads(1)
    twinbit.set_threads(1)
    split = load(Path(sys.argv[1]))
    results = {(size, codec): measure(codec, size, split) for size in SIZES for codec in CODECS}
    kinds = [f"{len(rows):,} {kind}" for kind, rows in split.queries.items()]
    rows = [
        [str(size), codec, *(f"{recall:.3f}" for recall in row[:-2]), *map(figure, row[-2:])]
        for (size, codec), row in results.items()
    ]
    write_table("recall", ["Bytes", "Codec", *kinds, "Training, s", "Encoding, s"], rows)
    plot(results, list(split.queries))


if __name__ == "__main__":
    main()
