"""DJSAH training at the size of NUS-WIDE: `twinbit train` against the same equations in NumPy.

The rows are synthetic. twinbit is timed from the start of its process to a saved model, reading
its rows from files. NumPy starts with the rows in memory, and takes every product over them that
does not change out of the loop. Needs 13 GB of disk for the run at ten times the rows.
"""

import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[np.floating]

ROWS, WIDTHS, CLASSES, BITS, ANCHORS, ITERATIONS = 186_577, (500, 1000), 10, 64, 500, 20
L1, L2, L3, L4, THETA = 1e-1, 1e5, 1e-3, 1e-3, 1e-3
rng = np.random.default_rng(0)


def make_rows() -> tuple[list[Array], Array]:
    labels = rng.random((ROWS, CLASSES)) < 0.1
    labels[np.arange(ROWS), rng.integers(0, CLASSES, ROWS)] = True
    indicators = labels.astype(np.float32)
    views: list[Array] = [
        indicators @ rng.random((CLASSES, width), dtype=np.float32) / 4
        + rng.standard_normal((ROWS, width), dtype=np.float32)
        for width in WIDTHS
    ]
    return views, indicators


def features(x: Array) -> Array:
    anchors = x[rng.choice(len(x), ANCHORS, replace=False)]
    phi: Array = (-2 * anchors) @ x.T
    phi += np.einsum("ij,ij->i", x, x)
    phi += np.einsum("ij,ij->i", anchors, anchors)[:, None]
    phi *= -0.5 / float(np.sqrt(np.maximum(phi[:, :2000], 0)).mean()) ** 2
    np.exp(phi, out=phi)
    phi -= phi.mean(axis=1, keepdims=True)
    return phi


def sign(x: Array) -> Array:
    return np.copysign(1, x)


def train_numpy(views: list[Array], labels: Array) -> float:
    """Returns how well the first view's hash function correlates with the learned codes."""
    phis, lab, eye = [features(x) for x in views], labels.T.astype(float), np.eye(BITS)
    unit, g, t = lab / np.linalg.norm(lab, axis=0), lab @ lab.T, len(views)
    crosses = [phi @ labels for phi in phis]
    ridge = L4 / L3 * np.eye(ANCHORS)
    solved = [np.linalg.solve(p @ p.T + ridge, f).T for p, f in zip(phis, crosses, strict=True)]
    h = sum(a @ f for a, f in zip(solved, crosses, strict=True))
    pull = L1 * BITS * (2 * (lab @ unit.T) @ unit - lab.sum(axis=1, keepdims=True)) + L2 * lab
    g_values, g_vectors = np.linalg.eigh(g)

    w, r = rng.standard_normal((BITS, CLASSES)), eye
    v = r @ w
    b = sign(v @ lab)
    m, n = b, np.zeros_like(b)
    for _ in range(ITERATIONS):
        us = [f @ w.T @ np.linalg.inv(w @ g @ w.T + L4 * eye) for f in crosses]
        b_pull = b @ pull.T
        a = sum(u.T @ u for u in us) + L1 * r.T @ (b @ b.T) @ r + (L2 + t * L3) * eye
        c = sum(u.T @ f for u, f in zip(us, crosses, strict=True)) + r.T @ (b_pull + L3 * v @ h)
        a_values, a_vectors = np.linalg.eigh(a)
        scaled = a_vectors.T @ c @ g_vectors / (np.outer(a_values, g_values) + t * L4)
        w = a_vectors @ scaled @ g_vectors.T
        v = r @ w
        left, _, right = np.linalg.svd((b_pull + L3 * v @ h) @ w.T)
        r = left @ right
        quadratic = THETA * eye - L1 * r @ w @ g @ w.T @ r.T
        b = sign(2 * r @ w @ pull + quadratic @ m - n)
        m = sign(quadratic @ b + n)
        n += THETA * (b - m)
    centred = b - b.mean(axis=1, keepdims=True)
    return float(
        np.corrcoef((v @ solved[0] @ phis[0][:, :999]).ravel(), centred[:, :999].ravel())[0, 1]
    )


def train_twinbit(views: list[Array], labels: Array, copies: int) -> tuple[float, int]:
    """Seconds at best of three, and peak megabytes, for `copies` of the rows."""
    with tempfile.TemporaryDirectory() as folder:
        for name, rows in (("x", views[0]), ("y", views[1]), ("l", labels.astype(np.uint8))):
            shape = (copies * ROWS, rows.shape[1])
            file = np.lib.format.open_memmap(f"{folder}/{name}.npy", "w+", rows.dtype, shape)
            file.reshape(copies, *rows.shape)[:] = rows
            file.flush()
        twinbit = str(Path("target/release/twinbit").resolve())
        options = "--view image=x.npy --view text=y.npy --labels l.npy --preset paper -o m --json"
        # GNU time, since a child's own peak would count the memory of this process too.
        command = ["/usr/bin/time", "-f", "%e %M", twinbit, "train", *options.split()]
        runs = []
        for _ in range(3):
            run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
            if json.loads(run.stdout)["rows"] != copies * ROWS:
                raise SystemExit("twinbit did not train on all rows")
            seconds, kilobytes = run.stderr.split()[-2:]
            runs.append((float(seconds), int(kilobytes) // 1000))
    return min(runs)


def main() -> None:
    subprocess.run(["cargo", "build", "-q", "--release"], check=True)
    views, labels = make_rows()
    ours, peak = train_twinbit(views, labels, 1)
    print(f"twinbit: {ours:.2f} s, {peak} MB")
    for kind in (np.float64, np.float32):
        converted: list[Array] = [rows.astype(kind) for rows in views]
        start = time.perf_counter()
        agreement = train_numpy(converted, labels.astype(kind))
        peer = time.perf_counter() - start
        if agreement < 0.3:
            raise SystemExit("NumPy's hash function did not learn its codes")
        print(f"NumPy {np.__version__}, {kind.__name__} features: {peer:.2f} s, {peer / ours:.1f}x")
    larger, peak = train_twinbit(views, labels, 10)
    print(f"twinbit, ten times the rows: {larger:.2f} s, {larger / ours:.1f}x the time, {peak} MB")


if __name__ == "__main__":
    main()
