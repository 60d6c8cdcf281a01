"""Gather the evidence for each k: cost, silhouette beside a baseline, and stability."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import Pipeline

from clusterlib.analysis.parallel import run_fits, seeded
from clusterlib.analysis.process_wide import collecting_warnings
from clusterlib.analysis.silhouette import widths_in
from clusterlib.analysis.structureless import structureless, structureless_distances
from clusterlib.analysis.verdict import KChoice
from clusterlib.core.checks import check_count
from clusterlib.core.distances import Space, input_kind
from clusterlib.core.estimator import Clusterer, seed_from
from clusterlib.core.table import Table

SAMPLE_ROWS = 5_000
_SMALL = 2_000  # up to this many rows chance counts for more, so more refits are averaged


def choose_k(
    model: Any,
    X: Any,
    ks: Iterable[int] = range(2, 11),
    *,
    random_state: Any = None,
    n_jobs: int | None = None,
) -> KChoice:
    """Fit a model for each k, suggest one, and say whether the table has clusters at all.

    Parameters
    ----------
    model : estimator or Pipeline
        Any clusterlib estimator with ``n_clusters``, or a pipeline that ends in one. It is left as
        it is. Distances are taken by its own metric, after the pipeline's other steps.
    X : array-like or DataFrame of shape (n_rows, n_columns)
        The table. Above 5,000 rows, all but the cost and the labels come from a sample.
    ks : iterable of int, default=range(2, 11)
        The numbers of clusters to try. Those above the count of distinct rows are left out.
    random_state : int, optional
        Seeds the fits and the samples. By default the model's own seed, or else 0.
    n_jobs : int, optional
        How many k to work on at once. By default what ``joblib.parallel_config`` says, or 1. It
        does not affect the result.

    Returns
    -------
    KChoice
        The evidence in ``.table``, the suggestion in ``.k``, and the ``.verdict`` in words.
    """
    last = model[-1] if isinstance(model, Pipeline) else model
    if not isinstance(last, Clusterer) or "n_clusters" not in last.get_params():
        raise ValueError(
            "choose_k needs a clusterlib estimator with n_clusters, such as KMeans(), Forel2() or "
            f"CLARANS(), or a pipeline that ends in one; not {last!r}."
        )
    wanted = _check_ks(ks)
    own_seed = getattr(last, "random_state", None) or 0
    seed = seed_from(own_seed if random_state is None else random_state)
    if last is not model and len(model) > 1:
        X = _preprocess(model[:-1], X, seed)

    metric = getattr(last, "metric", None)
    metric = metric or ("hamming" if last._input_kind() == "categorical" else "euclidean")
    table = Table.check(X, input_kind(metric))
    space = Space.of(table, metric)
    distinct = table.count_distinct(max(wanted), space.same)
    table.require_distinct(min(k for k in wanted if k > 1), space.same)

    study = _Study.of(last, X, table, space, seed)
    tried = [k for k in wanted if k <= distinct]
    findings = run_fits(partial(_examine, study), tried, "choose_k", n_jobs)

    remarks = []
    if tried != wanted:
        remarks.append(f"The table has only {distinct} distinct rows, so no larger k was tried.")
    if space.is_precomputed:
        remarks.append("With only distances to go on, the baseline is rough: it imitates a map.")
    rows, labels = zip(*findings, strict=True)
    evidence = pd.DataFrame(rows, index=pd.Index(tried, name="k"))
    chance = float(np.nan_to_num(evidence.pop("variance").mean()) ** 0.5)
    by_k = dict(zip(tried, labels, strict=True))
    return KChoice(evidence, by_k, chance, len(study.sample), remarks)


def _check_ks(ks: Any) -> list[int]:
    if not isinstance(ks, Iterable):
        raise ValueError(f"ks must list the numbers to try, such as range(2, 11); not {ks!r}.")
    listed = list(ks)
    for k in listed:
        check_count("Each k in ks", k)
    if max(listed, default=0) < 2:
        raise ValueError(f"ks must hold a k of at least 2, but it is {listed}.")
    return sorted({int(k) for k in listed})


def _preprocess(steps: Pipeline, X: Any, seed: int) -> Any:
    """Run a pipeline's earlier steps once, seeding those that have no seed of their own."""
    params = steps.get_params()
    unseeded = [name for name in params if name.endswith("random_state") and params[name] is None]
    return clone(steps).set_params(**dict.fromkeys(unseeded, seed)).fit_transform(X)


