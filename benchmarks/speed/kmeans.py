"""k-means beside scikit-learn: from the same centres, and with each library's best defaults."""

from functools import partial

import numpy as np
from sklearn.cluster import KMeans as SklearnKMeans
from sklearn.datasets import make_blobs

import clusterlib as cl
from benchmarks.harness import Row, speed_row, timed

# rows, columns, k, and whether the clusters overlap
SAME_START = [
    (20_000, 2, 8, False),
    (20_000, 4, 8, True),
    (20_000, 16, 32, True),
    (20_000, 64, 8, True),
    (20_000, 256, 8, False),
    (20_000, 256, 64, True),
    (100_000, 2, 64, True),
    (100_000, 8, 16, True),
    (100_000, 64, 32, False),
    (100_000, 256, 16, True),
    (1_000_000, 2, 8, True),
    (1_000_000, 4, 16, False),
    (1_000_000, 16, 8, False),
]
DEFAULTS = [
    (20_000, 2, 16, True),
    (20_000, 128, 32, True),
    (100_000, 2, 64, True),
    (100_000, 16, 8, False),
    (100_000, 16, 32, True),
    (1_000_000, 8, 16, False),
]


def blobs(n_rows: int, n_columns: int, k: int, overlap: bool) -> np.ndarray:
    """Gaussian blobs whose spread is a fixed share of the typical gap between neighbours."""
    gap = 20 * np.sqrt(n_columns / 6) * k ** (-1 / n_columns)
    spread = gap / (4 if overlap else 16)
    return make_blobs(n_rows, n_columns, centers=k, cluster_std=spread, random_state=0)[0]


def describe(n_rows: int, n_columns: int, k: int, overlap: bool) -> str:
    return f"{n_rows:,} × {n_columns}, k={k}, {'overlapping' if overlap else 'separated'}"


def same_start_row(n_rows: int, n_columns: int, k: int, overlap: bool) -> Row:
    X = blobs(n_rows, n_columns, k, overlap)
    settings = {"n_clusters": k, "init": X[:k], "n_init": 1, "tol": 0, "max_iter": 1000}
    ours = timed(partial(cl.KMeans(**settings).fit, X))
    peers = {
        name: timed(partial(SklearnKMeans(**settings, algorithm=name).fit, X))
        for name in ("lloyd", "elkan")
    }
    name, theirs = min(peers.items(), key=lambda peer: peer[1].seconds)
    excess = ours.result.inertia_ / theirs.result.inertia_ - 1
    return speed_row(
        f"same centres, {describe(n_rows, n_columns, k, overlap)}",
        ours,
        f"scikit-learn, {name}",
        theirs,
        5 if n_columns <= 4 else 2,
        f"cost {excess:+.0e}, {ours.result.n_iter_} iterations",
        abs(excess) < 1e-9,
    )


def default_row(n_rows: int, n_columns: int, k: int, overlap: bool) -> Row:
    X = blobs(n_rows, n_columns, k, overlap)
    ours = timed(partial(cl.KMeans(k, random_state=0).fit, X))
    theirs = timed(partial(SklearnKMeans(k, n_init=10, random_state=0).fit, X))
    excess = ours.result.inertia_ / theirs.result.inertia_ - 1
    work = f"default, {describe(n_rows, n_columns, k, overlap)}"
    peer = "scikit-learn, ten starts"
    return speed_row(work, ours, peer, theirs, 5, f"cost {excess:+.2%}", excess <= 1e-3)


def rows() -> list[Row]:
    cl.KMeans(2).fit(blobs(20_000, 20, 2, True))  # compile
    return [same_start_row(*shape) for shape in SAME_START] + [
        default_row(*shape) for shape in DEFAULTS
    ]
