"""The passes that fuzzy k-means makes over the rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from clusterlib.core.estimator import Search, run_to_end
from clusterlib.methods import fuzzy
from clusterlib.methods.fuzzy_kmeans.kernels import add_pulls
from clusterlib.methods.squares import squared_distances
from clusterlib.methods.sweep import sweep

_ROWS_TOGETHER = 256  # so that a block leaves the kernels no ragged end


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
        k, width = centres.shape

        def parts(totals: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            return totals[: -2 * k].reshape(k, width), totals[-2 * k : -k], totals[-k:]

        def visit(rows: slice, totals: np.ndarray) -> None:
            squared = squared_distances(self.values[rows], centres).T
            pulls = fuzzy.pulls(squared, alpha, self.weights[rows])
            add_pulls(self.values[rows], centres, squared, pulls, *parts(totals))

        offsets, masses, costs = parts((yield from self._sweep(visit, centres, k * (width + 2))))
        divisors = np.where(masses > 0, masses, 1)  # a centre that nothing pulls stays where it is
        return Pull(offsets / divisors[:, None], masses, np.sqrt(costs / divisors), costs.sum())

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
        row_cells = max(len(centres), centres.shape[1] // 2)
        return sweep(
            visit,
            len(self.values),
            block_rows=max(fuzzy.BLOCK_CELLS // row_cells // _ROWS_TOGETHER, 1) * _ROWS_TOGETHER,
            work_per_row=centres.size // 2 + 4 * len(centres),
            n_threads=self.n_threads,
            n_totals=n_totals,
        )
