"""FOREL itself: cover the rows with spheres of one radius."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from clusterlib.core.estimator import Search
from clusterlib.core.table import Table, draw_by_weight
from clusterlib.methods.forel.kernels import enclosing_radius
from clusterlib.methods.forel.spheres import FEW_SPHERES, Spheres
from clusterlib.methods.forel.steps import SphereStep

SHOWN_MOVES = 10  # of one sphere; a longer drift folds into one step
MOST_WORK = 3e11  # operations still to come: about a minute
NO_ROWS = np.empty(0, np.intp)


@dataclass(frozen=True, eq=False)
class Ground:
    """The rows to cover, and R0: the largest distance from their mean."""

    table: Table
    r0: float
    is_sample: bool = False

    @classmethod
    def of(cls, table: Table) -> Ground:
        """Measure R0."""
        return cls(table, enclosing_radius(table.values, table.weights))


def cover(
    ground: Ground,
    share: float,
    rng: np.random.Generator,
    *,
    given: np.ndarray = NO_ROWS,
    most: int | None = None,
    shown: int = 0,
) -> Search[Spheres]:
    """Place spheres of radius ``share * R0`` until no row is free, or there are `most` of them.

    They start at the `given` rows, then at random ones. About `shown` steps are reported.
    """
    table = ground.table
    spheres = Spheres(table.values, table.weights, share * ground.r0, most or len(table))
    for queue in _starts(spheres, given, rng):
        while len(queue) and not spheres.is_done:
            if shown > 0:
                count, trail = spheres.count, np.empty((SHOWN_MOVES, table.values.shape[1] + 1))
                queue = spheres.place(queue, trail)
                steps = _story(table, spheres, share, trail) if spheres.count > count else []
                shown -= len(steps)
                yield from steps
            else:
                queue = spheres.place(queue)
                yield None
            if most is None:
                _refuse_endless(spheres, share)
    return spheres


def _starts(spheres: Spheres, given: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield ever longer queues of starting rows. Rows that are taken by their turn are skipped."""
    while not spheres.is_done:
        length = spheres.tidy()
        if len(given):
            queue, given = given[:length], given[length:]
        elif spheres.count == 0:
            queue = _draw(spheres.weights, length, rng)
        else:
            free = spheres.free_rows()
            queue = free[_draw(spheres.weights[free], length, rng)]
        yield queue


def _draw(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    if weights.min() == weights.max():  # much quicker
        return rng.integers(len(weights), size=count)
    return draw_by_weight(weights, count, rng)


def _refuse_endless(spheres: Spheres, share: float) -> None:
    """In many columns no tree helps, so spheres that each take a row or two need n² distances."""
    latest = spheres.tallies[spheres.tree_built_at :][-1000:]
    if len(latest) < FEW_SPHERES:
        return
    # A start is a random free row, so its sphere's work per row is a fair sample of what is to
    # come. That halves on average, as the rows thin out.
    if np.mean(latest["work"] / latest["size"]) * spheres.n_free / 2 > MOST_WORK:
        raise ValueError(
            f"radius={share:g} is too small for this table: the last {len(latest):,} spheres took "
            f"only {latest['size'].sum():,} rows, and covering the other {spheres.n_free:,} would "
            "take minutes or hours. Raise the radius, or let Forel2(n_clusters=...) find one."
        )


def _story(table: Table, spheres: Spheres, share: float, trail: np.ndarray) -> list[SphereStep]:
    """Return the steps of the latest sphere: its start, its moves, and the taking of its rows."""
    tally = spheres.tallies[-1]
    moves, size = int(tally["moves"]), int(tally["size"])
    stops = np.vstack([trail[:moves], [*spheres.centres[-1], size]])
    path, sizes = stops[:, :-1], stops[:, -1].astype(int).tolist()
    step = partial(
        SphereStep,
        share=share,
        radius=spheres.radius,
        centres=spheres.centres[:-1],
        sphere=spheres.count - 1,
        start=int(table.rows[tally["start"]]),
        n_free=spheres.n_free + size,
    )
    steps = [step(kind="place", trail=path[:1], n_inside=sizes[0])]
    for stop in range(1, len(path)):
        folded = moves - stop + 1 if stop == len(path) - 1 else 1
        steps.append(
            step(
                kind="move",
                trail=path[: stop + 1],
                n_inside=sizes[stop],
                n_before=sizes[stop - 1],
                moves=folded,
            )
        )
    return [*steps, step(kind="take", trail=path, n_inside=size, moves=moves)]
