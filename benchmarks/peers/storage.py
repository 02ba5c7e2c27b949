"""The size of a saved index of 100 million 64-bit codes, and the time to open and search it."""

import tempfile
from pathlib import Path

import numpy as np
import twinbit
from report import figure, timed, write_table

COUNT = 100_000_000


def main() -> None:
    codes = np.random.default_rng(0).integers(0, 2**64, (COUNT, 1), dtype=np.uint64).view(np.uint8)
    built = twinbit.Index(bits=64)
    adding, _ = timed(lambda: built.add(codes))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "codes")
        built.save(path)
        size = path.stat().st_size
        opening, index = timed(lambda: twinbit.Index.load(path))
        first, (_, ids) = timed(lambda: index.search(codes[-1:], k=10))
        later, _ = timed(lambda: index.search(codes[:1], k=10), budget=0.5)
    assert ids[0, 0] == COUNT - 1
    header = ["Bytes a code", "Adding, ms", "Opening, ms", "First search, ms", "Later ones, ms"]
    times = [figure(seconds * 1e3) for seconds in (adding, opening, first, later)]
    write_table("storage", header, [[f"{size / COUNT:.5f}", *times]])


if __name__ == "__main__":
    main()
