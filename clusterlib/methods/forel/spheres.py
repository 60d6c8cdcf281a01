"""The book-keeping of a cover: its spheres so far, and the rows that they have not taken."""

from __future__ import annotations

from typing import Any

import numpy as np

from clusterlib.methods.forel.kernels import Pool, place_spheres

LEAF_ROWS = 32
FEW_SPHERES = 48  # beyond this many, a tree of boxes repays the time taken to build it
FEW_ROWS = 2000  # but not for this few rows
PAUSE_WORK = 3e7  # operations between two chances for Ctrl-C

# Of each sphere: the row it started at, its moves, a rough count of the operations that they
# took, and the number, weight, summed distance and largest distance of its rows.
TALLY = np.dtype(
    [(name, np.intp) for name in ("start", "moves", "work", "size")]
    + [(name, np.float64) for name in ("weight", "cost", "reach")]
)


class Spheres:
    """Spheres of one radius, in the order in which they took their rows.

    Attributes
    ----------
    labels : ndarray
        Each row's sphere, or -1 while it is free.
    count, n_free : int
        The numbers of spheres and of free rows.
    tree_built_at : int
        The first sphere that had the help of a tree; beyond the last, until there is one.
    """

    def __init__(self, values: np.ndarray, weights: np.ndarray, radius: float, most: int) -> None:
        self.values, self.weights, self.radius = values, weights, float(radius)
        self.labels = np.full(len(values), -1, np.int32)
        self.count, self.n_free = 0, len(values)
        self.tree_built_at = most
        self._centres = np.empty((most, values.shape[1]))  # memory is used only once written to
        self._tallies = np.empty(most, TALLY)
        everywhere = np.full((2, 2, values.shape[1]), [[-np.inf], [np.inf]])
        self._pool = _pool(values, weights, None, [len(values)], everywhere)

    @property
    def centres(self) -> np.ndarray:
        """The centres so far."""
        return self._centres[: self.count]

    @property
    def tallies(self) -> np.ndarray:
        """A `TALLY` for each sphere so far."""
        return self._tallies[: self.count]

    @property
    def cost(self) -> float:
        """F: the sum of the distances from the taken rows to their centres."""
        return float(self.tallies["cost"].sum())

    @property
    def is_done(self) -> bool:
        """Whether every row is taken, or there is no room for another sphere."""
        return self.n_free == 0 or self.count == len(self._centres)

    def free_rows(self) -> np.ndarray:
        """The rows that no sphere has taken."""
        return np.flatnonzero(self.labels < 0)

    def place(self, queue: np.ndarray, trail: np.ndarray | None = None) -> np.ndarray:
        """Start spheres at the free rows in `queue` for a while, and return the rest of it.

        With a `trail` to fill in, only one sphere is placed.
        """
        first, most_work = self.count, PAUSE_WORK if trail is None else 0.0
        trail = np.empty((0, 0)) if trail is None else trail
        used, self.count = place_spheres(
            *(self.values, self._pool, self.radius, queue),
            *(self._centres, self._tallies, self.labels, first, most_work, trail),
        )
        self.n_free -= int(self.tallies["size"][first:].sum())
        return queue[used:]

    def build_tree(self) -> None:
        """Sort the free rows into boxes, unless they are few or already sorted."""
        if self.n_free > FEW_ROWS and len(self._pool.starts) == 1:
            self._pool = _tree(self.values, self.weights, self.free_rows())
            self.tree_built_at = self.count


def first_sphere(values: np.ndarray, centres: np.ndarray, radius: float) -> np.ndarray:
    """Return the first sphere that holds each row, or -1. It measures exactly as a fit does."""
    spheres = Spheres(values, np.ones(len(values)), radius, len(centres))
    spheres._centres[:] = centres
    if len(centres) > 4 * FEW_SPHERES:
        spheres.build_tree()
    queue = np.full(len(centres), -1, np.intp)
    while not spheres.is_done:
        queue = spheres.place(queue)
    return spheres.labels


def _pool(
    points: np.ndarray,
    weights: np.ndarray,
    numbers: np.ndarray | None,
    leaf_sizes: Any,
    boxes: np.ndarray,
) -> Pool:
    rows = np.arange(len(points), dtype=np.uint32)
    numbers = rows.copy() if numbers is None else numbers.astype(np.uint32)
    sizes = np.asarray(leaf_sizes, np.uintp)
    stops = sizes.cumsum()
    inside, due = np.zeros(len(rows), bool), np.zeros(len(rows))
    return Pool(
        points, weights, numbers, rows, stops - sizes, stops, boxes, inside, due, np.zeros(1)
    )


def _tree(values: np.ndarray, weights: np.ndarray, rows: np.ndarray) -> Pool:
    """Halve the rows again and again, each part at the median of its widest column."""
    n_leaves = 2 ** int(np.ceil(np.log2(len(rows) / LEAF_ROWS)))
    # Some rows go in twice for now, so that all parts of a level are equally long.
    padded = np.resize(rows, n_leaves * -(-len(rows) // n_leaves))
    parts = np.arange(len(padded))[None]
    while len(parts) < n_leaves:
        members, length = padded[parts], parts.shape[1]
        glimpse = values[members[:, :: length // 8].T]
        keys = values[members, np.ptp(glimpse, axis=0).argmax(axis=1)[:, None]]
        halves = np.take_along_axis(parts, keys.argpartition(length // 2, axis=1), axis=1)
        parts = halves.reshape(-1, length // 2)

    boxes = np.full((2 * n_leaves, 2, values.shape[1]), [[np.inf], [-np.inf]])
    low, high = boxes[:, 0], boxes[:, 1]
    for one_per_leaf in padded[parts].T:
        np.minimum(low[n_leaves:], values[one_per_leaf], out=low[n_leaves:])
        np.maximum(high[n_leaves:], values[one_per_leaf], out=high[n_leaves:])
    level = n_leaves
    while level := level // 2:
        left, right = slice(2 * level, 4 * level, 2), slice(2 * level + 1, 4 * level, 2)
        low[level : 2 * level] = np.minimum(low[left], low[right])
        high[level : 2 * level] = np.maximum(high[left], high[right])
    is_original = parts < len(rows)
    rows = rows[parts[is_original]]
    return _pool(values[rows], weights[rows], rows, is_original.sum(axis=1), boxes)
