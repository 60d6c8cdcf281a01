"""Euclidean distances from rows to centres: all of them, or only the nearest, fast and exact."""

from typing import NamedTuple

import numpy as np

from clusterlib.core.jit import summing_kernel
from clusterlib.core.threads import run_rows

TILE = 256  # rows handled together, so that their numbers stay in the processor's cache
WIDE = 16  # from this many columns, a loop along one row is long enough for vector instructions


class Ranking(NamedTuple):
    """Each row's nearest centre, and tight bounds on two distances."""

    labels: np.ndarray  # exact; the lowest number wins a tie
    upper: np.ndarray  # the nearest centre is at most this far away
    lower: np.ndarray  # every other centre is at least this far away

    @classmethod
    def empty(cls, n_rows: int) -> "Ranking":
        """Make room for `n_rows` rows."""
        return cls(np.empty(n_rows, np.int32), np.empty(n_rows), np.empty(n_rows))


def rank(points: np.ndarray, centres: np.ndarray, n_threads: int = 1) -> Ranking:
    """Find the nearest centre of every row."""
    ranking, origin = Ranking.empty(len(points)), middle_of(centres)

    def rank_piece(piece: slice) -> None:
        rows = np.arange(piece.start, piece.stop, dtype=np.uint32)
        rank_rows(points, rows, centres, origin, *(part[piece] for part in ranking))

    run_rows(rank_piece, len(points), n_threads, ranking_work(centres))
    return ranking


def ranking_work(centres: np.ndarray) -> float:
    """Roughly the operations that it takes to rank one row."""
    return 30 + len(centres) + centres.shape[1] * (2 + len(centres) / 8)


