"""A node of the graph: k medoids, what each swap would change, and making one."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from clusterlib.core.distances import Space
from clusterlib.core.threads import run_blocks
from clusterlib.methods.kmedoids import kernels

SMALLEST_GAIN = 1e-12  # of the cost; less may be rounding, and would let a search loop for ever
ANY_SLOT = -1
_BLOCK_ROWS = 4096
_BLOCK_CELLS = 65_536  # distances held at a time, by each thread


@dataclass(frozen=True, eq=False)
class Problem:
    """What every search of one table shares."""

    space: Space
    weights: np.ndarray
    n_threads: int
    is_barred: np.ndarray  # the rows that may not become medoids

    @cached_property
    def has_false_twins(self) -> bool:
        """Whether two rows may be at distance zero and yet differ, so that adding both pays."""
        points = self.space.points
        if self.space.is_precomputed:
            apart = np.count_nonzero(points) - np.count_nonzero(points.diagonal())
            return bool(apart < points.size - len(points))
        return self.space.metric.name == "gower"  # missing cells hide differences


class Swap(NamedTuple):
    """`row` takes the place of the medoid in `slot`, and the cost changes by `change`."""

    row: int
    slot: int
    change: float


class TwoNearest(NamedTuple):
    """For each row, the slots of its two nearest medoids and its distances to them."""

    nearest: np.ndarray
    second: np.ndarray
    d1: np.ndarray
    d2: np.ndarray

    @classmethod
    def blank(cls, n_rows: int) -> TwoNearest:
        """As if every row had a medoid of its own in slot 0, and no other."""
        nearest, second = np.zeros(n_rows, np.int32), np.zeros(n_rows, np.int32)
        return cls(nearest, second, np.zeros(n_rows), np.full(n_rows, np.inf))

    def find(
        self,
        rows: np.ndarray,
        from_medoids: Callable[[np.ndarray], np.ndarray],
        k: int,
        n_threads: int,
    ) -> TwoNearest:
        """Fill in `rows`, a block at a time, given the distances from the k medoids to a block."""
        size = max(min(_BLOCK_CELLS // k, _BLOCK_ROWS), 64)

        def task(first: int, stop: int) -> None:
            for block in range(first, stop):
                some = rows[block * size : (block + 1) * size]
                kernels.find_two_nearest(from_medoids(some), some, *self)

        run_blocks(task, -(-len(rows) // size), n_threads, work=len(rows) * (k + 10))
        return self


class Node:
    """A set of medoids. Its neighbours are the sets that differ from it by one swap."""

    def __init__(self, problem: Problem, medoids: np.ndarray) -> None:
        self.problem = problem
        self.medoids = np.array(medoids, dtype=np.intp)
        self.is_medoid = np.zeros(len(problem.space), dtype=bool)
        self.is_medoid[self.medoids] = True
        self.rows = TwoNearest.blank(len(problem.space))
        self._look_again(np.arange(len(problem.space)))

    def swap(self, row: int, slot: int) -> None:
        """Move to a neighbour. A slot just past the last adds a medoid."""
        if slot == len(self.medoids):
            self.medoids = np.append(self.medoids, row)
        self.is_medoid[self.medoids[slot]], self.is_medoid[row] = False, True
        self.medoids = self.medoids.copy()  # steps keep the old array
        self.medoids[slot] = row
        distances = self.problem.space.block(np.array([row]))[0]
        self._look_again(kernels.put_in_slot(slot, distances, *self.rows).nonzero()[0])

    def neighbour(self, row: int, slot: int) -> Node:
        """Return the node that a swap leads to, and stay here."""
        other = copy(self)
        other.is_medoid, other.rows = self.is_medoid.copy(), TwoNearest(*map(np.copy, self.rows))
        other.swap(row, slot)
        return other

    def changes(self, candidates: np.ndarray) -> np.ndarray:
        """Return the change in cost if each candidate took each slot."""
        gains, losses = gains_and_losses(self.problem, self.rows, candidates, len(self.medoids))
        changes = losses - gains[:, None]
        if self.problem.has_false_twins:  # two medoids at zero would leave one with no cluster
            between, medoids = self.problem.space.between, self.medoids
            is_twin = (between(candidates, medoids) == 0) | (between(medoids, candidates).T == 0)
            changes[is_twin.sum(axis=1, keepdims=True) > is_twin] = np.inf
            changes[self.problem.is_barred[candidates]] = np.inf
        return changes

    def is_better(self, change: Any) -> Any:
        """Tell which changes really lower the cost."""
        return change < -SMALLEST_GAIN * self.cost

    def lowest(self, changes: np.ndarray) -> int:
        """Return the place of the lowest change, or of the first within rounding of it."""
        least = changes.min()
        return int((changes <= least + min(SMALLEST_GAIN * self.cost, abs(least) / 2)).argmax())

    def price(self, row: int, slot: int, changes: np.ndarray | None = None) -> Swap:
        """Return one swap; with `ANY_SLOT`, the best of this row's k `changes`."""
        changes = self.changes(np.array([row]))[0] if changes is None else changes
        slot = self.lowest(changes) if slot == ANY_SLOT else slot
        return Swap(int(row), int(slot), float(changes[slot]))

    def _look_again(self, rows: np.ndarray) -> None:
        space, medoids = self.problem.space, self.medoids
        self.rows.find(
            rows, lambda some: space.between(medoids, some), len(medoids), self.problem.n_threads
        )
        self.cost = kernels.weighted_sum(self.rows.d1, self.problem.weights)


def in_slots(changes: np.ndarray, slots: np.ndarray) -> np.ndarray:
    """Pick each candidate's change for its slot, or if all have `ANY_SLOT` its lowest."""
    return changes.min(axis=1) if slots[0] == ANY_SLOT else changes[np.arange(len(slots)), slots]


def gains_and_losses(
    problem: Problem, rows: TwoNearest, candidates: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return what adding each candidate saves, and what then removing each medoid costs.

    Threads share out the candidates, so each sum is made by one thread, in one order.
    """
    space = problem.space
    gains, losses = np.zeros(len(candidates)), np.zeros((len(candidates), k))
    group = _BLOCK_CELLS // min(len(space), _BLOCK_ROWS)

    def task(first: int, stop: int) -> None:
        for start in range(0, len(space), _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            state = problem.weights[block], rows.nearest[block], rows.d1[block], rows.d2[block]
            for at in range(first, stop, group):
                few = slice(at, min(at + group, stop))
                distances = space.block(candidates[few], block.start, block.stop)
                kernels.add_gains_and_losses(distances, *state, gains[few], losses[few])

    work = len(candidates) * len(space) * space.pair_work / 4
    run_blocks(task, len(candidates), problem.n_threads, work)
    return gains, losses
