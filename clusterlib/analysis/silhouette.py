"""Silhouette widths, without an n × n matrix.

The rows are sorted by cluster and taken a square tile of distances at a time. Each row then meets
the clusters one after another, so three numbers per row are all that must be kept: the running
sum, the mean distance within its own cluster, and the least mean distance to another. Distances
are symmetric, so a tile serves its columns as well as its rows, and half the tiles are never made.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from clusterlib.analysis.process_wide import one_blas_thread
from clusterlib.core import lanes
from clusterlib.core.checks import check_count
from clusterlib.core.distances import Metric, Space, input_kind
from clusterlib.core.jit import inner_kernel, kernel, summing_kernel
from clusterlib.core.lanes import LANES
from clusterlib.core.progress import Progress
from clusterlib.core.schema import LARGEST_VALUE
from clusterlib.core.table import Table
from clusterlib.core.threads import run_blocks, thread_count
from clusterlib.methods.squares import squared_between

MAX_ROWS = 1_000_000
_TILE = 256
_WIDE = 8  # from this many columns, a matrix product beats taking differences
_CANCELS = 1e-5  # a product loses too many digits of a square this small beside its rows' lengths


def silhouette(
    X: Any, labels: Any, metric: str = "euclidean", *, n_threads: int | None = None
) -> np.ndarray:
    """Return how well each row sits in its cluster, from -1 to 1.

    A row's width is ``(b - a) / max(a, b)``, where a is its mean distance to the other rows of its
    own cluster, and b is its mean distance to the rows of the nearest other cluster. A row that is
    alone in its cluster has width 0.

    Parameters
    ----------
    X : array-like or DataFrame of shape (n_rows, n_columns)
        The table, of at most 1,000,000 rows. Memory grows with the rows, time with their square.
    labels : array-like of shape (n_rows,)
        Each row's cluster, as numbers or words.
    metric : str, default="euclidean"
        Any metric of `CLARANS`. Use the one that the clusters were made with.
    n_threads : int, optional
        By default all cores. It does not affect the result.

    Returns
    -------
    ndarray of shape (n_rows,)
        The widths. Their mean is the silhouette of the clustering.

    References
    ----------
    Rousseeuw, "Silhouettes: a graphical aid to the interpretation and validation of cluster
    analysis", Journal of Computational and Applied Mathematics 20, 1987.
    """
    if n_threads is not None:
        check_count("n_threads", n_threads)
    if metric == "precomputed" and _is_plain_square(X):
        space = Space(Metric(metric), X)  # reading it is the whole job, so it is checked on the way
    else:
        space = Space.of(Table.check(X, input_kind(metric)), metric)
    if len(space) > MAX_ROWS:
        raise ValueError(
            f"The silhouette compares every pair of rows, and takes at most {MAX_ROWS:,} of them; "
            f"X has {len(space):,}. A random sample of 20,000 rows gives nearly the same mean."
        )
    codes, names = cluster_codes(labels, len(space))
    if len(names) < 2:
        raise ValueError("A silhouette needs at least 2 clusters, but all rows have one label.")
    return widths_in(space, codes, n_threads)


def _is_plain_square(X: Any) -> bool:
    is_plain = type(X) is np.ndarray and X.dtype == np.float64 and X.flags.carray
    return is_plain and X.ndim == 2 and len(X) == X.shape[1] > 0


def cluster_codes(labels: Any, n_rows: int) -> tuple[np.ndarray, pd.Index]:
    """Check one label per row; return each row's number among the sorted labels, and those."""
    if np.shape(labels) != (n_rows,):
        raise ValueError(f"labels has shape {np.shape(labels)}, but there are {n_rows} rows.")
    codes, names = pd.factorize(pd.Series(labels), sort=True)
    if codes.min() < 0:
        raise ValueError(f"Row {codes.argmin()} has no label. Leave out the rows that have none.")
    return codes, names


