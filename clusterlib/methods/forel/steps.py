"""The steps of FOREL and FOREL-2, each with the numbers behind its decision."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clusterlib.core.estimator import SAME_COST
from clusterlib.core.trace import Step
from clusterlib.core.words import amount, counted
from clusterlib.methods.dissolve import Drop


class Choice(NamedTuple):
    """A radius, as a share of R0 and in the data's units, with the centres that it led to."""

    share: float
    radius: float
    centres: np.ndarray
    cost: float


@dataclass(frozen=True, kw_only=True, eq=False)
class RadiusStep(Step):
    """A step at one radius: `share` of R0, or `radius` in the data's units."""

    share: float
    radius: float
    centres: np.ndarray

    @property
    def in_units(self) -> str:
        """The radius, both ways."""
        return f"{self.share:.4g} × R0 = {amount(self.radius, 3)}"


@dataclass(frozen=True, kw_only=True, eq=False)
class SphereStep(RadiusStep):
    """One sphere is placed, moves, or takes its rows. `centres` are those of the earlier ones."""

    sphere: int
    start: int  # the row it started at
    trail: np.ndarray  # its centres so far
    n_free: int  # rows that no earlier sphere took
    n_inside: int
    n_before: int = 0  # rows inside before this move
    moves: int = 0

    @property
    def caption(self) -> str:
        inside = counted(self.n_inside, "row")
        if self.kind == "place":
            return (
                f"Sphere {self.sphere} starts at row {self.start}, with radius {self.in_units}. "
                f"It holds {self.n_inside:,} of the {counted(self.n_free, 'free row')}."
            )
        if self.kind == "take":
            return (
                f"The centre is already the mean of what it holds, so sphere {self.sphere} has "
                f"settled, after {counted(self.moves, 'move')}. It takes its {inside} away, "
                f"which leaves {self.n_free - self.n_inside:,}."
            )
        length = amount(math.dist(*self.trail[-2:]), 3)
        if self.moves > 1:
            return f"{self.moves} more moves carry the centre {length} on. It holds {inside}."
        return (
            f"The centre moves {length}, to the mean of the {self.n_before:,} rows that the "
            f"sphere held. From there it holds {inside}."
        )

    @property
    def is_key(self) -> bool:
        return self.kind == "take"


@dataclass(frozen=True, kw_only=True, eq=False)
class CoverStep(RadiusStep):
    """FOREL has run at one radius."""

    kind: str = "cover"
    k: int | None = None  # the number of clusters wanted, if any
    n_free: int = 0  # rows left when a hopeless cover was given up
    cost: float = np.nan

    @property
    def count(self) -> int:
        """The number of spheres."""
        return len(self.centres)

    @property
    def caption(self) -> str:
        radius = f"At radius {self.in_units},"
        spheres = counted(self.count, "sphere")
        if self.k is None:
            return (
                f"No row is free. {radius} FOREL needed {spheres}. The distances to their centres "
                f"add up to F = {amount(self.cost, 5)}."
            )
        more = "more than " * (self.n_free > 0)
        return f"{radius} FOREL needs {more}{spheres} to cover the rows. We want {self.k}."

    @property
    def is_key(self) -> bool:
        return self.k is None


@dataclass(frozen=True, kw_only=True, eq=False)
class Verdict(RadiusStep):
    """FOREL-2 judges a radius. The `cost` is infinite unless there are exactly `k` clusters."""

    count: int  # of spheres in the cover
    k: int
    cost: float
    best_before: float
    next_share: float | None  # None when the search, or this pass of it, ends

    @property
    def is_key(self) -> bool:
        return True

    @property
    def beats_best(self) -> bool:
        """Whether F is the lowest so far, by more than rounding."""
        return self.cost < self.best_before * (1 - SAME_COST)

    @property
    def score(self) -> str:
        """F, beside the best one before it."""
        cost = f"F = {amount(self.cost, 5)}"
        if self.best_before == np.inf:
            return f"{cost}, the first that counts"
        if self.beats_best:
            return f"{cost}, which beats {amount(self.best_before, 5)}"
        return f"{cost}, which does not beat {amount(self.best_before, 5)}"


