"""How much work a `kill -9` costs on a large collection: `kills.py DATA [KILLS]`.

Each command runs once unbroken. It is then killed at random moments, each time from the same
state, and run again. The work redone is the time of both runs less that of the unbroken one.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from interfaces import write_rows

PHOTOS, ROWS = 1100, 100_000
TWINBIT = [sys.executable, "-m", "twinbit"]
COMMANDS = ["index items", "index items --vectors rows.npz", "train items --method djsah"]


def run(line: str, folder: Path, patience: float | None = None) -> tuple[float, bool]:
    """The seconds that it ran, and whether it had to be killed."""
    start, command = time.perf_counter(), [*TWINBIT, *line.split()]
    try:
        subprocess.run(command, cwd=folder, timeout=patience, check=True, capture_output=True)
    except subprocess.TimeoutExpired:
        return time.perf_counter() - start, True
    return time.perf_counter() - start, False


def codes(folder: Path) -> list[bytes]:
    check = subprocess.check_output([*TWINBIT, "check", "items", "--json"], cwd=folder)
    assert json.loads(check) == {"ok": True, "repaired": [], "damaged": []}
    return [path.read_bytes() for path in sorted(folder.glob("items/.twinbit/*.codes"))]


def restore(saved: Path, items: Path) -> None:
    shutil.rmtree(items, ignore_errors=True)
    shutil.copytree(saved, items)


def main() -> None:
    rng, kills = np.random.default_rng(0), int(sys.argv[2]) if len(sys.argv) > 2 else 3
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        items, saved = folder / "items", folder / "saved"
        write_rows(Path(sys.argv[1]), ROWS, folder)
        items.mkdir()
        for photo in sorted(Path(sys.argv[1], "labelme/images").iterdir())[:PHOTOS]:
            shutil.copy(photo, items)
        print("| Command | Unbroken, s | Killed at, s | Redone, s |\n|---|---|---|---|")
        for line in COMMANDS:
            restore(items, saved)
            (unbroken, _), expected = run(line, folder), codes(folder)
            moments: list[float] = []
            totals = []
            while len(moments) < kills:
                restore(saved, items)
                share = (len(moments) + rng.random()) / kills
                moment, was_killed = run(line, folder, share * unbroken)
                if not was_killed:
                    unbroken = moment
                    continue
                moments.append(moment)
                totals.append(moment + run(line, folder)[0])
                assert codes(folder) == expected
            redone = [total - unbroken for total in totals]
            lists = (", ".join(f"{value:.1f}" for value in row) for row in (moments, redone))
            print(f"| `{line}` | {unbroken:.1f} | {' | '.join(lists)} |", flush=True)


if __name__ == "__main__":
    main()
