"""The steps of a fuzzy k-means trace, and their captions."""

from dataclasses import dataclass, field

import numpy as np

from clusterlib.core.trace import Step
from clusterlib.core.words import amount


@dataclass(frozen=True, kw_only=True, eq=False)
class FuzzyStep(Step):
    """A step of kind ``start``, ``share``, ``update``, ``settled`` or ``best``.

    Attributes
    ----------
    centres : ndarray
        The centres after the step.
    cost : float
        F after the step, where it is known.
    moves : ndarray or None
        How far each centre went in an update.
    """

    centres: np.ndarray = field(repr=False)
    alpha: float
    iteration: int = 0
    cost: float = np.nan
    moves: np.ndarray | None = None

    @property
    def is_key(self) -> bool:
        return self.kind in ("settled", "best") or (self.kind == "update" and self.iteration <= 3)

    @property
    def caption(self) -> str:
        cost = f"F = {amount(self.cost)}"
        if self.kind == "start":
            return f"Start from k = {len(self.centres)} centres."
        if self.kind == "share":
            return (
                f"Each point is shared among the centres, most to the nearest "
                f"(α = {self.alpha:g}): {cost}."
            )
        if self.moves is None:
            return f"Run {self.run} ended lowest, at {cost}, and is the result."
        if self.kind == "settled":
            return (
                f"No centre moved more than {self.moves.max():.2g} in update {self.iteration}, "
                f"which is too little to go on for. The run ends at {cost}."
            )
        return (
            f"Update {self.iteration}: each centre moves to the mean of all points, weighted by "
            f"w^α. Centre {self.moves.argmax()} goes farthest, "
            f"{amount(self.moves.max(), 3)}: {cost}."
        )
