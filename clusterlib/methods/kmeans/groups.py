"""The group bound: prove that no point can ever leave its group of centres.

The proof is in docs/methods/kmeans.md.
"""

from functools import partial

import numpy as np

from clusterlib.core.jit import summing_kernel
from clusterlib.methods.partition import Partition
from clusterlib.methods.squares import squared_between

TRIAL_ROWS_PER_CENTRE = 24
# A sample lacks the farthest points, so in a trial the groups must be this much further apart.
TRIAL_MARGIN = 1.1
# Its few points also lie closer to a plane than all do, so it understates the bound.
TRIAL_DISCOUNT = 0.8
_GLIMPSE = 4000  # rows that are looked at for a quick refusal


def group_bound(
    points: np.ndarray,
    weights: np.ndarray,
    owners: np.ndarray,
    centres: np.ndarray,
    groups: np.ndarray | None = None,
    floor: float = 0.0,
    margin: float = 1 + 1e-9,
) -> tuple[float, np.ndarray]:
    """Return a lower bound on the run's final cost, and each centre's group.

    `centres` must be the means of the partition `owners`. Starting from `groups`, or from single
    centres, groups that might trade points are merged until none might. Merging only lowers the
    bound, so the search gives up with -inf once it is down to `floor`.
    """
    groups = np.arange(len(centres)) if groups is None else groups
    while True:
        n_centres = np.bincount(groups)
        if len(n_centres) == 1 and floor > 0:  # one group's bound holds for the best run too
            return -np.inf, groups
        mean, weight, scatter, radius = _summarise(points, weights, owners, centres, groups)
        merge = partial(_merge_rivals, points, owners, centres, groups, n_centres, mean, radius)
        # Most rivals show even if the centres cannot wander, which spares the eigenvalues.
        merged = merge(np.zeros(len(mean)), margin)
        if merged.max() == groups.max():
            explained = np.where(n_centres > points.shape[1], scatter, 0.0)
            for group in np.flatnonzero((n_centres > 1) & (n_centres <= points.shape[1])):
                rows = np.flatnonzero((groups == group).take(owners))
                offsets = points.take(rows, axis=0) - mean[group]
                explained[group] = _most_explained(offsets, weights[rows], n_centres[group])
            bound = float((scatter - explained).sum())
            if bound <= floor:
                return -np.inf, groups
            merged = merge(explained / weight, margin)
            if merged.max() == groups.max():
                return bound, groups
        groups = merged


