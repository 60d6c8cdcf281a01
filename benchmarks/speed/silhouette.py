"""Silhouette widths beside scikit-learn's, for every metric."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn import config_context
from sklearn.metrics import silhouette_samples

import clusterlib as cl
from benchmarks.harness import Row, speed_row, timed

N_ROWS = 20_000
MATRIX_ROWS = 10_000  # a matrix of 20,000 rows alone takes 3.2 GB
CASES = [
    *[("euclidean", n_columns) for n_columns in (2, 16, 64, 256)],
    *[("cosine", 64), ("manhattan", 16), ("haversine", 2), ("hamming", 16), ("precomputed", 2)],
]


def _clusters(n_rows: int, n_columns: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    labels = rng.integers(10, size=n_rows)
    centres = 2 * rng.normal(size=(10, n_columns))
    return centres[labels] + rng.normal(size=(n_rows, n_columns)), labels


def _beside_scikit_learn(metric: str, n_columns: int) -> Row:
    X, labels = _clusters(MATRIX_ROWS if metric == "precomputed" else N_ROWS, n_columns)
    if metric == "precomputed":
        X = cdist(X, X)
    elif metric == "hamming":
        X = X.round()
    their_X = np.radians(X) if metric == "haversine" else X
    ours = timed(partial(cl.silhouette, X, labels, metric))
    timings = []
    for megabytes in (16, 256):  # scikit-learn's chunk of distances; either may be its quicker
        with config_context(working_memory=megabytes):
            timings.append(timed(partial(silhouette_samples, their_X, labels, metric=metric)))
    theirs = min(timings, key=lambda timing: timing.seconds)
    gap = np.abs(ours.result - theirs.result).max()
    work = f"silhouette, {metric}, {len(X):,} × {X.shape[1]:,}"
    return speed_row(work, ours, "scikit-learn", theirs, 5, f"within {gap:.0e}", gap < 1e-9)


def _gower() -> Row:
    X, labels = _clusters(N_ROWS, 16)
    table = pd.DataFrame(X).round().astype(dict.fromkeys(range(8), "category"))
    ours = timed(partial(cl.silhouette, table, labels, "gower"))
    return Row(f"silhouette, gower, {N_ROWS:,} × 16", ours.seconds, check="scikit-learn has none")


def rows() -> list[Row]:
    """Time each metric."""
    return [*(_beside_scikit_learn(*case) for case in CASES), _gower()]
