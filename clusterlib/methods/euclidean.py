"""What k-means, fuzzy k-means and FOREL share once they are fitted."""

import numpy as np

from clusterlib.core.estimator import Clusterer
from clusterlib.core.threads import thread_count
from clusterlib.methods.nearest import nearest_centres
from clusterlib.methods.squares import squared_distances


class EuclideanClusterer(Clusterer):
    """A method whose centres are points, at straight-line distances from the rows."""

    def _transform(self, values: np.ndarray) -> np.ndarray:
        n_threads = thread_count(self.n_threads)
        return squared_distances(values, self.cluster_centers_, n_threads, root=True)

    def _predict(self, values: np.ndarray) -> np.ndarray:
        return nearest_centres(values, self.cluster_centers_, thread_count(self.n_threads))
