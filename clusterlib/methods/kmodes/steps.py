"""The steps of a k-modes trace, and their captions."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from clusterlib.core.schema import UNSEEN, Schema
from clusterlib.core.trace import Step
from clusterlib.core.words import amount, counted
from clusterlib.methods.kmodes.records import Records, Tally


class Ballot(NamedTuple):
    """The vote for one attribute of one mode: its leading categories' codes, names and votes."""

    cluster: int
    attribute: int
    title: str
    codes: tuple[int, ...]
    names: tuple[str, ...]
    votes: tuple[float, ...]


@dataclass(frozen=True, kw_only=True, eq=False)
class ModesStep(Step):
    """A step of kind ``start``, ``assign``, ``refill``, ``vote``, ``settled`` or ``best``.

    Attributes
    ----------
    modes : ndarray
        The modes after the step, encoded; ``trace.table.schema.decode`` gives their words.
    alpha : float or None
        The fuzziness; None for hard k-modes.
    cost : float
        F after the step, where it is known.
    changes : int
        The categories that the vote replaced, over all modes.
    held_back : int
        The modes that stayed as they were, so as not to equal another.
    ballot : Ballot or None
        The vote that gained most or, if nothing changed, the closest one.
    cluster, distance : int or None
        The cluster that was refilled, and how far its new mode was from the nearest old one.
    """

    modes: np.ndarray = field(repr=False)
    alpha: float | None
    iteration: int = 0
    cost: float = np.nan
    changes: int = 0
    held_back: int = 0
    ballot: Ballot | None = None
    cluster: int | None = None
    distance: int | None = None

    @property
    def is_key(self) -> bool:
        return self.kind not in ("start", "assign")

    @property
    def caption(self) -> str:
        cost = f"F = {amount(self.cost)}"
        if self.kind == "start":
            return f"Start from k = {len(self.modes)} records, which serve as the first modes."
        if self.kind == "assign" and self.alpha is None:
            return f"Each record joins the mode from which it differs least: {cost}."
        if self.kind == "assign":
            return (
                f"Each record is shared among the modes, most to the one from which it differs "
                f"least (α = {self.alpha:g}): {cost}."
            )
        if self.kind == "refill":
            return (
                f"Cluster {self.cluster} is empty. Its mode becomes the worst-served record, which "
                f"differed from its own mode in {counted(self.distance or 0, 'attribute')}."
            )
        if self.kind == "best":
            return f"Run {self.run} ended lowest, at {cost}, and is the result."
        held = f" {counted(self.held_back, 'mode')} held back, so as not to equal another."
        held *= self.held_back > 0
        if self.kind == "settled":
            return f"Vote {self.iteration} changes no mode, so the run ends at {cost}.{held}"
        assert self.ballot is not None
        cluster, _, title, _, names, votes = self.ballot
        rival = f" against {amount(votes[1], 4)} for {names[1]}" if len(names) > 1 else ""
        return (
            f"Vote {self.iteration} changes {counted(self.changes, 'cell')} of the modes: {cost}. "
            f"In mode {cluster}, {title} becomes {names[0]}, "
            f"with {amount(votes[0], 4)}{rival}.{held}"
        )


def vote_step(
    step: ModesStep, records: Records, tally: Tally, before: np.ndarray, winners: np.ndarray
) -> ModesStep:
    """Describe the vote that turned the modes `before` into those of `step`."""
    votes, offsets = tally.votes, records.offsets
    clusters = np.arange(len(before))[:, None]
    sitting = np.where(before == UNSEEN, 0, votes[offsets[:-1] + before, clusters])
    gains = votes[offsets[:-1] + step.modes, clusters] - sitting
    changed = step.modes != before
    is_held = (step.modes != winners).any(axis=1)
    if changed.any():
        interest = np.where(changed, gains, -1)
    else:  # the sitting category with the least support
        interest = -sitting / np.maximum(sitting.max(axis=1, keepdims=True), np.finfo(float).tiny)
    cluster, attribute = map(int, np.unravel_index(interest.argmax(), interest.shape))
    tallied = votes[offsets[attribute] : offsets[attribute + 1], cluster]
    # The winner first, then the category that sat before it, then the other leaders.
    leaders = [winners[cluster, attribute], before[cluster, attribute]]
    leaders += list(np.argsort(-tallied, kind="stable")[:5])
    codes = tuple(int(code) for code in dict.fromkeys(leaders) if code != UNSEEN)[:5]
    ballot = Ballot(
        cluster,
        attribute,
        attribute_name(records.schema, attribute),
        codes,
        tuple(category_name(records.schema, attribute, code) for code in codes),
        tuple(float(tallied[code]) for code in codes),
    )
    return replace(
        step,
        kind="vote" if changed.any() else "settled",
        cost=max(tally.cost - float(gains.sum()), 0.0),
        changes=int(changed.sum()),
        held_back=int(is_held.sum()),
        ballot=ballot,
    )


def attribute_name(schema: Schema, attribute: int) -> str:
    """Return a column's name, short enough for a caption."""
    name = schema.names[attribute]
    return _brief(name if schema.has_names else f"column {name}")


def category_name(schema: Schema, attribute: int, code: int) -> str:
    """Return a category in the user's words, short enough for a caption."""
    known = schema.categories[attribute]
    if known is None or code == UNSEEN:
        return "(unseen)"
    return "(missing)" if pd.isna(known[code]) is True else _brief(known[code])


def _brief(value: object) -> str:
    text = str(value)
    return text if len(text) <= 30 else text[:29] + "…"
