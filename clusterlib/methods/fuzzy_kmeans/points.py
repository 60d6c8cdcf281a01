"""The passes that fuzzy k-means makes over the rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from clusterlib.core.estimator import Search, run_to_end
from clusterlib.core.jit import summing_kernel
from clusterlib.methods import fuzzy
from clusterlib.methods.nearest import squared_distances
from clusterlib.methods.sweep import sweep

# The columns of a cluster's totals. From OFFSET on they hold the sum of pull × (point - centre).
MASS, COST, OFFSET = range(3)
_TILE = 256  # points whose columns stay in the fastest cache


class Pull(NamedTuple):
    """What the points do to the centres. Each point pulls with weight × w**alpha."""

    shifts: np.ndarray  # from each centre to its weighted mean
    masses: np.ndarray  # the total pull on each centre
    radii: np.ndarray  # each cluster's root-mean-square distance, by the same weights
    cost: float


class Points(NamedTuple):
    """Rows of numbers, with their weights."""

    values: np.ndarray
    weights: np.ndarray
    n_threads: int

    def pull_on(self, centres: np.ndarray, alpha: float) -> Search[Pull]:
        """Share out the points block by block, and keep only what the next update needs."""
        shape = (len(centres), OFFSET + centres.shape[1])

        def visit(rows: slice, totals: np.ndarray) -> None:
            squared = squared_distances(self.values[rows], centres).T
            pulls, _ = fuzzy.pulls(squared, alpha, self.weights[rows])
            _add_pulls(self.values[rows], centres, squared, pulls, totals.reshape(shape))

        totals = (yield from self._sweep(visit, centres, shape[0] * shape[1])).reshape(shape)
        masses = totals[:, MASS]
        means = totals / np.where(masses > 0, masses, 1)[:, None]  # with no pull, a centre stays
        return Pull(
            means[:, OFFSET:], masses, np.sqrt(means[:, COST]), float(totals[:, COST].sum())
        )

    def memberships(self, centres: np.ndarray, alpha: float) -> np.ndarray:
        """Return each point's share in each cluster."""
        shares = np.empty((len(self.values), len(centres)))

        def visit(rows: slice, _: np.ndarray) -> None:
            squared = squared_distances(self.values[rows], centres).T
            shares[rows] = fuzzy.memberships(squared, alpha).T

        run_to_end(self._sweep(visit, centres))
        return shares

    def _sweep(
        self, visit: Callable[[slice, np.ndarray], None], centres: np.ndarray, n_totals: int = 0
    ) -> Search[np.ndarray]:
        return sweep(
            visit,
            len(self.values),
            block_rows=max(fuzzy.BLOCK_CELLS // len(centres) // _TILE, 1) * _TILE,
            work_per_row=centres.size // 2 + 4 * len(centres),
            n_threads=self.n_threads,
            n_totals=n_totals,
        )


@summing_kernel
def _add_pulls(
    points: np.ndarray,
    centres: np.ndarray,
    squared: np.ndarray,
    pulls: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Sums are taken about each centre, so they stay accurate however far the data is from 0."""
    columns = np.empty((points.shape[1], _TILE))
    for start in range(0, len(points), _TILE):
        tile = points[start : start + _TILE]
        for j in range(points.shape[1]):
            for t in range(len(tile)):
                columns[j, t] = tile[t, j]
        for c in range(len(centres)):
            pull, distance, mass, cost = pulls[c, start:], squared[c, start:], 0.0, 0.0
            for t in range(len(tile)):
                mass += pull[t]
                cost += pull[t] * distance[t]
            totals[c, MASS] += mass
            totals[c, COST] += cost
            for j in range(points.shape[1]):
                centre, offset = centres[c, j], 0.0
                for t in range(len(tile)):
                    offset += pull[t] * (columns[j, t] - centre)
                totals[c, OFFSET + j] += offset
