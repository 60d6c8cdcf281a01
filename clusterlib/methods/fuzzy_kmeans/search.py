"""The search: memberships from the centres, then centres from the memberships."""

from dataclasses import replace

import numpy as np

from clusterlib.core.estimator import Run, Search
from clusterlib.methods.fuzzy_kmeans.points import Points
from clusterlib.methods.fuzzy_kmeans.steps import FuzzyStep


def alternate(
    points: Points, centres: np.ndarray, alpha: float, max_iter: int, tol: float
) -> Search[Run]:
    """Run until no centre moves more than `tol` times its cluster's radius.

    The run's state is the centres and those radii.
    """
    step = FuzzyStep(kind="start", centres=centres, alpha=alpha)
    yield step
    pull = yield from points.pull_on(centres, alpha)
    yield replace(step, kind="share", cost=pull.cost)
    for iteration in range(1, max_iter + 1):
        before, centres = centres, centres + pull.shifts
        moves = np.linalg.norm(centres - before, axis=1)
        step = replace(step, centres=centres, iteration=iteration, moves=moves)
        yield replace(step, kind="update", cost=max(pull.cost - pull.masses @ moves**2, 0.0))
        pull = yield from points.pull_on(centres, alpha)
        if (moves <= tol * pull.radii).all():
            yield replace(step, kind="settled", cost=pull.cost)
            return Run((centres, pull.radii), pull.cost, iteration)
        yield replace(step, kind="share", cost=pull.cost)
    return Run((centres, pull.radii), pull.cost, max_iter, converged=False)
