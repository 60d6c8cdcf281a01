"""Repeated runs of several methods on one table, summed up side by side."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score, rand_score
from sklearn.pipeline import Pipeline

from clusterlib.analysis.common_cost import common_cost_for
from clusterlib.analysis.parallel import run_fits, seeded
from clusterlib.core.checks import check_count, check_number, warn
from clusterlib.core.estimator import seed_from
from clusterlib.core.schema import as_cells
from clusterlib.methods.forel import RadiusNotFoundError

MEASURES = ("rand", "adjusted_rand", "cost", "common_cost", "seconds", "fits")

# The models that this process has fitted once, so that their kernels are compiled and loaded.
_warm: set[str] = set()


def compare(
    models: Mapping[str, Any] | Sequence[Any],
    X: Any,
    y: Any = None,
    runs: int = 30,
    seconds: float | None = None,
    n_jobs: int | None = None,
    *,
    random_state: Any = 0,
    summary: bool = True,
) -> pd.DataFrame:
    """Run each model many times from the same seeds, and tabulate how good and how steady it is.

    Parameters
    ----------
    models : dict of name to model, or list of models
        Ours, scikit-learn's, or pipelines that end in one. They are not changed.
    X : array-like or DataFrame
        The table.
    y : array-like, optional
        The known group of each row, for the Rand indices.
    runs : int
        The number of runs of each model.
    seconds : float, optional
        A time budget. Each run then fits again and again from new seeds until its time is up, and
        keeps the fit with the lowest cost. A fit that has begun is finished.
    n_jobs : int, optional
        The number of joblib workers. Without `seconds`, only the timings depend on it.
    random_state : int, generator or None
        Where the seeds come from. Each model's own seed is set aside.
    summary : bool
        If false, return a row per run in place of the statistics.

    Returns
    -------
    DataFrame
        A row per measure and model, so that ``table.loc["cost"]`` compares the costs. The columns
        are ``min``, ``max``, ``median``, ``mean``, ``std``, ``cv`` (std over mean, for costs),
        ``span`` (max - min) and ``runs``. The measures are:

        - ``rand`` and ``adjusted_rand``: agreement with `y`, where 1 is perfect;
        - ``cost``: the model's own ``inertia_``, which means something else for each method;
        - ``common_cost``: one measure of every model's labels, see `common_cost_for`;
        - ``seconds``, and with a time budget ``fits``, the number made in one run. Each
          process first fits each model once off the clock, so that compiling does not count.
    """
    named = _by_name(models)
    check_count("runs", runs)
    if seconds is not None:
        check_number("seconds", seconds, above=0)
    groups = None if y is None else _group_numbers(y, len(as_cells(X)))
    common_cost = common_cost_for(X, [_last_step(model) for model in named.values()])
    seeds = np.random.default_rng(seed_from(random_state)).integers(2**31, size=runs).tolist()

    # The models take turns, so that a busy spell on the machine slows them all alike.
    tasks = [(name, model, seed) for seed in seeds for name, model in named.items()]
    rows = run_fits(partial(_run, X, groups, common_cost, seconds), tasks, "compare", n_jobs)
    table = pd.DataFrame(rows)
    table.insert(1, "run", np.repeat(np.arange(runs), len(named)))
    if "common_cost" not in table:
        raise RadiusNotFoundError("No run found a radius. Use Forel2(search='greedy').")
    table = table[["model", "run", "seed", *(name for name in MEASURES if name in table)]]
    return summarise(table) if summary else table


def summarise(runs: pd.DataFrame) -> pd.DataFrame:
    """Turn a row per run into the statistics of each measure and model."""
    parts = {}
    for measure in (name for name in MEASURES if name in runs and runs[name].notna().any()):
        by_model = runs.groupby("model", sort=False)[measure]
        part = by_model.agg(["min", "max", "median", "mean", "std"])
        part["cv"] = part["std"] / part["mean"] if measure.endswith("cost") else np.nan
        parts[measure] = part.assign(span=part["max"] - part["min"], runs=by_model.count())
    return pd.concat(parts, names=["measure"])


def _run(
    X: Any,
    groups: np.ndarray | None,
    common_cost: Any,
    seconds: float | None,
    task: tuple[str, Any, int],
    n_threads: int | None,
) -> dict[str, Any]:
    name, model, seed = task
    model = seeded(model, seed, n_threads)
    kind = repr(seeded(model, 0))
    if kind not in _warm:
        _fit(model, X)
        _warm.add(kind)
    seed_names = [key for key in model.get_params() if key.split("__")[-1] == "random_state"]
    more_seeds = np.random.default_rng(seed)

    started = time.perf_counter()
    (cost, labels), fits = _fit(model, X), 1
    if seconds is not None and labels is not None and np.isnan(cost):
        raise ValueError(f"{name} has no inertia_, so a time budget cannot pick its best fit.")
    while seconds is not None and time.perf_counter() - started < seconds:
        model.set_params(**dict.fromkeys(seed_names, int(more_seeds.integers(2**31))))
        cost, labels = min((cost, labels), _fit(model, X), key=lambda fit: fit[0])
        fits += 1
    row = {"model": name, "seed": seed, "seconds": time.perf_counter() - started}
    if seconds is not None:
        row["fits"] = fits
    if labels is None:
        warn(f"{name} found no radius, so this run is left out of its statistics.")
        return row
    row |= {"cost": cost, "common_cost": common_cost(labels)}
    return row if groups is None else row | _rand_indices(groups, labels)


def _fit(model: Any, X: Any) -> tuple[float, np.ndarray | None]:
    """Return the cost and the labels. FOREL-2 counts a failure to reach k as infinitely costly."""
    try:
        labels = model.fit_predict(X)
    except RadiusNotFoundError:
        return np.inf, None
    return float(getattr(_last_step(model), "inertia_", np.nan)), labels


def _rand_indices(groups: np.ndarray, labels: np.ndarray) -> dict[str, float]:
    return {
        "rand": rand_score(groups, labels),
        "adjusted_rand": adjusted_rand_score(groups, labels),
    }


def _last_step(model: Any) -> Any:
    return _last_step(model[-1]) if isinstance(model, Pipeline) else model


def _by_name(models: Any) -> dict[str, Any]:
    if isinstance(models, Mapping):
        named = {str(name): model for name, model in models.items()}
    else:
        named = {}
        for model in models if isinstance(models, list | tuple) else [models]:
            name = " ".join(repr(model).split())
            named[f"{name} #{len(named) + 1}" if name in named else name] = model
    if not named:
        raise ValueError("There are no models to compare.")
    for name, model in named.items():
        if isinstance(model, type) or not hasattr(model, "fit_predict"):
            raise ValueError(f"{name} is not a clustering model, such as KMeans(n_clusters=3).")
    return named


def _group_numbers(y: Any, n_rows: int) -> np.ndarray:
    values = np.asarray(y, dtype=object)
    if values.shape not in ((n_rows,), (n_rows, 1)):
        raise ValueError(f"y has shape {values.shape}, but X has {n_rows} rows.")
    groups, _ = pd.factorize(values.ravel())
    if groups.min() < 0:
        raise ValueError(f"y has no group for row {groups.argmin()}. Drop such rows, or omit y.")
    return groups
