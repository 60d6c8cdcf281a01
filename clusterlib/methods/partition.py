"""The two moves of k-means, assign and update, with or without Hamerly's bounds."""

from math import fsum

import numpy as np

from clusterlib.core import lanes
from clusterlib.core.jit import kernel, summing_kernel
from clusterlib.core.lanes import LANES
from clusterlib.core.threads import WORTH_A_THREAD, run_rows
from clusterlib.methods.means import COST, WEIGHT, add_change, book_moves, recentre, totals_of
from clusterlib.methods.nearest import Ranker
from clusterlib.methods.squares import squared_to_one, squared_to_own

# The columns of `drift`, which has a row per cluster. Moving the centres loosens the bounds of all
# of a cluster's rows alike, so that is noted once here and the rows need not be rewritten.
GROWN, SHRUNK, SAFE_RADIUS = range(3)

# Rough counts of operations: for a row's bounds, its new bounds and its old label; and for choosing
# between the two ways to assign, from a sample of the rows.
_CHECKING_WORK, _RECORDING_WORK, _COMPARING_WORK = 7, 13, 3
_CHOOSING_WORK, _SAMPLED_ROWS = 300_000, 500
_FEW_MOVE = 0.001  # a share of the rows

# Of assigning a piece: the rows measured and moved, and the two results of `book_moves`.
Outcome = tuple[int, int, float, np.ndarray]


