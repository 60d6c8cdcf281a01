"""Slow and obvious distances and medoid searches, which share no code with the library."""

import math

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist


def haversine(a, b):
    (lat_a, lon_a), (lat_b, lon_b) = np.radians(a), np.radians(b)
    share = math.sin((lat_a - lat_b) / 2) ** 2
    share += math.cos(lat_a) * math.cos(lat_b) * math.sin((lon_a - lon_b) / 2) ** 2
    return 2 * 6371.0088 * math.asin(math.sqrt(min(share, 1)))


def gower(table):
    total, shared = np.zeros((2, len(table), len(table)))
    for _, column in table.items():
        if column.nunique() < 2:
            continue
        is_number = column.dtype.kind in "iuf"
        span = column.max() - column.min() if is_number else None
        cells = [(row, cell) for row, cell in enumerate(column) if not pd.isna(cell)]
        for i, a in cells:
            for j, b in cells:
                total[i, j] += abs(a - b) / span if is_number else a != b
                shared[i, j] += 1
    blank = shared.diagonal() == 0
    return np.where(shared > 0, total / np.maximum(shared, 1), 1.0 - np.outer(blank, blank))


def distances(X, metric):
    if metric == "precomputed":
        return X
    if metric == "gower":
        return gower(X)
    if metric == "haversine":
        return cdist(X, X, haversine)
    return cdist(X, X, {"manhattan": "cityblock"}.get(metric, metric))


def example(metric, n, seed, columns=5):
    """A random table that suits the metric."""
    rng = np.random.default_rng(seed)
    if metric == "haversine":
        return rng.uniform([-90, -180], [90, 180], (n, 2))
    if metric == "hamming":
        return rng.integers(-1, 3, (n, columns + 3))
    if metric == "precomputed":
        return rng.uniform(1, 9, (n, n)) * (1 - np.eye(n))
    X = rng.normal(size=(n, columns)) + 4 * rng.integers(3, size=(n, 1))
    if metric != "gower":
        return X
    table = pd.DataFrame(X - 50).assign(word=rng.choice(list("abcd"), n), constant=7.0)
    return table.mask(rng.random(table.shape) < 0.15)
