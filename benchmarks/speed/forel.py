"""FOREL beside a vectorised NumPy version, and FOREL-2 beside scikit-learn's k-means."""

from functools import partial

import numpy as np
from sklearn.cluster import KMeans as SklearnKMeans

import clusterlib as cl
from benchmarks.harness import Row, speed_row, timed
from benchmarks.speed.kmeans import blobs, describe

# Rows, columns, blobs, whether they overlap, and the radius.
FOREL_SHAPES = [
    (100_000, 2, 8, False, 0.5),
    (100_000, 2, 8, True, 0.2),
    (20_000, 2, 8, True, 0.02),
    (100_000, 16, 8, False, 0.5),
    (100_000, 16, 8, True, 0.5),
    (20_000, 64, 8, True, 0.8),
]


def numpy_forel(X: np.ndarray, share: float, starts: np.ndarray) -> np.ndarray:
    """FOREL with no loop over rows. It is given the starts, so that both do the same job."""
    squared_radius = share**2 * ((X - X.mean(axis=0)) ** 2).sum(axis=1).max()
    labels, free, points = np.empty(len(X), int), np.arange(len(X)), X
    for sphere, start in enumerate(starts):
        centre, before = X[start], None
        while True:
            offsets = points - centre
            inside = np.einsum("ij,ij->i", offsets, offsets) <= squared_radius
            if np.array_equal(inside, before):
                break
            centre, before = points[inside].mean(axis=0), inside
        labels[free[inside]] = sphere
        free, points = free[~inside], points[~inside]
    return labels


def forel_row(n_rows: int, n_columns: int, k: int, overlap: bool, radius: float) -> Row:
    X = blobs(n_rows, n_columns, k, overlap)
    model = cl.Forel(radius, random_state=0)
    ours = timed(partial(model.fit, X), warm_up=partial(model.fit, X[:100]))
    theirs = timed(partial(numpy_forel, X, radius, model.start_rows_))
    same = np.array_equal(model.labels_, theirs.result)
    work = f"Forel, radius {radius}, {describe(n_rows, n_columns, k, overlap)}"
    check = f"{'same' if same else 'other'} labels, {len(model.start_rows_):,} spheres"
    return speed_row(work, ours, "vectorised NumPy", theirs, 10, check, same)


def forel2_row(k: int, overlap: bool) -> Row:
    X = blobs(100_000, 16, k, overlap)
    model, peer = cl.Forel2(k, random_state=0), SklearnKMeans(k, n_init=10, random_state=0)
    ours = timed(partial(model.fit, X), warm_up=partial(model.fit, X[:1000]))
    theirs = timed(partial(peer.fit, X))
    excess = model.inertia_ / peer.transform(X).min(axis=1).sum() - 1
    work = f"default Forel2, {describe(100_000, 16, k, overlap)}"
    check = f"summed distance {excess:+.2%}"
    return speed_row(work, ours, "scikit-learn, ten starts", theirs, 1, check, excess <= 0.001)


def rows() -> list[Row]:
    return [forel_row(*shape) for shape in FOREL_SHAPES] + [
        forel2_row(k, overlap) for k in (3, 8, 32) for overlap in (False, True)
    ]
