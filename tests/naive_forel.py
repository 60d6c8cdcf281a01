"""Slow, obvious FOREL, for the kernels to agree with."""

import numpy as np

ON_THE_SURFACE = 1 + 1e-12


def distances(X, centre):
    return np.linalg.norm(X - centre, axis=1)


def forel(X, share, starts, weights=None):
    """Return the labels, the centres, the radius and F."""
    weights = np.ones(len(X)) if weights is None else np.asarray(weights, dtype=float)
    radius = share * distances(X, np.average(X, axis=0, weights=weights)).max()
    labels, centres = np.full(len(X), -1), []
    while len(starts := starts[labels[starts] < 0]):
        centre, members = X[starts[0]], None
        while True:
            held = (labels < 0) & (distances(X, centre) <= radius * ON_THE_SURFACE)
            if np.array_equal(held, members):
                break
            centre = centre + np.average(X[held] - centre, axis=0, weights=weights[held])
            members = held
        labels[members] = len(centres)
        centres.append(centre)
    centres = np.array(centres)
    return labels, centres, radius, weights @ distances(X, centres[labels])


def predict(X, centres, radius):
    labels = []
    for row in X:
        away = distances(centres, row)
        holders = np.flatnonzero(away <= radius * ON_THE_SURFACE)
        labels.append(holders[0] if len(holders) else away.argmin())
    return np.array(labels)


def dissolve_one(X, centres):
    """Try dropping each centre; return the one that raises F least, and the others recentred."""
    table = np.array([distances(X, centre) for centre in centres])
    costs = [np.delete(table, c, axis=0).min(axis=0).sum() for c in range(len(centres))]
    dropped = int(np.argmin(costs))
    labels = np.delete(table, dropped, axis=0).argmin(axis=0)
    return dropped, np.array([X[labels == c].mean(axis=0) for c in range(len(centres) - 1)])
