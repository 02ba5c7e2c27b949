"""Exact scans against Faiss and USearch, all on their default threads: `scan.py DATA`."""

import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import codes
import faiss
import matplotlib.pyplot as plt
import numpy as np
import rivals
import twinbit
from codes import Workload
from report import DOCS, figure, timed, write_table
from rivals import Array, Search

COUNTS = {"1M": 1_000_000, "10M": 10_000_000}
BITS, KS, MODES = (32, 64, 128, 256, 768), (10, 100), ("single", "batch")
SINGLES, SECONDS_A_CELL = 6, 0.08
# USearch holds every distance of a batch in memory.
USEARCH_DISTANCES = 20_000_000

# For a table, row and mode: each library's milliseconds a query, in each variant of the cell.
Times = dict[tuple[str, str, int, str], dict[str, list[float]]]


def milliseconds(search: Search, queries: Array, k: int, mode: str) -> tuple[float, Array, Array]:
    calls = [queries] if mode == "batch" else list(queries[:SINGLES, None])
    # Lets the threads of the library before stop spinning.
    time.sleep(0.01)
    seconds, found = timed(lambda: [search(call, k) for call in calls], SECONDS_A_CELL)
    values, ids = (np.concatenate(part) for part in zip(*found, strict=True))
    return seconds * 1e3 / len(ids), values, ids


def check_weighted(work: Workload, scores: Array, ids: Array, peer_ids: Array) -> None:
    def plain(ids: Array) -> Array:
        signs = np.unpackbits(work.codes[ids], axis=2) * 2.0 - 1.0
        return np.asarray(np.einsum("qkb,qb->qk", signs, work.weights[: len(ids)]))

    np.testing.assert_allclose(scores, plain(ids), rtol=1e-6, atol=1e-9)
    # Faiss rounds its tables, so its hits may be worse, but never better.
    assert (plain(ids) >= -np.sort(-plain(peer_ids)) - 1e-5).all()


def compare(
    work: Workload, row: str, ks: Sequence[int], kernels: Sequence[str | None], times: Times
) -> None:
    binary, quantised = rivals.faiss_binary(work), [rivals.faiss_pq(work)]
    quantised += rivals.faiss_rabitq(work)
    best_level = faiss.SIMDConfig.get_level()
    for kernel in kernels:
        faiss.SIMDConfig.set_level(faiss.SIMDLevel_AVX2 if kernel else best_level)
        ours = rivals.ours(work, kernel)
        for k, mode, kind in product(ks, MODES, ("hamming", "weighted")):
            cell = times[f"{kind}-{kernel}" if kernel else kind, row, work.bits, mode]
            queries = work.packed_queries if kind == "hamming" else work.weights
            if len(work.codes) * work.bits > 2e9:
                queries = queries[:64]
            own, values, ids = milliseconds(ours, queries, k, mode)
            peers = binary if kind == "hamming" else quantised
            runs = [milliseconds(peer, queries, k, mode) for peer in peers]
            cell["twinbit"].append(own)
            cell["Faiss"].append(min(run[0] for run in runs))
            if kind == "weighted":
                check_weighted(work, values[:4], ids[:4], runs[0][2][:4])
                continue
            if not kernel:
                few = queries[: max(2, USEARCH_DISTANCES // len(work.codes))]
                runs.append(milliseconds(rivals.usearch_exact(work), few, k, mode))
                cell["USearch"].append(runs[-1][0])
            for _, distances, _ in runs:
                np.testing.assert_array_equal(distances, values[: len(distances)])
    faiss.SIMDConfig.set_level(best_level)


def speed_ups(cell: dict[str, list[float]]) -> list[float]:
    return [peer / own for peer, own in zip(cell["Faiss"], cell["twinbit"], strict=True)]


def write(table: str, times: Times) -> None:
    rows, header = [], ["Codes", "Bits"]
    for row, bits in dict.fromkeys(key[1:3] for key in times if key[0] == table):
        line, header = [row, str(bits)], header[:2]
        for mode in MODES:
            cell = times[table, row, bits, mode]
            low, high = (f"{bound(speed_ups(cell)):.1f}" for bound in (min, max))
            line += [figure(float(np.mean(values))) for values in cell.values()]
            line.append(f"**{low}**" if low == high else f"**{low}** to {high}")
            header += [f"{mode.title()}: twinbit", *list(cell)[1:], "× Faiss"]
        rows.append(line)
    write_table(table, header, rows)


def plot(times: Times) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "twinbit"})
    chart, panels = plt.subplots(1, 2, figsize=(10, 3.4), sharey=True, layout="tight")
    for panel, kind in zip(panels, ("hamming", "weighted"), strict=True):
        for place, (row, mode) in enumerate(product(COUNTS, MODES)):
            least = [min(speed_ups(times[kind, row, bits, mode])) for bits in BITS]
            panel.bar(np.arange(len(BITS)) + (place - 1.5) / 5, least, 0.2, label=f"{row}, {mode}")
        panel.axhline(1, color="black", linewidth=0.8)
        panel.set(title=f"{kind.title()} queries", xlabel="Bits")
        panel.set_xticks(range(len(BITS)), map(str, BITS))
    panels[0].set_ylabel("Times as fast as Faiss, at the least")
    panels[1].legend(fontsize="small")
    chart.savefig(DOCS / "scan.svg", metadata={"Date": None, "Creator": None})


def main() -> None:
    times: Times = defaultdict(lambda: defaultdict(list))
    has_both = {"avx512", "avx2"} <= set(twinbit.Index.kernels())
    kernels = [None, "avx2"] if has_both else [None]
    most = max(COUNTS.values())
    for whole in (codes.random(most), codes.real(most, Path(sys.argv[1]))):
        for bits in BITS:
            compare(whole.cut(1000, bits), "1,000", KS, [None], times)
        for (row, count), bits in product(COUNTS.items(), BITS):
            print(f"{row} codes of {bits} bits", file=sys.stderr)
            compare(whole.cut(count, bits), row, KS, kernels, times)
        for bits in (64, 768):
            compare(whole.cut(COUNTS["1M"], bits), "1M, k = 10,000", [10_000], [None], times)
    for table in dict.fromkeys(key[0] for key in times):
        write(table, times)
    plot(times)


if __name__ == "__main__":
    main()
