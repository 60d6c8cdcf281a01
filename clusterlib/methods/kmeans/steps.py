"""The steps of a k-means trace. The greedy start adds its own, from `methods.seeding`."""

from dataclasses import dataclass

import numpy as np

from clusterlib.core.trace import Step
from clusterlib.core.words import amount, counted


@dataclass(frozen=True, kw_only=True, eq=False)
class KMeansStep(Step):
    """A step with no more numbers than these: a run's start or end, or the choice of the best.

    The kinds are ``"start"``, ``"converged"``, ``"stalled"``, ``"cut_off"``, ``"refill"`` and
    ``"best"``.
    """

    centres: np.ndarray
    cost: float
    iteration: int  # how many updates the run has made

    @property
    def labelled_by(self) -> np.ndarray:
        """At this step, each point belongs to the nearest of these centres."""
        return self.centres

    @property
    def is_key(self) -> bool:
        return True

    @property
    def caption(self) -> str:
        after = f"after {counted(self.iteration, 'iteration')}, at a cost of {amount(self.cost)}"
        return {
            "start": f"Run {self.run} starts from {counted(len(self.centres), 'centre')}. "
            "No point has a cluster yet.",
            "converged": f"Nothing can change any more: run {self.run} has converged {after}.",
            "stalled": f"The cost fell by less than tol, so run {self.run} stops {after}.",
            "cut_off": f"Run {self.run} reaches max_iter and is cut off {after}.",
            "refill": "Each centre with no points jumps to the point that is served worst. "
            f"The cost falls to {amount(self.cost)}.",
            "best": f"Run {self.run} is kept: its cost of {amount(self.cost)} is the lowest.",
        }[self.kind]


@dataclass(frozen=True, kw_only=True, eq=False)
class Assign(KMeansStep):
    """Each point has gone to its nearest centre."""

    kind: str = "assign"
    n_moved: int
    n_measured: int
    # With Hamerly's bounds: the labels, upper bounds, lower bounds and safe radii before this
    # step. A point was skipped if its upper bound lay below either of the other two.
    bounds: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray] | None = None

    @property
    def is_key(self) -> bool:
        return self.iteration > 0

    @property
    def caption(self) -> str:
        cost = f"The cost is {amount(self.cost)}."
        if self.iteration == 0:
            return f"Assign: each of the {self.n_moved:,} points goes to its nearest centre. {cost}"
        moved = {0: "no point changes", 1: "1 point changes"}.get(
            self.n_moved, f"{self.n_moved:,} points change"
        )
        if self.bounds is None:
            return f"Assign: {moved} cluster. {cost}"
        skipped = counted(len(self.bounds[0]) - self.n_measured, "point")
        return (
            f"Assign: the bounds skip {skipped}; {self.n_measured:,} must be measured, "
            f"and {moved} cluster. {cost}"
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class Update(KMeansStep):
    """Each centre has moved to the mean of its points."""

    kind: str = "update"
    previous: np.ndarray  # the centres before the move
    largest_move: float

    @property
    def labelled_by(self) -> np.ndarray:
        return self.previous

    @property
    def is_key(self) -> bool:
        return False

    @property
    def caption(self) -> str:
        if self.largest_move == 0:
            return f"Update {self.iteration}: each centre is already at the mean of its points."
        return (
            f"Update {self.iteration}: each centre moves to the mean of its points, by at most "
            f"{amount(self.largest_move, 3)}. The cost is now {amount(self.cost)}."
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class BoundCheck(KMeansStep):
    """A lower bound on the run's final cost, of kind ``"bound"``, or ``"prune"`` if it is fatal."""

    previous: np.ndarray  # `centres` are the means of the partition that these centres made
    bound: float  # -inf if there is none above zero
    best_cost: float  # inf in the first run
    delta: float | None = None  # of the maximal region; inf if there is none
    groups: np.ndarray | None = None  # of the group bound: each centre's group, counted from 0

    @property
    def is_key(self) -> bool:
        return self.kind == "prune"

    @property
    def caption(self) -> str:
        if self.bound == -np.inf:
            return "No useful lower bound can be proved yet, so the run goes on."
        if self.groups is None:
            assert self.delta is not None
            proof = f"No centre can move more than Δ = {amount(self.delta, 3)} from here"
        elif self.groups.max() == 0:
            proof = "All centres fall in one group"
        else:
            proof = f"No point can ever move between the {self.groups.max() + 1} groups"
        claim = f"{proof}, so run {self.run} ends at a cost of at least {amount(self.bound)}."
        if self.kind == "prune":
            return f"{claim} That is above the best so far, {amount(self.best_cost)}: pruned."
        if self.best_cost == np.inf:
            return f"{claim} There is no finished run to beat yet."
        return f"{claim} That does not exceed the best so far, {amount(self.best_cost)}: go on."
