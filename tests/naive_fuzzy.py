"""Hard and fuzzy k-modes and fuzzy k-means, slowly and as their definitions read."""

from collections import Counter

import numpy as np


def mismatches(record, mode):
    return sum(a != b for a, b in zip(record, mode, strict=True))


def shares(distances, alpha):
    """One record's memberships. Hard k-modes has no alpha."""
    if alpha is None:
        return [float(c == distances.index(min(distances))) for c in range(len(distances))]
    if 0 in distances:
        return [(d == 0) / distances.count(0) for d in distances]
    return [1 / sum((d / other) ** (1 / (alpha - 1)) for other in distances) for d in distances]


def memberships(records, modes, alpha):
    return [shares([mismatches(record, mode) for mode in modes], alpha) for record in records]


def cost(records, weights, modes, alpha):
    return sum(
        weight * w ** (alpha or 1) * mismatches(record, mode)
        for record, weight, row in zip(
            records, weights, memberships(records, modes, alpha), strict=True
        )
        for w, mode in zip(row, modes, strict=True)
    )


def vote(records, strengths, mode):
    """The sitting category keeps a tie; among challengers, the first seen wins it."""
    winners = []
    for j, leader in enumerate(mode):
        votes = Counter()
        for record, strength in zip(records, strengths, strict=True):
            votes[record[j]] += strength
        for category in votes:
            if votes[category] > votes[leader] * (1 + 1e-12):
                leader = category
        winners.append(leader)
    return winners


def refill(records, modes):
    while True:
        sizes = np.sum(memberships(records, modes, None), axis=0).tolist()
        if 0 not in sizes:
            return
        modes[sizes.index(0)] = max(records, key=lambda r: min(mismatches(r, m) for m in modes))


def k_modes(records, weights, start, alpha):
    modes = list(start)
    while True:
        if alpha is None:
            refill(records, modes)
        before, pulls = list(modes), np.array(memberships(records, modes, alpha)) ** (alpha or 1)
        for c, mode in enumerate(before):
            winners = vote(records, pulls[:, c] * weights, mode)
            if winners not in modes:
                modes[c] = winners
        if modes == before:
            return modes


def cao(records, k):
    def density(record):
        return sum(len(record) - mismatches(record, other) for other in records)

    modes = [max(records, key=density)]
    while len(modes) < k:
        modes.append(max(records, key=lambda r: density(r) * min(mismatches(r, m) for m in modes)))
    return modes


def fuzzy_memberships(X, centres, alpha):
    return np.array([shares([float(((x - c) ** 2).sum()) for c in centres], alpha) for x in X])


def fuzzy_update(X, weights, centres, alpha):
    pulls = fuzzy_memberships(X, centres, alpha) ** alpha * weights[:, None]
    return np.array([np.average(X, axis=0, weights=pull) for pull in pulls.T])
