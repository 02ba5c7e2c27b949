"""What the comparisons share: timing, and writing tables into the page."""

import re
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

DOCS = Path(__file__).parents[2] / "docs"
PAGE = DOCS / "peers.md"

Result = TypeVar("Result")


def timed(call: Callable[[], Result], budget: float = 0.0) -> tuple[float, Result]:
    """The seconds of the fastest call among as many as start within `budget`, and its result."""
    deadline, fastest = time.perf_counter() + budget, float("inf")
    while True:
        start = time.perf_counter()
        result = call()
        end = time.perf_counter()
        fastest = min(fastest, end - start)
        if end >= deadline:
            return fastest, result


def figure(value: float) -> str:
    """Three significant digits, without an exponent."""
    return f"{float(f'{value:.3g}'):,f}".rstrip("0").rstrip(".")


def write_table(name: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Replaces the table below the comment `name` in the page, and prints it."""
    lines = [header, ["---"] * len(header), *rows]
    table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    print(table, flush=True)
    marker = f"<!-- {name} -->\n"
    page, count = re.subn(rf"{marker}(\|.*\n)*", lambda _: marker + table, PAGE.read_text())
    if count != 1:
        raise SystemExit(f"{PAGE} has no place for the table {name!r}")
    PAGE.write_text(page)
