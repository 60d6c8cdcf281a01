"""Squared Euclidean distances from rows to centres, from differences in double precision."""

import numpy as np

from clusterlib.core import lanes
from clusterlib.core.jit import inlined, inner_kernel, summing_kernel
from clusterlib.core.lanes import LANES, Lanes
from clusterlib.core.threads import run_rows
from clusterlib.core.tiles import TILE_ROWS, fill_tile, tiles_for


def squared_distances(
    points: np.ndarray, centres: np.ndarray, n_threads: int = 1, root: bool = False
) -> np.ndarray:
    """Return the squares, or each one's `root`, as ``(n_rows, n_centres)``, stored by column."""
    by_centre = np.empty((len(centres), len(points)))
    run_rows(
        lambda piece: _fill_all(points[piece], centres, root, by_centre, piece.start),
        len(points),
        n_threads,
        centres.size / 2 + 4 * len(centres) + 2 * centres.shape[1],
    )
    return by_centre.T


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


@summing_kernel
def _fill_own(points: np.ndarray, centres: np.ndarray, labels: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(points)):
        out[row] = squared_between(points, row, centres, labels[row])


@inner_kernel
def measure_tile(tile: np.ndarray, centres: np.ndarray, out: np.ndarray) -> None:
    """Set ``out[c, t]`` to the square from centre `c` to the row in slot `t` of a tile."""
    zero, last = lanes.repeat(0.0), len(centres) - 1
    for c in range(0, len(centres), 2):  # two centres share each load of the rows
        one, other = np.uint64(c), np.uint64(min(c + 1, last))
        left_one = right_one = left_other = right_other = zero
        for j in range(centres.shape[1]):
            left, right = lanes.load(tile, (j, 0)), lanes.load(tile, (j, LANES))
            left_one = left_one + _square(left - centres[one, j])
            right_one = right_one + _square(right - centres[one, j])
            left_other = left_other + _square(left - centres[other, j])
            right_other = right_other + _square(right - centres[other, j])
        lanes.store(out, (one, 0), left_one)
        lanes.store(out, (one, LANES), right_one)
        lanes.store(out, (other, 0), left_other)
        lanes.store(out, (other, LANES), right_other)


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
        whole = width // LANES * LANES
        for i in range(len(rows)):
            row, squares, rest = rows[i], zero, 0.0
            for j in range(0, whole, LANES):
                squares = squares + _square(lanes.load(points, (row, j)) - lanes.load(centre, j))
            for j in range(np.uint64(whole), np.uint64(width)):
                rest += (points[row, j] - centre[j]) ** 2
            out[i] = lanes.total(squares) + rest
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


@summing_kernel
def _fill_all(
    points: np.ndarray, centres: np.ndarray, root: bool, out: np.ndarray, start: int
) -> None:
    rows, origin = np.arange(len(points)).astype(np.uint32), np.zeros(points.shape[1])
    tile = tiles_for(1, points.shape[1], np.float64)[0]
    squares = lanes.aligned(len(centres), TILE_ROWS, np.float64)
    for first in range(0, len(points), TILE_ROWS):
        fill_tile(points, rows, first, origin, 1.0, tile)
        measure_tile(tile, centres, squares)
        for c in range(len(centres)):
            for t in range(0, TILE_ROWS, LANES):
                values = lanes.load(squares, (c, t))
                lanes.store_within(
                    out[c], start + first + t, lanes.sqrt(values) if root else values
                )
