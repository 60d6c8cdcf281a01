"""The sums behind an update. `pulls` has a row per cluster and a column per point."""

import numpy as np

from clusterlib.core import lanes
from clusterlib.core.jit import inner_kernel, summing_kernel
from clusterlib.core.lanes import LANES
from clusterlib.core.tiles import TILE_ROWS, fill_tile, tiles_for

NARROW = 8  # up to this many columns, each point has a lane; beyond, the lanes run along a point
_BLOCK = 4 * TILE_ROWS  # points that stay in the fastest cache


@summing_kernel
def add_pulls(
    points: np.ndarray,
    centres: np.ndarray,
    squared: np.ndarray,
    pulls: np.ndarray,
    offsets: np.ndarray,
    masses: np.ndarray,
    costs: np.ndarray,
) -> None:
    """Add up each cluster's pulls, its part of the cost, and its offsets.

    An offset is pull × (point - centre). Sums of those stay accurate however far the data is from
    zero.
    """
    for c in range(len(pulls)):
        mass = cost = 0.0
        for i in range(pulls.shape[1]):
            mass += pulls[c, i]
            cost += pulls[c, i] * squared[c, i]
        masses[c] += mass
        costs[c] += cost
    k, width = centres.shape
    in_tiles = len(points) // _BLOCK * _BLOCK if width <= NARROW else 0
    if in_tiles:
        tiles, rows = tiles_for(_BLOCK, width, np.float64), np.arange(TILE_ROWS).astype(np.uint32)
        _add_by_column(points[:in_tiles], centres, pulls, offsets, tiles, rows, np.zeros(width))
    sums = lanes.aligned(k + 3, lanes.padded(width), np.float64)  # with room for what is dropped
    sums.fill(0)
    _add_by_row(points, in_tiles, centres, pulls, sums)
    for c in range(k):
        for j in range(width):
            offsets[c, j] += sums[c, j]


@inner_kernel
def _add_by_column(
    points: np.ndarray,
    centres: np.ndarray,
    pulls: np.ndarray,
    offsets: np.ndarray,
    tiles: np.ndarray,
    rows: np.ndarray,
    zeros: np.ndarray,
) -> None:
    for start in range(0, len(points), _BLOCK):
        for t in range(len(tiles)):
            fill_tile(points[start + t * TILE_ROWS :], rows, zeros, 1.0, tiles[t])
        for c in range(len(centres)):
            for j in range(points.shape[1]):
                total, at = lanes.repeat(0.0), centres[c, j]
                for i in range(0, _BLOCK, LANES):
                    values = lanes.load(tiles, (i // TILE_ROWS, j, i % TILE_ROWS))
                    total = total + lanes.load(pulls, (c, start + i)) * (values - at)
                offsets[c, j] += lanes.total(total)


@inner_kernel
def _add_by_row(
    points: np.ndarray, first: int, centres: np.ndarray, pulls: np.ndarray, sums: np.ndarray
) -> None:
    """Four centres share each load. Lanes past a point's end read the next, and are dropped."""
    k, width = centres.shape
    ahead = min(-(-LANES // ((k + 3) // 4)), 8)  # the next points arrive a cache line at a time
    for start in range(first, len(points), TILE_ROWS):
        coming, stop = (start + TILE_ROWS) * width, min(start + TILE_ROWS, len(points))
        for a in range(0, k, 4):
            b, c, d = min(a + 1, k - 1), min(a + 2, k - 1), min(a + 3, k - 1)
            on_a, on_b, on_c, on_d = pulls[a], pulls[b], pulls[c], pulls[d]
            for j in range(0, width, LANES):
                at_a = lanes.load_within(centres, a * width + j)
                at_b = lanes.load_within(centres, b * width + j)
                at_c = lanes.load_within(centres, c * width + j)
                at_d = lanes.load_within(centres, d * width + j)
                of_a = of_b = of_c = of_d = lanes.repeat(0.0)
                for point in range(start, stop):
                    values, i = lanes.load_within(points, point * width + j), np.uint64(point)
                    of_a, of_b = of_a + on_a[i] * (values - at_a), of_b + on_b[i] * (values - at_b)
                    of_c, of_d = of_c + on_c[i] * (values - at_c), of_d + on_d[i] * (values - at_d)
                    lanes.prefetch(points, coming)
                    coming += ahead
                lanes.store(sums, (a, j), lanes.load(sums, (a, j)) + of_a)
                lanes.store(sums, (a + 1, j), lanes.load(sums, (a + 1, j)) + of_b)
                lanes.store(sums, (a + 2, j), lanes.load(sums, (a + 2, j)) + of_c)
                lanes.store(sums, (a + 3, j), lanes.load(sums, (a + 3, j)) + of_d)
