"""Do lower bounds speed up restarted k-means, as Zhang, Dai and Tung claim?

Run as ``python -m benchmarks.experiment_pruning``. Lessons 3 and 8 plot what it stores.
"""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import minmax_scale

import clusterlib as cl
from benchmarks.harness import store
from benchmarks.reference import reference_folder
from benchmarks.speed.kmeans import blobs

TRIALS, RESTARTS, ROWS = 10, 20, 10_000
SHAPES = [(d, 8) for d in (2, 8, 32, 64)] + [(8, k) for k in (2, 4, 16, 32)]
KDD_CLUSTERS = (2, 3, 4, 8, 16)
# Every rule runs on Lloyd's algorithm, so that an iteration is the same work for each.
RULES: dict[str, dict[str, Any]] = {
    "unpruned": {},
    "stall at 1%": {"tol": 1e-2},
    "stall at 0.1%": {"tol": 1e-3},
    "region": {"prune": "region"},
    "groups": {"prune": "groups"},
}


def kdd99() -> np.ndarray:
    """Return the numeric columns of every 25th connection, each scaled to run from 0 to 1."""
    path = reference_folder() / "kddcup99" / "kddcup.data_10_percent.gz"
    table = pd.read_csv(path, header=None, skiprows=lambda row: row % 25 != 0)
    return minmax_scale(table.select_dtypes("number").to_numpy(dtype=float))


def settings() -> Iterator[tuple[str, np.ndarray, int]]:
    for name, overlap in (("separated", False), ("overlapping", True)):
        for d, k in SHAPES:
            yield name, blobs(ROWS, d, k, overlap), k
    connections = kdd99()
    for k in KDD_CLUSTERS:
        yield "KDD99", connections, k


def trial(X: np.ndarray, k: int, seed: int) -> Iterator[dict[str, Any]]:
    """Run each rule from the same starts.

    A rule loses if the run that it keeps, even when finished, ends above the best finished run.
    """
    shared = {"init": "random", "n_init": RESTARTS, "algorithm": "lloyd", "n_threads": 1}
    for rule, options in RULES.items():
        started = time.perf_counter()
        model = cl.KMeans(k, **shared, **options, random_state=seed).fit(X)
        seconds = time.perf_counter() - started
        if rule == "unpruned":
            finished = model.runs_["cost"]
        excess = finished[model.best_run_] / finished.min() - 1
        yield {
            "rule": rule,
            "trials": 1,
            "iterations": model.runs_["n_iter"].sum(),
            "seconds": seconds,
            "pruned": model.runs_["pruned"].sum(),
            "lost": int(excess > 1e-9),
            "lost_over_1pct": int(excess > 0.01),
            "worst_excess": round(excess, 9),
        }


def main() -> None:
    list(trial(blobs(500, 20, 8, False), 8, 0))  # compile
    rows = [
        {"data": name, "n": len(X), "d": X.shape[1], "k": k, **row}
        for name, X, k in settings()
        for seed in range(TRIALS)
        for row in trial(X, k, seed)
    ]
    by_setting = pd.DataFrame(rows).groupby(["data", "n", "d", "k", "rule"], sort=False)
    table = by_setting.sum().assign(worst_excess=by_setting["worst_excess"].max()).reset_index()
    print(table.to_string(index=False, float_format="{:.3g}".format))
    store("pruning", table)


if __name__ == "__main__":
    main()
