"""Rule out hopeless candidates cheaply.

Nearly every candidate fails, so the time goes into proving it. The screen bounds each swap's change
from below, and lets through whatever might lower the cost to be priced exactly. It never changes
where a search goes. It is quick because it works in single precision on sixteen candidates at once,
one in each lane, and leaves a margin for the rounding.
"""

from __future__ import annotations

import numpy as np

from clusterlib.core import lanes
from clusterlib.core.distances import EARTH_RADIUS_KM
from clusterlib.core.jit import inlined, summing_kernel
from clusterlib.core.lanes import LANES, Lanes
from clusterlib.core.threads import run_blocks
from clusterlib.methods.kmedoids.node import Node, Problem, in_slots
from clusterlib.methods.nearest import middle_of

FEWEST_ROWS = 150  # below this, pricing exactly is as quick
_EPSILON = float(np.finfo(np.float32).eps)
_TILE = 256  # rows that are summed in single precision, while they are in the fastest cache
_METRICS = ("euclidean", "haversine", "cosine", "manhattan", "hamming", "gower")
_EUCLIDEAN, _HAVERSINE, _COSINE, _MANHATTAN, _HAMMING, _GOWER = range(len(_METRICS))


class Screen:
    """The table in single precision, centred and scaled so that nothing overflows."""

    def __init__(self, problem: Problem) -> None:
        points, self._problem = problem.space.points, problem
        self._metric = _METRICS.index(problem.space.metric.name)
        self._heaviest = problem.weights.max()
        self._weights = (problem.weights / self._heaviest).astype(np.float32)
        self._points = np.zeros((len(points) + LANES, points.shape[1]), np.float32)
        if self._metric in (_HAMMING, _GOWER):  # codes, and numbers from 0 to 1
            self._points[: len(points)], self._width, lengths = points, 1.0, np.ones(len(points))
        else:
            self._width, lengths = _shrink(points, middle_of(points), self._points)
        # Rounding moves a row by a share of its length. The small terms cover what underflows.
        self._unit, self._share, slack = self._errors(2 * _EPSILON * (lengths + 1e-11))
        self._slack = float(((self._weights + 1e-30) * slack).sum())

    def _errors(self, moved: np.ndarray) -> tuple[float, float, np.ndarray]:
        """Return the kernel's unit of distance, and its error: a share, plus so much per row."""
        n_columns = self._points.shape[1]
        share = (n_columns + 16) * _EPSILON
        if self._metric == _COSINE:  # (x + e)² ≤ x² (1 + s) + e² (1 + 1/s), for any share s
            return self._width**2 / 2, share + 1e-5, 2e5 * moved**2
        if self._metric == _HAVERSINE:  # the arc's series rises at most 3 times as fast as a chord
            return self._width * EARTH_RADIUS_KM, 3 * share, 3 * moved
        if self._metric == _MANHATTAN:
            return self._width, share, moved * np.sqrt(n_columns)
        return 1 / n_columns if self._metric == _HAMMING else self._width, share, moved

    @classmethod
    def if_useful(cls, problem: Problem) -> Screen | None:
        """Return a screen, unless the distances are given or few."""
        space = problem.space
        return None if space.is_precomputed or len(space) < FEWEST_ROWS else cls(problem)

    def hopeful(self, node: Node, rows: np.ndarray, slots: np.ndarray) -> np.ndarray:
        """Tell which swaps might lower the cost."""
        nearest, _, d1, d2 = node.rows
        n_rows, n_columns = self._problem.space.points.shape

        def task(first: int, stop: int) -> np.ndarray:
            return _least_changes(
                *(self._points, self._weights, self._metric, self._width, self._unit, self._share),
                *(nearest, d1, d2, len(node.medoids), rows, first, stop),
            )

        work = len(rows) * n_rows * (n_columns + 10) / 24
        first, *others = run_blocks(task, n_rows, self._problem.n_threads, work)
        margin = self._slack + self._share * node.cost / self._unit / self._heaviest
        is_hopeful = in_slots(sum(others, first), slots) <= margin
        if not self._problem.has_false_twins:
            is_hopeful &= d1[rows] > 0  # a copy of a medoid gains nothing
        return is_hopeful


@summing_kernel
def _shrink(points: np.ndarray, centre: np.ndarray, small: np.ndarray) -> tuple[float, np.ndarray]:
    """Fill `small` with offsets from `centre`. Return their unit, the widest, and their lengths."""
    width = 1e-140
    for row in range(len(points)):
        for c in range(len(centre)):
            width = max(width, abs(points[row, c] - centre[c]))
    lengths = np.empty(len(points))
    for row in range(len(points)):
        squared = 0.0
        for c in range(len(centre)):
            small[row, c] = value = (points[row, c] - centre[c]) * (1 / width)
            squared += value * value
        lengths[row] = np.sqrt(squared)
    return width, lengths


