"""What all estimators share: `fit` and `trace` drive the same search, restart after restart."""

from __future__ import annotations

from collections.abc import Callable, Generator
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
    clone,
)
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from clusterlib.core.checks import check_count, warn
from clusterlib.core.progress import Progress
from clusterlib.core.schema import Kind, Schema
from clusterlib.core.table import Table
from clusterlib.core.trace import Step, Trace

Outcome = TypeVar("Outcome")
# A search yields steps, or None when it only pauses for progress and Ctrl-C, and returns a result.
Search = Generator[Step | None, None, Outcome]

SAME_COST = 1e-12  # restarts whose costs agree this closely tie, and the earliest wins


@dataclass(frozen=True, eq=False)
class Run:
    """Where one restart ended.

    Attributes
    ----------
    state : object
        Whatever the method needs to finish with this run, such as its centres.
    cost : float
        The method's own cost.
    n_iter : int
        The number of iterations.
    pruned : bool
        Whether it was abandoned. A pruned run never wins.
    converged : bool
        False if ``max_iter`` cut it off.
    details : dict
        More columns for ``runs_``.
    """

    state: Any
    cost: float
    n_iter: int
    pruned: bool = False
    converged: bool = True
    details: dict[str, Any] = field(default_factory=dict)


def run_to_end(
    search: Search[Outcome], on_step: Callable[[Step | None], None] = lambda step: None
) -> Outcome:
    """Drive a search to its end, and return its result."""
    while True:
        try:
            step = next(search)
        except StopIteration as end:
            return end.value
        on_step(step)


def first_steps(search: Search[Outcome], most: int) -> Search[Outcome]:
    """Run one search inside another, with all its pauses but only its first `most` steps."""
    while True:
        try:
            step = next(search)
        except StopIteration as end:
            return end.value
        most -= step is not None
        yield step if most >= 0 else None


def silently(search: Search[Outcome]) -> Search[Outcome]:
    """Run one search inside another, without its steps."""
    return first_steps(search, 0)


def seed_from(random_state: Any) -> int:
    """Return one whole number that stands for None, a seed, or a NumPy generator of either kind."""
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(2**31 - 1))
    check_count("random_state", random_state, least=0)
    return int(random_state)


