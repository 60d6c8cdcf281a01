"""The estimators `KModes` and `FuzzyKModes`."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from pandas.api.types import infer_dtype

from clusterlib.core.checks import check_choice, check_number, warn
from clusterlib.core.estimator import Clusterer, Run, Search, run_to_end
from clusterlib.core.schema import Kind
from clusterlib.core.table import Table
from clusterlib.core.threads import thread_count
from clusterlib.methods import fuzzy
from clusterlib.methods.kmodes import starts
from clusterlib.methods.kmodes.records import Records
from clusterlib.methods.kmodes.search import alternate
from clusterlib.methods.kmodes.steps import ModesStep

FEW_LEVELS = 12  # this many values can be real categories, in a table of any size


class _Problem(NamedTuple):
    table: Table
    records: Records
    given: np.ndarray | None


class _Modes(Clusterer):
    """What hard and fuzzy k-modes share, which is all but the memberships."""

    n_clusters: int
    init: Any
    max_iter: int

    def _fuzziness(self) -> float | None:
        return None

    def _input_kind(self) -> Kind:
        return "categorical"

    def _check_params(self) -> None:
        if isinstance(self.init, str):
            check_choice("init", self.init, ("cao", "huang", "random"))

    def _auto_restarts(self, table: Table) -> int:
        return 10 if isinstance(self.init, str) and self.init != "cao" else 1

    def _prepare(self, table: Table) -> _Problem:
        table.require_distinct(self.n_clusters)
        is_named = isinstance(self.init, str)
        given = None if is_named else table.encode_start(self.init, self.n_clusters)
        _warn_of_quantities(table)
        return _Problem(table, self._records(table.values, table.weights), given)

    def _search(
        self, problem: _Problem, rng: np.random.Generator, best_cost: float, tracing: bool
    ) -> Search[Run]:
        table, records, modes = problem
        if modes is None and self.init == "cao":
            modes = table.values[(yield from starts.cao(records, self.n_clusters))]
        elif modes is None and self.init == "huang":
            modes = table.values[(yield from starts.huang(records, self.n_clusters, rng))]
        elif modes is None:
            modes = table.values[table.random_rows(self.n_clusters, rng)]
        return (yield from alternate(records, modes, self._fuzziness(), self.max_iter, tracing))

    def _finish(self, problem: _Problem, best: Run, tracing: bool) -> Search[np.ndarray]:
        self._modes = best.state
        self.cluster_centers_ = problem.table.schema.decode(self._modes)
        if len(self._runs) > 1:
            yield ModesStep(kind="best", modes=self._modes, alpha=self._fuzziness(), cost=best.cost)
        labels, _ = yield from problem.records.nearest(self._modes)
        return labels

    def _transform(self, values: np.ndarray) -> np.ndarray:
        return self._records(values).distances(self._modes)

    def _predict(self, values: np.ndarray) -> np.ndarray:
        return run_to_end(self._records(values).nearest(self._modes))[0]

    def _records(self, values: np.ndarray, weights: np.ndarray | None = None) -> Records:
        return Records(values, self._schema, weights, thread_count(self.n_threads))


class KModes(_Modes):
    """k-modes: k-means for categories (Huang, 1998).

    The distance between two records is the number of attributes in which they differ. A cluster's
    centre is its mode: the commonest category of each attribute. Cells may be words, numbers or
    missing. They are only compared for equality, and "missing" is one more category.

    Parameters
    ----------
    n_clusters : int, default=3
        The number of clusters.
    init : {"cao", "huang", "random"} or table of records, default="cao"
        ``"cao"`` picks typical records that are far apart, with no randomness. ``"huang"`` draws
        categories by their frequency and takes the nearest records. ``"random"`` draws distinct
        records. A table gives the starting modes in your own values.
    n_init : int or "auto", default="auto"
        The number of starts: by default 10 for ``"huang"`` and ``"random"``, otherwise 1.
    max_iter : int, default=100
        The most votes in one run.
    random_state : int, Generator or None, default=None
        The seed of the random starts.
    n_threads : int or None, default=None
        By default, all cores. The result does not depend on it.

    Attributes
    ----------
    labels_ : ndarray of shape (n_rows,)
        Each record's nearest mode, the first of equals. No cluster is empty.
    cluster_centers_ : ndarray of shape (n_clusters, n_columns)
        The modes, in your own values, with NaN for "missing".
    inertia_ : float
        The cost F: the mismatches between the records and their modes.
    n_iter_ : int
        The votes in the best run, the last of which changed nothing.

    Examples
    --------
    >>> pets = [["cat", "indoors"], ["cat", "indoors"], ["dog", "garden"], ["dog", "kennel"]]
    >>> KModes(2).fit(pets).labels_.tolist()
    [0, 0, 1, 1]
    """

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        init: Any = "cao",
        n_init: int | str = "auto",
        max_iter: int = 100,
        random_state: Any = None,
        n_threads: int | None = None,
    ) -> None:
        self.n_clusters, self.init, self.n_init = n_clusters, init, n_init
        self.max_iter, self.random_state, self.n_threads = max_iter, random_state, n_threads


class FuzzyKModes(_Modes):
    """Fuzzy k-modes: each record is shared among the clusters (Huang and Ng, 1999).

    It lowers F = Σ w**alpha * d, where w is a record's membership of a cluster and d the number of
    attributes in which it differs from that cluster's mode.

    Parameters
    ----------
    n_clusters : int, default=3
        The number of clusters.
    alpha : float, default=1.1
        The fuzziness, above 1. Counts of mismatches are seldom far apart, so memberships blur
        much sooner than in fuzzy k-means.
    init, n_init, max_iter, random_state, n_threads
        As for `KModes`.

    Attributes
    ----------
    memberships_ : ndarray of shape (n_rows, n_clusters)
        Each record's share in each cluster. Each row sums to 1.
    labels_, cluster_centers_, inertia_, n_iter_
        As for `KModes`, but a cluster can be no record's first choice, which gives a warning.
    """

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        alpha: float = 1.1,
        init: Any = "cao",
        n_init: int | str = "auto",
        max_iter: int = 100,
        random_state: Any = None,
        n_threads: int | None = None,
    ) -> None:
        self.n_clusters, self.alpha, self.init, self.n_init = n_clusters, alpha, init, n_init
        self.max_iter, self.random_state, self.n_threads = max_iter, random_state, n_threads

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return each record's membership of each cluster. These are shares, not probabilities."""
        return self._records(self._encode(X)).memberships(self._modes, self._alpha)

    def _fuzziness(self) -> float:
        return float(self.alpha)

    def _check_params(self) -> None:
        super()._check_params()
        check_number("alpha", self.alpha, above=1)

    def _finish(self, problem: _Problem, best: Run, tracing: bool) -> Search[np.ndarray]:
        labels = yield from super()._finish(problem, best, tracing)
        table, records, _ = problem
        self._alpha = self._fuzziness()
        everyone = records if table.values is table.all_values else self._records(table.all_values)
        self.memberships_ = everyone.memberships(self._modes, self._alpha)
        coincide = self._transform(self._modes) == 0
        fuzzy.warn_if_blurred(self.memberships_[table.rows, labels], labels, self._alpha, coincide)
        return labels


def _warn_of_quantities(table: Table) -> None:
    """Name the columns that look like identifiers or measurements."""
    suspects = []
    for name, known in zip(table.schema.names, table.schema.categories, strict=True):
        if known is None or len(known) <= FEW_LEVELS:
            continue
        is_float = infer_dtype(known) in ("floating", "mixed-integer-float")
        has_fractions = is_float and (np.abs(np.modf(known.astype(float))[0]) > 0).any()
        if has_fractions or len(known) > len(table) / 2:
            suspects.append(f"{name!r} ({len(known):,} values)")
    if suspects:
        more = f" and {len(suspects) - 5} more" * (len(suspects) > 5)
        warn(
            f"These columns look like IDs or measurements, not categories: "
            f"{', '.join(suspects[:5])}{more}. k-modes only asks whether two cells are equal. "
            "Leave IDs out; cut measurements into bands, or use CLARANS(metric='gower')."
        )
