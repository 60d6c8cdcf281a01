"""When a run's lower bound is worked out, and when it ends the run."""

from dataclasses import dataclass

import numpy as np

from clusterlib.methods.kmeans.groups import group_bound, promising_groups
from clusterlib.methods.kmeans.region import region_bound, region_may_prune
from clusterlib.methods.kmeans.steps import BoundCheck
from clusterlib.methods.partition import Partition

_FIBONACCI = {1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233, 377, 610}  # when to try the groups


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
        self._is_due = (self.method == "region" or iteration in _FIBONACCI) and (
            self.tracing or partition.cost > self.best_cost
        )
        if self._is_due:
            self._owners, self._sizes = partition.labels.copy(), partition.sizes
            self._is_due = len(self._sizes) > 1 and self._sizes.min() > 0

    def check(
        self, partition: Partition, previous: np.ndarray, iteration: int
    ) -> BoundCheck | None:
        """Return what is known of the final cost after the reassignment, if anything is."""
        if not self._is_due:
            return None
        target = self.best_cost + self.rounding
        excess = partition.cost - target
        is_hopeful = excess > 0
        delta = groups = None
        if self.method == "region":
            is_hopeful = is_hopeful and region_may_prune(partition, self._sizes, excess)
            if not (is_hopeful or self.tracing):
                return None
            bound, delta = region_bound(partition, self._owners, self._sizes)
        else:
            state = partition.points, partition.weights, self._owners, partition.centres
            groups = promising_groups(partition, self._owners, target) if is_hopeful else None
            is_hopeful = groups is not None
            if not (is_hopeful or self.tracing):
                return None
            bound, groups = group_bound(*state, groups, 0.0 if self.tracing else target)
        if bound > target and not is_hopeful:
            return None
        return BoundCheck(
            kind="prune" if bound > target else "bound",
            centres=partition.centres,
            previous=previous,
            cost=partition.cost,
            iteration=iteration,
            bound=bound,
            best_cost=self.best_cost,
            delta=delta,
            groups=groups,
        )
