"""Slow, obvious versions of the k-means kernels, sharing no code with the library."""

import numpy as np


def distances(points, centres):
    return np.linalg.norm(points[:, None] - centres[None], axis=2)


def means(points, weights, labels, centres):
    return np.array(
        [
            np.average(points[labels == c], axis=0, weights=weights[labels == c])
            if (labels == c).any()
            else centre
            for c, centre in enumerate(centres)
        ]
    )


def lloyd(points, weights, centres):
    """Return the labels, centres, cost and iterations at convergence."""
    labels, n_iter = distances(points, centres).argmin(axis=1), 0
    while True:
        centres, n_iter = means(points, weights, labels, centres), n_iter + 1
        before, labels = labels, distances(points, centres).argmin(axis=1)
        if (labels == before).all():
            return labels, centres, weights @ distances(points, centres).min(axis=1) ** 2, n_iter


def dissolve_one(points, weights, centres, power):
    """Return each centre's loss, by really removing it, and the centres after the cheapest goes."""

    def cost(kept):
        return weights @ distances(points, kept).min(axis=1) ** power

    losses = [cost(np.delete(centres, c, axis=0)) - cost(centres) for c in range(len(centres))]
    kept = np.delete(centres, np.argmin(losses), axis=0)
    return losses, means(points, weights, distances(points, kept).argmin(axis=1), kept)


def region_delta(points, weights, owners, centres):
    """Return the first Δ with f(Δ) > 0, by solving f's parabola between each two breaks."""
    table = distances(points, centres)
    d1 = table[np.arange(len(points)), owners]
    d2 = np.where(np.arange(len(centres)) == owners[:, None], np.inf, table).min(axis=1)
    n_min = np.bincount(owners, weights).min()

    def gain(delta):
        return weights @ np.maximum(0, (d1 + delta) ** 2 - np.maximum(0, d2 - delta) ** 2)

    def f(delta):
        return n_min * delta**2 - gain(delta) + gain(0)

    breaks = np.unique(np.concatenate([[0], np.maximum(0, (d2 - d1) / 2), d2]))
    for low, high in zip(breaks, breaks[1:], strict=False):
        # f is convex here, and not positive at `low`, or flat there and then rising.
        if f(high) > 0:
            for _ in range(60):
                middle = (low + high) / 2
                low, high = (low, middle) if f(middle) > 0 else (middle, high)
            return high
    return np.inf


def group_facts(points, weights, owners, groups):
    for group in range(groups.max() + 1):
        inside = groups[owners] == group
        mean = np.average(points[inside], axis=0, weights=weights[inside])
        offsets = points[inside] - mean
        eigenvalues = np.linalg.eigvalsh((offsets.T * weights[inside]) @ offsets)[::-1]
        n_centres = (groups == group).sum()
        yield inside, mean, n_centres, eigenvalues.sum(), eigenvalues[: n_centres - 1].sum()


def group_bound(points, weights, owners, groups):
    return sum(total - most for *_, total, most in group_facts(points, weights, owners, groups))


def groups_are_final(points, weights, owners, centres, groups):
    facts = list(group_facts(points, weights, owners, groups))
    for inside, mean, _, _, most in facts:
        for row in np.flatnonzero(inside):
            x = points[row]
            upper = np.sqrt(((x - mean) ** 2).sum() + most / weights[inside].sum())
            for others, rival_mean, n_centres, _, _ in facts:
                if others[row]:
                    continue
                lower, hull = np.linalg.norm(x - rival_mean), points[others] - rival_mean
                if n_centres > 1:
                    direction = centres[owners[row]] - rival_mean
                    direction /= np.linalg.norm(direction)
                    lower = max(
                        lower - np.linalg.norm(hull, axis=1).max(),
                        direction @ (x - rival_mean) - (hull @ direction).max(),
                    )
                if upper >= lower:
                    return False
    return True