class Partition:
    """Rows, each in the cluster of one of `centres`; at first the nearest.

    ``"lloyd"`` measures every row. ``"hamerly"`` skips a row while its bounds prove that its centre
    is still the nearest (Hamerly, 2010). ``"auto"`` takes, in each assignment, whichever looks
    quicker. The labels and the centres are the same, to the last bit.
    """

    def __init__(
        self,
        points: np.ndarray,
        weights: np.ndarray,
        centres: np.ndarray,
        n_threads: int = 1,
        algorithm: str = "auto",
    ) -> None:
        self.points, self.weights, self.centres = points, weights, centres
        self.n_threads, self.algorithm = n_threads, algorithm
        self._ranker = Ranker(points, centres, keep=algorithm != "hamerly")
        self._plain_work = self._ranker.scoring_work + _COMPARING_WORK
        saving = len(points) * (self._plain_work - 2.5 * _CHECKING_WORK)  # once few are in doubt
        self._may_skip = algorithm == "auto" and saving > _CHOOSING_WORK
        is_dear = self._plain_work > 7 * _CHECKING_WORK  # cheaper rows wait until few of them move
        self._skips = algorithm == "hamerly" or (self._may_skip and is_dear)
        has_bounds = self._skips or algorithm == "lloyd"  # pruning reads them
        self.ranking = self._ranker.rank_all(centres, n_threads, has_bounds)
        self.labels = self.ranking.labels
        self._fresh = self.ranking._replace(labels=np.empty_like(self.labels))
        self.recount()
        self.n_measured = len(points)  # by the last assignment
        self.distance_left = 0.0  # in it, by the rows that moved, to their old centres
        self._drift = np.zeros((len(centres), 4))  # with a spare column, to be read in fours

    @property
    def cost(self) -> float:
        """The weighted sum of squared distances to the centres."""
        return max(fsum(self.totals[:, COST].tolist()), 0.0)

    @property
    def costs(self) -> np.ndarray:
        """Each cluster's share of the cost."""
        return self.totals[:, COST].copy()

    @property
    def sizes(self) -> np.ndarray:
        """Each cluster's weight."""
        return self.totals[:, WEIGHT].copy()

    def update(self) -> np.ndarray:
        """Move each centre to the mean of its rows, and return how far each one went."""
        self.centres, moved = recentre(self.totals, self.centres)
        if self._skips:
            _loosen(self._drift, self.centres, moved)
        return moved

    def assign(self) -> int:
        """Give each row to its nearest centre, and return how many changed cluster."""
        work = self._work_of_skipping() if self._skips else np.inf
        measure = self._measure_in_doubt
        if self.algorithm != "hamerly" and work > self._plain_work:
            work, measure = self._plain_work, self._measure_all
            self._drift.fill(0)  # every bound will be fresh
        # The pieces must not depend on the skipping, or the totals would round differently.
        n_threads = self.n_threads if len(self.points) * work > 5 * WORTH_A_THREAD else 1
        pieces = run_rows(measure, len(self.points), n_threads, self._ranker.work)
        self.n_measured, self.distance_left, n_moved = 0, 0.0, 0
        for n_measured, n_changed, distance_left, change in pieces:
            self.n_measured += n_measured
            self.distance_left += distance_left
            n_moved += n_changed
            add_change(self.totals, change)
        if self._may_skip and not self._skips and 0 < n_moved < _FEW_MOVE * len(self.points):
            self._start_skipping()
        return n_moved

    def recount(self) -> None:
        """Add the totals up afresh."""
        self.totals = totals_of(
            self.points, self.weights, self.labels, self.centres, self.n_threads
        )

    def confirm(self) -> bool:
        """Once no row moves, make sure that the centres are the means; False if rows then move.

        Running totals lose digits when a huge outlier passes through a cluster.
        """
        for _ in range(3):
            self.recount()
            _, moved = recentre(self.totals.copy(), self.centres)
            if (self.sizes * moved**2 <= 1e-18 * self.costs).all():
                break
            self.update()
            if self.assign():
                return False
        return True

    def bounds(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Return each row's label, upper bound, lower bound and safe radius, as they stand."""
        labels, upper, lower = self.ranking
        grown, shrunk, safe_radius, _ = self._drift[labels].T
        return labels.copy(), upper + grown, np.maximum(lower - shrunk, 0), safe_radius

    def _start_skipping(self) -> None:
        """Begin with bounds that prove nothing, so that the next assignment makes real ones."""
        upper, lower = np.full(len(self.points), np.inf), np.zeros(len(self.points))
        self.ranking = self.ranking._replace(upper=upper, lower=lower)
        self._fresh, self._skips = self._fresh._replace(upper=upper, lower=lower), True

    def _work_of_skipping(self) -> float:
        """Estimate the operations per row that it would take to measure only those in doubt."""
        n_rows = len(self.points)
        step = LANES * (n_rows // _SAMPLED_ROWS | 1)
        sample = _rows_in_doubt(0, n_rows, step, *self.ranking, self._drift)
        share = len(sample) * step / LANES / n_rows
        return _CHECKING_WORK + share * (self._ranker.work + _RECORDING_WORK)

    def _measure_all(self, piece: slice) -> Outcome:
        self._ranker.rank_piece(self.centres, self._fresh, piece)
        table = self.points, self.weights, self.labels, self.centres
        return _take_labels(*table, self._fresh.labels, piece.start, piece.stop)

    def _measure_in_doubt(self, piece: slice) -> Outcome:
        rows = _rows_in_doubt(piece.start, piece.stop, LANES, *self.ranking, self._drift)
        fresh = self._ranker.rank_some(self.centres, rows)
        moves = _record(rows, *fresh, *self.ranking, self._drift)
        left, change = book_moves(self.points, self.weights, self.labels, self.centres, *moves)
        return len(rows), len(moves[0]), left, change


def refilled(partition: Partition) -> np.ndarray:
    """Return the centres, with each one that has no rows moved to the row served worst."""
    points, centres = partition.points, partition.centres.copy()
    squared = squared_to_own(points, centres, partition.labels, partition.n_threads)
    for empty in np.flatnonzero(partition.sizes == 0):
        if not squared.any():
            raise ValueError(
                f"The rows differ too little to form {len(centres)} clusters: their squared "
                "distances round to zero. Scale the columns up, or ask for fewer clusters."
            )
        centres[empty] = points[squared.argmax()]
        squared = np.minimum(squared, squared_to_one(points, centres[empty]))
    return centres


@summing_kernel
def _loosen(drift: np.ndarray, centres: np.ndarray, moved: np.ndarray) -> None:
    """Apply the triangle inequality, rounding a little to the safe side."""
    for c in range(len(centres)):
        others_moved, nearest_other = 0.0, np.inf
        for other in range(len(centres)):
            if other != c:
                squared = 0.0
                for j in range(centres.shape[1]):
                    squared += (centres[c, j] - centres[other, j]) ** 2
                nearest_other = min(nearest_other, squared)
                others_moved = max(others_moved, moved[other])
        drift[c, GROWN] = (drift[c, GROWN] + moved[c]) * (1 + 1e-12)
        drift[c, SHRUNK] = (drift[c, SHRUNK] + others_moved) * (1 + 1e-12)
        # A row closer to its centre than half-way to the next centre cannot prefer another.
        drift[c, SAFE_RADIUS] = np.sqrt(nearest_other) / 2 * (1 - 1e-12)


@kernel
def _rows_in_doubt(
    start: int,
    stop: int,
    step: int,
    labels: np.ndarray,
    upper: np.ndarray,
    lower: np.ndarray,
    drift: np.ndarray,
) -> np.ndarray:
    """List the rows whose bounds prove nothing, among the sixteen at each `step` from `start`."""
    rows, size = np.empty(((stop - start) // step + 3) * LANES, np.uint32), 0
    for first in range(start, stop, step):
        grown, shrunk, safe_radius, _ = lanes.gather_four(drift, labels, first, 0)
        rival = lanes.maximum(lanes.load_within(lower, first) - shrunk, safe_radius)
        in_doubt = lanes.bits(lanes.load_within(upper, first) + grown >= rival)
        if in_doubt:
            size = lanes.append_true(rows, size, first, in_doubt, stop)
    return rows[:size]


@kernel
def _take_labels(
    points: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    centres: np.ndarray,
    fresh: np.ndarray,
    start: int,
    stop: int,
) -> Outcome:
    """Give the rows from `start` to `stop` their `fresh` labels, and book those that move."""
    rows, size = np.empty(stop - start + 2 * LANES, np.uint32), 0
    for first in range(start, stop, LANES):
        differ = lanes.bits(lanes.load_within(labels, first) != lanes.load_within(fresh, first))
        size = lanes.append_true(rows, size, first, differ, stop)
    old = np.empty(size, np.int32)
    for move in range(size):
        old[move], labels[rows[move]] = labels[rows[move]], fresh[rows[move]]
    left, change = book_moves(points, weights, labels, centres, rows[:size], old)
    return stop - start, size, left, change


@kernel
def _record(
    rows: np.ndarray,
    new_labels: np.ndarray,
    new_upper: np.ndarray,
    new_lower: np.ndarray,
    labels: np.ndarray,
    upper: np.ndarray,
    lower: np.ndarray,
    drift: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Store a fresh ranking of `rows`; return those that moved, and their old clusters."""
    moved, old, size = np.empty(len(rows), np.uint32), np.empty(len(rows), np.int32), np.uint64(0)
    for t in range(len(rows)):
        row, c = rows[t], np.uint32(new_labels[t])
        moved[size], old[size] = row, labels[row]
        size += np.uint64(labels[row] != c)
        labels[row] = c
        upper[row] = new_upper[t] - drift[c, GROWN]
        lower[row] = new_lower[t] + drift[c, SHRUNK]
    return moved[:size], old[:size]
