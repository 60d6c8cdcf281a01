"""A table of categories laid out for the kernels, and the passes that k-modes makes over it."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from clusterlib.core.estimator import Search, run_to_end
from clusterlib.core.schema import Schema
from clusterlib.methods import fuzzy
from clusterlib.methods.kmodes import kernels
from clusterlib.methods.kmodes.bundles import Bundles
from clusterlib.methods.sweep import sweep

_BYTE = 255  # the code of an unseen category, -1, becomes this in a byte and must match nothing


class Tally(NamedTuple):
    """The votes of all records, a row per category and a column per cluster, and the cost."""

    votes: np.ndarray
    cost: float


class Records:
    """Encoded records, attribute by attribute, in single bytes where they and distances fit."""

    def __init__(
        self,
        codes: np.ndarray,
        schema: Schema,
        weights: np.ndarray | None = None,
        n_threads: int = 1,
    ) -> None:
        levels = [len(known) for known in schema.categories if known is not None]
        narrow = codes.astype(np.uint8 if max(*levels, len(levels)) <= _BYTE else np.int32)
        self.codes, self.schema, self.n_threads = codes, schema, n_threads
        self.columns = np.ascontiguousarray(narrow.T)
        self.offsets = np.cumsum([0, *levels])
        self.weights = np.ones(len(codes)) if weights is None else weights

    @cached_property
    def _bundles(self) -> Bundles:
        return Bundles(self.columns, np.diff(self.offsets).tolist())

    def tally(self, modes: np.ndarray, alpha: float | None) -> Search[Tally]:
        """Give out the memberships and count the votes. Hard k-modes has no `alpha`."""
        bundles = self._bundles
        shape = (bundles.offsets[-1], len(modes))

        def visit(rows: slice, totals: np.ndarray) -> None:
            distances, weights = self._distances(rows, modes), self.weights[rows]
            block, votes = (bundles.columns, rows.start, bundles.offsets), totals[1:].reshape(shape)
            if alpha is None:
                labels, nearest = _nearest(distances)
                kernels.cast_whole_votes(*block, labels, weights, votes)
                totals[0] += (weights * nearest).sum()
            else:
                pulls = fuzzy.pulls(distances, alpha, weights)
                kernels.cast_shared_votes(*block, np.ascontiguousarray(pulls.T), votes)
                totals[0] += np.einsum("ci,ci->", pulls, distances)

        totals = yield from self._sweep(visit, len(modes), alpha, 1 + shape[0] * shape[1])
        return Tally(bundles.by_category(totals[1:].reshape(shape)), float(totals[0]))

    def nearest(self, modes: np.ndarray) -> Search[tuple[np.ndarray, np.ndarray]]:
        """Return each record's nearest mode, the first of equals, and its distance."""
        labels, nearest = np.empty((2, len(self.codes)), np.int32)

        def visit(rows: slice, _: np.ndarray) -> None:
            labels[rows], nearest[rows] = _nearest(self._distances(rows, modes))

        yield from self._sweep(visit, len(modes))
        return labels.copy(), nearest

    def distances(self, modes: np.ndarray) -> np.ndarray:
        """Return the number of attributes in which each record differs from each mode."""
        return self._per_mode(modes, None)

    def distances_to(self, record: np.ndarray) -> np.ndarray:
        """Return the number of attributes in which each record differs from this one."""
        return self._distances(slice(0, len(self.codes)), record[None])[0]

    def memberships(self, modes: np.ndarray, alpha: float | None) -> np.ndarray:
        """Return each record's share in each cluster."""
        if alpha is not None:
            return self._per_mode(modes, alpha)
        labels, _ = run_to_end(self.nearest(modes))
        return (labels[:, None] == np.arange(len(modes))).astype(float)

    def densities(self) -> Search[np.ndarray]:
        """Return how many records share each record's category, summed over the attributes."""
        one_cluster = yield from self.tally(self.codes[:1], None)
        densities = np.zeros(len(self.codes))

        def visit(rows: slice, _: np.ndarray) -> None:
            counts = one_cluster.votes.ravel()
            kernels.add_support(self.columns, rows.start, self.offsets, counts, densities[rows])

        yield from self._sweep(visit, 1)
        return densities

    def _per_mode(self, modes: np.ndarray, alpha: float | None) -> np.ndarray:
        result = np.empty((len(self.codes), len(modes)))

        def visit(rows: slice, _: np.ndarray) -> None:
            distances = self._distances(rows, modes)
            result[rows] = (distances if alpha is None else fuzzy.memberships(distances, alpha)).T

        run_to_end(self._sweep(visit, len(modes), alpha))
        return result

    def _distances(self, rows: slice, modes: np.ndarray) -> np.ndarray:
        distances = np.zeros((len(modes), rows.stop - rows.start), self.columns.dtype)
        kernels.count_mismatches(self.columns, rows.start, modes.astype(distances.dtype), distances)
        return distances

    def _sweep(
        self,
        visit: Callable[[slice, np.ndarray], None],
        n_modes: int,
        alpha: float | None = None,
        n_totals: int = 0,
    ) -> Search[np.ndarray]:
        # Whole-number distances take less room than memberships, and a byte takes less work.
        cells = fuzzy.BLOCK_CELLS * (8 if alpha is None else 1)
        work = n_modes if alpha is not None else 1 + n_modes * self.columns.itemsize // 16
        return sweep(
            visit,
            len(self.codes),
            block_rows=64 * min(max(cells // n_modes // 64, 1), 256),
            work_per_row=len(self.columns) * work,
            n_threads=self.n_threads,
            n_totals=n_totals,
        )


def _nearest(distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    nearest = distances.min(axis=0)
    labels = np.full(len(nearest), len(distances), np.int32)
    kernels.find_nearest(distances, nearest, labels)
    return labels, nearest
