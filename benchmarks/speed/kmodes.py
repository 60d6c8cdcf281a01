"""k-modes, fuzzy k-modes and fuzzy k-means beside their peers."""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import kluster_fudge
import numpy as np
import pandas as pd
import skfuzzy
from kmodes import kmodes
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs

import clusterlib as cl
from benchmarks.categorical import noisy_copies
from benchmarks.harness import Row, Timed, speed_row, timed
from clusterlib.methods.fuzzy import memberships
from clusterlib.methods.kmodes.search import keep_distinct

K = 20
WORDS = np.array(["red", "green", "blue", "black", "white"], dtype=object)


def rows() -> Iterator[Row]:
    yield from k_modes_rows()
    yield from fuzzy_k_modes_rows()
    yield from fuzzy_k_means_rows()


def cost_row(work: str, ours: Timed, peer: str, theirs: Timed, goal: float) -> Row:
    """Judge two timings whose results are costs."""
    excess = ours.result / theirs.result - 1
    return speed_row(work, ours, peer, theirs, goal, f"cost {excess:+.3%}", excess <= 1e-3)


def k_modes_rows() -> Iterator[Row]:
    """Each library makes one run from Cao's start."""

    def our_cost(X: Any) -> float:
        return cl.KModes(K).fit(X).inertia_

    def fudge_cost(X: Any) -> float:
        model = kluster_fudge.KModes(K, n_init=1, init_method="cao")
        model.fit(X)
        return model.cost_

    def kmodes_cost(X: Any) -> float:
        return kmodes.KModes(K, init="Cao", n_init=1).fit(X).cost_

    codes = noisy_copies(100_000, 34, K)
    tables = {
        "array": codes,
        "DataFrame of words": pd.DataFrame(WORDS[codes]),
        "DataFrame of integers": pd.DataFrame(codes),
        "overlapping, array": noisy_copies(100_000, 34, K, noise=0.75),
    }
    for number, (name, X) in enumerate(tables.items()):
        work, ours = f"k-modes, 100,000 x 34, k={K}, {name}", timed(partial(our_cost, X))
        theirs = timed(partial(fudge_cost, X), warm_up=partial(fudge_cost, X[:500]))
        yield cost_row(work, ours, "kluster-fudge", theirs, 4)
        if number < 2:  # each takes many seconds
            yield cost_row(work, ours, "kmodes", timed(partial(kmodes_cost, X)), 200)


def numpy_fuzzy_k_modes(X: np.ndarray, modes: np.ndarray, alpha: float) -> float:
    """Return the final cost. It is given small codes, and votes by one matrix product."""
    n_levels = X.max() + 1
    one_hot = (X[:, :, None] == np.arange(n_levels)).reshape(len(X), -1).astype(float)
    while True:
        distances = (X[:, None] != modes).sum(axis=2)
        with np.errstate(invalid="ignore"):
            ratios = np.nan_to_num(distances.min(axis=1, keepdims=True) / distances, nan=1)
        closeness = ratios ** (1 / (alpha - 1))
        pulls = (closeness / closeness.sum(axis=1, keepdims=True)) ** alpha
        winners = (pulls.T @ one_hot).reshape(len(modes), -1, n_levels).argmax(axis=2)
        updated = keep_distinct(modes.astype(int), winners)
        if np.array_equal(updated, modes):
            return (pulls * distances).sum()
        modes = updated.astype(X.dtype)


def fuzzy_k_modes_rows() -> Iterator[Row]:
    """Both run from the same records."""
    X = noisy_copies(100_000, 34, K)
    model = cl.FuzzyKModes(K, init=X[:K])
    ours = timed(lambda: model.fit(X).inertia_)
    small = X.astype(np.uint8)
    theirs = timed(lambda: numpy_fuzzy_k_modes(small, small[:K], model.alpha))
    yield cost_row(f"fuzzy k-modes, 100,000 x 34, k={K}", ours, "NumPy", theirs, 10)


def fuzzy_k_means_rows() -> Iterator[Row]:
    """Equal work first: 30 updates from the same centres. Then each library's own way."""

    def same_updates(n: int, d: int, k: int, alpha: float) -> Row:
        X = make_blobs(n, d, centers=k, cluster_std=3, random_state=0)[0]
        model = cl.FuzzyKMeans(k, alpha=alpha, init=X[:k], max_iter=30, tol=0)
        with warnings.catch_warnings(action="ignore", category=cl.ClusteringWarning):
            ours = timed(lambda: model.fit(X).inertia_)
        # scikit-fuzzy starts from memberships, so it is handed its first half-step for nothing.
        shares = memberships(cdist(X[:k], X, "sqeuclidean"), alpha)
        theirs = timed(lambda: skfuzzy.cmeans(X.T, k, alpha, 0, model.n_iter_, init=shares)[4][-1])
        work = f"fuzzy k-means, {n:,} x {d}, k={k}, alpha={alpha:g}, {model.n_iter_} updates"
        return cost_row(work, ours, "scikit-fuzzy", theirs, 5)

    def own_ways(n: int, d: int, k: int, alpha: float) -> Row:
        X = make_blobs(n, d, centers=k, random_state=0)[0]
        ours = timed(lambda: cl.FuzzyKMeans(k, alpha=alpha, random_state=0).fit(X).inertia_)
        theirs = timed(lambda: skfuzzy.cmeans(X.T, k, alpha, 0.005, 1000, seed=0)[4][-1])
        work = f"fuzzy k-means, {n:,} x {d}, k={k}, alpha={alpha:g}, own start, to the end"
        return cost_row(work, ours, "scikit-fuzzy", theirs, 5)

    yield same_updates(100_000, 2, 8, 2)
    yield same_updates(100_000, 16, 20, 2)
    yield same_updates(100_000, 8, 10, 1.7)
    yield same_updates(20_000, 128, 10, 1.5)
    yield own_ways(100_000, 8, 10, 2)
    yield own_ways(20_000, 128, 10, 1.5)
