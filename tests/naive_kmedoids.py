"""Slow and obvious distances and medoid searches, which share no code with the library."""

import math

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist


def haversine(a, b):
    (lat_a, lon_a), (lat_b, lon_b) = np.radians(a), np.radians(b)
    share = math.sin((lat_a - lat_b) / 2) ** 2
    share += math.cos(lat_a) * math.cos(lat_b) * math.sin((lon_a - lon_b) / 2) ** 2
    return 2 * 6371.0088 * math.asin(math.sqrt(min(share, 1)))


def gower(table):
    total, shared = np.zeros((2, len(table), len(table)))
    for _, column in table.items():
        if column.nunique() < 2:
            continue
        is_number = column.dtype.kind in "iuf"
        span = column.max() - column.min() if is_number else None
        cells = [(row, cell) for row, cell in enumerate(column) if not pd.isna(cell)]
        for i, a in cells:
            for j, b in cells:
                total[i, j] += abs(a - b) / span if is_number else a != b
                shared[i, j] += 1
    blank = shared.diagonal() == 0
    return np.where(shared > 0, total / np.maximum(shared, 1), 1.0 - np.outer(blank, blank))


def distances(X, metric):
    if metric == "precomputed":
        return X
    if metric == "gower":
        return gower(X)
    if metric == "haversine":
        return cdist(X, X, haversine)
    return cdist(X, X, {"manhattan": "cityblock"}.get(metric, metric))


def distances_to_candidates(X, metric, weights=None):
    """As `distances`, but no search below picks a row with unusually many gaps."""
    D = distances(X, metric)
    if metric == "gower":
        filled = X.loc[:, X.nunique() > 1].notna().sum(axis=1).to_numpy()
        usual = min(n for n in filled if np.average(filled <= n, weights=weights) >= 0.1)
        D[:, filled < 0.8 * usual] = 1
    return D


def example(metric, n, seed, columns=5):
    """A random table that suits the metric."""
    rng = np.random.default_rng(seed)
    if metric == "haversine":
        return rng.uniform([-90, -180], [90, 180], (n, 2))
    if metric == "hamming":
        return rng.integers(-1, 3, (n, columns + 3))
    if metric == "precomputed":
        return rng.uniform(1, 9, (n, n)) * (1 - np.eye(n))
    X = rng.normal(size=(n, columns)) + 4 * rng.integers(3, size=(n, 1))
    if metric != "gower":
        return X
    table = pd.DataFrame(X - 50).assign(word=rng.choice(list("abcd"), n), constant=7.0)
    return table.mask(rng.random(table.shape) < 0.15)


def cost(D, medoids, weights=1):
    return (D[:, list(medoids)].min(axis=1) * weights).sum()


def swapped(medoids, slot, row):
    return [row if place == slot else medoid for place, medoid in enumerate(medoids)]


def cheapest(D, options, weights=1):
    """The first of the options that tie for the lowest cost."""
    costs = np.array([cost(D, medoids, weights) for medoids in options])
    return options[np.flatnonzero(costs <= costs.min() * (1 + 1e-12))[0]]


def all_apart(D, medoids):
    return np.count_nonzero(D[np.ix_(medoids, medoids)] < 1e-14) == len(medoids)


def neighbours(D, medoids, rows=None, slots=None):
    rows = range(len(D)) if rows is None else rows
    slots = range(len(medoids)) if slots is None else slots
    options = [swapped(medoids, slot, row) for row in rows for slot in slots]
    return [option for option in options if all_apart(D, option)]


def step_down(D, medoids, options, weights=1):
    """The cheapest option if it is cheaper than where we are, or else None."""
    best = cheapest(D, [medoids, *options], weights)
    return None if best is medoids else best


def build(D, k, weights=1):
    medoids = []
    for _ in range(k):
        options = [[*medoids, row] for row in range(len(D)) if all_apart(D, [*medoids, row])]
        medoids = cheapest(D, options, weights)
    return medoids


def pam(D, medoids, weights=1):
    while better := step_down(D, medoids, neighbours(D, medoids), weights):
        medoids = better
    return medoids


def clarans(D, medoids, draws, limit, weights=1):
    """Try each (row, slot) in turn; a negative slot means any. Return the medoids and the tries."""
    failures = tries = 0
    while failures < limit:
        row, slot = next(draws)
        if row in medoids:
            continue
        options = neighbours(D, medoids, [row], [slot] if slot >= 0 else None)
        better = step_down(D, medoids, options, weights)
        medoids, failures, tries = better or medoids, 0 if better else failures + 1, tries + 1
    return medoids, tries
