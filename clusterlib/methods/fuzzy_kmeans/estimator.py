"""The estimator `FuzzyKMeans`."""

from typing import Any

import numpy as np

from clusterlib.core.checks import check_number
from clusterlib.core.estimator import Run, Search, silently
from clusterlib.core.table import Table
from clusterlib.core.threads import thread_count
from clusterlib.methods import fuzzy, seeding
from clusterlib.methods.euclidean import EuclideanClusterer
from clusterlib.methods.fuzzy_kmeans.points import Points
from clusterlib.methods.fuzzy_kmeans.search import alternate
from clusterlib.methods.fuzzy_kmeans.steps import FuzzyStep

COINCIDE = 0.05  # centres closer than this share of their clusters' radius are as good as one


class FuzzyKMeans(EuclideanClusterer):
    """Fuzzy k-means, or fuzzy c-means: each point is shared among the clusters (Bezdek, 1981).

    It lowers F = Σ w**alpha * d, where w is a point's membership of a cluster and d its squared
    distance to that cluster's centre.

    Parameters
    ----------
    n_clusters : int, default=3
        The number of clusters.
    alpha : float, default=2.0
        The fuzziness, above 1; other libraries call it m. Near 1 this is k-means. With dozens of
        columns, 2 is often so fuzzy that the centres merge, which gives a warning.
    init : {"greedy", "k-means++", "random"} or table of centres, default="greedy"
        The starting centres, as for `KMeans`.
    n_init : int or "auto", default="auto"
        The number of starts: by default 10 for ``"k-means++"`` and ``"random"``, otherwise 1.
    max_iter : int, default=1000
        The most updates in one run.
    tol : float, default=1e-4
        A run ends when no centre moves more than this share of its cluster's radius.
    random_state : int, Generator or None, default=None
        The seed of the starts.
    n_threads : int or None, default=None
        By default, all cores. The result does not depend on it.

    Attributes
    ----------
    memberships_ : ndarray of shape (n_rows, n_clusters)
        Each row's share in each cluster. Each row sums to 1.
    labels_ : ndarray of shape (n_rows,)
        Each row's nearest centre, which is also its largest membership.
    cluster_centers_ : ndarray of shape (n_clusters, n_columns)
        The centres.
    inertia_ : float
        The cost F.
    n_iter_ : int
        The updates in the best run.
    """

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        alpha: float = 2.0,
        init: Any = "greedy",
        n_init: int | str = "auto",
        max_iter: int = 1000,
        tol: float = 1e-4,
        random_state: Any = None,
        n_threads: int | None = None,
    ) -> None:
        self.n_clusters, self.alpha, self.init, self.n_init = n_clusters, alpha, init, n_init
        self.max_iter, self.tol = max_iter, tol
        self.random_state, self.n_threads = random_state, n_threads

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return each row's membership of each cluster. These are shares, not probabilities."""
        return self._memberships(self._encode(X))

    def _check_params(self) -> None:
        seeding.check_init(self.init)
        check_number("alpha", self.alpha, above=1)
        check_number("tol", self.tol, least=0)

    def _prepare(self, table: Table) -> Table:
        table.require_distinct(self.n_clusters)
        self._alpha = float(self.alpha)
        return table

    def _auto_restarts(self, table: Table) -> int:
        return 10 if seeding.is_random(self.init) else 1

    def _search(
        self, table: Table, rng: np.random.Generator, best_cost: float, tracing: bool
    ) -> Search[Run]:
        points = Points(table.values, table.weights, thread_count(self.n_threads))
        start = seeding.start(self.init, table, self.n_clusters, rng, points.n_threads)
        centres = yield from silently(start)
        return (yield from alternate(points, centres, self._alpha, self.max_iter, self.tol))

    def _finish(self, table: Table, best: Run, tracing: bool) -> Search[np.ndarray]:
        centres, radii = best.state
        self.cluster_centers_ = centres
        if len(self._runs) > 1:
            yield FuzzyStep(kind="best", centres=centres, alpha=self._alpha, cost=best.cost)
        labels = self._predict(table.values)
        self.memberships_ = self._memberships(table.all_values)
        coincide = self._transform(centres) <= COINCIDE * np.minimum.outer(radii, radii)
        fuzzy.warn_if_blurred(self.memberships_[table.rows, labels], labels, self._alpha, coincide)
        return labels

    def _memberships(self, values: np.ndarray) -> np.ndarray:
        points = Points(values, np.ones(len(values)), thread_count(self.n_threads))
        return points.memberships(self.cluster_centers_, self._alpha)
