"""Hints for a search of a large numeric table: good medoids lie near their clusters' means."""

import numpy as np

from clusterlib.core.estimator import Search
from clusterlib.core.jit import summing_kernel
from clusterlib.core.table import draw_by_weight
from clusterlib.methods.dissolve import thin_out
from clusterlib.methods.kmedoids.node import Node, Problem
from clusterlib.methods.partition import Partition
from clusterlib.methods.seeding import plus_plus, settle
from clusterlib.methods.squares import squared_between

_ROWS_PER_CLUSTER = 4


def central_start(problem: Problem, k: int, rng: np.random.Generator) -> Search[np.ndarray | None]:
    """Return the row nearest each mean of a rough k-means, if there are k and all are apart.

    An iteration of k-means moves every centre for less than the price of one swap. Its own start is
    2k centres on a sample, thinned out by unsquared distances so that outliers do not keep any.
    """
    points, weights, n_threads = problem.space.points, problem.weights, problem.n_threads
    sample = points[draw_by_weight(weights, 2000 + 20 * k, rng)]
    equal = np.ones(len(sample))
    centres = yield from plus_plus(sample, equal, 2 * k, rng, n_threads)
    crowd = yield from settle(Partition(sample, equal, centres, n_threads), 5)
    centres = yield from thin_out(sample, equal, crowd.centres, k, False, n_threads)
    rough = yield from settle(Partition(points, weights, centres, n_threads), 30)
    rows = _nearest_to_means(points, weights, rough.labels, k, 1)[0]
    return rows if rows.min() >= 0 and problem.space.are_apart(rows) else None


def central_rows(node: Node) -> np.ndarray:
    """Return the few rows nearest each cluster's mean.

    In many columns, one row in a thousand makes a far better medoid than the rest. A random order
    often stops before it gets there, but it is nearly always one of these.
    """
    points, weights, k = node.problem.space.points, node.problem.weights, len(node.medoids)
    rows = _nearest_to_means(points, weights, node.rows.nearest, k, _ROWS_PER_CLUSTER)
    return rows[rows >= 0]


@summing_kernel
def _nearest_to_means(
    points: np.ndarray, weights: np.ndarray, nearest: np.ndarray, k: int, count: int
) -> np.ndarray:
    """Return the `count` rows of each cluster nearest its mean, by rank; -1 if it has too few."""
    means, sizes = np.zeros((k, points.shape[1])), np.zeros(k)
    for row in range(len(points)):
        slot, weight = nearest[row], weights[row]
        sizes[slot] += weight
        for c in range(points.shape[1]):
            means[slot, c] += weight * points[row, c]
    for slot in range(k):
        for c in range(points.shape[1]):
            means[slot, c] /= sizes[slot]
    rows, squares = np.full((count, k), -1), np.full((count, k), np.inf)
    for row in range(len(points)):
        slot, rank = nearest[row], count
        square = squared_between(points, row, means, slot)
        while rank > 0 and square < squares[rank - 1, slot]:
            rank -= 1
            if rank + 1 < count:
                rows[rank + 1, slot] = rows[rank, slot]
                squares[rank + 1, slot] = squares[rank, slot]
            rows[rank, slot], squares[rank, slot] = row, square
    return rows