def middle_of(points: np.ndarray) -> np.ndarray:
    """Return a place among the rows that outliers cannot drag away: a sample's median."""
    sample = points[:: len(points) // 32 + 1]
    return np.sort(sample, axis=0)[len(sample) // 2]


def squared_distances(points: np.ndarray, centres: np.ndarray, n_threads: int = 1) -> np.ndarray:
    """Return the squared distances as ``(n_rows, n_centres)``, each column contiguous."""
    by_centre = np.empty((len(centres), len(points)))
    fill = _fill_by_row if points.shape[1] >= WIDE else _fill_by_column
    run_rows(
        lambda piece: fill(points[piece], centres, by_centre, piece.start),
        len(points),
        n_threads,
        centres.size + len(centres),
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


@summing_kernel
def rank_rows(
    points: np.ndarray,
    rows: np.ndarray,
    centres: np.ndarray,
    origin: np.ndarray,
    labels: np.ndarray,
    upper: np.ndarray,
    lower: np.ndarray,
) -> None:
    """Write the `Ranking` of ``points[rows]`` to the start of `labels`, `upper` and `lower`.

    Since |x - c|² = |x|² + |c|² - 2 x·c, one matrix product scores a tile of rows against all
    centres. It runs in single precision, on coordinates centred at `origin` and scaled to about 1.
    A row whose two best scores are within the rounding error is decided again in double precision.
    """
    n_centres, n_columns = centres.shape
    unit, factors, centre_norms = _single_precision(centres, origin)
    rounding = (n_columns + 8) * 2.0**-23

    # A product this small also stays on the calling thread, and does not wake BLAS's own.
    size = max(16, min(TILE, 2**18 // centres.size // 16 * 16))
    tile, norms = np.zeros(size * n_columns, np.float32), np.zeros(size, np.float32)
    products = np.empty((n_centres, size), np.float32)
    best, second = np.empty(size, np.float32), np.empty(size, np.float32)
    winner = np.empty(size, np.int32)
    for start in range(0, len(rows), size):
        tile_rows = rows[start : start + size]
        _multiply(points, tile_rows, origin, 1 / unit, factors, tile, norms, products)
        _two_best(products, centre_norms, best, second, winner)
        tile_labels, tile_upper, tile_lower = labels[start:], upper[start:], lower[start:]
        n_close = 0
        for t in range(len(tile_rows)):
            tile_labels[t] = winner[t]
            tile_upper[t] = unit * _distance_bound(best[t], norms[t], rounding)
            tile_lower[t] = unit * _distance_bound(second[t], norms[t], -rounding)
            n_close += not tile_upper[t] < tile_lower[t]  # also true of NaN, after an overflow
        for t in range(len(tile_rows) if n_close else 0):
            if tile_upper[t] < tile_lower[t]:
                continue
            limit, first, runner_up = tile_upper[t], np.inf, np.inf
            for c in range(n_centres):
                score = centre_norms[c] - np.float32(2) * products[c, t]
                distance = unit * _distance_bound(score, norms[t], -rounding)
                squared = (
                    distance**2
                    if limit < distance < np.inf
                    else _squared(points, tile_rows[t], centres, c)
                )
                runner_up = min(runner_up, max(squared, first))
                if squared < first:
                    tile_labels[t], first = c, squared
            tile_upper[t] = np.sqrt(first) * (1 + 1e-14)
            tile_lower[t] = np.sqrt(runner_up) * (1 - 1e-14)


@summing_kernel
def _distance_bound(score: float, norm: float, rounding: float) -> float:
    """Turn a score into a distance, rounded up or down by the sign of `rounding`.

    The error is within rounding × (|x|² + |c|²), and |c|² is at most 2 |x|² + 2 |x - c|².
    """
    error = np.float32(3 * rounding) * norm + np.float32(1e-24 * rounding)
    return np.sqrt((score + norm + error) * np.float32(1 + 4 * rounding))


@summing_kernel
def _single_precision(
    centres: np.ndarray, origin: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """Return the unit of length, and in that unit the centres and their squared norms."""
    n_centres, n_columns = centres.shape
    unit = 1e-150
    for c in range(n_centres):
        for j in range(n_columns):
            unit = max(unit, abs(centres[c, j] - origin[j]))
    is_wide = n_columns >= WIDE
    factors = np.empty((n_columns, n_centres) if is_wide else (n_centres, n_columns), np.float32)
    norms = np.zeros(n_centres, np.float32)
    for c in range(n_centres):
        for j in range(n_columns):
            value = np.float32((centres[c, j] - origin[j]) * (1 / unit))
            factors[(j, c) if is_wide else (c, j)] = value
            norms[c] += value * value
    return unit, factors, norms


@summing_kernel
def _multiply(
    points: np.ndarray,
    rows: np.ndarray,
    origin: np.ndarray,
    scale: float,
    factors: np.ndarray,
    tile: np.ndarray,
    norms: np.ndarray,
    products: np.ndarray,
) -> None:
    """Fill `norms` with |x|² and `products` with x·c, transposing whichever side is smaller."""
    n_centres, size = products.shape
    n_columns = points.shape[1]
    if n_columns < WIDE:
        by_column = tile.reshape(n_columns, size)
        norms.fill(0)
        for j in range(n_columns):
            shift = origin[j]
            for t in range(len(rows)):
                by_column[j, t] = (points[rows[t], j] - shift) * scale
            for t in range(size):
                norms[t] += by_column[j, t] ** 2
        np.dot(factors, by_column, products)
    else:
        by_row = tile.reshape(size, n_columns)
        for t in range(len(rows)):
            row, norm = rows[t], np.float32(0)
            for j in range(n_columns):
                value = np.float32((points[row, j] - origin[j]) * scale)
                by_row[t, j] = value
                norm += value * value
            norms[t] = norm
        flipped = np.empty((size, n_centres), np.float32)
        np.dot(by_row, factors, flipped)
        for c in range(n_centres):
            for t in range(size):
                products[c, t] = flipped[t, c]


@summing_kernel
def _two_best(
    products: np.ndarray,
    centre_norms: np.ndarray,
    best: np.ndarray,
    second: np.ndarray,
    winner: np.ndarray,
) -> None:
    for t in range(len(best)):
        best[t], second[t], winner[t] = np.inf, np.inf, 0
    for c in range(len(centre_norms)):
        norm = centre_norms[c]
        for t in range(len(best)):
            score, leader = norm - np.float32(2) * products[c, t], best[t]
            second[t] = min(second[t], max(score, leader))
            winner[t] = max(winner[t], np.int32(c) if score < leader else np.int32(0))
            best[t] = min(score, leader)


@summing_kernel
def _squared(points: np.ndarray, row: int, centres: np.ndarray, c: int) -> float:
    total = 0.0
    for j in range(points.shape[1]):
        total += (points[row, j] - centres[c, j]) ** 2
    return total


@summing_kernel
def _fill_own(points: np.ndarray, centres: np.ndarray, labels: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(points)):
        out[row] = _squared(points, row, centres, labels[row])


@summing_kernel
def _fill_by_row(points: np.ndarray, centres: np.ndarray, out: np.ndarray, first: int) -> None:
    last = len(points) - 1
    for a in range(0, len(points), 4):  # four rows share each load of a centre
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        for centre in range(len(centres)):
            to_a = to_b = to_c = to_d = 0.0
            for j in range(points.shape[1]):
                value = centres[centre, j]
                to_a += (points[a, j] - value) ** 2
                to_b += (points[b, j] - value) ** 2
                to_c += (points[c, j] - value) ** 2
                to_d += (points[d, j] - value) ** 2
            out[centre, first + a], out[centre, first + b] = to_a, to_b
            out[centre, first + c], out[centre, first + d] = to_c, to_d


@summing_kernel
def _fill_by_column(points: np.ndarray, centres: np.ndarray, out: np.ndarray, first: int) -> None:
    columns = np.empty((points.shape[1], TILE))
    for start in range(0, len(points), TILE):
        tile = points[start : start + TILE]
        for j in range(points.shape[1]):
            for t in range(len(tile)):
                columns[j, t] = tile[t, j]
        for c in range(len(centres)):
            squared = out[c, first + start :]
            for t in range(len(tile)):
                squared[t] = 0.0
            for j in range(points.shape[1]):
                value = centres[c, j]
                for t in range(len(tile)):
                    squared[t] += (columns[j, t] - value) ** 2
