"""One run of k-means, and the repair of the best run's empty clusters."""

import numpy as np

from clusterlib.core.estimator import Run, Search
from clusterlib.methods.kmeans.pruning import Pruner
from clusterlib.methods.kmeans.steps import Assign, KMeansStep, Update
from clusterlib.methods.partition import Partition


def descend(
    partition: Partition,
    iterations: range,
    tol: float,
    tracing: bool,
    pruner: Pruner | None = None,
) -> Search[Run]:
    """Update and assign in turn, until nothing changes or a rule ends the run early.

    A centre that loses all its points stays where it is; both lower bounds rely on that.
    """
    ending, iteration = "cut_off", iterations.start - 1
    for iteration in iterations:
        previous, cost_before = partition.centres, partition.cost if tol else 0.0
        moved = partition.update()
        if tracing:
            yield Update(
                centres=partition.centres,
                previous=previous,
                cost=partition.cost,
                iteration=iteration,
                largest_move=float(moved.max()),
            )
        if pruner:
            pruner.remember(partition, iteration)

        bounds = partition.bounds() if tracing and partition.algorithm == "hamerly" else None
        n_moved = partition.assign()
        yield assign_step(partition, iteration, n_moved, bounds) if tracing else None

        if n_moved == 0 and partition.confirm():
            ending = "converged"
            break
        if tol and cost_before - partition.cost < tol * cost_before:
            ending = "stalled"
            break
        if pruner and (check := pruner.check(partition, previous, iteration)):
            yield check
            if check.kind == "prune":
                return Run(None, partition.cost, iteration, pruned=True)

    if ending != "converged":
        partition.recount()
    yield summary_step(ending, partition, iteration)
    return Run(partition, partition.cost, iteration, converged=ending != "cut_off")


def summary_step(kind: str, partition: Partition, iteration: int) -> KMeansStep:
    """Describe where the partition stands."""
    return KMeansStep(
        kind=kind, centres=partition.centres, cost=partition.cost, iteration=iteration
    )


def assign_step(
    partition: Partition,
    iteration: int,
    n_moved: int,
    bounds: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray] | None = None,
) -> Assign:
    """Describe the assignment just made."""
    return Assign(
        centres=partition.centres,
        cost=partition.cost,
        iteration=iteration,
        n_moved=n_moved,
        n_measured=partition.n_measured,
        bounds=bounds,
    )
