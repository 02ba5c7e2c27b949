"""Every command and Python call, on a small and a large input: `interfaces.py DATA`."""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import twinbit

COMMAND = Path(__file__).parent.parent / "target/release/twinbit"
# Photos, and rows of vectors.
SIZES = [(20, 2_000), (400, 100_000)]
Step = tuple[str, Callable[[], object]]


def command_steps(folder: Path, photo: Path) -> Iterator[Step]:
    for line in [
        "index photos",
        "index photos --bits 256",
        "search boat --in photos",
        f"search --image photos/{photo.name} --in photos",
        "dups photos",
        "index items --vectors rows.npz",
        "search boat --in items",
        "info items",
        "info items --recall",
        "check items",
        "export items -o exported",
        "train items --method djsah",
        "train rows.npz --method djsah --preset paper -o model",
        "encode model images.npy --view image -o codes.npy",
        "eval rows.npz --method djsah --preset paper --queries 500",
    ]:
        words = [str(COMMAND), *line.split()]
        run = partial(subprocess.run, words, cwd=folder, check=True, capture_output=True)
        yield f"twinbit {line.replace(photo.name, 'FILE')}", run


def python_steps(folder: Path, captions: list[str]) -> Iterator[Step]:
    images, texts, labels = (
        np.load(folder / "rows.npz")[name] for name in ("image", "text", "labels")
    )
    embedder, items = twinbit.Embedder(), twinbit.Collection(folder / "items")
    yield "Embedder.images", lambda: embedder.images(sorted((folder / "photos").glob("*.jpg")))
    yield "Embedder.texts", lambda: embedder.texts(captions)
    items.search("a boat")
    yield "Collection.search", lambda: items.search("a red car")
    yield "Collection.update, no change", twinbit.Collection(folder / "photos").update
    for model in (twinbit.Djsah(bits=256), twinbit.Scmh(bits=256), twinbit.Additive(bits=256)):
        name = type(model).__name__
        given = labels if isinstance(model, twinbit.Djsah) else None
        yield f"{name}.fit", partial(model.fit, [images, texts], given)
        yield f"{name}.encode", partial(model.encode, images, 0)
        yield f"{name}.probe", partial(model.probe, texts, 1, 0)
    index, codes, weights = (
        twinbit.Index(256),
        model.encode(images, 0),
        model.probe(texts[:1000], 1, 0),
    )
    yield "Index.add", lambda: index.add(codes)
    yield "Index.search, 1,000 queries", lambda: index.search(weights)
    yield "Index.within, 1,000 queries", lambda: index.within(codes[:1000], 40)
    yield "Index.remove", lambda: index.remove(range(0, len(codes), 10))
    yield "Index.save", lambda: index.save(folder / "index")
    yield "Index.load", lambda: twinbit.Index.load(folder / "index")


def write_rows(data: Path, rows: int, folder: Path) -> None:
    real, rng = np.load(data / "embeddings/labelme.npz"), np.random.default_rng(0)
    first, second = rng.integers(len(real["labels"]), size=(2, rows))
    images, texts = (
        v[first] + 0.3 * v[second] for v in (real[n].astype("f4") for n in ("image", "text"))
    )
    np.savez(folder / "rows.npz", image=images, text=texts, labels=real["labels"][first])
    np.save(folder / "images.npy", images)


def measure(data: Path, photo_count: int, rows: int, folder: Path) -> dict[str, float]:
    photos = sorted((data / "labelme/images").iterdir())[::5][:photo_count]
    (folder / "photos").mkdir()
    for photo in photos:
        shutil.copy(photo, folder / "photos")
    write_rows(data, rows, folder)
    lines = (data / "captions/flickr8k.tsv").read_text().splitlines()[:photo_count]
    captions = [line.split("\t")[-1] for line in lines]

    seconds = {}
    for steps in (command_steps(folder, photos[0]), python_steps(folder, captions)):
        for name, step in steps:
            start = time.perf_counter()
            step()
            seconds[name] = time.perf_counter() - start
            print(f"{name}: {seconds[name]:.4f} s", file=sys.stderr)
    return seconds


def main(data: Path) -> None:
    subprocess.run(["cargo", "build", "-q", "--release"], check=True)
    columns = []
    for photos, rows in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            columns.append(measure(data, photos, rows, Path(folder)))
    print("| Seconds | " + " | ".join(f"{p} photos or texts, {r:,} rows" for p, r in SIZES) + " |")
    print("|---|---|---|")
    for name in columns[0]:
        print(f"| `{name}` | " + " | ".join(f"{column[name]:.3g}" for column in columns) + " |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