@dataclass(frozen=True, kw_only=True, eq=False)
class HalvingVerdict(Verdict):
    """The halving search grows or shrinks the radius."""

    @property
    def caption(self) -> str:
        if self.count == self.k:
            found = f"Exactly {counted(self.k, 'sphere')}, with {self.score}."
        else:
            too = "many" if self.count > self.k else "few"
            found = f"{self.count} is too {too} for k = {self.k}, so F counts as infinite."
        if self.next_share is not None:
            why = ", in search of a lower F" * (self.count == self.k)
            return f"{found} R {self.kind}s from {self.share:.4g} to {self.next_share:.4g}{why}."
        if min(self.cost, self.best_before) < np.inf:
            return f"{found} Smaller steps would change little, so the search ends."
        return f"{found} This pass never met {self.k}: it begins again from other starting rows."


@dataclass(frozen=True, kw_only=True, eq=False)
class GreedyVerdict(Verdict):
    """The greedy search scores the k centres that are left, if there were enough."""

    held: float  # the share of the rows in the largest spheres

    @property
    def caption(self) -> str:
        if self.count < self.k:
            found = f"{self.count} is too few for k = {self.k}."
        else:
            spheres = counted(self.count, "sphere")
            found = f"From {spheres}, {counted(self.k, 'recentred cluster')}: {self.score}."
        if self.next_share is None:
            why = f"The largest spheres hold only {self.held:.0%} of the rows"
            why = why if self.held < 0.5 else "No sphere holds two different rows"
            return f"{found} {why}, so the search ends."
        return f"{found} The next R is {self.next_share:.4g}."


@dataclass(frozen=True, kw_only=True, eq=False)
class KeepStep(RadiusStep):
    """The centres of the largest spheres become the candidates."""

    kind: str = "keep"
    count: int
    n_kept: int  # more than `centres`, if some have dissolved in batches since
    held: float  # the share of the rows in those spheres

    @property
    def caption(self) -> str:
        kept = f"All {self.count} centres are kept."
        if self.n_kept < self.count:
            kept = (
                f"The centres of the {self.n_kept} largest of the {self.count:,} spheres "
                f"are kept; they held {self.held:.0%} of the rows."
            )
        if len(self.centres) < self.n_kept:
            kept += f" The least needed dissolve in batches, down to {len(self.centres)}."
        return f"{kept} From here on, each row belongs to its nearest centre."


@dataclass(frozen=True, kw_only=True, eq=False)
class DissolveStep(RadiusStep):
    """One of `centres` is dissolved."""

    kind: str = "dissolve"
    drop: Drop

    @property
    def caption(self) -> str:
        return self.caption_for("One centre")

    def caption_for(self, name: str) -> str:
        """The caption, with a name for the centre that goes."""
        least, runner_up = np.sort(np.maximum(self.drop.losses, 0))[:2]
        return (
            f"{name} dissolves. Moving its {counted(self.drop.n_orphans, 'row')} to the "
            f"second-nearest centre adds {amount(least, 3)} to F, and any other would add "
            f"at least {amount(runner_up, 3)}. That leaves {len(self.centres) - 1}."
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class FinishStep(RadiusStep):
    """FOREL-2 returns to the best radius."""

    kind: str = "finish"
    cost: float
    n_radii: int

    @property
    def caption(self) -> str:
        return (
            f"Of the radii tried ({self.n_radii}), R = {self.share:.4g} gave the lowest F. The "
            f"result is {counted(len(self.centres), 'cluster')}, with F = {amount(self.cost, 5)}."
        )

    @property
    def is_key(self) -> bool:
        return True