@inlined
def _add_column(total: Lanes, gap: Lanes, metric: int) -> Lanes:
    if metric <= _COSINE:
        return total + gap * gap
    if metric == _MANHATTAN:
        return total + abs(gap)
    return lanes.where(abs(gap) >= 0, total + lanes.minimum(abs(gap), 1), total)  # skips NaN


@inlined
def _root(squared: Lanes, metric: int, width: float) -> Lanes:
    """Turn a squared chord into a distance. An arc comes out a little short, which is safe."""
    root = lanes.sqrt(squared)
    if metric == _HAVERSINE:
        s = squared * width**2
        root = root * (1 + s * (1 / 24 + s * (3 / 640 + s * (5 / 7168 + s * (35 / 294912)))))
    return root


@summing_kernel
def _count_shared(points: np.ndarray, others: np.ndarray, shared: np.ndarray) -> None:
    """Count the columns in which a point and each of sixteen others both have a value."""
    for row in range(len(points)):
        count = lanes.repeat(np.float32(0))
        for j in range(points.shape[1]):
            count = lanes.where(lanes.load(others, (j, 0)) + points[row, j] >= 0, count + 1, count)
        lanes.store(shared, (row, 0), count)


@summing_kernel
def _least_changes(
    points: np.ndarray,
    weights: np.ndarray,
    metric: int,
    width: float,
    unit: float,
    share: float,
    nearest: np.ndarray,
    d1: np.ndarray,
    d2: np.ndarray,
    k: int,
    candidates: np.ndarray,
    first: int,
    stop: int,
) -> np.ndarray:
    """Return the change over rows `first` to `stop` if each candidate took each slot, at least.

    The sums are those of `kernels.add_gains_and_losses`, with gains rounded up and losses down.
    """
    n_columns, n_padded = points.shape[1], lanes.padded(len(candidates))
    groups = lanes.aligned(n_padded // LANES * n_columns, LANES, np.float32)
    for i in range(n_padded):
        for c in range(n_columns):
            value = points[candidates[min(i, len(candidates) - 1)], c]
            groups[i // LANES * n_columns + c, i % LANES] = value
    zero, error = lanes.repeat(np.float32(0)), share + _TILE * _EPSILON
    changes, losses = np.zeros((k, n_padded)), lanes.aligned(k, LANES, np.float32)
    shared = lanes.aligned(_TILE, LANES, np.float32)
    # The tile's rows, with weightless ones to make up whole fours.
    weight, near = np.empty(_TILE, np.float32), np.empty(_TILE, np.float32)
    far, own = np.empty(_TILE, np.float32), np.empty(_TILE, np.int32)

    def book(place: int, distance: Lanes) -> Lanes:
        """Add a row's loss to its own slot, and return its gain as a negative change."""
        i = np.uint64(place)
        if metric <= _HAVERSINE:
            distance = _root(distance, metric, width)
        elif metric == _GOWER:
            count = lanes.load(shared, (place, 0))
            distance = lanes.where(count > 0, distance / count, 1)
        change = weight[i] * (lanes.minimum(distance, far[i]) - near[i])
        lanes.store(losses, (own[i], 0), lanes.load(losses, (own[i], 0)) + lanes.maximum(change, 0))
        return lanes.minimum(change, 0)

    for start in range(first, stop, _TILE):
        size = min(_TILE, stop - start)
        tile = points[start : start + lanes.padded(size)]
        for i in range(size):
            row = np.uint64(start + i)
            weight[i], own[i] = weights[row], nearest[row]
            near[i], far[i] = d1[row] * (1 / unit), d2[row] * (1 / unit)
        for i in range(size, len(tile)):
            weight[i] = near[i] = far[i] = own[i] = 0
        for lane in range(0, n_padded, LANES):
            group, gain = groups[lane // LANES * n_columns :], zero
            for slot in range(k):
                lanes.store(losses, (slot, 0), zero)
            if metric == _GOWER:
                _count_shared(tile, group, shared)
            for i in range(0, size, 4):  # four rows share each load of the candidates
                a = b = c = d = zero
                for j in range(n_columns):
                    column = lanes.load(group, (j, 0))
                    a = _add_column(a, column - tile[np.uint64(i), j], metric)
                    b = _add_column(b, column - tile[np.uint64(i + 1), j], metric)
                    c = _add_column(c, column - tile[np.uint64(i + 2), j], metric)
                    d = _add_column(d, column - tile[np.uint64(i + 3), j], metric)
                gain = gain - (book(i, a) + book(i + 1, b) + book(i + 2, c) + book(i + 3, d))
            for slot in range(k):
                least = lanes.load(losses, (slot, 0)) * (1 - error) - gain * (1 + error)
                so_far = lanes.load(changes, (slot, lane))
                lanes.store(changes, (slot, lane), so_far + lanes.double(least))
    return changes[:, : len(candidates)].T
