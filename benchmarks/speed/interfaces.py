"""`fit`, `predict`, `transform` and `trace` of each estimator and metric, on untuned shapes."""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans as SklearnKMeans

import clusterlib as cl
from benchmarks.harness import Row, timed

SHAPES = [(200, 5, 3), (3_001, 37, 7), (47_000, 11, 13)]  # rows, columns, k
LARGE = (400_000, 23, 9)  # only where there is a peer
METRICS = ["manhattan", "cosine", "haversine", "hamming", "gower", "precomputed"]
CALLS = ["fit", "predict", "transform", "trace"]


def cases(n_rows: int, n_columns: int, k: int) -> Iterator[tuple[str, Any, pd.DataFrame]]:
    """Yield each model's name, the model, and a table of the kind that it takes."""
    rng = np.random.default_rng(1)
    points = rng.normal(0, 2, (k, n_columns))[rng.integers(k, size=n_rows)]
    numbers = pd.DataFrame(points + rng.standard_t(5, points.shape)).add_prefix("x")
    words = (numbers // 3).astype(int).astype(str)
    for name in ["Forel", "Forel2", "KMeans", "FuzzyKMeans", "KModes", "FuzzyKModes"]:
        settings = {"radius": 0.3} if name == "Forel" else {"n_clusters": k}
        model = getattr(cl, name)(**settings, random_state=0)
        yield name, model, words if "Modes" in name else numbers
    tables = {
        "haversine": numbers.iloc[:, :2].clip(-90, 90),
        "hamming": words,
        "gower": numbers.iloc[:, ::2].join(words.iloc[:, 1::2]),
    }
    is_small = n_rows <= 5000
    if is_small:
        tables["precomputed"] = pd.DataFrame(cdist(numbers, numbers))
    for metric in ["euclidean", *METRICS[: None if is_small else -1]]:
        models = [cl.CLARA(random_state=0), cl.CLARANS(random_state=0)] + [cl.PAM()] * is_small
        for model in models:
            model.set_params(n_clusters=k, metric=metric)
            yield f"{type(model).__name__}, {metric}", model, tables.get(metric, numbers)


def measured(name: str, k: int, model: Any, call: str, X: Any, peer: Any = None) -> Row:
    form = "DataFrame" if isinstance(X, pd.DataFrame) else "array"
    work = f"{name}: {call}, {form}, {len(X):,} × {X.shape[1]}, k={k}"
    ours = partial(getattr(model, call), X)
    row = Row(work, timed(ours, warm_up=ours, brief=not hasattr(peer, call)).seconds)
    if hasattr(peer, call):
        row.peer, row.goal = "scikit-learn", "2x"
        row.theirs = timed(partial(getattr(peer, call), X)).seconds
        row.met = row.theirs >= 2 * row.ours
    return row


def rows() -> list[Row]:
    warnings.simplefilter("ignore", cl.ClusteringWarning)
    report = []
    for n_rows, n_columns, k in [*SHAPES, LARGE]:
        for name, model, frame in cases(n_rows, n_columns, k):
            peer = SklearnKMeans(k, n_init=10, random_state=0) if name == "KMeans" else None
            if peer is not None or (n_rows, n_columns, k) != LARGE:
                forms = np.ascontiguousarray(frame.to_numpy()), frame
                report += [measured(name, k, model, call, X, peer) for X in forms for call in CALLS]
    return report
