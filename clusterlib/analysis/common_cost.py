"""One cost for the labels of any method, so that different methods can be compared."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from clusterlib.core.estimator import Clusterer
from clusterlib.core.schema import Schema


def common_cost_for(X: Any, models: Sequence[Any]) -> Callable[[np.ndarray], float]:
    """Return a function from labels to their cost on `X`, as it is given.

    - Numbers: the sum of squared distances to the clusters' means, which is k-means's own cost.
    - Categories: the cells that differ from their cluster's mode, which is k-modes's own cost.
      In a mixed table each number adds its distance from its cluster's median, over its column's
      range, and missing cells add nothing.
    - A precomputed matrix: the sum of distances to each cluster's best medoid.
    """
    kinds = {model._input_kind() for model in models if isinstance(model, Clusterer)}
    if "precomputed" in kinds:
        return partial(_to_medoids, Schema.learn(X, "precomputed")[1])
    schema, values = Schema.learn(X, "categorical" if kinds == {"categorical"} else "mixed")
    is_category = [known is not None for known in schema.categories]
    # Numeric methods read true and false as numbers, 1 apart like their codes here.
    only_flags = all(
        known is None or infer_dtype(known) == "boolean" for known in schema.categories
    )
    if not any(is_category) or (only_flags and kinds <= {"numeric"}):
        return partial(_to_means, values)
    return partial(_to_modes, values, is_category)


def _to_means(values: np.ndarray, labels: np.ndarray) -> float:
    means = pd.DataFrame(values, copy=False).groupby(labels).transform("mean").to_numpy()
    return float(np.nansum((values - means) ** 2))


def _to_modes(values: np.ndarray, is_category: list[bool], labels: np.ndarray) -> float:
    total = 0.0
    for cells, holds_categories in zip(values.T, is_category, strict=True):
        column = pd.Series(cells)
        if holds_categories:
            counts = column.groupby(labels).value_counts()
            total += counts.sum() - counts.groupby(level=0).max().sum()
        elif (span := column.max() - column.min()) > 0:
            total += (column - column.groupby(labels).transform("median")).abs().sum() / span
    return float(total)


def _to_medoids(matrix: np.ndarray, labels: np.ndarray) -> float:
    clusters = (np.flatnonzero(labels == label) for label in np.unique(labels))
    return float(sum(matrix[np.ix_(rows, rows)].sum(axis=0).min() for rows in clusters))
