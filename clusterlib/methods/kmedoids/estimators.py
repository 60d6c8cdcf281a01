"""PAM, CLARA and CLARANS as scikit-learn estimators."""

from __future__ import annotations

from typing import Any

import numpy as np

from clusterlib.core.checks import check_choice, check_count
from clusterlib.core.estimator import Run, Search
from clusterlib.core.table import Table
from clusterlib.methods.kmedoids.base import Job, MedoidClusterer
from clusterlib.methods.kmedoids.central import central_start
from clusterlib.methods.kmedoids.neighbours import Neighbours, every_row, every_swap, random_swaps
from clusterlib.methods.kmedoids.node import Node
from clusterlib.methods.kmedoids.search import build, clara, clarans, pam

PAM_MOST_ROWS = 20_000
CLARANS_MOST_ROWS = 2_000_000
CLARANS_MOST_DISTANCES = 5 * 10**10  # in the last streak of failures alone


class PAM(MedoidClusterer):
    """Partitioning around medoids: always take the best of all possible swaps.

    Each iteration measures every pair of rows, so it takes at most 20,000 rows.

    Parameters
    ----------
    n_clusters : int, default=3
        The number of clusters, k.
    metric : str, default="euclidean"
        Or ``"manhattan"``, ``"cosine"``, ``"haversine"`` (latitude and longitude in degrees;
        distances in km), ``"hamming"`` (the share of columns that differ), ``"gower"`` (mixed
        columns and missing cells) or ``"precomputed"`` (``X[i, j]`` is the distance from row i to
        row j as its medoid).
    init : "build" or array-like, default="build"
        ``"build"`` adds the most useful row k times. Or k row numbers; or k centres, which stand
        for their nearest rows.
    max_iter : int, default=1000
        The most iterations. Each makes one swap, but for the last, which finds none.
    n_threads : int, optional
        By default, all cores. The result does not depend on it.

    Attributes
    ----------
    medoid_indices_ : ndarray of shape (n_clusters,)
        The row numbers of the medoids.
    cluster_centers_ : ndarray of shape (n_clusters, n_columns)
        Those rows of `X`.
    labels_ : ndarray of shape (n_rows,)
        Each row's nearest medoid.
    inertia_ : float
        The sum of the (unsquared) distances to the nearest medoid.
    n_iter_ : int
        The number of sets of medoids whose neighbours were examined.
    runs_ : DataFrame
        A row per run, with ``n_swaps`` beside the usual columns.

    References
    ----------
    Kaufman and Rousseeuw, *Finding Groups in Data*, 1990, chapter 2.
    """

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        metric: str = "euclidean",
        init: Any = "build",
        max_iter: int = 1000,
        n_threads: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.init = init
        self.max_iter = max_iter
        self.n_threads = n_threads

    def _check_params(self) -> None:
        super()._check_params()
        self._check_init(self.init, "build")

    def _check_size(self, n_rows: int) -> None:
        if n_rows > PAM_MOST_ROWS:
            raise ValueError(
                f"PAM measures every pair of rows for each swap, so it takes at most "
                f"{PAM_MOST_ROWS:,} rows, and X has {n_rows:,}. Use CLARANS or CLARA."
            )

    def _search(
        self, problem: Job, rng: np.random.Generator, best_cost: float, tracing: bool
    ) -> Search[Run]:
        k = self.n_clusters
        story = problem.story(tracing, swaps_per_try=k * (len(problem.space) - k))
        if isinstance(self.init, str):
            node = yield from build(problem, k, story)
        else:
            node = Node(problem, self._given_rows(problem, self.init))
            yield from story.start(node)
        return (yield from pam(node, problem.screen, self.max_iter, story))


