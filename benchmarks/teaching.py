"""One label taught from a few examples, through the server, against the true classes."""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

import numpy as np
from collection import RELEASE, twinbit

EXAMPLES, CLASSES, K = 10, 8, 50
# A name that tells the model nothing, as that of a pet would not.
LABEL = "rex"


def call(url: str, method: str, path: str, body: Any = None) -> Any:
    request = Request(f"{url}api/{path}", json.dumps(body).encode(), method=method)
    with urlopen(request) as response:
        return json.loads(response.read() or "null")


def measure(url: str, classes: Any) -> None:
    keys: dict[int, int] = {}
    for offset in range(0, len(classes), 1000):
        items = call(url, "GET", f"items?k=1000&offset={offset}")["items"]
        keys |= {int(item["id"]): item["key"] for item in items}
    random, rows = np.random.default_rng(0), []
    for wanted in np.unique(classes)[:CLASSES]:
        examples = random.choice(np.flatnonzero(classes == wanted), EXAMPLES, replace=False)
        change = {"label": LABEL, "keys": [keys[row] for row in examples]}
        call(url, "POST", "labels", change)
        start = time.perf_counter()
        gain = call(url, "POST", "train")["labels"][0]
        row = [time.perf_counter() - start, gain["before"], gain["after"]]
        queries: list[Any] = [{"plus_items": change["keys"]}, {"q": LABEL, "using": "taught"}]
        for query in queries:
            hits = call(url, "POST", "search", query | {"k": K + EXAMPLES})["hits"]
            unseen = [int(hit["id"]) for hit in hits if hit["key"] not in change["keys"]][:K]
            row.append(np.mean(classes[unseen] == wanted))
        hits = call(url, "POST", "search", query | {"k": 1000, "relevant_only": True})["hits"]
        right = np.sum(classes[[int(hit["id"]) for hit in hits]] == wanted)
        row += [right / len(hits), right / np.sum(classes == wanted)]
        call(url, "DELETE", "labels", change)
        rows.append(row)
    seconds, before, after, by_sum, taught, precision, recall = np.mean(rows, axis=0)
    print(f"Training: {seconds:.1f} s. Shown gain: {before:.2f} to {after:.2f}.")
    print(f"Right among the best {K} new images: {taught:.2f}; by the examples' sum: {by_sum:.2f}")
    print(f"Above the cut-off: precision {precision:.2f}, recall {recall:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("embeddings", type=Path, help="an .npz file with `image` and `labels`")
    source = np.load(parser.parse_args().embeddings)
    with tempfile.TemporaryDirectory() as temporary:
        np.save(Path(temporary, "rows.npy"), source["image"])
        twinbit("index", temporary, "--vectors", Path(temporary, "rows.npy"))
        command = [str(RELEASE / "twinbit"), "serve", temporary, "--port", "0", "--no-update"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                measure(server.stdout.readline().strip(), source["labels"])
            finally:
                server.kill()


if __name__ == "__main__":
    main()
