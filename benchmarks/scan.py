"""Exact Hamming top-100 on one thread: every twinbit kernel against Faiss's IndexBinaryFlat."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import faiss
import numpy as np
import numpy.typing as npt

COUNT, QUERIES, BITS, K, REPEATS = 1_000_000, 200, 64, 100, 3


def time_faiss(
    index: faiss.IndexBinaryFlat, calls: list[npt.NDArray[np.uint8]]
) -> tuple[float, list[int]]:
    """Milliseconds a query in the faster of the heap and counting modes, and the distances."""
    times = []
    for index.use_heap in [True, False] * REPEATS:
        start = time.perf_counter()
        distances = [index.search(call, K)[0] for call in calls]
        times.append((time.perf_counter() - start) * 1e3 / QUERIES)
    return min(times), np.concatenate(distances).ravel().tolist()


def main() -> None:
    codes = np.random.default_rng(0).integers(0, 256, (COUNT + QUERIES, BITS // 8), dtype=np.uint8)
    codes, queries = codes[:COUNT], codes[COUNT:]
    with tempfile.TemporaryDirectory() as folder:
        files = [str(Path(folder, name)) for name in ("codes", "queries")]
        codes.tofile(files[0])
        queries.tofile(files[1])
        example = ["cargo", "run", "-q", "--release", "--example", "scan", "--"]
        command = [*example, *files, str(BITS), str(K)]
        ours = subprocess.check_output(command, env={**os.environ, "RAYON_NUM_THREADS": "1"})

    faiss.omp_set_num_threads(1)
    index = faiss.IndexBinaryFlat(BITS)
    index.add(codes)
    peer = {
        "single": time_faiss(index, np.split(queries, QUERIES)),
        "batch": time_faiss(index, [queries]),
    }
    for mode, (milliseconds, _) in peer.items():
        print(f"Faiss {faiss.__version__:10} {mode:6} {milliseconds:.3f} ms")
    for kernel, mode, milliseconds, distances in map(json.loads, ours.splitlines()):
        if distances != peer[mode][1]:
            raise SystemExit(f"the distances of {kernel} differ from Faiss's")
        speed_up = peer[mode][0] / milliseconds
        print(f"twinbit {kernel:8} {mode:6} {milliseconds:.3f} ms {speed_up:.1f}x")


if __name__ == "__main__":
    main()
