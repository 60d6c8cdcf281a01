"""Ways to choose the records that k-modes starts from. Each returns their positions."""

import numpy as np

from clusterlib.core.estimator import Search
from clusterlib.core.table import draw_by_weight
from clusterlib.methods.kmodes.kernels import TIE
from clusterlib.methods.kmodes.records import Records


def cao(records: Records, n_clusters: int) -> Search[list[int]]:
    """The densest record, then again and again the greatest density × distance to the chosen."""
    densities = yield from records.densities()
    chosen = [_first_of_the_best(densities)]
    gaps = np.full(len(densities), len(records.columns), records.columns.dtype)
    while len(chosen) < n_clusters:
        np.minimum(gaps, records.distances_to(records.codes[chosen[-1]]), out=gaps)
        chosen.append(_first_of_the_best(densities * gaps))
        yield None
    return chosen


def huang(records: Records, n_clusters: int, rng: np.random.Generator) -> Search[list[int]]:
    """Draw each category by its frequency, then move to the nearest record not yet chosen."""
    n_attributes = len(records.columns)
    donors = draw_by_weight(records.weights, n_clusters * n_attributes, rng)
    drafts = np.take_along_axis(records.codes, donors.reshape(n_clusters, n_attributes), axis=0)
    chosen: list[int] = []
    taken = np.zeros(len(records.codes), bool)
    for draft in drafts:
        chosen.append(int(np.where(taken, np.inf, records.distances_to(draft)).argmin()))
        taken |= records.distances_to(records.codes[chosen[-1]]) == 0
        yield None
    return chosen


def _first_of_the_best(scores: np.ndarray) -> int:
    return int((scores >= scores.max() * (1 - TIE)).argmax())
