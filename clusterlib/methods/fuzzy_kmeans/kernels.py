"""The sums behind an update. `pulls` has a row per cluster and a column per point.

An offset is pull × (point - centre). Sums of those stay accurate however far the data is from zero.
"""

import numpy as np

from clusterlib.core.jit import summing_kernel

TILE = 256  # points whose columns stay in the fastest cache
WIDE = 32  # from this many columns, a loop along one row is the quicker


@summing_kernel
def add_masses(
    squared: np.ndarray, pulls: np.ndarray, masses: np.ndarray, costs: np.ndarray
) -> None:
    """Add up each cluster's pulls, and its part of the cost."""
    for c in range(len(pulls)):
        mass = cost = 0.0
        for i in range(pulls.shape[1]):
            mass += pulls[c, i]
            cost += pulls[c, i] * squared[c, i]
        masses[c] += mass
        costs[c] += cost


@summing_kernel
def add_offsets_by_column(
    points: np.ndarray, centres: np.ndarray, pulls: np.ndarray, offsets: np.ndarray
) -> None:
    """Add up the offsets of narrow data, with loops that run down a column."""
    columns = np.empty((points.shape[1], TILE))
    for start in range(0, len(points), TILE):
        tile = points[start : start + TILE]
        for j in range(points.shape[1]):
            for t in range(len(tile)):
                columns[j, t] = tile[t, j]
        for c in range(len(centres)):
            pull = pulls[c, start:]
            for j in range(points.shape[1]):
                centre, offset = centres[c, j], 0.0
                for t in range(len(tile)):
                    offset += pull[t] * (columns[j, t] - centre)
                offsets[c, j] += offset


@summing_kernel
def add_offsets_by_row(
    points: np.ndarray, centres: np.ndarray, pulls: np.ndarray, offsets: np.ndarray
) -> None:
    """Add up the offsets of wide data. Four points share each visit to a cluster's totals."""
    whole = len(points) // 4 * 4
    for i in range(0, whole, 4):
        w, x, y, z = points[i], points[i + 1], points[i + 2], points[i + 3]
        for c in range(len(centres)):
            p, q, r, s = pulls[c, i], pulls[c, i + 1], pulls[c, i + 2], pulls[c, i + 3]
            for j in range(len(w)):
                at = centres[c, j]
                offsets[c, j] += (
                    p * (w[j] - at) + q * (x[j] - at) + r * (y[j] - at) + s * (z[j] - at)
                )
    for i in range(whole, len(points)):
        for c in range(len(centres)):
            for j in range(points.shape[1]):
                offsets[c, j] += pulls[c, i] * (points[i, j] - centres[c, j])
