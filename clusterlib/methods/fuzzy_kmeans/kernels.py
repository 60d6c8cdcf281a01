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
    width = points.shape[1]
    in_tiles = len(points) // _BLOCK * _BLOCK if width <= NARROW else 0
    tiles, rows = (
        tiles_for(_BLOCK, min(width, NARROW), np.float64),
        np.arange(TILE_ROWS).astype(np.uint32),
    )
    _add_by_column(points[:in_tiles], centres, pulls, offsets, tiles, rows, np.zeros(width))
    _add_by_row(points, in_tiles, centres, pulls, offsets)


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
    points: np.ndarray, first: int, centres: np.ndarray, pulls: np.ndarray, offsets: np.ndarray
) -> None:
    """Four centres share each load. Lanes past the end of a point read the next, and are dropped."""
    (k, width), zero = centres.shape, lanes.repeat(0.0)
    ahead = min(-(-LANES // ((k + 3) // 4)), 8)  # the next points arrive a cache line at a time
    for start in range(first, len(points), TILE_ROWS):
        coming = (start + TILE_ROWS) * width
        for a in range(0, k, 4):
            b, c, d = (
                np.uint64(min(a + 1, k - 1)),
                np.uint64(min(a + 2, k - 1)),
                np.uint64(min(a + 3, k - 1)),
            )
            for j in range(0, width, LANES):
                at_a, at_b = (
                    lanes.load_within(centres, a * width + j),
                    lanes.load_within(centres, np.int64(b) * width + j),
                )
                at_c, at_d = (
                    lanes.load_within(centres, np.int64(c) * width + j),
                    lanes.load_within(centres, np.int64(d) * width + j),
                )
                of_a = of_b = of_c = of_d = zero
                for i in range(start, min(start + TILE_ROWS, len(points))):
                    values, point = lanes.load_within(points, i * width + j), np.uint64(i)
                    of_a = of_a + pulls[np.uint64(a), point] * (values - at_a)
                    of_b = of_b + pulls[b, point] * (values - at_b)
                    of_c = of_c + pulls[c, point] * (values - at_c)
                    of_d = of_d + pulls[d, point] * (values - at_d)
                    lanes.prefetch(points, coming)
                    coming += ahead
                _add_within(offsets[a], j, of_a)
                if a + 1 < k:
                    _add_within(offsets[b], j, of_b)
                if a + 2 < k:
                    _add_within(offsets[c], j, of_c)
                if a + 3 < k:
                    _add_within(offsets[d], j, of_d)


@inner_kernel
def _add_within(array: np.ndarray, first: int, values: lanes.Lanes) -> None:
    lanes.store_within(array, first, lanes.load_within(array, first) + values)
