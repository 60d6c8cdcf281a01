"""The book-keeping of a cover: its spheres so far, and the rows that they have not taken."""

from __future__ import annotations

import numpy as np

from clusterlib.methods.forel.kernels import place_spheres
from clusterlib.methods.forel.pool import SLACK, Layout, pool_of

FEWEST_FOR_TILES = 8  # spheres
FEW_SPHERES = 48  # beyond this many, a tree of boxes repays the time taken to build it
FEW_ROWS = 4000  # but not for this few rows
PAUSE_WORK = 1e8  # operations between two chances for Ctrl-C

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
        self._pack("list")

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
    def reach(self) -> float:
        """The largest distance from a taken row to its centre."""
        return float(self.tallies["reach"].max())

    @property
    def is_done(self) -> bool:
        """Whether every row is taken, or there is no room for another sphere."""
        return self.n_free == 0 or self.count == len(self._centres)

    def largest(self, count: int) -> tuple[np.ndarray, float]:
        """Return the centres of the `count` heaviest spheres, and their share of all the weight."""
        weights = self.tallies["weight"]
        chosen = np.sort(np.argsort(-weights, kind="stable")[:count])
        return self.centres[chosen], weights[chosen].sum() / self.weights.sum()

    def free_rows(self) -> np.ndarray:
        """The rows that no sphere has taken."""
        return np.flatnonzero(self.labels < 0)

    def place(self, queue: np.ndarray, trail: np.ndarray | None = None) -> np.ndarray:
        """Start spheres at the free rows in `queue` for a while, and return the rest of it.

        With a `trail` to fill in, only one sphere is placed.
        """
        first, most_work = self.count, PAUSE_WORK if trail is None else 0.0
        trail = np.empty((0, 0)) if trail is None else trail
        # A row on the surface is inside, whatever the rounding.
        used, self.count = place_spheres(
            *(self.values, self.weights, self._pool, self.radius * (1 + SLACK), queue),
            *(self._centres, self._tallies, self.labels, first, most_work, trail),
        )
        self.n_free -= int(self.tallies["size"][first:].sum())
        return queue[used:]

    def tidy(self) -> int:
        """Pack the free rows afresh if that pays, and return how many starts to queue next.

        Call this between queues. Where `place` pauses then has no effect, even on rounding.
        """
        has_tree = self._layout == "tree"
        if not has_tree and self.count >= FEW_SPHERES and self.n_free > FEW_ROWS:
            self._pack("tree")
            self.tree_built_at = self.count
        elif self._layout == "list":
            if self.count >= FEWEST_FOR_TILES:
                self._pack("tiles")
        else:  # taken rows keep their slots, and are measured in vain
            work = self.tallies["work"][self._packed_at :].sum()
            wasted = work * (1 - self.n_free / len(self._pool.rows))
            price = self.n_free * (self.values.shape[1] + 4) * (100 if has_tree else 4) + 2e5
            if wasted > price:
                self._pack(self._layout)
        return 8 + self.count // 4 + 100_000 // (len(self.labels) + 200)

    def _pack(self, layout: Layout) -> None:
        rows = self.free_rows() if self.count else np.arange(self.n_free, dtype=np.uint32)
        vars(self).pop("_pool", None)  # its memory is needed for the new one
        self._pool, self._layout = pool_of(self.values, rows, layout), layout
        self._packed_at = self.count


def first_sphere(values: np.ndarray, centres: np.ndarray, radius: float) -> np.ndarray:
    """Return the first sphere that holds each row, or -1. It measures exactly as a fit does."""
    spheres = Spheres(values, np.ones(len(values)), radius, len(centres))
    spheres._centres[:] = centres
    while not spheres.is_done:
        queue = np.full(spheres.tidy(), -1, np.intp)
        while len(queue) and not spheres.is_done:
            queue = spheres.place(queue)
    return spheres.labels
