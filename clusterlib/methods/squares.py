"""Squared Euclidean distances from rows to centres, from differences in double precision."""

import numpy as np

from clusterlib.core import lanes
from clusterlib.core.jit import inlined, inner_kernel, summing_kernel
from clusterlib.core.lanes import LANES, Lanes
from clusterlib.core.threads import run_rows
from clusterlib.core.tiles import TILE_ROWS, fill_tile, tiles_for

_AHEAD = 16  # rows that are on their way from memory
_PLACES = np.arange(LANES, dtype=np.float64)


def squared_distances(
    points: np.ndarray, centres: np.ndarray, n_threads: int = 1, root: bool = False
) -> np.ndarray:
    """Return the squares, or each one's `root`, as ``(n_rows, n_centres)``, stored by column."""
    by_centre, (k, width) = np.empty((len(centres), len(points))), centres.shape
    run_rows(
        lambda piece: _fill_all(points[piece], centres, root, by_centre, piece.start),
        len(points),
        n_threads,
        k * (4 + width / 2) + 2 * width,
    )
    return by_centre.T


def squared_to_one(points: np.ndarray, centre: np.ndarray, n_threads: int = 1) -> np.ndarray:
    """Return each row's squared distance to one centre."""
    squared, rows = np.empty(len(points)), np.arange(len(points), dtype=np.uint32)
    run_rows(
        lambda piece: squares_of_rows(points, rows[piece], centre, squared[piece]),
        len(points),
        n_threads,
        10 + 2 * points.shape[1],
    )
    return squared


def squared_to_own(
    points: np.ndarray, centres: np.ndarray, labels: np.ndarray, n_threads: int = 1
) -> np.ndarray:
    """Return each row's squared distance to the centre that its label names."""
    squared = np.empty(len(points))
    run_rows(
        lambda piece: _fill_own(points[piece], centres, labels[piece], squared[piece]),
        len(points),
        n_threads,
        10 + 2 * points.shape[1],
    )
    return squared


@inner_kernel
def squared_between(points: np.ndarray, row: int, centres: np.ndarray, c: int) -> float:
    """From one row to one centre."""
    total = 0.0
    for j in range(points.shape[1]):
        total += (points[row, j] - centres[c, j]) ** 2
    return total


@inner_kernel
def squares_in_tile(tile: np.ndarray, centre: np.ndarray) -> tuple[Lanes, Lanes]:
    """From one centre to both halves of a tile."""
    left = right = lanes.repeat(0.0)
    for j in range(len(centre)):
        left = left + _square(lanes.load(tile, (j, 0)) - centre[j])
        right = right + _square(lanes.load(tile, (j, LANES)) - centre[j])
    return left, right


@inner_kernel
def squares_of_rows(
    points: np.ndarray, rows: np.ndarray, centre: np.ndarray, out: np.ndarray
) -> None:
    """From one centre to some `rows`, straight from the table, into the start of `out`."""
    zero, width = lanes.repeat(0.0), len(centre)
    if width >= LANES:  # the lanes run along a row
        last = width - LANES  # the last sixteen columns may overlap with those before
        is_new = lanes.load(_PLACES, 0) >= -width % LANES
        for i in range(len(rows)):
            row = rows[i]
            lanes.prefetch_row(points, rows[min(i + _AHEAD, len(rows) - 1)])
            squares = _square(lanes.load(points, (row, last)) - lanes.load(centre, last))
            squares = lanes.where(is_new, squares, 0)
            for j in range(0, last, LANES):
                squares = squares + _square(lanes.load(points, (row, j)) - lanes.load(centre, j))
            out[i] = lanes.total(squares)
        return
    for first in range(0, len(rows), LANES):  # each row has a lane
        squares, in_fours = zero, width // 4 * 4
        for j in range(0, in_fours, 4):
            w, x, y, z = lanes.gather_four(points, rows, first, j)
            squares = squares + _square(w - centre[j]) + _square(x - centre[j + 1])
            squares = squares + _square(y - centre[j + 2]) + _square(z - centre[j + 3])
        for j in range(in_fours, width):
            squares = squares + _square(lanes.gather(points, rows, first, j) - centre[j])
        lanes.store_within(out, first, squares)


@inlined
def _square(values: Lanes) -> Lanes:
    return values * values


@inner_kernel
def _fill_own(points: np.ndarray, centres: np.ndarray, labels: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(points)):
        out[row] = squared_between(points, row, centres, labels[row])


@summing_kernel
def _fill_all(
    points: np.ndarray, centres: np.ndarray, root: bool, out: np.ndarray, start: int
) -> None:
    rows, zeros = np.arange(TILE_ROWS).astype(np.uint32), np.zeros(points.shape[1])
    tile = tiles_for(1, points.shape[1], np.float64)[0]
    _measure_tiles(points, centres, root, out, start, rows, zeros, tile)


@inner_kernel
def _measure_tiles(
    points: np.ndarray,
    centres: np.ndarray,
    root: bool,
    out: np.ndarray,
    start: int,
    rows: np.ndarray,
    zeros: np.ndarray,
    tile: np.ndarray,
) -> None:
    k, width = centres.shape
    ahead = min(-(-TILE_ROWS // ((k + 1) // 2)), 8)  # the next tile arrives a cache line at a time

    def write(c: int, first: int, left: Lanes, right: Lanes) -> None:
        own = out[c, start : start + len(points)]
        lanes.store_within(own, first, lanes.sqrt(left) if root else left)
        lanes.store_within(own, first + LANES, lanes.sqrt(right) if root else right)

    for first in range(0, len(points), TILE_ROWS):
        fill_tile(points[first:], rows[: len(points) - first], zeros, 1.0, tile)
        coming = (first + TILE_ROWS) * width
        for c in range(0, k, 2):  # two centres share each load
            a, b = np.uint64(c), np.uint64(min(c + 1, k - 1))
            left_a = right_a = left_b = right_b = lanes.repeat(0.0)
            for j in range(width):
                left, right = lanes.load(tile, (j, 0)), lanes.load(tile, (j, LANES))
                left_a = left_a + _square(left - centres[a, j])
                right_a = right_a + _square(right - centres[a, j])
                left_b = left_b + _square(left - centres[b, j])
                right_b = right_b + _square(right - centres[b, j])
                lanes.prefetch(points, coming)
                coming += ahead
            write(c, first, left_a, right_a)
            write(min(c + 1, k - 1), first, left_b, right_b)
