"""When a run's lower bound is worked out, and when it ends the run."""

from dataclasses import dataclass
from math import isqrt

from clusterlib.methods.kmeans.groups import group_bound, promising_groups
from clusterlib.methods.kmeans.region import region_bound, region_may_exceed
from clusterlib.methods.kmeans.steps import BoundCheck, Update
from clusterlib.methods.partition import Partition


@dataclass
class Pruner:
    """Watches one run. A bound costs several iterations, so a cheap test decides when to try it.

    A trace shows the bound also when that test says no, but only the test lets it prune: `fit` and
    `trace` abandon the same runs at the same moments.
    """

    method: str
    best_cost: float
    rounding: float  # a bound must clear the best cost by this much
    tracing: bool

    def remember(self, partition: Partition, iteration: int) -> None:
        """Note the partition whose means the centres are, before it is reassigned."""
        self._sizes = partition.sizes
        self._is_due = (
            len(self._sizes) > 1
            and self._sizes.all()
            and (self.tracing or partition.cost > self.best_cost)
            and (self.method == "region" or _is_fibonacci(iteration))
        )
        if self._is_due:
            self._owners = partition.labels.copy()

    def check(self, partition: Partition, update: Update) -> BoundCheck | None:
        """Return what is known of the final cost after the reassignment, if anything is."""
        if not self._is_due:
            return None
        target = self.best_cost + self.rounding
        is_hopeful = partition.cost > target
        delta = groups = None
        if self.method == "region":
            is_hopeful = is_hopeful and region_may_exceed(partition, self._sizes, target)
            if not (is_hopeful or self.tracing):
                return None
            bound, delta = region_bound(partition, self._owners, self._sizes)
        else:
            state = partition.points, partition.weights, self._owners, partition.centres
            groups = promising_groups(*state, target / update.cost) if is_hopeful else None
            is_hopeful = groups is not None
            if not (is_hopeful or self.tracing):
                return None
            bound, groups = group_bound(*state, groups, 0.0 if self.tracing else target)
        if bound > target and not is_hopeful:
            return None
        return BoundCheck(
            kind="prune" if bound > target else "bound",
            centres=partition.centres,
            previous=update.previous,
            cost=partition.cost,
            iteration=update.iteration,
            bound=bound,
            best_cost=self.best_cost,
            delta=delta,
            groups=groups,
        )


def _is_fibonacci(number: int) -> bool:
    """Whether `number` is one of 1, 2, 3, 5, 8, 13, ..., by Gessel's test."""
    return any(isqrt(square) ** 2 == square for square in (5 * number**2 + 4, 5 * number**2 - 4))
