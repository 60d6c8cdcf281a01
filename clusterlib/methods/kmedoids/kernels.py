"""The loops behind a swap. They take distances, so one set serves every metric.

For each row, ``nearest`` and ``second`` are the slots of its two nearest medoids, and ``d1`` and
``d2`` its distances to them.
"""

import numpy as np

from clusterlib.core.jit import kernel, summing_kernel


@kernel
def find_two_nearest(
    distances: np.ndarray,
    rows: np.ndarray,
    nearest: np.ndarray,
    second: np.ndarray,
    d1: np.ndarray,
    d2: np.ndarray,
) -> None:
    """Fill in `rows` from ``distances[slot, i]``. The lower slot wins a tie."""
    best, next_best = np.empty(len(rows)), np.empty(len(rows))
    winner, runner_up = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    for i in range(len(rows)):
        best[i] = next_best[i] = np.inf
        winner[i] = runner_up[i] = -1
    for slot in range(len(distances)):
        for i in range(len(rows)):
            d, first, other = distances[slot, i], best[i], next_best[i]
            first_slot, other_slot = winner[i], runner_up[i]
            other_slot = slot if d < other else other_slot
            runner_up[i] = first_slot if d < first else other_slot
            winner[i] = slot if d < first else first_slot
            next_best[i] = min(other, max(first, d))
            best[i] = min(first, d)
    for i in range(len(rows)):
        row = rows[i]
        nearest[row], second[row], d1[row], d2[row] = winner[i], runner_up[i], best[i], next_best[i]


@summing_kernel
def add_gains_and_losses(
    distances: np.ndarray,
    weights: np.ndarray,
    nearest: np.ndarray,
    d1: np.ndarray,
    d2: np.ndarray,
    gains: np.ndarray,
    losses: np.ndarray,
) -> None:
    """Price all k swaps of each candidate in one pass over ``distances[candidate, row]``.

    A row nearer to the candidate than to its medoid gains, whichever medoid leaves. Any other row
    loses only if its own medoid leaves: it goes to the candidate, or to its second-nearest.
    """
    lost = np.empty(len(weights))
    # Four running sums per slot, so that an addition need not wait for the one before.
    by_slot = np.empty((losses.shape[1], 4))
    for candidate in range(len(distances)):
        gain = 0.0
        for row in range(len(weights)):
            change = weights[row] * (min(distances[candidate, row], d2[row]) - d1[row])
            gain -= min(change, 0.0)
            lost[row] = max(change, 0.0)
        gains[candidate] += gain
        for slot in range(len(by_slot)):
            by_slot[slot, 0] = by_slot[slot, 1] = by_slot[slot, 2] = by_slot[slot, 3] = 0.0
        for row in range(len(weights)):
            by_slot[np.uint32(nearest[row]), row & 3] += lost[row]
        for slot in range(len(by_slot)):
            sums = by_slot[slot]
            losses[candidate, slot] += sums[0] + sums[1] + sums[2] + sums[3]


@kernel
def put_in_slot(
    slot: int,
    distances: np.ndarray,
    nearest: np.ndarray,
    second: np.ndarray,
    d1: np.ndarray,
    d2: np.ndarray,
) -> np.ndarray:
    """Update each row for a new medoid; mark those that must look at all medoids again."""
    is_unsure = np.empty(len(distances), np.bool_)
    for row in range(len(distances)):
        d, first, other = distances[row], d1[row], d2[row]
        first_slot, other_slot = nearest[row], second[row]
        lost_one = (first_slot == slot) | (other_slot == slot)
        is_unsure[row] = lost_one & (d > other)
        # The two nearest are now among the new medoid and whichever of the old two remain.
        first = other if first_slot == slot else first
        first_slot = other_slot if first_slot == slot else first_slot
        other_slot = slot if lost_one | (d < other) else other_slot
        other = np.inf if lost_one else other
        nearest[row] = slot if d < first else first_slot
        second[row] = first_slot if d < first else other_slot
        d1[row], d2[row] = min(first, d), min(other, max(first, d))
    return is_unsure


@summing_kernel
def weighted_sum(values: np.ndarray, weights: np.ndarray) -> float:
    """A dot product that, unlike BLAS, does not depend on a thread count."""
    total = 0.0
    for i in range(len(values)):
        total += values[i] * weights[i]
    return total
