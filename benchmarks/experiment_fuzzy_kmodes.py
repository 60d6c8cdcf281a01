"""Is fuzzy k-modes better than hard k-modes and one-hot k-means, as Huang and Ng claim?

Run as ``python -m benchmarks.experiment_fuzzy_kmodes``. Lesson 4 plots what it stores.
"""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

import clusterlib as cl
from benchmarks.categorical import noisy_copies
from benchmarks.harness import store, timed
from benchmarks.reference import reference_folder

STARTS = 100
ALPHAS = (1.01, 1.05, 1.1, 1.2, 1.3, 1.5, 2.0, 3.0)
BOUNDARY_ALPHA = 1.3
METHODS = {"one-hot k-means": cl.KMeans, "k-modes": cl.KModes, "fuzzy k-modes": cl.FuzzyKModes}
BASE_SHAPE = {"n": 50_000, "m": 20, "k": 10}
SHAPES = {"n": (25_000, 50_000, 100_000, 200_000), "m": (10, 20, 40, 80), "k": (5, 10, 20, 40)}

Labelled = tuple[pd.DataFrame, np.ndarray]


def labelled_tables() -> dict[str, Labelled]:
    """Return each table with its known classes as numbers."""

    def reference(name: str) -> tuple[pd.DataFrame, pd.Series]:
        table = pd.read_csv(reference_folder() / name / f"{name}.csv")
        return table.drop(columns="class"), table["class"]

    def bundled(name: str) -> tuple[pd.DataFrame, pd.Series]:
        data = cl.datasets.load(name)
        return data.X, data.y

    tables = {
        "small soybean": reference("soybean_small"),
        "full soybean": bundled("soybean"),
        "votes": bundled("votes"),
        "mushroom": reference("mushroom"),
    }
    return {name: (X, pd.factorize(y)[0]) for name, (X, y) in tables.items()}


def input_for(method: str, X: Any) -> Any:
    """One-hot columns for k-means, with one for "missing"; the table itself for k-modes."""
    if method != "one-hot k-means":
        return X
    return pd.get_dummies(pd.DataFrame(X).astype(object), dummy_na=True).to_numpy(dtype=float)


def is_right(labels: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Match clusters to classes one to one, as well as can be, and tell which rows then agree."""
    found, labels = np.unique(labels, return_inverse=True)
    clusters, matches = linear_sum_assignment(contingency_matrix(labels, classes), maximize=True)
    class_of = np.full(len(found), -1)
    class_of[clusters] = matches
    return class_of[labels] == classes


def from_each_start(Model: Any, X: Any, classes: np.ndarray, **params: Any) -> Iterator[Any]:
    """One seed draws the same records for every method, so the runs come in pairs."""
    for seed in range(STARTS):
        yield Model(classes.max() + 1, init="random", n_init=1, random_state=seed, **params).fit(X)


def accuracy_rows(name: str, X: pd.DataFrame, classes: np.ndarray) -> Iterator[dict[str, Any]]:
    for method, Model in METHODS.items():
        for start, model in enumerate(from_each_start(Model, input_for(method, X), classes)):
            yield {
                "data": name,
                "method": method,
                "start": start,
                "accuracy": round(is_right(model.labels_, classes).mean(), 4),
                "n_iter": model.n_iter_,
                "cost": model.inertia_,
            }


def alpha_rows(name: str, X: pd.DataFrame, classes: np.ndarray) -> Iterator[dict[str, Any]]:
    for alpha in ALPHAS:
        runs = [
            (is_right(m.labels_, classes).mean(), m.n_iter_, np.median(m.memberships_.max(axis=1)))
            for m in from_each_start(cl.FuzzyKModes, X, classes, alpha=alpha)
        ]
        means = pd.DataFrame(runs, columns=["accuracy", "n_iter", "largest_membership"]).mean()
        yield {"data": name, "k": classes.max() + 1, "alpha": alpha, **means}


def boundary_rows(name: str, X: pd.DataFrame, classes: np.ndarray) -> Iterator[dict[str, Any]]:
    """Are records whose second membership is half the first or more misplaced more often?

    The control draws the same line with hard k-modes, from its distances alone.
    """
    best = {"init": "random", "n_init": STARTS, "random_state": 0}
    models = {
        "fuzzy k-modes": cl.FuzzyKModes(classes.max() + 1, alpha=BOUNDARY_ALPHA, **best),
        "k-modes": cl.KModes(classes.max() + 1, **best),
    }
    for method, model in models.items():
        first, second = np.sort(model.fit_transform(X))[:, :2].T
        on_boundary = first >= 0.5 ** (BOUNDARY_ALPHA - 1) * second
        is_wrong = ~is_right(model.labels_, classes)
        for where, chosen in (("boundary", on_boundary), ("core", ~on_boundary)):
            counts = {"records": chosen.sum(), "misplaced": is_wrong[chosen].sum()}
            yield {"data": name, "method": method, "where": where, **counts}


def time_rows() -> Iterator[dict[str, Any]]:
    """Time a run from the same records. Building the one-hot columns is not counted."""
    for varied, sizes in SHAPES.items():
        for size in sizes:
            n, m, k = {**BASE_SHAPE, varied: size}.values()
            X = noisy_copies(n, m, k)
            one_hot = (X[:, :, None] == np.unique(X)).reshape(n, -1).astype(float)
            for method, Model in METHODS.items():
                table = one_hot if Model is cl.KMeans else X
                model = Model(k, init=table[:k], n_threads=1)
                if Model is cl.KMeans:  # so that every iteration does the same work, as in k-modes
                    model.set_params(algorithm="lloyd")
                seconds, _ = timed(partial(model.fit, table))
                shape = {"varied": varied, "size": size, "method": method}
                yield {**shape, "seconds": seconds, "n_iter": model.n_iter_}


def main() -> None:
    warnings.simplefilter("ignore", cl.ClusteringWarning)  # large alphas are tried on purpose
    tables = labelled_tables()
    for part, rows in (
        ("accuracy", accuracy_rows),
        ("alpha", alpha_rows),
        ("boundary", boundary_rows),
    ):
        found = pd.DataFrame(row for name, table in tables.items() for row in rows(name, *table))
        store(f"kmodes_{part}", found)
    store("kmodes_time", pd.DataFrame(time_rows()))


if __name__ == "__main__":
    main()
