"""A collection of a million imported vectors: searching it, checking files, and indexing into it.

The vectors are blends of real ones, and every answer is checked against NumPy's exact search.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.parquet as pq

Floats = npt.NDArray[np.float32]
RELEASE = Path(__file__).parent.parent / "target" / "release"
SHARD_ROWS, QUERIES, K, REPEATS, FILES = 50_000, 100, 10, 7, 100_000
TEXTS = ["a boat", "a highway", "a dense forest", "skyscrapers", "a tiger", "people on a beach"]
# Row n has the label and the folder of these remainders.
LABELS, FOLDERS = 2, 100
FILTERS: dict[str, tuple[dict[str, str], int]] = {
    "no filter": ({}, 1),
    "--label, half of all": ({"label": "0"}, LABELS),
    "--under, 1% of all": ({"under": "0"}, FOLDERS),
}
# A child inherits its parent's peak memory, so a small process in between does the measuring.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float
    lines: list[dict[str, Any]]

    def __str__(self) -> str:
        return f"{self.seconds:.3f} s, {self.megabytes:.0f} MB"


def twinbit(*arguments: str | Path) -> Run:
    command = [sys.executable, "-c", MEASURE, RELEASE / "twinbit", "--json", *arguments]
    *lines, usage = subprocess.check_output(command, text=True).splitlines()
    seconds, peak = map(float, usage.split())
    peak_bytes = peak if sys.platform == "darwin" else peak * 1024
    return Run(seconds, peak_bytes / 1e6, [json.loads(line) for line in lines])


def median_run(*arguments: str | Path) -> Run:
    return sorted((twinbit(*arguments) for _ in range(REPEATS)), key=lambda run: run.seconds)[
        REPEATS // 2
    ]


def require(condition: bool, failure: str) -> None:
    if not condition:
        raise SystemExit(failure)


def write_blends(data: Path, folder: Path, count: int) -> None:
    """Random blends of three real image vectors, laid out as clip-retrieval writes them."""
    files = [data / "embeddings" / name for name in ("labelme.npz", "corel.npz")]
    real = np.concatenate([np.load(file)["image"] for file in files]).astype(np.float32)
    random = np.random.default_rng(0)
    for part in ("img_emb", "metadata"):
        (folder / part).mkdir(parents=True)
    for shard, first in enumerate(range(0, count, SHARD_ROWS)):
        rows = range(first, min(first + SHARD_ROWS, count))
        shares = random.dirichlet(np.ones(3), len(rows)).astype(np.float32)
        blends = np.einsum(
            "ij,ijk->ik", shares, real[random.integers(len(real), size=shares.shape)]
        )
        blends /= np.linalg.norm(blends, axis=1, keepdims=True)
        np.save(folder / "img_emb" / f"img_emb_{shard}.npy", blends.astype(np.float16))
        columns = {
            "id": list(rows),
            "image_path": [f"{row % FOLDERS}/{row}.jpg" for row in rows],
            "label": [row % LABELS for row in rows],
        }
        pq.write_table(pa.table(columns), folder / "metadata" / f"metadata_{shard}.parquet")


def exact_scores(folder: Path, queries: Floats) -> Floats:
    """The cosine of each query with each row."""
    scores = []
    for shard in range(len(list((folder / "img_emb").iterdir()))):
        rows = np.load(folder / "img_emb" / f"img_emb_{shard}.npy").astype(np.float32)
        scores.append(queries @ rows.T / np.linalg.norm(rows, axis=1))
    return np.concatenate(scores, axis=1)


def recall(scores: Floats, hits: list[list[str]], step: int = 1) -> float:
    """The share of the exact top K among every step-th row that the hits hold."""
    best = (np.argpartition(-row[::step], K)[:K] * step for row in scores)
    found = sum(len(set(map(int, ids)) & set(top)) for ids, top in zip(hits, best, strict=True))
    return found / (K * len(hits))


def in_one_process(collection: Path, requests: list[dict[str, Any]]) -> list[dict[str, Any]]:
    lines = "\n".join(map(json.dumps, [requests[0], *requests]))
    command = [RELEASE / "examples" / "search", collection]
    # The first answer only loads what the process then keeps.
    answers = subprocess.check_output(command, input=lines, text=True).splitlines()[1:]
    return [json.loads(answer) for answer in answers]


def measure_searches(data: Path, vectors: Path, collection: Path) -> None:
    texts = in_one_process(collection, [{"text": text} for text in TEXTS * REPEATS])
    milliseconds = statistics.median(answer["milliseconds"] for answer in texts)
    print(f"Text search in a running process: {milliseconds:.1f} ms")

    names = ["queries-captions.npy", "queries-words.npy"]
    parts = [np.load(data / "embeddings" / name)[:QUERIES] for name in names]
    queries = np.concatenate([[answer["vector"] for answer in texts[: len(TEXTS)]], *parts])
    scores = exact_scores(vectors, queries.astype(np.float32))
    for name, (limits, step) in FILTERS.items():
        answers = in_one_process(collection, [{"vector": q, **limits} for q in queries.tolist()])
        milliseconds = statistics.median(answer["milliseconds"] for answer in answers)
        share = recall(scores, [answer["hits"] for answer in answers], step)
        print(f"Vector search in a running process, {name}: {milliseconds:.1f} ms, {share:.4f}")
        require(share >= 0.99, "under 99% of the exact top ten")

    run = median_run("search", TEXTS[0], "--no-update", "--in", collection)
    print(f"Text search in a new process: {run}")
    require([hit["id"] for hit in run.lines] == texts[0]["hits"], "a new process finds other hits")


def measure_file_check(folder: Path) -> None:
    """A tiny model indexes the files. The check never loads a model, so that changes nothing."""
    model, photos = folder / "model", folder / "photos"
    subprocess.run([RELEASE / "examples" / "tiny_model", model], check=True)
    for number in range(FILES):
        path = photos / str(number // 100) / f"{number}.ppm"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"P6 1 1 255\n" + number.to_bytes(3, "big"))
    twinbit("index", photos, "--model", model)
    run = median_run("index", photos)
    print(f"Checking {FILES} unchanged files, by index: {run}")
    require(run.lines[0]["unchanged"] == FILES, "some files count as changed")
    print(f"The same, by a whole search: {median_run('search', TEXTS[0], '--in', photos)}")


def measure_indexing(data: Path, work: Path, collection: Path) -> None:
    empty = work / "empty"
    rates = []
    for name, folder in [("an empty collection", empty), ("the large one", collection)]:
        shutil.copytree(data / "labelme" / "images", folder / "photos")
        run = twinbit("index", folder)
        rates.append(run.lines[0]["added"] / run.seconds)
        print(f"Indexing LabelMe into {name}: {rates[-1]:.1f} images a second, {run}")
    photo = next(path for path in (collection / "photos").rglob("*") if path.is_file())
    best = twinbit("search", "--image", photo, "--in", collection).lines[0]
    require(best["score"] > 0.999, "a new photo does not find itself")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds embeddings/ and labelme/images/")
    parser.add_argument("--count", type=int, default=1_000_000)
    arguments = parser.parse_args()
    build = ["cargo", "build", "--quiet", "--release", "--bins", "--examples"]
    subprocess.run(build, cwd=RELEASE.parent.parent, check=True)
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        vectors, collection = work / "vectors", work / "large"
        write_blends(arguments.data, vectors, arguments.count)
        for name, count in [("Import", "added"), ("The same import again", "unchanged")]:
            run = twinbit("index", collection, "--vectors", vectors)
            print(f"{name}: {run}")
            require(run.lines[0][count] == arguments.count, f"not all rows are {count}")
        measure_searches(arguments.data, vectors, collection)
        measure_file_check(work / "files")
        measure_indexing(arguments.data, work, collection)


if __name__ == "__main__":
    main()