@dataclass(frozen=True, eq=False)
class _Study:
    """What every k shares, so that all are judged on the same samples and the same imitations."""

    model: Any
    X: Any
    seed: int
    sample: np.ndarray
    space: Space
    halves: list[tuple[np.ndarray, Any]]
    imitations: list[Any]

    @classmethod
    def of(cls, model: Any, X: Any, table: Table, space: Space, seed: int) -> _Study:
        rng = np.random.default_rng(seed)
        sample = np.sort(rng.permutation(len(table))[:SAMPLE_ROWS])
        repeats = 5 if len(sample) <= _SMALL else 2
        halves = [rng.permutation(sample)[: (len(sample) + 1) // 2] for _ in range(repeats)]
        sampled = space.subset(sample) if len(sample) < len(table) else space
        if space.is_precomputed:
            parts = [(rows, space.subset(rows).points) for rows in halves]
            imitations = structureless_distances(sampled.points, repeats, rng)
        else:
            is_category = np.array([known is not None for known in table.schema.categories])
            parts = [(rows, _as_input(table.values[rows], is_category)) for rows in halves]
            drawn = [structureless(table.values[sample], is_category, rng) for _ in range(repeats)]
            if space.metric.name == "cosine":  # a row of zeros has no direction
                drawn = [values[values.any(axis=1)] for values in drawn]
            imitations = [_as_input(values, is_category) for values in drawn]
        return cls(model, X, seed, sample, sampled, parts, imitations)


def _as_input(values: np.ndarray, is_category: np.ndarray) -> Any:
    """Return encoded rows in a form that a model will read as the same kinds of column."""
    if values.dtype.kind == "i" or not is_category.any():
        return values
    return pd.DataFrame(values).astype(dict.fromkeys(np.flatnonzero(is_category), "category"))


def _examine(study: _Study, k: int, n_threads: int | None) -> tuple[dict[str, float], np.ndarray]:
    """Return one row of the evidence, and the labels of all rows."""

    def fit(X: Any, repeat: int) -> Any:
        return seeded(study.model, study.seed + repeat, n_threads).set_params(n_clusters=k).fit(X)

    def refit(X: Any, repeat: int) -> np.ndarray | None:
        with collecting_warnings():  # they would speak of a table that the user never gave
            try:
                return fit(X, repeat + 1).labels_
            except ValueError:  # this stand-in has too few distinct rows
                return None

    model = fit(study.X, 0)
    labels, metric = model.labels_, study.space.metric.name
    threads = n_threads or model.n_threads
    agreements, baselines = [], []
    for repeat, (rows, half) in enumerate(study.halves if k > 1 else []):
        if (again := refit(half, repeat)) is not None:
            agreements.append(adjusted_rand_score(labels[rows], again))
        if (cut := refit(study.imitations[repeat], repeat)) is not None:
            space = Space.of(Table.check(study.imitations[repeat], input_kind(metric)), metric)
            baselines.append(_mean_width(space, cut, threads))
    return {
        "cost": model.inertia_,
        "silhouette": _mean_width(study.space, labels[study.sample], threads),
        "baseline": pd.Series(baselines, dtype=float).mean(),
        "variance": pd.Series(baselines, dtype=float).var(),
        "stability": pd.Series(agreements, dtype=float).mean(),
        "smallest": np.bincount(labels, minlength=k).min(),
    }, labels


def _mean_width(space: Space, labels: np.ndarray, n_threads: int | None) -> float:
    return widths_in(space, labels, n_threads).mean() if np.ptp(labels) else np.nan
