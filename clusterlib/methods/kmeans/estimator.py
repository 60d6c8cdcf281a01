"""The k-means estimator."""

from typing import Any, NamedTuple

import numpy as np

from clusterlib.core.checks import check_choice, check_number, check_weights
from clusterlib.core.estimator import Run, Search
from clusterlib.core.table import Table
from clusterlib.core.threads import thread_count
from clusterlib.methods import seeding
from clusterlib.methods.euclidean import EuclideanClusterer
from clusterlib.methods.kmeans.pruning import Pruner
from clusterlib.methods.kmeans.search import assign_step, descend, summary_step
from clusterlib.methods.partition import Partition, refilled
from clusterlib.methods.squares import squared_to_own


class Problem(NamedTuple):
    """What all restarts share."""

    table: Table
    rounding: float  # the error that a lower bound may carry


class KMeans(EuclideanClusterer):
    """k-means: centres that minimise the sum of squared distances to the nearest one.

    Parameters
    ----------
    n_clusters : int, default=3
        The number of clusters, k.
    init : {"greedy", "k-means++", "random"} or array-like, default="greedy"
        The start. ``"greedy"`` places 2k centres and dissolves the k that are needed least;
        ``"k-means++"`` draws rows far from those drawn before; ``"random"`` draws any k distinct
        rows. A table gives the centres themselves.
    n_init : int or "auto", default="auto"
        The number of restarts. ``"auto"`` is 10 for ``"k-means++"`` and ``"random"``, and
        whenever `prune` is set; otherwise 1.
    max_iter : int, default=1000
        The most iterations in one run.
    tol : float, default=0
        Stop a run once an iteration lowers the cost by less than this share of it. Unlike `prune`,
        this can lose the best run. With 0, a run goes on until no row changes cluster.
    algorithm : {"auto", "lloyd", "hamerly"}, default="auto"
        ``"lloyd"`` measures every row in every iteration. ``"hamerly"`` skips the rows that cannot
        change cluster, for the same labels. ``"auto"`` fits by whichever is quicker in each
        iteration, and traces as Lloyd.
        ``prune="region"`` needs every distance, so with it ``"auto"`` is Lloyd.
    prune : {None, "region", "groups"}, default=None
        Abandon a restart once a lower bound on its final cost exceeds the best cost so far. The
        clustering is the same as without. ``"region"`` is the bound of [1]_; ``"groups"`` is ours.
    random_state : int, Generator or RandomState, optional
        The seed.
    n_threads : int, optional
        By default all cores. The result does not depend on it.

    Attributes
    ----------
    labels_ : ndarray of shape (n_rows,)
        Each row's cluster. No cluster is empty.
    cluster_centers_ : ndarray of shape (n_clusters, n_columns)
        The centres.
    inertia_ : float
        The weighted sum of squared distances to the nearest centre.
    n_iter_ : int
        The best run's iterations; each is an update and the assignment after it.
    runs_ : DataFrame
        A row per restart. A pruned run shows its cost when it was abandoned.
    best_run_ : int
        The restart that was kept.

    References
    ----------
    .. [1] Zhang, Dai and Tung, "On the Lower Bound of Local Optimums in K-Means Algorithm", 2006.
    .. [2] Hamerly, "Making k-means even faster", 2010.
    """

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        init: Any = "greedy",
        n_init: int | str = "auto",
        max_iter: int = 1000,
        tol: float = 0,
        algorithm: str = "auto",
        prune: str | None = None,
        random_state: Any = None,
        n_threads: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.algorithm = algorithm
        self.prune = prune
        self.random_state = random_state
        self.n_threads = n_threads

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Return minus the cost of `X` at the fitted centres, so that higher is better."""
        points = self._encode(X)
        squared = squared_to_own(points, self.cluster_centers_, self._predict(points))
        return -float(check_weights(sample_weight, len(points)) @ squared)

    def _check_params(self) -> None:
        seeding.check_init(self.init)
        check_number("tol", self.tol, least=0)
        check_choice("algorithm", self.algorithm, ("auto", "lloyd", "hamerly"))
        check_choice("prune", self.prune, (None, "region", "groups"))
        if self.prune == "region" and self.algorithm == "hamerly":
            raise ValueError(
                "prune='region' needs the distances that algorithm='hamerly' skips. "
                "Use algorithm='auto', or prune='groups'."
            )

    def _prepare(self, table: Table) -> Problem:
        table.require_distinct(self.n_clusters)
        if self.prune is None:
            return Problem(table, 0.0)
        # Hamerly's way keeps no copy of the table, and this makes only one pass.
        whole = Partition(table.values, table.weights, table.values[:1], algorithm="hamerly")
        whole.update()
        return Problem(table, 1e-9 * whole.cost)

    def _auto_restarts(self, table: Table) -> int:
        return 10 if self.prune or seeding.is_random(self.init) else 1

    def _search(
        self, problem: Problem, rng: np.random.Generator, best_cost: float, tracing: bool
    ) -> Search[Run]:
        table, n_threads = problem.table, thread_count(self.n_threads)
        centres = yield from seeding.start(self.init, table, self.n_clusters, rng, n_threads)
        partition = self._partition(table, centres, tracing)
        yield summary_step("start", partition, 0)
        yield assign_step(partition, 0, len(table))
        pruner = Pruner(self.prune, best_cost, problem.rounding, tracing) if self.prune else None
        iterations = range(1, self.max_iter + 1)
        return (yield from descend(partition, iterations, self.tol, tracing, pruner))

    def _finish(self, problem: Problem, best: Run, tracing: bool) -> Search[np.ndarray]:
        if len(self._runs) > 1:
            yield summary_step("best", best.state, best.n_iter)
        while not best.state.sizes.all():
            partition = self._partition(problem.table, refilled(best.state), tracing)
            yield summary_step("refill", partition, best.n_iter)
            iterations = range(best.n_iter + 1, self.max_iter + 1)
            best = yield from descend(partition, iterations, self.tol, tracing)
        self.inertia_, self.n_iter_ = best.cost, best.n_iter
        self.cluster_centers_ = best.state.centres
        return best.state.labels

    def _partition(self, table: Table, centres: np.ndarray, tracing: bool) -> Partition:
        algorithm, n_threads = self.algorithm, thread_count(self.n_threads)
        if algorithm == "auto" and (tracing or self.prune):  # pruning reads each row's bounds
            algorithm = "lloyd" if tracing or self.prune == "region" else "hamerly"
        return Partition(table.values, table.weights, centres, n_threads, algorithm)