class Clusterer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """The base of every estimator. A method fills in the hooks at the end of this class."""

    n_threads: int | None
    labels_: np.ndarray
    cluster_centers_: np.ndarray
    inertia_: float
    n_iter_: int

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Cluster the rows of `X`.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_columns)
            The table. It is never written to.
        y : None
            Ignored; present for pipelines.
        sample_weight : array-like of shape (n_rows,), optional
            A row of weight 2 counts as two rows, and one of weight 0 is only labelled.

        Returns
        -------
        self
            The fitted estimator.
        """
        fitted = copy(self)  # an error or Ctrl-C leaves the earlier fit whole
        fitted._fit_table(self._check(X, sample_weight), steps=None)
        self.__dict__ = fitted.__dict__
        return self

    def trace(self, X: Any, sample_weight: Any = None) -> Trace:
        """Run the search of `fit` on a copy of this model, and keep its steps.

        Parameters
        ----------
        X, sample_weight
            As for `fit`.

        Returns
        -------
        Trace
            The steps, each with a ``caption``.
        """
        model = clone(self)
        table = model._check(X, sample_weight)
        steps: list[Step] = []
        model._fit_table(table, steps)
        return Trace(model, table, steps)

    def predict(self, X: Any) -> np.ndarray:
        """Return the cluster of each row of `X`, which must have the fitted columns."""
        return self._predict(self._encode(X))

    def transform(self, X: Any) -> np.ndarray:
        """Return the distance from each row of `X` to each centre."""
        return self._transform(self._encode(X))

    @property
    def runs_(self) -> pd.DataFrame:
        """A row per restart, with its ``cost``, its ``n_iter`` and whether it was ``pruned``."""
        check_is_fitted(self)
        return pd.DataFrame(self._runs).rename_axis("run")

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        kind = self._input_kind()
        tags.input_tags.allow_nan = kind in ("categorical", "mixed")
        tags.input_tags.pairwise = tags.input_tags.positive_only = kind == "precomputed"
        return tags

    def _check(self, X: Any, sample_weight: Any) -> Table:
        params = vars(self)
        for name, words in (("n_clusters", ()), ("max_iter", ()), ("n_init", ("auto",))):
            if name in params:
                check_count(name, params[name], words)
        if self.n_threads is not None:
            check_count("n_threads", self.n_threads)
        self._check_params()
        return Table.check(X, self._input_kind(), sample_weight)

    def _encode(self, X: Any) -> np.ndarray:
        return self._fitted_schema().encode(X, type(self).__name__)

    def _fitted_schema(self) -> Schema:
        if not hasattr(self, "_schema"):
            check_is_fitted(self)
        return self._schema

    def _fit_table(self, table: Table, steps: list[Step] | None) -> None:
        self._schema = table.schema
        self.n_features_in_ = len(table.schema.names)
        self.__dict__.pop("feature_names_in_", None)
        if all(isinstance(name, str) for name in table.schema.names):
            self.feature_names_in_ = np.array(table.schema.names, dtype=object)

        labels = self._restart(table, steps).astype(np.int32, copy=False)
        if len(table) < len(table.all_values):
            present, labels = labels, self._predict(table.all_values)
            labels[table.rows] = present
        self.labels_ = labels

    def _restart(self, table: Table, steps: list[Step] | None) -> np.ndarray:
        """Search from each start in turn, finish the best run, and return its labels."""
        seed = seed_from(getattr(self, "random_state", 0))
        problem = self._prepare(table)
        n_init = getattr(self, "n_init", 1)
        n_runs = self._auto_restarts(table) if n_init == "auto" else n_init
        tracing = steps is not None

        with Progress(type(self).__name__, n_runs) as progress:

            def drive(search: Search[Outcome], number: int) -> Outcome:
                def on_step(step: Step | None) -> None:
                    if steps is not None and step is not None:
                        steps.append(replace(step, run=number))
                    progress.tick()

                return run_to_end(search, on_step)

            self._runs: list[dict[str, Any]] = []
            best: Run | None = None
            for number in range(n_runs):
                rng = np.random.default_rng([seed, number])
                best_cost = np.inf if best is None else best.cost
                run = drive(self._search(problem, rng, best_cost, tracing), number)
                self._runs.append(
                    {"cost": run.cost, "n_iter": run.n_iter, "pruned": run.pruned, **run.details}
                )
                if best is None or (not run.pruned and run.cost < best_cost * (1 - SAME_COST)):
                    best, self.best_run_ = run, number
                progress.advance()

            assert best is not None
            self.inertia_, self.n_iter_ = float(best.cost), int(best.n_iter)
            if not best.converged:
                warn(
                    f"{type(self).__name__} was cut off after {best.n_iter} iterations, before it "
                    "settled. Raise max_iter to let it finish."
                )
            return drive(self._finish(problem, best, tracing), self.best_run_)

    def _input_kind(self) -> Kind:
        """How the cells are checked and encoded."""
        return "numeric"

    def _check_params(self) -> None:
        """Refuse bad values of the method's own parameters."""
        raise NotImplementedError

    def _prepare(self, table: Table) -> Any:
        """Make the checks that need the data, and return what all restarts share."""
        raise NotImplementedError

    def _auto_restarts(self, table: Table) -> int:
        """What ``n_init="auto"`` means."""
        return 1

    def _search(
        self, problem: Any, rng: np.random.Generator, best_cost: float, tracing: bool
    ) -> Search[Run]:
        """One restart. `tracing` may change which steps it yields, never where it ends."""
        raise NotImplementedError

    def _finish(self, problem: Any, best: Run, tracing: bool) -> Search[np.ndarray]:
        """Set ``cluster_centers_`` and the method's own results; return the rows' labels."""
        raise NotImplementedError

    def _transform(self, values: np.ndarray) -> np.ndarray:
        """The distance from each encoded row to each centre."""
        raise NotImplementedError

    def _predict(self, values: np.ndarray) -> np.ndarray:
        """The cluster of each encoded row, as int32."""
        raise NotImplementedError
