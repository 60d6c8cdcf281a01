"""The greedy search: cover with small spheres, then dissolve them until k are left."""

from __future__ import annotations

from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from clusterlib.core.estimator import SAME_COST, Search
from clusterlib.methods.dissolve import dissolve
from clusterlib.methods.forel.cover import Ground, cover
from clusterlib.methods.forel.steps import Choice, CoverStep, DissolveStep, GreedyVerdict, KeepStep
from clusterlib.methods.nearest import squared_to_own
from clusterlib.methods.partition import Partition, refilled
from clusterlib.methods.seeding import representative_sample

SHRINK = 0.9
PASSES = 10  # of recentring, after the last dissolve

# A trace shows the first cover sphere by sphere, and the last dissolves at each radius: at first
# at every radius, later only at one that beats the best.
SHOWN_STEPS, SHOWN_DISSOLVES, SHOWN_EARLY, SHOWN_IN_ALL = 20, 30, 60, 150


def greedy_search(
    ground: Ground, k: int, rng: np.random.Generator, n_threads: int, tracing: bool
) -> Search[tuple[Choice, int]]:
    """Return the k centres with the lowest F, and the number of radii tried."""
    points, weights = ground.table.values, ground.table.weights
    best = Choice(np.nan, np.nan, points[:0], np.inf)
    share, n_shown, n_kept = SHRINK, 0, 4 * k + 12
    for n_radii in count(1):
        shown = SHOWN_STEPS if tracing and n_radii == 1 and not ground.is_sample else 0
        # Random starts find the large spheres early, so a long tail of small ones is left out.
        spheres = yield from cover(ground, share, rng, most=10 * n_kept, shown=shown)
        centres, tallies = spheres.centres.copy(), spheres.tallies
        here: dict[str, Any] = {"share": share, "radius": spheres.radius}
        yield CoverStep(**here, centres=centres, k=k, n_free=spheres.n_free)

        largest = np.sort(np.argsort(-tallies["weight"], kind="stable")[:n_kept])
        held = tallies["weight"][largest].sum() / weights.sum()
        cost, to_beat = np.inf, best.cost * (1 - SAME_COST)
        if spheres.count >= k:
            centres = centres[largest]
            story: list[Any] = [KeepStep(**here, centres=centres, count=spheres.count, held=held)]
            for drop in dissolve(points, weights, centres, k, False, n_threads):
                story = [
                    *story[-SHOWN_DISSOLVES:],
                    DissolveStep(**here, centres=centres, drop=drop),
                ]
                centres = drop.after
                yield None
            centres, _, cost = yield from recentre(points, weights, centres, n_threads)
            if n_shown < (SHOWN_IN_ALL if cost < to_beat else SHOWN_EARLY):
                n_shown += len(story)
                yield from story

        reach = tallies["reach"].max()  # of any row from its sphere's centre
        why_stop = ""
        if held < 0.5:
            why_stop = f"The {len(largest)} largest spheres hold only {held:.0%} of the rows"
        elif reach == 0:
            why_stop = "No sphere holds two different rows"
        # Far outliers inflate R0: leap over the radii that are too large to split any sphere.
        next_share = min(SHRINK * share, 2 * reach / ground.r0) if not why_stop else None
        yield GreedyVerdict(
            kind="score" if spheres.count >= k else "shrink",
            **here,
            centres=centres,
            count=spheres.count,
            k=k,
            cost=cost,
            best_before=best.cost,
            next_share=next_share,
            why_stop=why_stop,
        )
        if cost < to_beat:
            best = Choice(share, spheres.radius, centres, cost)
        if next_share is None:
            break
        share = next_share
    if best.cost == np.inf:
        raise ValueError(
            f"The rows differ too little to form {k} clusters: their distances round to zero. "
            "Scale the columns up, or ask for fewer clusters."
        )
    return best, n_radii


def recentre(
    points: np.ndarray, weights: np.ndarray, centres: np.ndarray, n_threads: int
) -> Search[tuple[np.ndarray, np.ndarray, float]]:
    """Move the centres to their means a few times; return them, the labels and F.

    Each row ends at its nearest centre, and no cluster is empty.
    """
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
        table.values, table.weights, k, rng, n_threads
    )
    if points is table.values:
        return ground
    distinct = table.random_rows(k, rng)
    points = np.concatenate([points, table.values[distinct]])
    weights = np.concatenate([weights, table.weights[distinct]])
    return Ground(replace(table, values=points, weights=weights), ground.r0, is_sample=True)
