"""`twinbit serve` on a million imported vectors: new queries, thumbnails, and load while indexing.

It needs Playwright and Chromium, and reads memory from Linux's /proc.
"""

import argparse
import http.client
import json
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from collection import RELEASE, REPEATS, TEXTS, require, twinbit, write_blends
from playwright.sync_api import sync_playwright

PAGE, QUERIES, CLIENTS, SECONDS, SAMPLES = 60, 200, 32, 60, 6
# Answers with the milliseconds from a keystroke until every thumbnail on the screen has loaded.
FIRST_SCREEN = """async (text) => {
    const [start, box] = [performance.now(), document.querySelector("#text")];
    const earlier = document.querySelector(".grid");
    box.value = text;
    box.form.requestSubmit();
    const isOnScreen = (image) => image.getBoundingClientRect().top < innerHeight;
    for (;;) {
        await new Promise(requestAnimationFrame);
        const images = [...document.querySelectorAll(".tile img")].filter(isOnScreen);
        if (!earlier.isConnected && images.every((image) => image.complete)) {
            return [performance.now() - start, images.filter((image) => image.naturalWidth).length];
        }
    }
}"""


class Client:
    def __init__(self, url: str) -> None:
        self.connection = http.client.HTTPConnection(urlsplit(url).netloc)

    def send(self, path: str, method: str = "GET") -> bytes:
        self.connection.request(method, f"/api/{path}")
        response = self.connection.getresponse()
        body = response.read()
        if response.status >= 400:
            raise OSError(f"{response.status} {body!r}")
        return body

    def search(self, text: str, k: int = PAGE) -> Any:
        return json.loads(self.send(f"search?q={quote(text)}&k={k}"))["hits"]

    def status(self) -> Any:
        return json.loads(self.send("status"))


def measure_queries(client: Client, captions: list[str]) -> None:
    for k in (10, PAGE):
        milliseconds = []
        for text in [captions.pop() for _ in range(QUERIES)]:
            start = time.perf_counter()
            require(len(client.search(text, k)) == k, "hits are missing")
            milliseconds.append(1000 * (time.perf_counter() - start))
        median, slow = statistics.median(milliseconds), statistics.quantiles(milliseconds, n=20)[-1]
        print(f"A new text, {k} hits: {median:.1f} ms at the median, {slow:.1f} ms at 95%")


def cache_thumbnails(client: Client, collection: Path, photos: list[Path]) -> list[int]:
    """Puts a real photo at the path of each hit of TEXTS, and has its thumbnail drawn."""
    hits = [hit for text in TEXTS for hit in client.search(text)]
    for hit, photo in zip(hits, photos, strict=False):
        (collection / hit["path"]).parent.mkdir(exist_ok=True)
        shutil.copy(photo, collection / hit["path"])
        client.send(f"items/{hit['key']}/thumbnail")
    return [hit["key"] for hit in hits]


def measure_first_screen(url: str) -> None:
    runs = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for text in (TEXTS * 2)[:REPEATS]:
            # A new page has an empty cache, so every thumbnail comes from the server's.
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            page.goto(url, wait_until="networkidle")
            runs.append(page.evaluate(FIRST_SCREEN, text))
            page.close()
    milliseconds, count = sorted(runs)[REPEATS // 2]
    require(all(count >= 20 for _, count in runs), "thumbnails are missing")
    print(
        f"From Enter to a screen of {count} cached thumbnails, in Chromium: {milliseconds:.0f} ms"
    )


def heap_megabytes(process: int) -> float:
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("RssAnon")) / 1000


def measure_load(url: str, process: int, captions: list[str], keys: list[int]) -> None:
    end = time.monotonic() + SECONDS

    def keep_asking(seed: int) -> Counter[str]:
        client, choose, outcomes = Client(url), random.Random(seed).choice, Counter[str]()
        while time.monotonic() < end:
            search, key = f"search?q={quote(choose(captions))}&k={PAGE}", choose(keys)
            for path in [search, f"items/{key}/thumbnail", "status"]:
                try:
                    client.send(path)
                    outcomes["answered"] += 1
                except (OSError, http.client.HTTPException) as error:
                    client, outcomes[str(error)] = Client(url), outcomes[str(error)] + 1
        return outcomes

    watcher, memory = Client(url), []
    before = watcher.status()["images"]
    watcher.send("refresh", "POST")
    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = pool.map(keep_asking, range(CLIENTS))
        for _ in range(SAMPLES):
            time.sleep(SECONDS / SAMPLES)
            memory.append(f"{heap_megabytes(process):.0f}")
        outcomes = sum(clients, Counter[str]())
    status = watcher.status()
    print(f"{CLIENTS} clients for {SECONDS} s: {dict(outcomes)}")
    print(f"Indexed meanwhile: {status['images'] - before}. Heap in MB: {', '.join(memory)}")
    require(outcomes.keys() == {"answered"}, "some requests failed")
    require(status["activity"]["job"] == "indexing", "indexing ended before the clients did")


def measure(data: Path, collection: Path) -> None:
    rows = (data / "captions" / "flickr8k.tsv").read_text().splitlines()
    captions = sorted({row.split("\t")[-1] for row in rows})
    random.Random(0).shuffle(captions)
    photos = data / "labelme" / "images"
    command = [str(RELEASE / "twinbit"), "serve", str(collection), "--port", "0", "--no-update"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().strip()
            keys = cache_thumbnails(Client(url), collection, sorted(photos.iterdir()))
            measure_queries(Client(url), captions)
            measure_first_screen(url)
            shutil.copytree(photos, collection / "photos")
            measure_load(url, server.pid, captions, keys)
        finally:
            server.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds embeddings/, captions/ and labelme/images/")
    parser.add_argument("--count", type=int, default=1_000_000)
    arguments = parser.parse_args()
    subprocess.run(["cargo", "build", "--quiet", "--release"], cwd=RELEASE.parents[1], check=True)
    with tempfile.TemporaryDirectory() as temporary:
        vectors, collection = Path(temporary, "vectors"), Path(temporary, "large")
        write_blends(arguments.data, vectors, arguments.count)
        print(f"Import: {twinbit('index', collection, '--vectors', vectors)}")
        measure(arguments.data, collection)


if __name__ == "__main__":
    main()