def widths_in(space: Space, labels: np.ndarray, n_threads: int | None = None) -> np.ndarray:
    """Return the widths of prepared rows, whose labels name at least two clusters."""
    order = np.argsort(labels, kind="stable")
    tally = _Tally(np.unique(labels, return_counts=True)[1])
    if space.is_precomputed:
        check = cache(lambda: Table.check(space.points, "precomputed"))
        strip = partial(_look_up_strip, space.points, check, order.astype(np.uint32))
    else:
        strip = partial(_compute_strip, _tile_maker(space.subset(order)), space.pair_work)

    all_tiles = tally.n_tiles * (tally.n_tiles + 1) // 2
    with one_blas_thread(), Progress("silhouette", all_tiles) as progress:
        for number in range(tally.n_tiles):
            strip(tally, number, thread_count(n_threads))
            progress.advance(tally.n_tiles - number)

    larger = np.maximum(tally.own, tally.nearest)
    counts = (larger > 0) & (tally.sizes[tally.clusters] > 1)
    widths = np.empty(len(order))
    widths[order] = np.divide(tally.nearest - tally.own, larger, 0 * larger, where=counts)
    return widths


class _Tally:
    """What is kept for each sorted row. A *piece* is the part of one cluster within one tile."""

    def __init__(self, sizes: np.ndarray) -> None:
        self.sizes = sizes
        self.clusters = np.repeat(np.arange(len(sizes)), sizes)
        n_rows = len(self.clusters)
        tile_edges = np.append(np.arange(0, n_rows, _TILE), n_rows)
        self.n_tiles = len(tile_edges) - 1
        self.edges = np.union1d(tile_edges, sizes.cumsum())
        self._first_pieces = np.searchsorted(self.edges, tile_edges).tolist()
        self.running, self.own = np.zeros(n_rows), np.zeros(n_rows)
        self.nearest = np.full(n_rows, np.inf)

    def edges_in(self, tile: int) -> np.ndarray:
        """Where each of a tile's pieces starts, and where the last one stops."""
        return self.edges[self._first_pieces[tile] : self._first_pieces[tile + 1] + 1]

    def add(self, tile: int, sums: np.ndarray, edges: np.ndarray) -> None:
        """Give a tile's rows their summed distances to the next pieces, which start at `edges`."""
        kept = self.running, self.own, self.nearest
        _add_pieces(sums, edges, tile * _TILE, self.clusters, self.sizes, *kept)


def _compute_strip(
    tile_of: Callable[[int, int], np.ndarray], work: int, tally: _Tally, strip: int, n_threads: int
) -> None:
    """Finish one strip of rows, with the tiles from the diagonal to the right."""
    row_edges = tally.edges_in(strip)

    def some_tiles(first: int, stop: int) -> list[tuple[np.ndarray, np.ndarray]]:
        for_the_strip = []
        for tile in range(strip + first, strip + stop):
            column_edges = tally.edges_in(tile)
            distances = tile_of(strip * _TILE, tile * _TILE)
            by_row, by_column = _sum_both_ways(distances, row_edges, column_edges)
            for_the_strip.append((by_row, column_edges))
            if tile > strip:
                tally.add(tile, by_column, row_edges)
        return for_the_strip

    n_tiles = tally.n_tiles - strip
    for share in run_blocks(some_tiles, n_tiles, n_threads, n_tiles * _TILE**2 * work):
        for by_row, column_edges in share:
            tally.add(strip, by_row, column_edges)


def _look_up_strip(
    matrix: np.ndarray,
    check: Callable[[], Table],
    order: np.ndarray,
    tally: _Tally,
    strip: int,
    n_threads: int,
) -> None:
    """Finish one strip from a given matrix, which is left unsorted and need not be symmetric."""
    rows = order[strip * _TILE : (strip + 1) * _TILE]
    sums = np.empty((len(tally.edges) - 1, len(rows)))
    by_line = matrix.reshape(len(matrix), -1, 1)
    task = partial(_sum_matrix_rows, by_line, rows, order, tally.edges, sums)
    if not all(run_blocks(task, len(rows), n_threads, 4 * len(rows) * len(order))):
        check()
    tally.add(strip, sums, tally.edges)


