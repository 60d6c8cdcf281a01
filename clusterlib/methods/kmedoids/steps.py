"""The steps of the medoid searches, and their captions.

Rows are positions in the checked table; `numbers` turns them into the user's row numbers.
"""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from clusterlib.core.estimator import SAME_COST
from clusterlib.core.trace import Step
from clusterlib.core.words import amount, counted


@dataclass(frozen=True, kw_only=True, eq=False)
class MedoidStep(Step):
    """A step at a node: ``"start"``, ``"stop"``, or the ``"best"`` of several runs.

    Attributes
    ----------
    medoids : ndarray
        The medoids after the step.
    cost : float
        Their cost.
    failures, limit : int
        CLARANS's failures in a row, and how many end a search. The limit is 0 for PAM and CLARA.
    to_beat : float
        The lowest cost of the earlier runs.
    """

    medoids: np.ndarray
    cost: float
    failures: int = 0
    limit: int = 0
    to_beat: float = np.inf
    numbers: np.ndarray = field(repr=False)

    @property
    def is_key(self) -> bool:
        return self.kind not in ("propose", "reject", "rejections", "sample")

    @property
    def caption(self) -> str:
        cost, k = amount(self.cost, 5), len(self.medoids)
        if self.kind == "start":
            again = f"Search {self.run + 1} starts afresh" if self.run else "Start"
            return f"{again} from {self._named()}. The cost, the sum of distances, is {cost}."
        if self.kind == "best":
            return f"Keep the cheapest result: {self._named()}, at a cost of {cost}."
        if self.limit:
            why = f"{counted(self.failures, 'failure')} in a row"
        else:
            why = f"None of the {counted(k * (len(self.numbers) - k), 'neighbour')} is cheaper"
        return f"{why}: stop at {self._named()}, with a cost of {cost}.{self._against_best()}"

    def _named(self) -> str:
        rows = [str(row) for row in self.numbers[self.medoids]]
        if len(rows) > 6:
            return f"{len(rows)} medoids"
        return f"rows {', '.join(rows[:-1])} and {rows[-1]}" if rows[1:] else f"row {rows[0]}"

    @property
    def is_new_best(self) -> bool:
        """Whether the cost is below that of every earlier run."""
        return self.cost < self.to_beat * (1 - SAME_COST)

    def _against_best(self) -> str:
        if self.to_beat == np.inf:
            return ""
        verdict = "beats" if self.is_new_best else "does not beat"
        return f" That {verdict} the best so far, {amount(self.to_beat, 5)}."


@dataclass(frozen=True, kw_only=True, eq=False)
class SwapStep(MedoidStep):
    """One neighbour: ``"propose"``, and then ``"accept"`` or ``"reject"``.

    Attributes
    ----------
    row, slot, leaving : int
        The candidate, the cluster that it would take over, and that cluster's medoid before.
    gain, loss : float
        By how much the rows that get nearer to a medoid do so, and those that get farther.
    n_gainers, n_losers : int
        How many rows those are.
    change : float
        The change in cost; infinite if the swap would put two medoids at distance zero.
    chosen_from : int
        How many swaps were priced to find this one.
    """

    row: int
    slot: int
    leaving: int
    gain: float
    loss: float
    n_gainers: int
    n_losers: int
    change: float
    chosen_from: int

    @property
    def balance(self) -> str:
        """Who gains and who loses, in words."""
        return (
            f"a gain of {amount(self.gain, 4)} for {counted(self.n_gainers, 'row')}, "
            f"a loss of {amount(self.loss, 4)} for {self.n_losers:,}"
        )

    @property
    def caption(self) -> str:
        row = self.numbers[self.row]
        swap = f"medoid {self.numbers[self.leaving]} for row {row}"
        if self.kind == "propose":
            if not self.limit:
                return f"Price all {self.chosen_from:,} neighbours. The best swaps {swap}."
            if self.chosen_from > 1:
                return f"Price row {row} against all {self.chosen_from} medoids. Best: swap {swap}."
            return f"Draw a random neighbour: swap {swap}."
        if self.kind == "accept":
            reset = " The failure count goes back to 0." if self.limit else ""
            return (
                f"Swapping {swap} lowers the cost by {amount(-self.change, 4)}, to "
                f"{amount(self.cost, 5)} ({self.balance}): accepted.{reset}"
            )
        if self.change == np.inf:
            effect = "would put two medoids at distance zero"
        elif self.change > SAME_COST * self.cost:
            effect = f"raises the cost by {amount(self.change, 4)} ({self.balance})"
        else:
            effect = f"leaves the cost as it is ({self.balance})"
        return f"Swapping {swap} {effect}: rejected. Failure {self.failures:,} of {self.limit:,}."


@dataclass(frozen=True, kw_only=True, eq=False)
class RejectionsStep(MedoidStep):
    """``"rejections"``: `count` failures folded into one step, with up to 200 of their `rows`."""

    count: int
    rows: np.ndarray

    @property
    def caption(self) -> str:
        tries = "try fails" if self.count == 1 else "tries fail"
        return (
            f"{self.count:,} more {tries} to get below {amount(self.cost, 5)}. That makes "
            f"{self.failures:,} in a row, of the {self.limit:,} allowed."
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class BuildStep(MedoidStep):
    """``"build"``: PAM adds the last of `medoids`, which lowers the cost by `saving`."""

    saving: float

    @property
    def caption(self) -> str:
        row, cost = self.numbers[self.medoids[-1]], amount(self.cost, 5)
        if len(self.medoids) == 1:
            return f"Row {row} has the smallest sum of distances, {cost}: it is the first medoid."
        return f"Adding row {row} saves most, {amount(self.saving, 4)}. The cost falls to {cost}."


@dataclass(frozen=True, kw_only=True, eq=False)
class SampleStep(MedoidStep):
    """CLARA draws a ``"sample"``, finds its medoids by ``"pam"``, and gives them a ``"score"``.

    Attributes
    ----------
    sample : ndarray
        The sampled rows.
    sample_mean, mean : float
        The mean distance to a medoid, within the sample and over all rows.
    """

    sample: np.ndarray
    sample_mean: float = np.nan
    mean: float = np.nan

    @property
    def caption(self) -> str:
        if self.kind == "sample":
            return (
                f"Sample {self.run + 1}: draw {len(self.sample):,} of the {len(self.numbers):,} "
                "rows. Only these can become medoids."
            )
        if self.kind == "pam":
            return (
                f"PAM on the sample alone chooses {self._named()}. Within the sample, the mean "
                f"distance to a medoid is {amount(self.sample_mean, 4)}."
            )
        return (
            f"Over all {len(self.numbers):,} rows the mean distance is {amount(self.mean, 4)}, and "
            f"the cost {amount(self.cost, 5)}.{self._against_best()}"
        )
