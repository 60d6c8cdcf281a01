"""The greedy search: cover with small spheres, then dissolve them until k are left."""

from __future__ import annotations

from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from clusterlib.core.estimator import Search
from clusterlib.core.table import Table
from clusterlib.core.trace import Step
from clusterlib.methods.dissolve import dissolve, thin_out
from clusterlib.methods.forel.cover import Ground, cover
from clusterlib.methods.forel.steps import Choice, CoverStep, DissolveStep, GreedyVerdict, KeepStep
from clusterlib.methods.partition import Partition, refilled
from clusterlib.methods.seeding import representative_sample
from clusterlib.methods.squares import squared_to_own

SHRINK = 0.9
ONE_BY_ONE = 30  # dissolves at each radius; any before those go in batches
PASSES = 10  # of recentring, after the last dissolve

# A trace shows the first cover sphere by sphere, and the dissolves: at first at every radius,
# later only at one that beats the best.
SHOWN_STEPS, SHOWN_EARLY, SHOWN_IN_ALL = 20, 60, 150


def greedy_search(
    ground: Ground, k: int, rng: np.random.Generator, n_threads: int, tracing: bool
) -> Search[tuple[Choice, int]]:
    """Return the k centres with the lowest F, and the number of radii tried."""
    best = Choice(np.nan, np.nan, np.empty(0), np.inf)
    share, n_kept, n_shown = SHRINK, 4 * k + 12, 0
    for n_radii in count(1):
        shown = SHOWN_STEPS if tracing and n_radii == 1 and not ground.is_sample else 0
        # Random starts find the large spheres early, so a long tail of small ones is left out.
        spheres = yield from cover(ground, share, rng, most=10 * n_kept, shown=shown)
        here: dict[str, Any] = {"share": share, "radius": spheres.radius}
        yield CoverStep(**here, centres=spheres.centres, k=k, n_free=spheres.n_free)

        centres, held = spheres.largest(n_kept)
        cost, story = np.inf, list[Step]()
        if spheres.count >= k:
            rows = ground.table.values, ground.table.weights
            fewer = yield from thin_out(*rows, centres, k + ONE_BY_ONE, False, n_threads)
            kept = KeepStep(
                **here, centres=fewer, count=spheres.count, n_kept=len(centres), held=held
            )
            centres, cost, story = yield from _dissolve_to(k, kept, ground.table, n_threads)

        # Far outliers inflate R0: leap over the radii that are too large to split any sphere.
        goes_on = held >= 0.5 and spheres.reach > 0
        next_share = min(SHRINK * share, 2 * spheres.reach / ground.r0) if goes_on else None
        verdict = GreedyVerdict(
            kind="score" if spheres.count >= k else "shrink",
            **here,
            centres=centres,
            count=spheres.count,
            k=k,
            held=held,
            cost=cost,
            best_before=best.cost,
            next_share=next_share,
        )
        if verdict.beats_best:
            best = Choice(share, spheres.radius, centres, cost)
        if n_shown < (SHOWN_IN_ALL if verdict.beats_best else SHOWN_EARLY):
            n_shown += len(story)
            yield from story
        yield verdict
        if next_share is None:
            break
        share = next_share
    if best.cost == np.inf:
        raise ValueError(
            f"The rows differ too little to form {k} clusters: their distances round to zero. "
            "Scale the columns up, or ask for fewer clusters."
        )
    return best, n_radii


def _dissolve_to(
    k: int, kept: KeepStep, table: Table, n_threads: int
) -> Search[tuple[np.ndarray, float, list[Step]]]:
    """Return the `k` centres that are left, their F, and the steps on the way there."""
    centres, story = kept.centres, list[Step]([kept])
    for drop in dissolve(table.values, table.weights, centres, k, False, n_threads):
        story.append(DissolveStep(share=kept.share, radius=kept.radius, centres=centres, drop=drop))
        centres = drop.after
        yield None
    centres, _, cost = yield from recentre(table, centres, n_threads)
    return centres, cost, story


def recentre(
    table: Table, centres: np.ndarray, n_threads: int
) -> Search[tuple[np.ndarray, np.ndarray, float]]:
    """Move the centres to their means a few times; return them, the labels and F.

    Each row ends at its nearest centre, and no cluster is empty.
    """
    points, weights = table.values, table.weights
    partition = Partition(points, weights, centres, n_threads)
    for _ in range(PASSES):
        yield None
        partition.update()
        if partition.assign() == 0:
            break
    while not partition.sizes.all():
        partition = Partition(points, weights, refilled(partition), n_threads)
        yield None
    centres, labels = partition.centres, partition.labels
    distances = np.sqrt(squared_to_own(points, centres, labels, n_threads))
    return centres, labels, float(np.einsum("i,i->", weights, distances))


def sample_of(ground: Ground, k: int, rng: np.random.Generator, n_threads: int) -> Search[Ground]:
    """Return a weighted sample of a large table to search on, with `k` distinct rows for sure."""
    table = ground.table
    points, weights = yield from representative_sample(
        table.values, table.weights, k, rng, n_threads, size=2000 + 100 * k
    )
    if points is table.values:
        return ground
    distinct = table.random_rows(k, rng)
    points = np.concatenate([points, table.values[distinct]])
    weights = np.concatenate([weights, table.weights[distinct]])
    return Ground(replace(table, values=points, weights=weights), ground.r0, is_sample=True)
