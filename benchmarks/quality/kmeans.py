"""How good the default k-means start is, and what the lower bounds save and cost."""

from functools import partial

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.cluster import KMeans as SklearnKMeans
from sklearn.datasets import make_blobs

import clusterlib as cl
from benchmarks.harness import Row, timed
from benchmarks.reference import FRANTI_SETS, franti
from benchmarks.speed.kmeans import blobs, describe

SEEDS = range(20)
RESTARTS = {"init": "random", "n_init": 20, "random_state": 0}


def start_rows() -> list[Row]:
    """Count the fits that end within 0.5% of the cost reached from the true centres."""
    models = {
        "ours": cl.KMeans,
        "scikit-learn, one start": partial(SklearnKMeans, n_init=1),
        "scikit-learn, ten starts": partial(SklearnKMeans, n_init=10),
    }
    hits = dict.fromkeys(models, 0)
    for name in FRANTI_SETS:
        X, labels = franti(name)
        truth = np.array([X[labels == label].mean(axis=0) for label in np.unique(labels)])
        target = 1.005 * cl.KMeans(len(truth), init=truth).fit(X).inertia_
        for who, model in models.items():
            costs = [model(len(truth), random_state=seed).fit(X).inertia_ for seed in SEEDS]
            hits[who] += sum(cost <= target for cost in costs)
    total, ours = len(FRANTI_SETS) * len(SEEDS), hits.pop("ours")
    work = "k-means fits within 0.5% of the true centres' cost, Fränti sets, one start"
    return [
        Row(work, ours, peer, theirs, f"of {total}", f"{total}", met=ours == total)
        for peer, theirs in hits.items()
    ]


def spaced_blobs(n_columns: int, k: int, radii_apart: int) -> np.ndarray:
    """Blobs whose two closest centres are this many root-mean-square radii apart."""
    centres = np.random.default_rng(0).uniform(size=(k, n_columns))
    spread = pdist(centres).min() / radii_apart / np.sqrt(n_columns)
    return make_blobs(20_000, centers=centres, cluster_std=spread, random_state=0)[0]


def saving_row(n_columns: int, k: int, radii_apart: int) -> Row:
    X = spaced_blobs(n_columns, k, radii_apart)
    plain, region, groups = (
        cl.KMeans(k, **RESTARTS, prune=prune).fit(X) for prune in (None, "region", "groups")
    )
    ours, theirs = (
        100 * (1 - model.runs_["n_iter"].sum() / plain.runs_["n_iter"].sum())
        for model in (groups, region)
    )
    same = np.array_equal(groups.labels_, plain.labels_)
    work = f"iterations that groups save, 20,000 × {n_columns}, k={k}, {radii_apart} radii apart"
    check = "same labels" if same else "other labels"
    return Row(work, ours, "the paper's bound", theirs, "%", "40", check, same and ours >= 40)


def overhead_rows(n_columns: int, k: int) -> list[Row]:
    """Time Lloyd's algorithm with and without each bound, on clusters that overlap."""
    X = blobs(20_000, n_columns, k, overlap=True)
    plain, *bounded = (
        timed(partial(cl.KMeans(k, **RESTARTS, algorithm="lloyd", prune=prune).fit, X))
        for prune in (None, "region", "groups")
    )
    return [
        Row(
            f"time with prune={run.result.prune!r}, {describe(20_000, n_columns, k, True)}",
            run.seconds,
            "plain Lloyd",
            plain.seconds,
            goal="at most 25% more",
            check=f"{run.seconds / plain.seconds - 1:+.0%}, "
            f"{run.result.runs_['pruned'].sum()} runs pruned",
            met=run.seconds <= 1.25 * plain.seconds,
        )
        for run in bounded
    ]


def rows() -> list[Row]:
    shapes = [(2, 8), (8, 8), (16, 16), (64, 8)]
    savings = [saving_row(*shape, apart) for apart in (10, 5) for shape in shapes]
    return start_rows() + savings + [row for shape in shapes for row in overhead_rows(*shape)]
