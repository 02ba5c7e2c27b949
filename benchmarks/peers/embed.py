"""Embedding speed and accuracy against PyTorch, OpenVINO and ONNX Runtime: `embed.py DATA`."""

import csv
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import runtimes
import twinbit
from PIL import Image
from report import figure, timed, write_table

MODELS = ["google/siglip2-base-patch16-224", "google/siglip-base-patch16-224"]
PEER_ITEMS, LARGE_PHOTOS, CAPTIONS, CHECKED_PAIRS, CHECKED_CAPTIONS = 192, 192, 3000, 576, 256
COMMAND = [sys.executable, "-m", "twinbit"]


def write_large_photos(photos: list[Path], folder: Path) -> list[Path]:
    """Mosaics of 4,096 by 3,072 pixels and about 4 MB, as from a phone."""
    folder.mkdir()
    tiles = np.stack([np.asarray(Image.open(path).resize((256, 256))) for path in photos[:600]])
    rng = np.random.default_rng(0)
    for number in range(LARGE_PHOTOS):
        mosaic = rng.choice(tiles, (12, 16)).transpose(0, 2, 1, 3, 4).reshape(3072, 4096, 3)
        Image.fromarray(mosaic).save(folder / f"{number}.jpg", quality=88)
    return sorted(folder.iterdir())


def index_rate(count: int, *arguments: Any) -> float:
    with tempfile.TemporaryDirectory() as store:
        command = [*COMMAND, "index", *arguments, "--store", store]
        seconds, _ = timed(lambda: subprocess.run(command, check=True, capture_output=True))
        info = twinbit.Collection(arguments[0], store=store).info()
        assert info.images + info.texts == count
    return count / seconds


def speed(photos: list[Path], captions: list[str], folder: Path) -> None:
    large = write_large_photos(photos, folder / "large")
    (folder / "texts").mkdir()
    with open(table := folder / "texts/captions.csv", "w", newline="") as file:
        csv.writer(file).writerows([text] for text in ["text", *captions])
    jobs: dict[str, tuple[str, list[Any], list[Any]]] = {
        "LabelMe photos": ("images", photos, [photos[0].parent]),
        "12-megapixel JPEGs": ("images", large, [large[0].parent]),
        "Flickr8k captions": ("texts", captions, [table.parent, "--pairs", table]),
    }
    rates: dict[str, dict[str, float]] = {job: {} for job in jobs}
    for view, batches in (("images", [1, 4]), ("texts", [4, 16])):
        own = {job: items for job, (kind, items, _) in jobs.items() if kind == view}
        example = next(iter(own.values()))[:16]
        # The first use of a model downloads and converts it.
        getattr(twinbit.Embedder(), view)(example)
        for peer, pipeline in runtimes.pipelines(MODELS[0], view, example[:2], batches, folder):
            pipeline(example)
            for job, items in own.items():
                some = items[: PEER_ITEMS if "OpenVINO" in peer else PEER_ITEMS // 4]
                rate = len(some) / timed(partial(pipeline, some))[0]
                rates[job][peer] = max(rate, rates[job].get(peer, 0))
    rows = []
    for job, (_, items, arguments) in jobs.items():
        ours, peers = index_rate(len(items), *arguments), rates[job].values()
        ratio = f"**{ours / max(peers):.2f}**"
        rows.append([f"{len(items):,} {job}", figure(ours), *map(figure, peers), ratio])
    write_table("embed", ["Items a second", "twinbit", *rates[job], "× the fastest"], rows)


def accuracy(
    model: str, pairs: list[dict[str, Any]], captions: list[str], folder: Path
) -> list[str]:
    inputs = {"images": [p["image"] for p in pairs], "texts": [p["text"] for p in pairs] + captions}
    ours, exact, row = [], [], [model]
    for view, items in inputs.items():
        _, pipeline = next(runtimes.pipelines(model, view, items[:2], [8], folder))
        vectors = pipeline(items)
        exact.append(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
        ours.append(getattr(twinbit.Embedder(model), view)(items))
        cosines = (ours[-1] * exact[-1]).sum(axis=1)
        row.append(f"{cosines.mean():.4f}, {cosines.min():.4f}")

    def maps(views: list[runtimes.Array]) -> list[float]:
        labels, paired = [p["label"] for p in pairs], [rows[: len(pairs)] for rows in views]
        cells = twinbit.evaluate(paired, labels, bits=64, runs=10).cells
        return [cell.map for cell in cells if cell.scoring != "hamming"]

    return [*row, f"{np.abs(np.subtract(maps(ours), maps(exact))).max():.4f}"]


def main() -> None:
    data = Path(sys.argv[1])
    with open(data / "labelme/pairs.tsv") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    pairs: list[dict[str, Any]] = [
        {**row, "image": data / "labelme" / row["image"]} for row in rows
    ]
    lines = (data / "captions/flickr8k.tsv").read_text().splitlines()
    captions = list(dict.fromkeys(" ".join(line.split("\t")[-1].split()) for line in lines))
    order = np.random.default_rng(0).permutation(len(pairs))
    checked = [pairs[at] for at in order if pairs[at]["text"]][:CHECKED_PAIRS]
    with tempfile.TemporaryDirectory() as folder:
        speed([pair["image"] for pair in pairs], captions[:CAPTIONS], Path(folder))
        header = ["Model", "Images: mean and lowest cosine", "Texts", "Change in mAP"]
        check = partial(accuracy, pairs=checked, captions=captions[-CHECKED_CAPTIONS:])
        write_table("accuracy", header, [check(model, folder=Path(folder)) for model in MODELS])


if __name__ == "__main__":
    main()
