"""Ng and Han's claims for CLARANS: PAM's quality in far less time, and CLARA beaten in equal time.

Run ``python -m benchmarks.experiment_medoids``. docs/methods/kmedoids.md gives the method.
"""

import time
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import clusterlib as cl
from benchmarks.harness import store

SIZES = [("rows", n, 10) for n in (500, 1000, 2000, 4000, 8000)]
SIZES += [("k", 2000, k) for k in (2, 5, 10, 20, 40)]
ON_THE_GLOBE: dict[str, Any] = {"metric": "haversine", "n_threads": 1}


def cities(n_rows: int) -> np.ndarray:
    return cl.datasets.load("cities").X.sample(n_rows, random_state=0).to_numpy()


def measure(model: Any, X: np.ndarray, seeds: int) -> dict[str, float]:
    """Return the mean cost and the median time over seeds; PAM has no seed."""
    costs, times = [], []
    is_random = "random_state" in model.get_params()
    for seed in range(seeds if is_random else 1):
        if is_random:
            model.set_params(random_state=seed)
        started = time.process_time()  # one thread, so other work on the machine matters less
        costs.append(model.fit(X).inertia_)
        times.append(time.process_time() - started)
    return {"cost": float(np.mean(costs)), "seconds": float(np.median(times))}


def growing() -> Iterator[dict[str, Any]]:
    for varied, n_rows, k in SIZES:
        X = cities(n_rows)
        book = cl.CLARA(k, sample_size=40 + 2 * k, n_init=5, **ON_THE_GLOBE)
        models = {
            "PAM": cl.PAM(k, **ON_THE_GLOBE),
            "CLARA": book,
            "CLARANS classic": cl.CLARANS(k, search="classic", n_init=2, **ON_THE_GLOBE),
            "CLARANS fast": cl.CLARANS(k, **ON_THE_GLOBE),
        }
        found = {name: measure(model, X, seeds=5) for name, model in models.items()}
        as_long = round(5 * found["CLARANS classic"]["seconds"] / found["CLARA"]["seconds"])
        found["CLARA, equal time"] = measure(book.set_params(n_init=max(as_long, 1)), X, seeds=5)
        for name, result in found.items():
            above_pam = 100 * (result["cost"] / found["PAM"]["cost"] - 1)
            where = {"varied": varied, "rows": n_rows, "k": k, "method": name}
            yield {**where, **result, "percent_above_pam": above_pam}


def effort() -> Iterator[dict[str, Any]]:
    X = cities(2000)
    pam = cl.PAM(10, **ON_THE_GLOBE).fit(X).inertia_
    for search, limit, n_init in product(("classic", "fast"), (5, 25, 100, 250, 1000), (1, 2, 5)):
        settings = {"search": search, "max_neighbors": limit, "n_init": n_init}
        result = measure(cl.CLARANS(10, **settings, **ON_THE_GLOBE), X, seeds=10)
        yield {**settings, **result, "percent_above_pam": 100 * (result["cost"] / pam - 1)}


def tutorial() -> Iterator[dict[str, Any]]:
    data = cl.datasets.load("breast_cancer")
    pam = cl.PAM(2).fit(data.X).inertia_
    for name, settings in {
        "the tutorial's: classic, 3 searches, 5 failures": ("classic", 3, 5),
        "the paper's: classic, 2 searches, 250 failures": ("classic", 2, "auto"),
        "the defaults": ("fast", "auto", "auto"),
    }.items():
        params = dict(zip(("search", "n_init", "max_neighbors"), settings, strict=True))
        fits = [cl.CLARANS(2, **params, random_state=seed).fit(data.X) for seed in range(100)]
        costs = np.array([fit.inertia_ for fit in fits])
        yield {
            "settings": name,
            "mean_cost": costs.mean(),
            "worst_cost": costs.max(),
            "percent_reaching_pam": 100 * np.mean(costs <= pam * (1 + 1e-9)),
            "adjusted_rand": np.mean([adjusted_rand_score(data.y, fit.labels_) for fit in fits]),
        }


def main() -> None:
    cl.CLARANS(**ON_THE_GLOBE).fit(cities(2100))  # compiles every kernel that is timed
    for part in (growing, effort, tutorial):
        table = pd.DataFrame(part())
        print(table.to_string(index=False, float_format="{:.4g}".format), flush=True)
        store(f"medoids_{part.__name__}", table)


if __name__ == "__main__":
    main()
