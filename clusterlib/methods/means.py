"""Running totals for each cluster, from which its mean and its cost follow.

Totals are taken about the cluster's own centre, so they stay accurate however far the data lies
from zero. When few rows change cluster, only those rows need to be read.
"""

import numpy as np

from clusterlib.core import lanes
from clusterlib.core.jit import inlined, kernel, summing_kernel
from clusterlib.core.threads import run_rows

# The columns of a table of totals. From OFFSET on they hold the sum of weight × (row - centre).
COUNT, WEIGHT, COST, OFFSET = range(4)
_AHEAD = 12  # rows that are on their way from memory


def totals_of(
    points: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    centres: np.ndarray,
    n_threads: int = 1,
) -> np.ndarray:
    """Add up every row; the result has a row per cluster."""

    def add_piece(piece: slice) -> np.ndarray:
        totals = np.zeros((len(centres), OFFSET + points.shape[1]))
        _add_rows(totals, points[piece], weights[piece], labels[piece], centres)
        return totals

    first, *others = run_rows(add_piece, len(points), n_threads, 20 + 3 * points.shape[1])
    return sum(others, first)


def cluster_means(
    points: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    centres: np.ndarray,
    n_threads: int = 1,
) -> np.ndarray:
    """Return each cluster's weighted mean. A centre with no rows stays where it is."""
    return recentre(totals_of(points, weights, labels, centres, n_threads), centres)[0]


@kernel
def recentre(totals: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the means and how far each centre moved; `totals` is then about the means."""
    means, moved = centres.copy(), np.zeros(len(centres))
    for c in range(len(centres)):
        weight = totals[c, WEIGHT]
        if weight <= 0:
            continue
        for j in range(centres.shape[1]):
            offset = totals[c, OFFSET + j]
            means[c, j] += offset / weight
            step = means[c, j] - centres[c, j]
            totals[c, COST] += step * (weight * step - 2 * offset)
            totals[c, OFFSET + j] -= weight * step
            moved[c] += step * step
        moved[c] = np.sqrt(moved[c])
    return means, moved


@summing_kernel
def book_moves(
    points: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    centres: np.ndarray,
    rows: np.ndarray,
    old: np.ndarray,
) -> tuple[float, np.ndarray]:
    """Take each of `rows` from its `old` cluster to its label.

    Returns the weighted sum of the rows' distances to the centres that they left, and the change
    in the totals.
    """
    distance_left, change = 0.0, np.zeros((len(centres), OFFSET + points.shape[1]))
    for move in range(len(rows)):
        row, coming = rows[move], rows[min(move + _AHEAD, len(rows) - 1)]
        lanes.prefetch_row(points, coming)
        lanes.prefetch(weights, coming)
        squared = _add_row(change, points, row, -weights[row], centres, old[move])
        _add_row(change, points, row, weights[row], centres, labels[row])
        distance_left += weights[row] * np.sqrt(squared)
    return distance_left, change


@kernel
def add_change(totals: np.ndarray, change: np.ndarray) -> None:
    """Add `change` to `totals`, and leave no crumbs of rounding in a cluster that empties."""
    for c in range(len(totals)):
        is_empty = totals[c, COUNT] + change[c, COUNT] == 0
        for j in range(totals.shape[1]):
            totals[c, j] = 0.0 if is_empty else totals[c, j] + change[c, j]


@summing_kernel
def _add_rows(
    totals: np.ndarray,
    points: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    centres: np.ndarray,
) -> None:
    for row in range(len(points)):
        _add_row(totals, points, np.uint32(row), weights[row], centres, labels[row])


@inlined
def _add_row(
    totals: np.ndarray,
    points: np.ndarray,
    row: int,
    weight: float,
    centres: np.ndarray,
    cluster: int,
) -> float:
    """Add a row to a cluster, or with a negative weight take it out."""
    c, squared = np.uint32(cluster), 0.0
    for j in range(points.shape[1]):
        offset = points[row, j] - centres[c, j]
        totals[c, np.uint64(OFFSET + j)] += weight * offset
        squared += offset * offset
    totals[c, COUNT] += np.copysign(1.0, weight)
    totals[c, WEIGHT] += weight
    totals[c, COST] += weight * squared
    return squared
