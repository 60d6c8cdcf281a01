"""The nearest centre of each row by Euclidean distance: found fast, and yet exactly."""

from functools import partial
from typing import NamedTuple

import numpy as np

from clusterlib.core import lanes
from clusterlib.core.jit import inlined, inner_kernel, summing_kernel
from clusterlib.core.lanes import LANES, Lanes
from clusterlib.core.threads import run_rows
from clusterlib.core.tiles import TILE_ROWS, fill_tile, tiles_for
from clusterlib.methods.squares import squared_between

Four = tuple[Lanes, Lanes, Lanes, Lanes]
Podium = tuple[Lanes, Lanes, Lanes]  # the best score so far, the second best, and whose the best is


class Ranking(NamedTuple):
    """Each row's nearest centre, and tight bounds on two distances."""

    labels: np.ndarray  # exact; the lowest number wins a tie
    upper: np.ndarray  # the nearest centre is at most this far away
    lower: np.ndarray  # every other centre is at least this far away

    @classmethod
    def empty(cls, n_rows: int, bounds: bool = True) -> "Ranking":
        """Make room for `n_rows` rows. Without room for their `bounds`, none are worked out."""
        return cls(np.empty(n_rows, np.int32), np.empty(n_rows * bounds), np.empty(n_rows * bounds))


