"""Rule out hopeless candidates cheaply, under the Euclidean metric.

Nearly every candidate fails, so the time goes into proving it. The screen bounds each swap's change
from below, and lets through whatever might lower the cost to be priced exactly. It never changes
where a search goes. It is quick for three reasons:

- Rows are sorted by cluster and stored by column in single precision, so that a cluster's gain and
  loss are two vector sums. A margin covers the rounding.
- A candidate at D from a medoid is at least D - d1 from that medoid's rows. If D is twice the
  cluster's radius or more, no row there gains, and the cluster is skipped...
- ...unless the candidate gains so much elsewhere that it might pay for removing that medoid.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from clusterlib.core.jit import kernel, summing_kernel
from clusterlib.core.threads import run_blocks
from clusterlib.methods.kmedoids.node import ANY_SLOT, Node, Problem

FEWEST_ROWS = 300  # below this, pricing exactly is as quick
_EPSILON = float(np.finfo(np.float32).eps)
_TILE = 512
_LANES = 16  # clusters are padded with weightless rows to whole vectors
_GROUP = 8  # candidates that use a tile while it is in the fastest cache
_WEIGHT, _D1, _D2, _COLUMNS = 0, 1, 2, 3


class _Clusters(NamedTuple):
    """The rows of one node, sorted by cluster."""

    cells: np.ndarray  # by row: weight, d1, d2 and then each column
    edges: np.ndarray  # where each cluster starts
    medoids: np.ndarray  # by column
    reach: np.ndarray  # twice each cluster's radius
    least_loss: np.ndarray  # of removing each medoid, for a candidate beyond that reach


class Screen:
    """The table in single precision, centred and scaled so that nothing overflows."""

    def __init__(self, problem: Problem) -> None:
        points = problem.space.points
        self._n_threads = problem.n_threads
        centre = np.median(points[:: len(points) // 200 + 1], axis=0)
        self._scale = 1 / (float(np.ptp(points, axis=0).max()) or 1.0)
        self._heaviest = problem.weights.max()
        self._weights = (problem.weights / self._heaviest).astype(np.float32)
        self._columns: np.ndarray = np.empty(points.shape[::-1], np.float32)
        for column, values, middle in zip(
            self._columns, problem.space.columns, centre, strict=True
        ):
            column[:] = (values - middle) * self._scale
        # Rounding moves a row by a share of its length. The small terms cover what underflows.
        lengths = np.sqrt(np.einsum("ij,ij->j", self._columns, self._columns))
        self._slack = 2 * _EPSILON * (lengths + 1e-11).astype(float)
        self._moved = float(((self._weights + 1e-30) * self._slack).sum())
        self._cells = np.empty((0, 0), np.float32)
        self._medoids: np.ndarray | None = None

    @classmethod
    def if_useful(cls, problem: Problem) -> Screen | None:
        """Return a screen, if one is valid here and worth having."""
        is_euclidean = problem.space.metric.name == "euclidean"
        return cls(problem) if is_euclidean and len(problem.space) >= FEWEST_ROWS else None

    def hopeful(self, node: Node, rows: np.ndarray, slots: np.ndarray, all_of: bool) -> np.ndarray:
        """Tell which swaps might lower the cost. Unless `all_of`, trust only the first True."""
        if node.medoids is not self._medoids:
            self._sort(node)
        n_columns, n_rows = self._columns.shape
        cost = node.cost * self._scale / self._heaviest
        margin = self._moved + (n_columns + 8) * _EPSILON * cost
        is_hopeful = node.rows.d1[rows] > 0  # a copy of a medoid gains nothing

        def task(first: int, stop: int) -> None:
            share = rows[first:stop], slots[first:stop], is_hopeful[first:stop]
            _rule_out(self._columns, *self._clusters, margin, all_of, *share)

        run_blocks(task, len(rows), self._n_threads, work=len(rows) * n_rows * n_columns / 100)
        return is_hopeful

    def _sort(self, node: Node) -> None:
        (n_columns, n_rows), k = self._columns.shape, len(node.medoids)
        width = (n_rows // _LANES + k | 1) * _LANES  # odd, or columns would evict one another
        if self._cells.shape[1] < width:
            store = np.empty((_COLUMNS + n_columns) * width + _LANES, np.float32)
            skip = -store.ctypes.data % (4 * _LANES) // 4  # no vector straddles two cache lines
            self._cells = store[skip : skip - _LANES].reshape(-1, width)
        nearest, _, d1, d2 = node.rows
        edges = _sort_by_cluster(
            self._columns, self._weights, nearest, d1, d2, self._scale, k, self._cells
        )
        reach, least_loss = _far_bounds(self._cells, edges)
        # Rounding may have moved the medoid, the candidate and the row.
        reach = (reach + 2 * self._slack[node.medoids]) * (1 + (n_columns + 8) * _EPSILON)
        medoids = self._columns.take(node.medoids, axis=1)
        self._clusters = _Clusters(self._cells, edges, medoids, reach, least_loss)
        self._medoids = node.medoids


@kernel
def _sort_by_cluster(
    columns: np.ndarray,
    weights: np.ndarray,
    nearest: np.ndarray,
    d1: np.ndarray,
    d2: np.ndarray,
    scale: float,
    k: int,
    cells: np.ndarray,
) -> np.ndarray:
    """Fill `cells`, and return where each cluster starts. Unsigned indices need no sign check."""
    edges, free = np.zeros(k + 1, np.int64), np.zeros(k, np.int64)
    for row in range(len(nearest)):
        free[np.uint32(nearest[row])] += 1
    for slot in range(k):
        edges[slot + 1] = edges[slot] + (free[slot] + _LANES - 1) // _LANES * _LANES
        free[slot] = edges[slot]
    order = np.zeros(edges[k], np.uint32)
    for row in range(len(nearest)):
        own = np.uint32(nearest[row])
        order[np.uint64(free[own])] = row
        free[own] += 1
    for i in range(len(order)):
        row = order[i]
        cells[_WEIGHT, i] = weights[row]
        cells[_D1, i], cells[_D2, i] = d1[row] * scale, d2[row] * scale
    for slot in range(k):
        for i in range(free[slot], edges[slot + 1]):
            cells[_WEIGHT, i] = cells[_D1, i] = 0
    for c in range(len(columns)):
        for i in range(len(order)):
            cells[_COLUMNS + c, i] = columns[c, order[i]]
    return edges


@summing_kernel
def _far_bounds(cells: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each cluster's reach, and the least that it loses to a candidate beyond that."""
    reach, least_loss = np.empty(len(edges) - 1), np.empty(len(edges) - 1)
    for slot in range(len(reach)):
        at, size = edges[slot], edges[slot + 1] - edges[slot]
        weights, d1, d2 = cells[_WEIGHT, at:], cells[_D1, at:], cells[_D2, at:]
        radius, loss = np.float32(0), 0.0
        for i in range(size):
            radius = max(radius, d1[i])
        for i in range(size):
            loss += weights[i] * (min(radius + radius - d1[i], d2[i]) - d1[i])
        reach[slot], least_loss[slot] = 2 * radius, loss
    return reach, least_loss