def _tile_maker(space: Space) -> Callable[[int, int], np.ndarray]:
    """Return a function from a first row and a first column to their tile of distances."""
    if space.metric.name not in ("euclidean", "cosine") or space.points.shape[1] < _WIDE:
        rows = np.arange(len(space))
        return lambda row, column: space.block(rows[row : row + _TILE], column, column + _TILE)

    centred = space.points - space.points.mean(axis=0)
    squares = np.einsum("ij,ij->i", centred, centred)
    take_root = space.metric.name == "euclidean"

    def by_product(row: int, column: int) -> np.ndarray:
        tile = centred[row : row + _TILE] @ centred[column : column + _TILE].T
        _products_to_distances(tile, row, column, space.points, squares, take_root)
        return tile

    return by_product


@summing_kernel
def _products_to_distances(
    tile: np.ndarray, row: int, column: int, points: np.ndarray, squares: np.ndarray, root: bool
) -> None:
    """Use |x - y|² = |x|² + |y|² - 2 x·y. Cosine distance is half of that, and halves cancel."""
    others = squares[column:]
    for i in range(len(tile)):
        line, square = tile[i], squares[row + i]
        doubtful = 0
        for j in range(len(line)):
            line[j] = square + others[j] - 2.0 * line[j]
            doubtful += line[j] < _CANCELS * square
        for j in range(len(line) if doubtful else 0):
            if line[j] < _CANCELS * square:
                line[j] = squared_between(points, row + i, points, column + j)
        for j in range(len(line) if root else 0):
            line[j] = np.sqrt(line[j])


@summing_kernel
def _sum_both_ways(
    tile: np.ndarray, row_edges: np.ndarray, column_edges: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Sum each row over each piece of the columns, and each column over each piece of the rows."""
    by_row = np.empty((len(column_edges) - 1, tile.shape[0]))
    by_column = np.zeros((len(row_edges) - 1, tile.shape[1]))
    for down in range(len(by_column)):
        for i in range(row_edges[down] - row_edges[0], row_edges[down + 1] - row_edges[0]):
            for across in range(len(by_row)):
                start = column_edges[across] - column_edges[0]
                line, sums = tile[i, start:], by_column[down, start:]
                total = 0.0
                for j in range(column_edges[across + 1] - column_edges[across]):
                    total += line[j]
                    sums[j] += line[j]
                by_row[across, i] = total
    return by_row, by_column


@inner_kernel
def _sum_matrix_rows(
    matrix: np.ndarray,
    rows: np.ndarray,
    order: np.ndarray,
    edges: np.ndarray,
    sums: np.ndarray,
    first: int,
    stop: int,
) -> bool:
    """Sum some rows over each piece. Return whether all their cells could be distances."""
    n_rows, is_sound = len(order), True
    for i in range(first, stop):
        line, coming = matrix[rows[i]], rows[min(i + 1, stop - 1)] * n_rows
        least = lanes.repeat(0.0)
        for piece in range(len(sums)):
            start, end = edges[piece], edges[piece + 1]
            whole, totals, total = end - (end - start) % LANES, lanes.repeat(0.0), 0.0
            for at in range(start, whole, LANES):
                cells = lanes.gather(line, order, at, 0)
                totals, least = totals + cells, lanes.minimum(cells, least)
                lanes.prefetch(matrix, coming + at)
                lanes.prefetch(matrix, coming + at + LANES // 2)
            for at in range(whole, end):
                total, least = total + line[order[at], 0], lanes.minimum(line[order[at], 0], least)
            sums[piece, i] = total + lanes.total(totals)
            is_sound &= sums[piece, i] <= LARGEST_VALUE
        is_sound &= lanes.bits(least < 0) == 0 and line[rows[i], 0] == 0
    return is_sound


@kernel
def _add_pieces(
    sums: np.ndarray,
    edges: np.ndarray,
    first_row: int,
    clusters: np.ndarray,
    sizes: np.ndarray,
    running: np.ndarray,
    own: np.ndarray,
    nearest: np.ndarray,
) -> None:
    for piece in range(len(sums)):
        cluster, stop = clusters[edges[piece]], edges[piece + 1]
        ends_cluster = stop == len(clusters) or clusters[stop] != cluster
        for row in range(first_row, first_row + sums.shape[1]):
            running[row] += sums[piece, row - first_row]
            if ends_cluster:
                if clusters[row] == cluster:
                    own[row] = running[row] / max(sizes[cluster] - 1, 1)
                else:
                    nearest[row] = min(nearest[row], running[row] / sizes[cluster])
                running[row] = 0.0
