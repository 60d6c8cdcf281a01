"""Starting centres for hard and fuzzy k-means."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clusterlib.core.checks import check_choice
from clusterlib.core.estimator import Search, silently
from clusterlib.core.table import Table, draw_by_weight
from clusterlib.core.trace import Step
from clusterlib.core.words import amount, counted
from clusterlib.methods.dissolve import dissolve, thin_out
from clusterlib.methods.nearest import nearest_centres, rank
from clusterlib.methods.partition import Partition
from clusterlib.methods.squares import squared_to_one, squared_to_own

STARTS = ("greedy", "k-means++", "random")
# The greedy start regrows at most this often, and stops after this many idle rounds in a row.
REGROW_ROUNDS, REGROW_PATIENCE = 8, 3
ONE_BY_ONE = 100  # dissolves; any before those go in batches
NEGLIGIBLE = 1e-4  # a share of the cost that is not worth another iteration of a mere start


@dataclass(frozen=True, kw_only=True, eq=False)
class GreedyStep(Step):
    """A step of the greedy start.

    The kinds are ``"overseed"``, ``"dissolve"`` for each surplus centre, and ``"regrow"`` for each
    later round of splitting and dissolving that paid off.
    """

    centres: np.ndarray
    cost: float
    n_clusters: int
    losses: np.ndarray | None = None  # of each centre, were it dissolved
    dropped: int | None = None  # the centre that is about to go
    cost_before: float | None = None  # of the round that regrew

    @property
    def is_key(self) -> bool:
        return self.kind == "dissolve"

    @property
    def caption(self) -> str:
        if self.cost_before is not None:
            return (
                "Regrow: splitting the costliest clusters and dissolving the surplus again lowers "
                f"the cost by {amount(self.cost_before - self.cost, 3)}, to {amount(self.cost)}."
            )
        if self.losses is None:
            return (
                f"Greedy start: place {len(self.centres)} centres for {self.n_clusters} clusters "
                f"and let them settle. The cost is {amount(self.cost)}."
            )
        least, runner_up = np.sort(self.losses)[:2]
        return (
            f"Centre {self.dropped} is needed least: its points lose {amount(least, 4)} by going "
            f"to their second-nearest, and any other centre's {amount(runner_up, 4)} or more. "
            f"Dissolving it leaves {counted(len(self.centres) - 1, 'centre')}."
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
        to_newest = squared_to_one(points, points[chosen[-1]], n_threads)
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
    """Place twice as many centres as wanted and dissolve the surplus; then try to do better."""
    size = 4000 + 100 * n_clusters + min(len(points) // 10, 50_000)
    sample = representative_sample(points, weights, n_clusters, rng, n_threads, size)
    points, weights = yield from sample

    def reduce_to_k(centres: np.ndarray) -> Search[Partition]:
        crowd = yield from settle(Partition(points, weights, centres, n_threads), 5)
        centres = crowd.centres
        yield GreedyStep(kind="overseed", centres=centres, cost=crowd.cost, n_clusters=n_clusters)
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
        return (yield from settle(Partition(points, weights, centres, n_threads), 30))

    seeds = yield from plus_plus(points, weights, 2 * n_clusters, rng, n_threads)
    seeds = yield from thin_out(points, weights, seeds, n_clusters + ONE_BY_ONE, True, n_threads)
    best = yield from reduce_to_k(seeds)
    failures = 0
    for _ in range(REGROW_ROUNDS):
        if failures == REGROW_PATIENCE or n_clusters == 1 or best.cost == 0 or _is_clear_cut(best):
            break
        rival = yield from silently(reduce_to_k(_split_costliest(best, rng)))
        failures = 0 if rival.cost < best.cost * (1 - 3 * NEGLIGIBLE) else failures + 1
        if rival.cost < best.cost * (1 - 1e-9):
            best, cost_before = rival, best.cost
            yield GreedyStep(
                kind="regrow",
                centres=best.centres,
                cost=best.cost,
                n_clusters=n_clusters,
                cost_before=cost_before,
            )
    return best.centres


def settle(partition: Partition, max_iter: int) -> Search[Partition]:
    """Run k-means for as long as it pays in a mere start."""
    cost = partition.cost
    for _ in range(max_iter):
        partition.update()
        n_moved = partition.assign()
        cost_before, cost = cost, partition.cost
        if n_moved == 0 or cost > cost_before * (1 - NEGLIGIBLE):
            break
        yield None
    return partition


def _is_clear_cut(partition: Partition) -> bool:
    """Whether merging any two clusters costs far more than splitting any one could save."""
    gaps = rank(partition.centres, partition.centres).lower
    return bool((partition.sizes * gaps**2).min() / 2 > 4 * partition.costs.max())


def _split_costliest(partition: Partition, rng: np.random.Generator) -> np.ndarray:
    """Return the centres, and a twin close beside those of the costlier clusters."""
    centres, costs = partition.centres, partition.costs
    # Chance blurs the order, so that a failed round is not repeated.
    order = np.argsort(-costs * np.sqrt(rng.random(len(centres))))
    chosen = order[costs[order] > 0][: min(max((len(centres) + 1) // 2, 2), 16)]
    members = [(partition.labels == cluster).nonzero()[0] for cluster in chosen]
    towards = partition.points[[rows[rng.integers(len(rows))] for rows in members]]
    return np.concatenate([centres, centres[chosen] + 0.05 * (towards - centres[chosen])])


def representative_sample(
    points: np.ndarray,
    weights: np.ndarray,
    n_clusters: int,
    rng: np.random.Generator,
    n_threads: int,
    size: int,
) -> Search[tuple[np.ndarray, np.ndarray]]:
    """Return about `size` rows, weighted so that any centres cost about as much as on all.

    A uniform sample would miss outliers and small far clusters. So rows that rough centres serve
    badly are drawn more often, and weigh less in return. A small table is returned whole.
    """
    if len(points) <= 2 * size:
        return points, weights
    pilot = draw_by_weight(weights, size // 4, rng)
    rough = yield from plus_plus(points[pilot], np.ones(len(pilot)), n_clusters, rng, n_threads)
    labels = nearest_centres(points, rough, n_threads)
    costs = weights * squared_to_own(points, rough, labels, n_threads)

    # Half the places go to the rough clusters in equal shares, and half by cost. The costliest rows
    # are sure of a place and set aside, so that one huge outlier does not hide the others.
    chances = weights / np.bincount(labels, weights)[labels] * (size / 2 / len(rough))
    while costs.any() and np.count_nonzero(chances >= 1) < size:
        by_cost = costs * (size / 2 / costs.sum())
        is_sure = by_cost >= 1
        if by_cost[is_sure].sum() < size / 8:
            chances += by_cost
            break
        chances[is_sure], costs[is_sure] = 1, 0
    rows = np.flatnonzero(rng.random(len(points)) < chances)
    return points[rows], weights[rows] / np.minimum(chances[rows], 1)