@summing_kernel
def _gain_and_loss(
    cells: np.ndarray, at: int, size: int, point: np.ndarray, squares: np.ndarray
) -> tuple[float, float]:
    """What one tile of a cluster gains from a candidate, and loses if its medoid then leaves."""
    n_columns, zero = len(point), np.float32(0)
    first, count = np.uint64(at), np.uint64(size)
    in_fours = n_columns - n_columns % 4
    for i in range(count):
        squares[i] = zero
    for c in range(0, in_fours, 4):
        w, x, y, z = point[c], point[c + 1], point[c + 2], point[c + 3]
        for i in range(count):
            dw, dx = cells[_COLUMNS + c, first + i] - w, cells[_COLUMNS + c + 1, first + i] - x
            dy, dz = cells[_COLUMNS + c + 2, first + i] - y, cells[_COLUMNS + c + 3, first + i] - z
            squares[i] += dw * dw + dx * dx + dy * dy + dz * dz
    for c in range(in_fours, n_columns):
        x = point[c]
        for i in range(count):
            dx = cells[_COLUMNS + c, first + i] - x
            squares[i] += dx * dx
    gain = loss = zero
    for i in range(count):
        distance = min(np.sqrt(squares[i]), cells[_D2, first + i])
        change = cells[_WEIGHT, first + i] * (distance - cells[_D1, first + i])
        gain -= min(change, zero)
        loss += max(change, zero)
    return float(gain), float(loss)


@summing_kernel
def _rule_out(
    columns: np.ndarray,
    cells: np.ndarray,
    edges: np.ndarray,
    medoids: np.ndarray,
    reach: np.ndarray,
    least_loss: np.ndarray,
    margin: float,
    all_of: bool,
    rows: np.ndarray,
    slots: np.ndarray,
    is_hopeful: np.ndarray,
) -> None:
    """Clear `is_hopeful` for each candidate whose gain pays for the loss of no medoid."""
    k, n_columns = len(reach), len(columns)
    points, squares = np.empty((_GROUP, n_columns), np.float32), np.empty(_TILE, np.float32)
    to_medoids = np.empty((_GROUP, k), np.float32)
    gains, losses = np.empty(_GROUP), np.empty((_GROUP, k))
    near = np.empty(_GROUP, np.int64)
    for first in range(0, len(rows), _GROUP):
        count = min(_GROUP, len(rows) - first)
        for b in range(count):
            gains[b] = 0.0
            for slot in range(k):
                to_medoids[b, slot] = losses[b, slot] = 0.0
            for c in range(n_columns):
                x = points[b, c] = columns[c, rows[first + b]]
                for slot in range(k):
                    to_medoids[b, slot] += (medoids[c, slot] - x) * (medoids[c, slot] - x)

        for slot in range(k):  # the clusters within reach hold all the gain
            n_near = 0
            for b in range(count):
                near[n_near] = b
                n_near += to_medoids[b, slot] <= reach[slot] ** 2
            for at in range(edges[slot], edges[slot + 1] if n_near else 0, _TILE):
                size = min(_TILE, edges[slot + 1] - at)
                for i in range(n_near):
                    gain, loss = _gain_and_loss(cells, at, size, points[near[i]], squares)
                    gains[near[i]] += gain
                    losses[near[i], slot] += loss

        for b in range(count):  # a far cluster is measured only if its least loss is affordable
            affordable = gains[b] * (1 + 2 * _TILE * _EPSILON) + margin
            wanted, pays = slots[first + b], False
            for slot in range(k):
                if pays or (wanted != ANY_SLOT and wanted != slot):
                    continue
                if to_medoids[b, slot] > reach[slot] ** 2:
                    if least_loss[slot] > affordable:
                        continue
                    for at in range(edges[slot], edges[slot + 1], _TILE):
                        size = min(_TILE, edges[slot + 1] - at)
                        losses[b, slot] += _gain_and_loss(cells, at, size, points[b], squares)[1]
                pays = losses[b, slot] <= affordable
            is_hopeful[first + b] &= pays
            if is_hopeful[first + b] and not all_of:
                return
