"""Looking through a node's neighbours: for the first that is better, or for the best.

Neighbours are priced in batches, for speed. The answer is what one at a time would give.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count, repeat

import numpy as np

from clusterlib.core.estimator import Search
from clusterlib.core.lanes import padded
from clusterlib.methods.kmedoids.central import central_rows
from clusterlib.methods.kmedoids.node import ANY_SLOT, Node, Problem, Swap, in_slots
from clusterlib.methods.kmedoids.screen import Screen

Draws = np.ndarray  # two rows: the candidates, and the slot that each is to take

_WORK_PER_PAUSE = 4e8  # operations between chances to show progress or cancel
_WORK_PER_CALL = 1e5  # operations that take about as long as calling the kernels does


def random_swaps(n_rows: int, k: int, rng: np.random.Generator) -> Iterator[Draws]:
    """A random row for a random medoid, again and again: the paper's way."""
    while True:
        yield np.array([rng.integers(n_rows, size=4096), rng.integers(k, size=4096)])


def every_swap(n_rows: int, k: int, rng: np.random.Generator) -> Iterator[Draws]:
    """All pairs of a row and a medoid in a shuffled order, round and round."""
    rows, slots = rng.permutation(n_rows), rng.integers(k, size=n_rows)
    return (np.array([rows, (slots + lap) % k]) for lap in count())


def every_row(n_rows: int, k: int, rng: np.random.Generator) -> Iterator[Draws]:
    """All rows in a shuffled order, round and round, each for whichever medoid suits it best."""
    return repeat(_for_any_slot(rng.permutation(n_rows)))


def _for_any_slot(rows: np.ndarray) -> Draws:
    return np.array([rows, np.full(len(rows), ANY_SLOT)])


def largest_batch(problem: Problem, k: int) -> int:
    """Return how many candidates may be priced without a pause, and in little memory."""
    by_time = _WORK_PER_PAUSE / (len(problem.space) * problem.space.pair_work)
    return padded(int(max(min(by_time, 1e6 / k), 1)))


class Neighbours:
    """An endless supply of swaps to try. Rows that are medoids at the time are passed over.

    Whenever `patience` tries in a row have failed, the `central_rows` jump the queue.
    """

    def __init__(self, draws: Iterator[Draws], screen: Screen | None, patience: float) -> None:
        self._draws, self._screen, self._patience = draws, screen, patience
        self._waiting = next(draws)
        self._usual_streak = 1.0

    def first_better(self, node: Node, limit: int) -> Search[tuple[Draws, Swap | None]]:
        """Try up to `limit` swaps. Return those that failed, and the one that did not."""
        problem = node.problem
        largest = largest_batch(problem, len(node.medoids))
        per_call = _WORK_PER_CALL / (len(problem.space) * problem.space.pair_work)
        failed, n_failed, swap = [self._waiting[:, :0]], 0, None
        hint_at = min(self._patience, limit)
        while swap is None and n_failed < limit:
            # What follows a success is priced in vain, so batches grow as successes get rare.
            size = int(max(self._usual_streak, n_failed / 2, per_call))
            size = size if self._screen is None else padded(size)
            if n_failed == hint_at:
                hints = _for_any_slot(central_rows(node))
                self._waiting, hint_at = np.hstack([hints, self._waiting]), limit
            if not self._waiting.size:
                self._waiting = next(self._draws)
            drawn = self._waiting[:, : int(min(size, largest, hint_at - n_failed))]
            places = (~node.is_medoid[drawn[0]]).nonzero()[0]
            batch = drawn.take(places, axis=1)
            n_tried, swap = self._try(node, *batch) if len(places) else (0, None)
            used = places[n_tried - 1] + 1 if n_tried else drawn.shape[1]
            self._waiting = self._waiting[:, used:]
            failed.append(batch[:, : n_tried - (swap is not None)])
            n_failed += failed[-1].shape[1]
            yield None
        self._usual_streak += (n_failed / 2 + 1 - self._usual_streak) / 4
        return np.concatenate(failed, axis=1), swap

    def _try(self, node: Node, rows: np.ndarray, slots: np.ndarray) -> tuple[int, Swap | None]:
        """Return how many of these swaps were tried, and the last if it is better."""
        if self._screen is None:
            batches = [np.arange(len(rows))]
        else:  # the first that the screen lets through is nearly always better
            hopeful = self._screen.hopeful(node, rows, slots).nonzero()[0]
            batches = [hopeful[:1], hopeful[1:]]
        for places in filter(len, batches):
            changes = node.changes(rows[places])
            is_better = node.is_better(in_slots(changes, slots[places]))
            if is_better[first := is_better.argmax()]:
                place = int(places[first])
                return place + 1, node.price(rows[place], slots[place], changes[first])
        return len(rows), None


def best_swap(node: Node, screen: Screen | None) -> Search[Swap | None]:
    """Return the best of all neighbours, if it is better. The lowest row wins a tie."""
    candidates = np.flatnonzero(~node.is_medoid)
    best = np.zeros(len(node.is_medoid))
    size = largest_batch(node.problem, len(node.medoids))
    for start in range(0, len(candidates), size):
        rows = candidates[start : start + size]
        if screen is not None:
            rows = rows[screen.hopeful(node, rows, np.full(len(rows), ANY_SLOT))]
        best[rows] = node.changes(rows).min(axis=1)
        yield None
    is_better = node.is_better(best)
    return (
        node.price(node.lowest(np.where(is_better, best, 0.0)), ANY_SLOT)
        if is_better.any()
        else None
    )
