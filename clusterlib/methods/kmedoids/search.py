"""The three searches. Each moves from node to node, and yields what its `story` has to tell."""

from __future__ import annotations

import numpy as np

from clusterlib.core.estimator import Run, Search, silently
from clusterlib.methods.kmedoids.neighbours import Neighbours, best_swap, largest_batch
from clusterlib.methods.kmedoids.node import (
    SMALLEST_GAIN,
    Node,
    Problem,
    TwoNearest,
    gains_and_losses,
)
from clusterlib.methods.kmedoids.screen import Screen
from clusterlib.methods.kmedoids.story import Story


def clarans(node: Node, neighbours: Neighbours, limit: int, story: Story) -> Search[Run]:
    """Move to the first better neighbour, until `limit` in a row have failed."""
    yield from story.start(node)
    n_swaps = n_failed = 0
    while True:
        failed, swap = yield from neighbours.first_better(node, limit)
        n_failed += failed.shape[1]
        yield from story.failures(node, failed)
        if swap is None:
            break
        yield from story.success(node, swap, failed.shape[1])
        node.swap(swap.row, swap.slot)
        n_swaps += 1
    yield from story.stop(node, failures=limit)
    details = {"n_swaps": n_swaps, "n_neighbors": n_swaps + n_failed}
    return Run(node.medoids, node.cost, n_swaps + 1, details=details)


def pam(node: Node, screen: Screen | None, max_iter: int, story: Story) -> Search[Run]:
    """Move to the best of all neighbours, until none is better."""
    for n_swaps in range(max_iter):
        swap = yield from best_swap(node, screen)
        if swap is None:
            yield from story.stop(node)
            return Run(node.medoids, node.cost, n_swaps + 1, details={"n_swaps": n_swaps})
        yield from story.success(node, swap)
        node.swap(swap.row, swap.slot)
    return Run(node.medoids, node.cost, max_iter, converged=False, details={"n_swaps": max_iter})


def clara(
    problem: Problem, sample: np.ndarray, weights: np.ndarray, k: int, story: Story
) -> Search[Run]:
    """Run PAM on one sample, and score its medoids on all rows."""
    yield from story.sample(sample)
    small = Problem(
        problem.space.subset(sample), weights, problem.n_threads, problem.is_barred[sample]
    )
    start = yield from silently(build(small, k, Story()))
    found = yield from silently(pam(start, Screen.if_useful(small), 100 * k, Story()))
    node = Node(problem, sample[found.state])
    yield from story.score(node, sample, found.cost / weights.sum())
    return Run(node.medoids, node.cost, found.n_iter, details=found.details)


def build(problem: Problem, k: int, story: Story) -> Search[Node]:
    """PAM's start: the most central row, and then each time the row that saves most."""
    n_rows, size = len(problem.space), largest_batch(problem, k)
    totals, alone = np.empty(n_rows), TwoNearest.blank(n_rows)
    for start in range(0, n_rows, size):
        rows = np.arange(start, min(start + size, n_rows))
        totals[rows] = gains_and_losses(problem, alone, rows, 1)[1][:, 0]
        yield None
    totals[problem.is_barred] = np.inf
    node = Node(problem, np.flatnonzero(totals <= totals.min() * (1 + SMALLEST_GAIN))[:1])
    yield from story.added(node, saving=np.nan)

    savings = np.where(problem.is_barred, -np.inf, np.inf)
    while len(node.medoids) < k:
        savings[node.medoids[-1]] = -np.inf
        savings[problem.space.same(node.medoids[-1], np.arange(n_rows))] = -np.inf
        if savings.max() < 0:
            raise too_few_apart(k)
        yield from _refresh_largest(node, savings, size)
        row = node.lowest(-savings)
        node.swap(row, slot=len(node.medoids))
        yield from story.added(node, savings[row])
    return node


def too_few_apart(k: int) -> ValueError:
    """The error for a table in which being at distance zero does not carry over from row to row."""
    return ValueError(
        f"Could not find n_clusters={k} rows that are all apart: some rows are at distance zero "
        "from several others, as a row with many missing cells can be. Ask for fewer clusters."
    )


def _refresh_largest(node: Node, savings: np.ndarray, largest: int) -> Search[None]:
    """A row's saving only shrinks as medoids are added, so most need not be worked out again."""
    waiting, best, size = np.argsort(-savings), 0.0, min(32, largest)
    while len(waiting := waiting[savings[waiting] >= best - 2 * SMALLEST_GAIN * node.cost]):
        rows, waiting = waiting[:size], waiting[size:]
        savings[rows] = gains_and_losses(node.problem, node.rows, rows, len(node.medoids))[0]
        best, size = max(best, savings[rows].max()), min(2 * size, largest)
        yield None
