"""Precision, recall and speed of `twinbit dups`: `duplicates.py DATA`. Needs Pillow and imagehash."""

import csv
import random
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import combinations
from pathlib import Path

import imagehash
import numpy as np
import numpy.typing as npt
import twinbit
from edits import write_copy
from PIL import Image

COPIES, ITEMS, TEXT_COPIES = 800, 1_000_000, 3000
Pairs = set[frozenset[str]]


def score(name: str, found: Pairs, truth: Pairs) -> None:
    right = len(found & truth)
    print(
        f"{name}: precision {right / len(found):.4f}, recall {right / len(truth):.4f}", flush=True
    )


def pairs_of(groups: list[twinbit.Duplicates]) -> Pairs:
    return {frozenset(pair) for group in groups for pair in combinations(group.members, 2)}


def images(data: Path, folder: Path) -> npt.NDArray[np.float32]:
    """Returns the vectors of the originals, followed by those of their copies."""
    photos = sorted((data / "labelme/images").iterdir())
    originals = [Path(shutil.copy(photo, folder)) for photo in photos]
    # Every fifth photo served to choose the settings, and so gets no copy.
    rng = random.Random(0)
    copied = rng.sample([photo for at, photo in enumerate(originals) if at % 5], COPIES)
    copies = [photo.with_name(f"copy of {photo.name}") for photo in copied]
    for photo, copy in zip(copied, copies, strict=True):
        write_copy(photo, copy, rng)
    truth = {frozenset(map(str, pair)) for pair in zip(copied, copies, strict=True)}

    collection = twinbit.Collection(folder)
    collection.update()
    start = time.perf_counter()
    found = pairs_of(collection.duplicates())
    print(f"{len(photos) + COPIES} images in {time.perf_counter() - start:.1f} s")
    score("twinbit", found, truth)
    others = {
        frozenset(Path(path).name.removeprefix("copy of ") for path in p) for p in found - truth
    }
    print("Also paired, within the data set itself:", sorted(map(sorted, others)))

    files = [str(path) for path in originals + copies]
    hashes = np.array([imagehash.phash(Image.open(file)).hash.ravel() for file in files]) * 2.0 - 1
    distances = (64 - hashes @ hashes.T) / 2
    for radius in (6, 10, 14):
        near = np.argwhere(np.triu(distances <= radius, 1))
        score(f"pHash within {radius}", {frozenset((files[a], files[b])) for a, b in near}, truth)
    return twinbit.Embedder().images(copied + copies)


def shortlist(data: Path, planted: npt.NDArray[np.float32], folder: Path) -> None:
    """Hides the originals and their copies among blends of three other photos' vectors."""
    rng = np.random.default_rng(0)
    real = [np.load(data / f"embeddings/{name}.npz")["image"] for name in ("labelme", "corel")]
    others = np.concatenate(real, dtype=np.float32)
    others = others[(others @ planted[:COPIES].T).max(axis=1) < 0.98]
    with open(folder / "vectors", "wb") as file:
        for _ in range((ITEMS - len(planted)) // 800):
            parts = others[rng.integers(len(others), size=(3, 800))]
            blends = parts[0] + 0.5 * parts[1] + 0.5 * parts[2]
            (blends / np.linalg.norm(blends, axis=1, keepdims=True)).tofile(file)
        planted.tofile(file)
    subprocess.run(
        ["cargo", "build", "-q", "--release", "-p", "twinbit-copies", "--examples"], check=True
    )
    start = time.perf_counter()
    command = [
        "target/release/examples/shortlist",
        str(folder / "vectors"),
        "768",
        str(folder / "pairs"),
    ]
    subprocess.run(command, check=True)
    seconds = time.perf_counter() - start
    pairs = np.fromfile(folder / "pairs", np.uint32).reshape(-1, 2)
    found = ((pairs[:, 0] >= ITEMS - len(planted)) & (pairs[:, 1] - pairs[:, 0] == COPIES)).sum()
    print(
        f"{len(pairs):,} pairs among {ITEMS:,} items in {seconds:.0f} s, recall {found / COPIES:.3f}"
    )


def garble(text: str, rng: random.Random) -> str:
    words = text.split()
    at = max(
        range(len(words)), key=lambda at: (len(words[at]) > 3 and words[at].isalpha(), rng.random())
    )
    word, cut = words[at], rng.randrange(max(1, len(words[at]) - 1))
    slip = rng.choice(["", word[cut] * 2, rng.choice("etaoin")])
    words[at] = word[:cut] + slip + word[cut + 1 :]
    return rng.choice([text.upper(), text.strip(" .") + "!", " ".join(words)])


def texts(data: Path, folder: Path) -> None:
    lines = (data / "captions/flickr8k.tsv").read_text().splitlines()
    captions = list(dict.fromkeys(" ".join(line.split("\t")[-1].split()) for line in lines))
    rng = random.Random(0)
    garbled = {garble(text, rng): text for text in rng.sample(captions, TEXT_COPIES)}
    with open(folder / "texts.csv", "w", newline="") as file:
        csv.writer(file).writerows([text] for text in ["text", *captions, *garbled])
    collection = twinbit.Collection(folder, embedder="classic")
    collection.update(pairs=folder / "texts.csv")
    groups = collection.duplicates()
    found, truth = pairs_of(groups), {frozenset(p) for p in garbled.items() if p[0] != p[1]}
    print(f"Texts: recall {len(found & truth) / len(truth):.4f}")
    own = [pair for pair in found if not pair & garbled.keys()]
    by_typo = [
        p for p in own if len({"".join(filter(str.isalnum, text.lower())) for text in p}) > 1
    ]
    print(
        f"{len(own)} pairs within the captions themselves; by a typo:", sorted(map(sorted, by_typo))
    )

    verbs = ["announces", "releases", "delays"]
    vectors = twinbit.Embedder().texts(
        f"The company {verb} new operating system." for verb in verbs
    )
    for a, b in combinations(range(3), 2):
        print(f"{verbs[a]}, {verbs[b]}: cosine {vectors[a] @ vectors[b]:.3f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        data, folders = Path(sys.argv[1]), [Path(folder).resolve() for folder in (first, second)]
        texts(data, folders[0])
        shortlist(data, images(data, folders[1]), folders[0])