class CLARA(MedoidClusterer):
    """Clustering large applications: PAM on a few samples, each scored on all rows.

    The quickest medoid method on a large table, with no limit on its rows. It cannot find a medoid
    that it did not sample. The fitted attributes are those of `PAM`.

    Parameters
    ----------
    n_clusters, metric, n_threads
        As for `PAM`.
    sample_size : "auto" or int, default="auto"
        The rows in each sample, from k to 20,000. ``"auto"`` is 200 + 4k; the book has 40 + 2k.
    n_init : "auto" or int, default="auto"
        The number of samples. ``"auto"`` is 5, or 1 if a sample is the whole table.
    random_state : int, Generator or RandomState, optional
        Fixes the samples.

    References
    ----------
    Kaufman and Rousseeuw, *Finding Groups in Data*, 1990, chapter 3.
    """

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        metric: str = "euclidean",
        sample_size: int | str = "auto",
        n_init: int | str = "auto",
        random_state: Any = None,
        n_threads: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.sample_size = sample_size
        self.n_init = n_init
        self.random_state = random_state
        self.n_threads = n_threads

    def _check_params(self) -> None:
        super()._check_params()
        check_count("sample_size", self.sample_size, ["auto"], least=self.n_clusters)

    def _sample_size(self, n_rows: int) -> int:
        wanted = 200 + 4 * self.n_clusters if self.sample_size == "auto" else self.sample_size
        return min(int(wanted), n_rows)

    def _check_size(self, n_rows: int) -> None:
        if self._sample_size(n_rows) > PAM_MOST_ROWS:
            raise ValueError(
                f"CLARA runs PAM on each sample, so sample_size is at most {PAM_MOST_ROWS:,}, not "
                f"{self._sample_size(n_rows):,}. Lower it, or use CLARANS."
            )

    def _auto_restarts(self, table: Table) -> int:
        return 5 if self._sample_size(len(table)) < len(table) else 1

    def _search(
        self, problem: Job, rng: np.random.Generator, best_cost: float, tracing: bool
    ) -> Search[Run]:
        story = problem.story(tracing, to_beat=best_cost)
        return clara(problem, *self._draw_sample(problem, rng), self.n_clusters, story)

    def _draw_sample(self, job: Job, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Priority sampling: a heavy row is sure to be in; a light one stands in for several."""
        n_rows, size = len(job.space), self._sample_size(len(job.space))
        if size == n_rows:
            return np.arange(n_rows), job.weights
        priority = job.weights / (1 - rng.random(n_rows))
        priority[self._random_rows(job, rng)] = np.inf  # k distinct rows, however rare they are
        order = np.argpartition(-priority, size)
        sample = np.sort(order[:size])
        return sample, np.maximum(job.weights[sample], priority[order[size]])


class CLARANS(MedoidClusterer):
    """Randomised search: take the first swap that lowers the cost, until many in a row fail.

    It takes up to 2,000,000 rows, in memory linear in the rows. The fitted attributes are those of
    `PAM`, and ``runs_`` also has ``n_neighbors``, the number of tries.

    Parameters
    ----------
    n_clusters, metric, n_threads
        As for `PAM`.
    search : {"fast", "classic"}, default="fast"
        ``"classic"`` tries a random row against a random medoid. ``"fast"`` goes round the rows in
        a shuffled order, and tries each against all k medoids in one pass.
    max_neighbors : "auto", "all" or int, default="auto"
        The failures in a row that end a search: swaps for ``"classic"``, rows for ``"fast"``.
        ``"auto"`` is the larger of 250 and 1.25% of k(n - k) for ``"classic"``, and of 2,000 and
        40k for ``"fast"``. If that leaves rows of a numeric table untried, the rows nearest each
        cluster's mean go first whenever the search stalls.
        With ``"all"``, no swap can improve the result.
    init : "auto", "random" or array-like, default="auto"
        ``"auto"`` is k random rows, unless the default search would leave rows of a numeric table
        untried. It then starts at the central rows of a rough k-means, which spares most swaps.
        Or k row numbers; or k centres, which stand for their nearest rows.
    n_init : "auto" or int, default="auto"
        The number of searches, the paper's *numlocal*. ``"auto"`` is 10 up to 1,000 rows, falling
        to 1 at 10,000; and 1 for a given start.
    random_state : int, Generator or RandomState, optional
        Fixes the starts and the order of the tries.

    References
    ----------
    Ng and Han, *CLARANS: A Method for Clustering Objects for Spatial Data Mining*, 2002.
    Schubert and Rousseeuw, *Fast and Eager k-Medoids Clustering*, 2021.
    """

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        metric: str = "euclidean",
        search: str = "fast",
        max_neighbors: int | str = "auto",
        init: Any = "auto",
        n_init: int | str = "auto",
        random_state: Any = None,
        n_threads: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.search = search
        self.max_neighbors = max_neighbors
        self.init = init
        self.n_init = n_init
        self.random_state = random_state
        self.n_threads = n_threads

    def _check_params(self) -> None:
        super()._check_params()
        self._check_init(self.init, "auto", "random")
        check_choice("search", self.search, ["fast", "classic"])
        check_count("max_neighbors", self.max_neighbors, ["auto", "all"])

    def _failure_limit(self, n_rows: int) -> int:
        k = int(self.n_clusters)
        others = max(n_rows - k, 0)
        if self.search == "fast":  # beyond one round, it would only try the same rows again
            named = {"auto": max(2000, 40 * k), "all": others}
        elif others:
            named = {"auto": max(250, k * others // 80), "all": k * others}
        else:
            return 0
        wanted = self.max_neighbors
        limit = named[wanted] if isinstance(wanted, str) else int(wanted)
        return min(limit, others) if self.search == "fast" else limit

    def _is_guided(self, job: Job) -> bool:
        """Whether central rows help the search: only by default, and where means exist."""
        n_rows, k = len(job.space), self.n_clusters
        is_default = self.search == "fast" and self.max_neighbors == "auto"
        may_miss_rows = self._failure_limit(n_rows) < n_rows - k
        return is_default and may_miss_rows and self._input_kind() == "numeric"

    def _check_size(self, n_rows: int) -> None:
        if n_rows > CLARANS_MOST_ROWS:
            raise ValueError(
                f"CLARANS takes at most {CLARANS_MOST_ROWS:,} rows, and X has {n_rows:,}. "
                "Use CLARA."
            )
        limit = self._failure_limit(n_rows)
        if limit * n_rows > CLARANS_MOST_DISTANCES:
            raise ValueError(
                f"To stop, this search must price {limit:,} neighbours on {n_rows:,} rows each. "
                f"Set max_neighbors to {CLARANS_MOST_DISTANCES // n_rows:,} or less, or use CLARA."
            )

    def _auto_restarts(self, table: Table) -> int:
        return int(np.clip(10_000 // len(table), 1, 10)) if isinstance(self.init, str) else 1

    def _search(
        self, problem: Job, rng: np.random.Generator, best_cost: float, tracing: bool
    ) -> Search[Run]:
        n_rows, k = len(problem.space), self.n_clusters
        is_guided, start = self._is_guided(problem), None
        if not isinstance(self.init, str):
            start = self._given_rows(problem, self.init)
        elif self.init == "auto" and is_guided:
            start = yield from central_start(problem, k, rng)
        if start is None:
            start = self._random_rows(problem, rng)
        if self.search == "fast":
            draws, swaps_per_try = every_row, k
        else:
            draws, swaps_per_try = every_swap if self.max_neighbors == "all" else random_swaps, 1
        limit = self._failure_limit(n_rows)
        story = problem.story(tracing, to_beat=best_cost, limit=limit, swaps_per_try=swaps_per_try)
        patience = 2 * k + 50 if is_guided else np.inf
        neighbours = Neighbours(draws(n_rows, k, rng), problem.screen, patience)
        return (yield from clarans(Node(problem, start), neighbours, limit, story))
