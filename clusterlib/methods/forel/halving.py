"""The textbook search for a radius that gives exactly k spheres."""

from __future__ import annotations

from itertools import count
from typing import Any

import numpy as np

from clusterlib.core.estimator import SAME_COST, Search
from clusterlib.methods.forel.cover import Ground, cover
from clusterlib.methods.forel.steps import Choice, CoverStep, HalvingVerdict

PASSES = 10  # each from fresh starts, until one meets k
PRECISION = 0.004  # a pass ends when its step is this share of the radius
SHOWN_STEPS = 30  # of the first cover with a radius under R0, sphere by sphere


class RadiusNotFoundError(ValueError):
    """The halving search met no radius that gives the wanted number of clusters."""


def halving_search(
    ground: Ground, k: int, rng: np.random.Generator, tracing: bool
) -> Search[tuple[Choice, int]]:
    """Return the cover of exactly `k` spheres with the lowest F, and the number of radii tried."""
    most = 4 * k + 12  # a cover with this many spheres has failed, and need not be finished
    best: Choice | None = None
    counts: list[int] = []
    for _ in range(PASSES):
        starts = rng.integers(2**63)  # the same in each cover of a pass
        share = 1.0
        for halvings in count(1):
            shown = SHOWN_STEPS if tracing and len(counts) == 1 else 0
            spheres = yield from cover(
                ground, share, np.random.default_rng(starts), most=most, shown=shown
            )
            counts.append(spheres.count)
            here: dict[str, Any] = {
                "share": share,
                "radius": spheres.radius,
                "centres": spheres.centres,
            }
            yield CoverStep(**here, k=k, n_free=spheres.n_free)

            cost = spheres.cost if spheres.count == k else np.inf
            best_before = np.inf if best is None else best.cost
            if cost < best_before * (1 - SAME_COST):
                best = Choice(share, spheres.radius, spheres.centres, cost)
            step = 0.5**halvings
            # After exactly k it shrinks too, since tighter spheres may have a lower F.
            change = step if spheres.count > k else -step
            cannot_split = change < 0 and spheres.reach == 0
            ends = step < PRECISION * share or cannot_split
            yield HalvingVerdict(
                kind="grow" if change > 0 else "shrink",
                **here,
                count=spheres.count,
                k=k,
                cost=cost,
                best_before=best_before,
                next_share=None if ends else share + change,
            )
            if ends:
                break
            share += change
        if best is not None:
            return best, len(counts)

    reached = [f"{n} or more" if n == most else str(n) for n in sorted(set(counts))]
    raise RadiusNotFoundError(
        f"In {PASSES} passes, the halving search found no radius that gives {k} clusters. "
        f"The counts it reached were {', '.join(reached)}. search='greedy' always reaches {k}."
    )
