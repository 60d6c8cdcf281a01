"""The search of Huang and Ng: memberships from the modes, then modes from the memberships."""

from dataclasses import replace

import numpy as np

from clusterlib.core.estimator import Run, Search
from clusterlib.core.schema import UNSEEN
from clusterlib.methods.kmodes.kernels import elect
from clusterlib.methods.kmodes.records import Records, Tally
from clusterlib.methods.kmodes.steps import ModesStep, vote_step


def alternate(
    records: Records, modes: np.ndarray, alpha: float | None, max_iter: int, tracing: bool
) -> Search[Run]:
    """Run from `modes` until a vote changes nothing. Hard k-modes has no `alpha`."""
    step = ModesStep(kind="start", modes=modes, alpha=alpha)
    yield step
    modes, tally = yield from assign(records, step)
    for iteration in range(1, max_iter + 1):
        winners = modes.copy()
        elect(tally.votes, records.offsets, winners)
        updated = keep_distinct(modes, winners)
        step = replace(step, modes=updated, iteration=iteration)
        if tracing:
            yield vote_step(step, records, tally, modes, winners)
        if np.array_equal(updated, modes):
            return Run(modes, tally.cost, iteration)
        modes, tally = yield from assign(records, step)
    return Run(modes, tally.cost, max_iter, converged=False)


def assign(records: Records, step: ModesStep) -> Search[tuple[np.ndarray, Tally]]:
    """Give out the memberships. An empty hard cluster takes the record farthest from its mode."""
    while True:
        tally = yield from records.tally(step.modes, step.alpha)
        yield replace(step, kind="assign", cost=tally.cost)
        # Every record votes once in each attribute, so the first one's votes give the sizes.
        is_empty = ~tally.votes[: records.offsets[1]].any(axis=0)
        if step.alpha is not None or not is_empty.any():
            return step.modes, tally
        _, distances = yield from records.nearest(step.modes)
        cluster, record = int(is_empty.argmax()), int(distances.argmax())
        modes = step.modes.copy()
        modes[cluster] = records.codes[record]
        step = replace(step, modes=modes)
        yield replace(step, kind="refill", cluster=cluster, distance=int(distances[record]))


def keep_distinct(modes: np.ndarray, winners: np.ndarray) -> np.ndarray:
    """Move the modes to their winners one at a time, but never onto another mode."""
    updated = np.where(modes == UNSEEN, winners, modes)  # from a start in another table's words
    for cluster in np.flatnonzero((winners != modes).any(axis=1)):
        if not (updated == winners[cluster]).all(axis=1).any():
            updated[cluster] = winners[cluster]
    return updated
