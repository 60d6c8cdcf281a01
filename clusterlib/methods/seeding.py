"""Starting centres for hard and fuzzy k-means."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clusterlib.core.checks import check_choice
from clusterlib.core.estimator import Search
from clusterlib.core.table import Table, draw_by_weight
from clusterlib.core.trace import Step
from clusterlib.methods.dissolve import dissolve
from clusterlib.methods.nearest import rank, squared_distances, squared_to_own
from clusterlib.methods.partition import Partition

STARTS = ("greedy", "k-means++", "random")
SETTLING_ITERATIONS = 5


@dataclass(frozen=True, kw_only=True, eq=False)
class GreedyStep(Step):
    """A step of the greedy start: ``"overseed"``, or ``"dissolve"`` for each surplus centre."""

    centres: np.ndarray
    cost: float
    n_clusters: int
    losses: np.ndarray | None = None  # of each centre, were it dissolved
    dropped: int | None = None  # the centre that is about to go

    @property
    def is_key(self) -> bool:
        return self.kind == "dissolve"

    @property
    def caption(self) -> str:
        if self.losses is None:
            return (
                f"Greedy start: place {len(self.centres)} centres for {self.n_clusters} clusters "
                f"and let them settle. The cost is {self.cost:,.6g}."
            )
        least, runner_up = np.sort(self.losses)[:2]
        return (
            f"Centre {self.dropped} is needed least: its points lose {least:,.4g} by going to "
            f"their second-nearest, and any other centre's {runner_up:,.4g} or more. "
            f"Dissolving it leaves {len(self.centres) - 1}."
        )


def check_init(init: Any) -> None:
    """Refuse an unknown start; given centres are checked against the table later."""
    if init is None or np.isscalar(init):
        check_choice("init", init, STARTS)


def is_random(init: Any) -> bool:
    """Whether `init` names a start that is worth repeating."""
    return isinstance(init, str) and init != "greedy"


def start(
    init: Any, table: Table, n_clusters: int, rng: np.random.Generator, n_threads: int
) -> Search[np.ndarray]:
    """Return the starting centres that `init` names or holds."""
    if not isinstance(init, str):
        return table.encode_start(init, n_clusters)
    if init == "random":
        return table.values[table.random_rows(n_clusters, rng)]
    if init == "k-means++":
        centres = yield from plus_plus(table.values, table.weights, n_clusters, rng, n_threads)
    else:
        centres = yield from greedy(table.values, table.weights, n_clusters, rng, n_threads)
    # Rows so close that their squared distance underflows can leave k-means++ short of centres.
    return np.resize(centres, (n_clusters, centres.shape[1]))


def plus_plus(
    points: np.ndarray, weights: np.ndarray, count: int, rng: np.random.Generator, n_threads: int
) -> Search[np.ndarray]:
    """Draw up to `count` rows, each with odds weight × squared distance to the nearest so far."""
    chosen: list[int] = []
    nearest, odds = np.full(len(points), np.inf), weights
    while len(chosen) < count and odds.any():
        chosen.append(int(draw_by_weight(odds, 1, rng)[0]))
        to_newest = squared_distances(points, points[chosen[-1:]], n_threads)[:, 0]
        odds = weights * np.minimum(nearest, to_newest, out=nearest)
        yield None
    return points[chosen]


def greedy(
    points: np.ndarray,
    weights: np.ndarray,
    n_clusters: int,
    rng: np.random.Generator,
    n_threads: int,
) -> Search[np.ndarray]:
    """Place twice as many centres as wanted, let them settle, and dissolve the surplus."""
    points, weights = yield from representative_sample(points, weights, n_clusters, rng, n_threads)
    centres = yield from plus_plus(points, weights, 2 * n_clusters, rng, n_threads)
    partition = Partition(points, weights, centres, n_threads)
    for _ in range(SETTLING_ITERATIONS):
        partition.update()
        partition.assign()
        yield None
    centres = partition.centres
    yield GreedyStep(kind="overseed", centres=centres, cost=partition.cost, n_clusters=n_clusters)
    for drop in dissolve(points, weights, centres, n_clusters, True, n_threads):
        yield GreedyStep(
            kind="dissolve",
            centres=drop.before,
            cost=drop.cost,
            n_clusters=n_clusters,
            losses=drop.losses,
            dropped=drop.dropped,
        )
        centres = drop.after
    return centres


def representative_sample(
    points: np.ndarray,
    weights: np.ndarray,
    n_clusters: int,
    rng: np.random.Generator,
    n_threads: int,
) -> Search[tuple[np.ndarray, np.ndarray]]:
    """Return a few rows, weighted so that any centres cost about as much on them as on all.

    A uniform sample would miss outliers and small far clusters. So rows that rough centres serve
    badly are drawn more often, and weigh less in return. A small table is returned whole.
    """
    size = 4000 + 100 * n_clusters
    if len(points) <= 2 * size:
        return points, weights
    pilot = draw_by_weight(weights, size // 4, rng)
    rough = yield from plus_plus(points[pilot], np.ones(len(pilot)), n_clusters, rng, n_threads)
    labels = rank(points, rough, n_threads).labels
    costs = weights * squared_to_own(points, rough, labels, n_threads)
    odds = weights / np.bincount(labels, weights)[labels] / len(rough)
    if costs.any():
        odds += costs / costs.sum()
    # One draw from each equal stretch of the odds: steadier than independent draws.
    running = np.cumsum(odds)
    spacing = running[-1] / size
    draws = np.searchsorted(running[:-1], (np.arange(size) + rng.random(size)) * spacing)
    rows, times = np.unique(draws, return_counts=True)
    return points[rows], weights[rows] * times * spacing / odds[rows]
