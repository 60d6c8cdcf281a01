"""FOREL and FOREL-2 as scikit-learn estimators."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.spatial import KDTree

from clusterlib.core.checks import check_choice, check_number
from clusterlib.core.estimator import Run, Search, first_steps
from clusterlib.core.table import Table
from clusterlib.core.threads import run_rows, thread_count
from clusterlib.methods.euclidean import EuclideanClusterer
from clusterlib.methods.forel.cover import NO_ROWS, Ground, cover
from clusterlib.methods.forel.greedy import greedy_search, recentre, sample_of
from clusterlib.methods.forel.halving import halving_search
from clusterlib.methods.forel.spheres import first_sphere
from clusterlib.methods.forel.steps import CoverStep, FinishStep

MOST_STEPS = 300  # in a trace; the search goes on unrecorded, up to its last step
MANY_CENTRES = 2000  # from here on, a tree finds the nearest faster than measuring them all


class _SphereClusterer(EuclideanClusterer):
    """What `Forel` and `Forel2` share."""

    n_init: int | str
    radius_: float
    _by_nearest = False

    def _steps_per_run(self) -> int:
        return MOST_STEPS // (1 if isinstance(self.n_init, str) else min(self.n_init, 10))

    def _predict(self, values: np.ndarray) -> np.ndarray:
        if self._by_nearest:  # the spheres play no part
            return super()._predict(values)
        labels = first_sphere(values, self.cluster_centers_, self.radius_)
        strays = np.flatnonzero(labels < 0)
        if len(strays):
            labels[strays] = self._nearest(values[strays])
        return labels

    def _nearest(self, values: np.ndarray) -> np.ndarray:
        centres, n_threads = self.cluster_centers_, thread_count(self.n_threads)
        if min(len(centres), len(values)) < MANY_CENTRES:
            return super()._predict(values)
        tree = KDTree(centres, balanced_tree=False)
        pieces = run_rows(
            lambda piece: tree.query(values[piece])[1], len(values), n_threads, len(centres)
        )
        return np.concatenate(pieces).astype(np.int32)


class Forel(_SphereClusterer):
    """Cover the rows with spheres of one radius, each of which drifts to where the rows are dense.

    A sphere starts at a free row and moves to the mean of the free rows inside it, until those
    stop changing. They become a cluster, and the next sphere starts. So the radius decides how
    many clusters there are, and a row belongs to the first sphere that took it, which need not be
    the nearest. `predict` follows the same order, and falls back on the nearest centre.

    Parameters
    ----------
    radius : float, default=0.5
        As a share of R0, the largest distance from a row to the mean of all rows.
    init : "random" or list of int, default="random"
        The row numbers at which spheres start, each at the first one that is still free. When
        all of them are taken, the starts are random.
    n_init : "auto" or int, default="auto"
        The number of covers to try; the lowest F wins. ``"auto"`` is 1.
    random_state : int, generator or None
    n_threads : int, optional
        For `transform` and `predict`. The spheres depend on each other, so a fit uses one thread.

    Attributes
    ----------
    labels_ : ndarray of shape (n_rows,)
    cluster_centers_ : ndarray of shape (n_spheres, n_columns)
        In the order in which the spheres took their rows.
    radius_ : float
        The radius in the data's units.
    start_rows_ : ndarray of shape (n_spheres,)
        The row at which each sphere started.
    inertia_ : float
        F, the sum of the unsquared distances from the rows to their centres.
    n_iter_ : int
        The number of positions that the spheres took, in all.

    References
    ----------
    Zagoruiko, *Applied Methods of Data and Knowledge Analysis*, 1999.
    """

    def __init__(
        self,
        radius: float = 0.5,
        *,
        init: Any = "random",
        n_init: int | str = "auto",
        random_state: Any = None,
        n_threads: int | None = None,
    ) -> None:
        self.radius = radius
        self.init = init
        self.n_init = n_init
        self.random_state = random_state
        self.n_threads = n_threads

    def _check_params(self) -> None:
        check_number("radius", self.radius, above=0)
        if isinstance(self.init, str):
            check_choice("init", self.init, ["random"])

    def _prepare(self, table: Table) -> tuple[Ground, np.ndarray]:
        given = NO_ROWS if isinstance(self.init, str) else table.positions(self.init)
        return Ground.of(table), given

    def _search(
        self, problem: Any, rng: np.random.Generator, best_cost: float, tracing: bool
    ) -> Search[Run]:
        ground, given = problem
        shown = self._steps_per_run() if tracing else 0
        spheres = yield from cover(ground, self.radius, rng, given=given, shown=shown)
        n_iter = int(spheres.tallies["moves"].sum()) + spheres.count
        return Run(spheres, spheres.cost, n_iter, details={"n_clusters": spheres.count})

    def _finish(self, problem: Any, best: Run, tracing: bool) -> Search[np.ndarray]:
        spheres = best.state
        self.cluster_centers_, self.radius_ = spheres.centres.copy(), spheres.radius
        self.start_rows_ = problem[0].table.rows[spheres.tallies["start"]]
        yield CoverStep(
            share=self.radius, radius=self.radius_, centres=self.cluster_centers_, cost=best.cost
        )
        return spheres.labels


class Forel2(_SphereClusterer):
    """Search for the radius at which FOREL gives exactly `n_clusters` clusters at the lowest cost.

    Parameters
    ----------
    n_clusters : int, default=3
    search : {"greedy", "halving"}, default="greedy"
        ``"halving"`` is the textbook search: grow the radius after too many spheres, shrink it
        otherwise, and halve the step. Stray rows can use up its spheres, and it raises a
        ``ValueError`` if it never meets the count.

        ``"greedy"`` walks the radius down, and dissolves the largest spheres of each cover until
        `n_clusters` are left. It always reaches the count, and rows belong to their nearest
        centre. On a large table it searches on a sample, and finishes on all rows.
    n_init : "auto" or int, default="auto"
        The number of searches; the lowest F wins. ``"auto"`` is 1.
    random_state : int, generator or None
    n_threads : int, optional
        By default, all cores. The result does not depend on it.

    Attributes
    ----------
    labels_ : ndarray of shape (n_rows,)
    cluster_centers_ : ndarray of shape (n_clusters, n_columns)
    radius_ : float
        The radius that won, in the data's units. ``runs_["share"]`` has it as a share of R0.
    inertia_ : float
        F, the sum of the unsquared distances from the rows to their centres.
    n_iter_ : int
        The number of radii tried.

    References
    ----------
    Ahmatshin and Kazakovtsev, *Greedy Heuristics for the Choice of the Radius of Local
    Concentrations in FOREL-2 Algorithm*. The details of the greedy search are our own.
    """

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        search: str = "greedy",
        n_init: int | str = "auto",
        random_state: Any = None,
        n_threads: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.search = search
        self.n_init = n_init
        self.random_state = random_state
        self.n_threads = n_threads

    def _check_params(self) -> None:
        check_choice("search", self.search, ["greedy", "halving"])

    def _prepare(self, table: Table) -> Ground:
        table.require_distinct(self.n_clusters)
        return Ground.of(table)

    def _search(
        self, problem: Ground, rng: np.random.Generator, best_cost: float, tracing: bool
    ) -> Search[Run]:
        k, n_threads, labels = self.n_clusters, thread_count(self.n_threads), None
        if self.search == "halving":
            search = halving_search(problem, k, rng, tracing)
        else:
            sample = yield from sample_of(problem, k, rng, n_threads)
            search = greedy_search(sample, k, rng, n_threads, tracing)
        best, n_radii = yield from first_steps(search, self._steps_per_run())
        if self.search == "greedy":
            centres, labels, cost = yield from recentre(problem.table, best.centres, n_threads)
            best = best._replace(centres=centres, cost=cost)
        return Run((best, labels), best.cost, n_radii, details={"share": best.share})

    def _finish(self, problem: Ground, best: Run, tracing: bool) -> Search[np.ndarray]:
        choice, labels = best.state
        self.cluster_centers_, self.radius_ = choice.centres.copy(), choice.radius
        self._by_nearest = self.search == "greedy"
        yield FinishStep(**choice._asdict(), n_radii=best.n_iter)
        return self._predict(problem.table.values) if labels is None else labels
