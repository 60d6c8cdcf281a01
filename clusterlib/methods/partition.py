"""The two moves of k-means, assign and update, with or without Hamerly's bounds."""

from math import fsum

import numpy as np

from clusterlib.core.jit import kernel, summing_kernel
from clusterlib.core.threads import WORTH_A_THREAD, run_rows
from clusterlib.methods.means import COST, WEIGHT, add_change, book_moves, recentre, totals_of
from clusterlib.methods.nearest import (
    Ranking,
    middle_of,
    rank,
    rank_rows,
    ranking_work,
    squared_distances,
    squared_to_own,
)

# The columns of `drift`, which has a row per cluster. Moving the centres loosens the bounds of all
# of a cluster's rows alike, so that is noted once here and the rows need not be rewritten.
GROWN, SHRUNK, SAFE_RADIUS = range(3)


class Partition:
    """Rows, each in the cluster of one of `centres`; at first the nearest.

    With `skip`, a row is not measured while its bounds prove that its centre is still the nearest
    (Hamerly, 2010). The labels are the same either way.
    """

    def __init__(
        self,
        points: np.ndarray,
        weights: np.ndarray,
        centres: np.ndarray,
        n_threads: int = 1,
        skip: bool = True,
    ) -> None:
        self.points, self.weights, self.centres = points, weights, centres
        self.n_threads, self.skip = n_threads, skip
        self.ranking = rank(points, centres, n_threads)
        self.labels = self.ranking.labels
        self.recount()
        self.n_measured = len(points)  # by the last assignment
        self.distance_left = 0.0  # in it, by the rows that moved, to their old centres
        self._origin = middle_of(centres)
        self._drift = np.zeros((len(centres), 3))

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
        if self.skip:
            _loosen(self._drift, self.centres, moved)
        return moved

    def assign(self) -> int:
        """Give each row to its nearest centre, and return how many changed cluster."""
        # The pieces must not depend on the skipping, or the totals would round differently.
        n_rows, work = len(self.points), ranking_work(self.centres)
        is_light = 4 * n_rows + work * self.n_measured < 3 * WORTH_A_THREAD
        pieces = run_rows(self._assign_piece, n_rows, 1 if is_light else self.n_threads, work)
        self.n_measured, self.distance_left, n_moved = 0, 0.0, 0
        for n_measured, n_changed, distance_left, change in pieces:
            self.n_measured += n_measured
            self.distance_left += distance_left
            n_moved += n_changed
            add_change(self.totals, change)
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
            if np.all(self.sizes * moved**2 <= 1e-18 * self.costs):
                break
            self.update()
            if self.assign():
                return False
        return True

    def bounds(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Return each row's label, upper bound, lower bound and safe radius, as they stand."""
        labels, upper, lower = self.ranking
        grown, shrunk, safe_radius = self._drift[labels].T
        return labels.copy(), upper + grown, np.maximum(lower - shrunk, 0), safe_radius

    def _assign_piece(self, piece: slice) -> tuple[int, int, float, np.ndarray]:
        if self.skip:
            rows = _rows_in_doubt(piece.start, piece.stop, *self.ranking, self._drift)
        else:
            rows = np.arange(piece.start, piece.stop, dtype=np.uint32)
        fresh = Ranking.empty(len(rows))
        rank_rows(self.points, rows, self.centres, self._origin, *fresh)
        moves = _record(rows, *fresh, *self.ranking, self._drift)
        left, change = book_moves(self.points, self.weights, self.labels, self.centres, moves)
        return len(rows), len(moves), left, change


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
        squared = np.minimum(squared, squared_distances(points, centres[[empty]])[:, 0])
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
    labels: np.ndarray,
    upper: np.ndarray,
    lower: np.ndarray,
    drift: np.ndarray,
) -> np.ndarray:
    rows, count = np.empty(stop - start, np.uint32), np.uint64(0)
    for row in range(np.uint64(start), np.uint64(stop)):  # unsigned indices need no sign check
        c = np.uint32(labels[row])
        rival = max(lower[row] - drift[c, SHRUNK], drift[c, SAFE_RADIUS])
        # Writing every row and counting only some avoids a branch that cannot be predicted.
        rows[count] = row
        count += np.uint64(upper[row] + drift[c, GROWN] >= rival)
    return rows[:count]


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
) -> np.ndarray:
    """Store a fresh ranking of `rows`; return (row, old cluster) for each one that changed."""
    moves, count = np.empty((len(rows), 2), np.uint32), 0
    for t in range(len(rows)):
        row, c = rows[t], np.uint32(new_labels[t])
        if labels[row] != c:
            moves[count, 0], moves[count, 1] = row, labels[row]
            labels[row] = c
            count += 1
        upper[row] = new_upper[t] - drift[c, GROWN]
        lower[row] = new_lower[t] + drift[c, SHRUNK]
    return moves[:count]
