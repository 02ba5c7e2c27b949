"""Each library's search over a workload, as a function from queries and k to their results."""

from collections.abc import Callable
from typing import Any

import faiss
import numpy as np
import numpy.typing as npt
import twinbit
import usearch.index
from codes import Workload

Array = npt.NDArray[Any]
Search = Callable[[Array, int], tuple[Array, Array]]

RABITQ_FACTOR_BITS = 64


def ours(work: Workload, kernel: str | None = None) -> Search:
    index = twinbit.Index(bits=work.bits)
    index.add(work.codes)
    return lambda queries, k: index.search(queries, k, kernel=kernel)


def faiss_binary(work: Workload) -> list[Search]:
    """The heap mode and the counting mode."""
    index = faiss.IndexBinaryFlat(work.bits)
    index.add(work.codes)

    def mode(use_heap: bool) -> Search:
        def search(queries: Array, k: int) -> tuple[Array, Array]:
            index.use_heap = use_heap
            distances, ids = index.search(queries, k)
            return distances, ids

        return search

    return [mode(True), mode(False)]


def usearch_exact(work: Workload) -> Search:
    hamming = usearch.index.MetricKind.Hamming

    def search(queries: Array, k: int) -> tuple[Array, Array]:
        found = usearch.index.search(work.codes, queries, k, hamming, exact=True)
        return np.atleast_2d(found.distances), np.atleast_2d(found.keys)

    return search


def faiss_pq(work: Workload) -> Search:
    """4-bit PQ whose centroids are the sign patterns, so that it computes the very same scores."""
    plain = faiss.IndexPQ(work.bits, work.bits // 4, 4, faiss.METRIC_INNER_PRODUCT)
    patterns = (np.arange(16)[:, None] >> np.arange(4) & 1) * 2.0 - 1.0
    centroids = np.tile(patterns.ravel(), work.bits // 4).astype(np.float32)
    faiss.copy_array_to_vector(centroids, plain.pq.centroids)
    plain.is_trained = True
    plain.add_sa_codes(work.codes)
    index = faiss.IndexPQFastScan(plain)
    # Faiss counts the bits of a byte from the lowest.
    order = np.arange(work.bits) ^ 7
    return lambda weights, k: index.search(weights[:, order], k)


def faiss_rabitq(work: Workload) -> list[Search]:
    """RaBitQ over as many of the bits as leave room for its factors, if any do."""
    width = work.bits - RABITQ_FACTOR_BITS
    if width <= 0:
        return []
    plain = faiss.IndexRaBitQ(width, faiss.METRIC_INNER_PRODUCT)
    plain.train(np.zeros((1, width), np.float32))
    # All vectors of ±1 have the same factors, so the codes need not be expanded to floats.
    codes = work.codes.copy()
    codes[:, width // 8 :] = plain.sa_encode(np.ones((1, width), np.float32))[:, width // 8 :]
    plain.add_sa_codes(codes)
    index = faiss.IndexRaBitQFastScan(plain)
    order = np.arange(width) ^ 7
    return [lambda weights, k: index.search(weights[:, order], k)]