def promising_groups(partition: Partition, owners: np.ndarray, target: float) -> np.ndarray | None:
    """Try the proof on a small sample; return its groups if the bound might exceed `target`."""
    points, centres, floor = partition.points, partition.centres, TRIAL_DISCOUNT * target
    if _all_trade(owners, partition.labels, len(centres)):
        return None
    stride = max(1, len(owners) // (len(centres) * TRIAL_ROWS_PER_CENTRE))
    awkward = _awkward_rows(owners, partition.labels, partition.ranking.upper, len(centres))
    awkward = awkward[awkward >= 0]
    rows = np.concatenate([awkward, np.arange(0, len(owners), stride)])
    weights = partition.weights.take(rows)
    weights[len(awkward) :] *= stride
    sample = points.take(rows, axis=0), weights, owners.take(rows)
    bound, groups = group_bound(*sample, centres, None, floor, TRIAL_MARGIN)
    return groups if bound > floor else None


def _most_explained(offsets: np.ndarray, weights: np.ndarray, n_centres: int) -> float:
    """Return B, the sum of the scatter matrix's ``n_centres - 1`` largest eigenvalues."""
    offsets *= np.sqrt(weights)[:, None]
    if len(offsets) < offsets.shape[1]:  # the smaller product has the same non-zero eigenvalues
        offsets = offsets.T
    return float(np.linalg.eigvalsh(offsets.T @ offsets)[1 - n_centres :].sum())


@summing_kernel
def _awkward_rows(
    owners: np.ndarray, labels: np.ndarray, distances: np.ndarray, n_centres: int
) -> np.ndarray:
    """Return the rows likeliest to spoil the proof: each cluster's farthest, and one that left."""
    rows, farthest = np.full(2 * n_centres, -1), np.full(n_centres, -np.inf)
    for row in range(len(owners)):
        c = np.uint32(owners[row])
        if distances[row] > farthest[c]:
            farthest[c], rows[c] = distances[row], row
        if labels[row] != c:
            rows[n_centres + c] = row
    return rows


@summing_kernel
def _all_trade(owners: np.ndarray, labels: np.ndarray, n_centres: int) -> bool:
    """Tell whether the rows that have just moved link all the centres into one group."""
    groups, n_groups = np.arange(n_centres), n_centres
    for row in range(min(len(owners), _GLIMPSE)):
        old, new = groups[owners[row]], groups[labels[row]]
        if old != new:
            n_groups -= 1
            for c in range(n_centres):
                groups[c] = new if groups[c] == old else groups[c]
    return n_groups == 1


@summing_kernel
def _along(a: np.ndarray, i: int, centres: np.ndarray, c: int, means: np.ndarray, g: int) -> float:
    """Return (a[i] - mean) · (centre - mean)."""
    total = 0.0
    for column in range(a.shape[1]):
        total += (a[i, column] - means[g, column]) * (centres[c, column] - means[g, column])
    return total


@summing_kernel
def _summarise(
    points: np.ndarray,
    weights: np.ndarray,
    owners: np.ndarray,
    centres: np.ndarray,
    groups: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return each group's mean, weight, scatter trace(S), and greatest distance from the mean."""
    sizes, n_groups = np.zeros(len(centres)), groups.max() + 1
    for row in range(len(points)):
        sizes[owners[row]] += weights[row]
    mean, weight = np.zeros((n_groups, points.shape[1])), np.zeros(n_groups)
    for c in range(len(centres)):
        g = groups[c]
        weight[g] += sizes[c]
        for j in range(points.shape[1]):
            mean[g, j] += (centres[c, j] - mean[g, j]) * (sizes[c] / weight[g])
    scatter, radius = np.zeros(n_groups), np.zeros(n_groups)
    for row in range(len(points)):
        g = groups[owners[row]]
        squared = squared_between(points, row, mean, g)
        scatter[g] += weights[row] * squared
        radius[g] = max(radius[g], squared)
    for g in range(n_groups):
        radius[g] = np.sqrt(radius[g])
    return mean, weight, scatter, radius


@summing_kernel
def _merge_rivals(
    points: np.ndarray,
    owners: np.ndarray,
    centres: np.ndarray,
    groups: np.ndarray,
    n_centres: np.ndarray,
    mean: np.ndarray,
    radius: np.ndarray,
    wander: np.ndarray,
    margin: float,
) -> np.ndarray:
    """Merge each two groups where a point of one might prefer a centre of the other."""
    n_groups = len(mean)
    # The rows of group g are members[first[g]:first[g + 1]].
    first, members = np.zeros(n_groups + 2, np.int64), np.empty(len(points), np.int64)
    for row in range(len(points)):
        first[groups[owners[row]] + 2] += 1
    for g in range(n_groups):
        first[g + 2] += first[g + 1]
    for row in range(len(points)):
        slot = groups[owners[row]] + 1
        members[first[slot]] = row
        first[slot] += 1

    merged_into, hull_edge = np.arange(n_groups), np.empty(len(centres))
    for home in range(n_groups):
        largest_upper = margin * np.sqrt(radius[home] ** 2 + wander[home])
        for rival in range(n_groups):
            roam = radius[rival] if n_centres[rival] > 1 else 0.0
            gap = np.sqrt(squared_between(mean, home, mean, rival)) - radius[home] - roam
            if merged_into[home] == merged_into[rival] or largest_upper < gap:
                continue
            hull_edge.fill(np.nan)  # how far the rival's points reach towards each centre
            for row in members[first[home] : first[home + 1]]:
                upper = margin * np.sqrt(squared_between(points, row, mean, home) + wander[home])
                if upper < np.sqrt(squared_between(points, row, mean, rival)) - roam:
                    continue
                c = owners[row]
                if n_centres[rival] > 1:
                    if np.isnan(hull_edge[c]):
                        hull_edge[c] = -np.inf
                        for p in members[first[rival] : first[rival + 1]]:
                            reach = _along(points, p, centres, c, mean, rival)
                            hull_edge[c] = max(hull_edge[c], reach)
                    beyond = _along(points, row, centres, c, mean, rival) - hull_edge[c]
                    if upper * np.sqrt(squared_between(centres, c, mean, rival)) < beyond:
                        continue
                old, new = merged_into[rival], merged_into[home]
                for g in range(n_groups):
                    if merged_into[g] == old:
                        merged_into[g] = new
                break

    numbers, merged, count = np.full(n_groups, -1), np.empty_like(groups), 0
    for c in range(len(centres)):
        target = merged_into[groups[c]]
        if numbers[target] < 0:
            numbers[target], count = count, count + 1
        merged[c] = numbers[target]
    return merged
