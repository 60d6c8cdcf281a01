"""What a trace tells of a search. Thousands of failures must fold into a few hundred steps."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any

import numpy as np

from clusterlib.core.trace import Step
from clusterlib.methods.kmedoids.node import Node, Swap
from clusterlib.methods.kmedoids.steps import (
    BuildStep,
    MedoidStep,
    RejectionsStep,
    SampleStep,
    SwapStep,
)

_SHOWN_FAILURES = (1, 2, 8, 32, 128)  # of each streak; those between are folded
_TRIES_IN_FULL = 70  # after so many, and in later runs, only the accepted swaps are told


def _if_tracing(method: Any) -> Any:
    @wraps(method)
    def tell(story: Story, *args: Any, **kwargs: Any) -> Any:
        return () if story.numbers is None else method(story, *args, **kwargs)

    return tell


@dataclass(eq=False)
class Story:
    """Makes the steps of one run. ``Story()`` makes none, which is what `fit` uses.

    Attributes
    ----------
    numbers : ndarray
        The user's number for each row.
    to_beat : float
        The lowest cost of the earlier runs.
    limit : int
        The failures in a row that end a CLARANS search.
    swaps_per_try : int
        How many swaps are priced to propose one.
    """

    numbers: Any = None
    to_beat: float = np.inf
    limit: int = 0
    swaps_per_try: int = 1
    _tries_told: int = 0

    @_if_tracing
    def start(self, node: Node) -> Iterator[Step]:
        yield MedoidStep(kind="start", **self._at(node))

    @_if_tracing
    def stop(self, node: Node, failures: int = 0) -> Iterator[Step]:
        yield MedoidStep(kind="stop", failures=failures, **self._at(node))

    @_if_tracing
    def best(self, node: Node) -> Iterator[Step]:
        yield MedoidStep(kind="best", **self._at(node))

    @_if_tracing
    def added(self, node: Node, saving: float) -> Iterator[Step]:
        yield BuildStep(kind="build", saving=float(saving), **self._at(node))

    @_if_tracing
    def failures(self, node: Node, failed: np.ndarray) -> Iterator[Step]:
        """Tell a streak of failed swaps: a few in full, and the rest folded."""
        if not self._is_in_full:
            return
        told, streak = 0, failed.shape[1]
        for number in [*(number for number in _SHOWN_FAILURES if number <= streak), streak + 1]:
            if number - 1 > told:
                rows = failed[0, told : number - 1]
                folded: dict[str, Any] = {"count": len(rows), "rows": rows[:200].copy()}
                yield RejectionsStep(
                    kind="rejections", failures=number - 1, **folded, **self._at(node)
                )
            if number <= streak:
                proposal, _ = self._propose(node, node.price(*failed[:, number - 1]), number - 1)
                yield proposal
                yield replace(proposal, kind="reject", failures=number)
            told = number

    @_if_tracing
    def success(self, node: Node, swap: Swap, failures: int = 0) -> Iterator[Step]:
        """Tell a swap that is about to be made."""
        is_in_full = self._is_in_full
        proposal, after = self._propose(node, swap, failures)
        if is_in_full:
            yield proposal
        yield replace(proposal, kind="accept", failures=0, medoids=after.medoids, cost=after.cost)

    @_if_tracing
    def sample(self, sample: np.ndarray) -> Iterator[Step]:
        yield SampleStep(
            kind="sample", medoids=sample[:0], cost=np.nan, numbers=self.numbers, sample=sample
        )

    @_if_tracing
    def score(self, node: Node, sample: np.ndarray, sample_mean: float) -> Iterator[Step]:
        mean = node.cost / node.problem.weights.sum()
        scored = SampleStep(
            kind="score", sample=sample, sample_mean=sample_mean, mean=mean, **self._at(node)
        )
        yield replace(scored, kind="pam", cost=np.nan, mean=np.nan)
        yield scored

    @property
    def _is_in_full(self) -> bool:
        return self.to_beat == np.inf and self._tries_told < _TRIES_IN_FULL

    def _at(self, node: Node) -> dict[str, Any]:
        shared = {"limit": self.limit, "to_beat": self.to_beat, "numbers": self.numbers}
        return {"medoids": node.medoids, "cost": node.cost, **shared}

    def _propose(self, node: Node, swap: Swap, failures: int) -> tuple[SwapStep, Node]:
        self._tries_told += 1
        after = node.neighbour(swap.row, swap.slot)
        changes = (after.rows.d1 - node.rows.d1) * node.problem.weights
        gains, losses = -changes[changes < 0], changes[changes > 0]
        step = SwapStep(
            kind="propose",
            failures=failures,
            leaving=int(node.medoids[swap.slot]),
            gain=float(gains.sum()),
            loss=float(losses.sum()),
            n_gainers=len(gains),
            n_losers=len(losses),
            chosen_from=self.swaps_per_try,
            **swap._asdict(),
            **self._at(node),
        )
        return step, after