class Ranker:
    """Ranks the rows of one table, for `centres` and for wherever they move.

    It scores a copy in single precision, centred and scaled to about 1. With `keep`, the copy is
    made once, on the first call of `rank_piece` for each piece, and takes half the table's memory.
    """

    def __init__(self, points: np.ndarray, centres: np.ndarray, keep: bool = False) -> None:
        self._points, self._numbers = points, np.arange(len(points), dtype=np.uint32)
        self._origin, self._unit, self._tiles = _set_up(centres, len(points) if keep else 0)
        self._is_filled: set[int] = set()
        k, n_columns = centres.shape
        # Roughly the operations for each row: from the kept copy, and from the table.
        self.scoring_work = 6 + (k + 2) * (n_columns + 3) / 6
        self.work = self.scoring_work + 10 + 2.5 * n_columns

    def rank_all(self, centres: np.ndarray, n_threads: int, bounds: bool) -> Ranking:
        """Rank every row."""
        ranking = Ranking.empty(len(self._points), bounds)
        task = partial(self.rank_piece, centres, ranking)
        run_rows(task, len(self._points), n_threads, self.work)
        return ranking

    def rank_piece(self, centres: np.ndarray, ranking: Ranking, piece: slice) -> None:
        """Rank a slice that `run_rows` cuts for this `work`, into its part of `ranking`."""
        _rank(
            *(self._points, self._numbers[piece], centres, self._origin, self._unit),
            *(self._tiles[piece.start // TILE_ROWS :], piece.start in self._is_filled),
            *(ranking.labels[piece], ranking.upper[piece], ranking.lower[piece]),
        )
        if len(self._tiles):
            self._is_filled.add(piece.start)

    def rank_some(self, centres: np.ndarray, rows: np.ndarray) -> Ranking:
        """Rank scattered rows."""
        ranking, no_tiles = Ranking.empty(len(rows)), self._tiles[:0]
        _rank(self._points, rows, centres, self._origin, self._unit, no_tiles, False, *ranking)
        return ranking


def rank(points: np.ndarray, centres: np.ndarray, n_threads: int = 1) -> Ranking:
    """Find the nearest centre of every row, with bounds."""
    return Ranker(points, centres).rank_all(centres, n_threads, bounds=True)


def nearest_centres(points: np.ndarray, centres: np.ndarray, n_threads: int = 1) -> np.ndarray:
    """Return the number of every row's nearest centre."""
    return Ranker(points, centres).rank_all(centres, n_threads, bounds=False).labels


@summing_kernel
def middle_of(points: np.ndarray) -> np.ndarray:
    """Return a place among the rows that outliers cannot drag away: a sample's median."""
    step = len(points) // 16 + 1
    middle, in_order = np.empty(points.shape[1]), np.empty(16)
    for j in range(len(middle)):
        size = 0
        for row in range(0, len(points), step):  # an insertion sort, which is quick to compile
            place, size = size, size + 1
            while place and in_order[place - 1] > points[row, j]:
                in_order[place], place = in_order[place - 1], place - 1
            in_order[place] = points[row, j]
        middle[j] = in_order[size // 2]
    return middle


@summing_kernel
def _set_up(centres: np.ndarray, n_rows: int) -> tuple[np.ndarray, float, np.ndarray]:
    """Return the origin and the unit of length for single precision, and room for `n_rows`."""
    origin, unit = middle_of(centres), 1e-150
    for c in range(len(centres)):
        for j in range(len(origin)):
            unit = max(unit, abs(centres[c, j] - origin[j]))
    return origin, unit, tiles_for(n_rows, len(origin), np.float32)


@summing_kernel
def _rank(
    points: np.ndarray,
    rows: np.ndarray,
    centres: np.ndarray,
    origin: np.ndarray,
    unit: float,
    kept: np.ndarray,
    is_filled: bool,
    labels: np.ndarray,
    upper: np.ndarray,
    lower: np.ndarray,
) -> None:
    """Write the `Ranking` of ``points[rows]`` to `labels`, `upper` and `lower`.

    Since |x - c|² = |x|² + |c|² - 2 x·c, a matrix product scores a tile of rows against all
    centres. A row whose two best scores are within the rounding error is decided again in double
    precision.
    """
    n_columns = points.shape[1]
    factors, norms, rounding = _single_precision(centres, origin, unit)
    tiles = kept if len(kept) else tiles_for(1, n_columns, np.float32)
    zero, infinity = lanes.repeat(np.float32(0)), lanes.repeat(np.float32(np.inf))

    def announce(podium: Podium, tile: int, slot: int, first: int) -> int:
        """Store sixteen rows' results, and tell which are clear. NaN, after overflow, is not."""
        norm = zero
        for j in range(n_columns):
            values = lanes.load(tiles, (tile, j, slot))
            norm = norm + values * values
        near, far = _bound(podium[0], norm, rounding), _bound(podium[1], norm, -rounding)
        lanes.store_within(labels, first, podium[2])
        if len(upper):
            lanes.store_within(upper, first, lanes.double(lanes.sqrt(near)) * unit)
            lanes.store_within(lower, first, lanes.double(lanes.sqrt(far)) * unit)
        return lanes.bits(near < far)

    for first in range(0, len(rows), TILE_ROWS):
        tile = min(first // TILE_ROWS, len(tiles) - 1)
        if not is_filled:
            fill_tile(points, rows[first:], origin, 1 / unit, tiles[tile])
        left = right = infinity, infinity, lanes.repeat(np.int32(0))
        for b in range(len(norms)):  # two vectors of rows by four centres keep the processor full
            p, q, r, s = norms[b, 0], norms[b, 1], norms[b, 2], norms[b, 3]
            of_left = of_right = zero + p, zero + q, zero + r, zero + s
            for j in range(n_columns):
                four = factors[b, j, 0], factors[b, j, 1], factors[b, j, 2], factors[b, j, 3]
                of_left = _add_products(of_left, lanes.load(tiles, (tile, j, 0)), four)
                of_right = _add_products(of_right, lanes.load(tiles, (tile, j, LANES)), four)
            left, right = _enter_four(left, of_left, 4 * b), _enter_four(right, of_right, 4 * b)
        clear = announce(left, tile, 0, first)
        clear |= announce(right, tile, LANES, first + LANES) << LANES
        if clear == 2**TILE_ROWS - 1:
            continue
        for i in range(first, min(first + TILE_ROWS, len(rows))):
            if not (clear >> (i - first)) & 1:
                labels[i], near, far = _rank_exactly(points, rows[i], centres)
                if len(upper):
                    upper[i], lower[i] = near, far


@inlined
def _add_products(scores: Four, values: Lanes, factors: tuple[float, ...]) -> Four:
    (a, b, c, d), (p, q, r, s) = scores, factors
    return a + p * values, b + q * values, c + r * values, d + s * values


@inlined
def _enter(podium: Podium, score: Lanes, centre: int) -> Podium:
    best, second, winner = podium
    second = lanes.minimum(lanes.maximum(best, score), second)
    return lanes.minimum(score, best), second, lanes.where(score < best, centre, winner)


@inlined
def _enter_four(podium: Podium, scores: Four, first: int) -> Podium:
    podium = _enter(_enter(podium, scores[0], first), scores[1], first + 1)
    return _enter(_enter(podium, scores[2], first + 2), scores[3], first + 3)


@inlined
def _bound(score: Lanes, norm: Lanes, rounding: float) -> Lanes:
    """Turn a score into a squared distance, rounded up or down by the sign of `rounding`.

    The error is within rounding × (|x|² + |c|²), and |c|² is at most 2 |x|² + 2 |x - c|².
    """
    error = 3 * rounding * norm + 1e-24 * rounding
    return (score + norm + error) * (1 + 4 * rounding)


@summing_kernel
def _single_precision(
    centres: np.ndarray, origin: np.ndarray, unit: float
) -> tuple[np.ndarray, np.ndarray, float]:
    """Return -2c and |c|² for the centres in fours, and the rounding error of a score."""
    n_centres, n_columns = centres.shape
    factors = np.zeros(((n_centres + 3) // 4, n_columns, 4), np.float32)
    norms = np.empty((len(factors), 4), np.float32)
    rounding = (n_columns + 8) * 2.0**-23
    for c in range(4 * len(factors)):
        norm = 0.0 if c < n_centres else np.inf
        for j in range(n_columns if c < n_centres else 0):
            value = (centres[c, j] - origin[j]) * (1 / unit)
            factors[c // 4, j, c % 4] = -2 * value
            norm += value * value
        norms[c // 4, c % 4] = norm
        if c < n_centres and norm > 1e30:  # moved so far that scores may overflow: trust none
            rounding = np.nan
    return factors, norms, rounding


@inner_kernel
def _rank_exactly(points: np.ndarray, row: int, centres: np.ndarray) -> tuple[int, float, float]:
    label, best, second = 0, np.inf, np.inf
    for c in range(len(centres)):
        squared = squared_between(points, row, centres, c)
        second = min(second, max(squared, best))
        if squared < best:
            label, best = c, squared
    return label, np.sqrt(best) * (1 + 1e-14), np.sqrt(second) * (1 - 1e-14)
