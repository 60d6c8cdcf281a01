"""What k-means, fuzzy k-means and FOREL share once they are fitted."""

from typing import Any

import numpy as np

from clusterlib.core.estimator import Clusterer
from clusterlib.core.threads import run_rows, thread_count
from clusterlib.core.tiles import TILE_ROWS
from clusterlib.methods.nearest import nearest_centres
from clusterlib.methods.squares import squared_distances

_BLOCK_CELLS = 2**18


class EuclideanClusterer(Clusterer):
    """A method whose centres are points, at straight-line distances from the rows."""

    _by_nearest = True  # whether a row belongs to its nearest centre

    def predict(self, X: Any) -> np.ndarray:
        """Return the cluster of each row of `X`, which must have the fitted columns."""
        n_rows, encode = self._fitted_schema().encode_lazily(X, type(self).__name__)
        if not self._by_nearest:
            return self._predict(encode(slice(None)))
        # Reading a large table is most of the work, so each block is checked and used at one go.
        labels, centres = np.empty(n_rows, np.int32), self.cluster_centers_
        size = _BLOCK_CELLS // centres.shape[1] + TILE_ROWS

        def task(piece: slice) -> None:
            for start in range(piece.start, piece.stop, size):
                rows = slice(start, min(start + size, piece.stop))
                labels[rows] = nearest_centres(encode(rows), centres)

        work = 20 + centres.shape[1] * (4 + len(centres) / 6)
        run_rows(task, n_rows, thread_count(self.n_threads), work)
        return labels

    def _transform(self, values: np.ndarray) -> np.ndarray:
        n_threads = thread_count(self.n_threads)
        return squared_distances(values, self.cluster_centers_, n_threads, root=True)

    def _predict(self, values: np.ndarray) -> np.ndarray:
        return nearest_centres(values, self.cluster_centers_, thread_count(self.n_threads))
