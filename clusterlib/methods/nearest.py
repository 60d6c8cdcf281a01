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
    unit = 1e-150
    for c in range(n_centres):
        for j in range(n_columns):
            unit = max(unit, abs(centres[c, j] - origin[j]))
    factors = np.empty((n_centres, n_columns), np.float32)
    centre_norms = np.empty(n_centres, np.float32)
    _load_rows(centres, np.arange(n_centres).astype(np.uint32), origin, unit, factors, centre_norms)
    rounding = (n_columns + 8) * 2.0**-23

    # A product this small also stays on the calling thread, and does not wake BLAS's own.
    size = max(16, min(TILE, 2**18 // centres.size // 16 * 16))
    tile = np.zeros((size, n_columns), np.float32)
    products = np.empty((n_centres, size), np.float32)
    norms, best, second = (
        np.zeros(size, np.float32),
        np.empty(size, np.float32),
        np.empty(size, np.float32),
    )
    winner = np.empty(size, np.int32)
    for start in range(0, len(rows), size):
        count = min(size, len(rows) - start)
        _load_rows(points, rows[start : start + count], origin, unit, tile, norms)
        np.dot(factors, tile.T, products)
        _two_best(products, centre_norms, best, second, winner)
        tile_labels, tile_upper, tile_lower = labels[start:], upper[start:], lower[start:]
        for t in range(count):
            norm = np.float64(norms[t])
            error = 3 * rounding * norm + 1e-30
            tile_labels[t] = winner[t]
            tile_upper[t] = unit * np.sqrt((best[t] + norm + error) * (1 + 4 * rounding))
            tile_lower[t] = unit * np.sqrt((second[t] + norm - error) * (1 - 4 * rounding))
        for t in range(count):
            if not tile_upper[t] < tile_lower[t]:  # also true of NaN, after an overflow
                tile_labels[t], tile_upper[t], tile_lower[t] = _rank_exactly(
                    points, rows[start + t], centres
                )


@summing_kernel
def _load_rows(
    points: np.ndarray,
    rows: np.ndarray,
    origin: np.ndarray,
    unit: float,
    tile: np.ndarray,
    norms: np.ndarray,
) -> None:
    scale = 1 / unit
    if points.shape[1] < 8:
        for t in range(len(rows)):
            norms[t] = 0
        for j in range(points.shape[1]):
            shift = origin[j]
            for t in range(len(rows)):
                value = np.float32((points[rows[t], j] - shift) * scale)
                tile[t, j] = value
                norms[t] += value * value
        return
    for t in range(len(rows)):
        row, norm = rows[t], np.float32(0)
        for j in range(points.shape[1]):
            value = np.float32((points[row, j] - origin[j]) * scale)
            tile[t, j] = value
            norm += value * value
        norms[t] = norm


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
def _rank_exactly(points: np.ndarray, row: int, centres: np.ndarray) -> tuple[int, float, float]:
    label, best, second = 0, np.inf, np.inf
    for c in range(len(centres)):
        squared = _squared(points, row, centres, c)
        second = min(second, max(squared, best))
        if squared < best:
            label, best = c, squared
    return label, np.sqrt(best) * (1 + 1e-14), np.sqrt(second) * (1 - 1e-14)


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
