"""What both fuzzy methods share: memberships from distances, and warnings about the result.

Here `distances` has a row per cluster and a column per point, so that loops run along the points.
"""

from math import isclose

import numpy as np

from clusterlib.core.checks import warn
from clusterlib.core.jit import kernel

BLOCK_CELLS = 2**15  # a block's distances and memberships stay in the processor's cache


def memberships(distances: np.ndarray, alpha: float) -> np.ndarray:
    """Return w[l, i] = 1 / Σ_h (d[l, i] / d[h, i]) ** (1 / (alpha - 1))."""
    _, closeness, sums = _closeness(distances, alpha)
    return closeness / sums


def pulls(distances: np.ndarray, alpha: float, weights: np.ndarray) -> np.ndarray:
    """Return each point's pull on each centre, weight * w**alpha. The cost is Σ pull * d."""
    ratios, closeness, sums = _closeness(distances, alpha)
    # w**alpha = closeness**alpha / (Σ closeness)**alpha, and closeness**alpha = closeness * ratio.
    # That leaves one costly power for each point, not one for each point and centre.
    with np.errstate(over="ignore"):  # at a huge alpha the pulls are rightly zero
        sums **= alpha
    _multiply(ratios, closeness, weights, sums)
    return ratios


def _closeness(distances: np.ndarray, alpha: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the ratio of each point's smallest distance to each of them; its power; their sum.

    The ratios are at most 1, so their powers cannot overflow however near `alpha` is to 1.
    """
    exponent = 1 / (alpha - 1)
    ratios, closeness = np.empty((2, *distances.shape))
    # The usual alphas give small whole exponents, for which products are much quicker than powers.
    if exponent < 21 and isclose(exponent, round(exponent), rel_tol=1e-14):
        return ratios, closeness, _ratios(distances, round(exponent), ratios, closeness)
    _ratios(distances, 1, ratios, closeness)
    return ratios, closeness, np.power(ratios, exponent, out=closeness).sum(axis=0)


@kernel
def _ratios(
    distances: np.ndarray, exponent: int, ratios: np.ndarray, powers: np.ndarray
) -> np.ndarray:
    """Fill `ratios`, and their `powers` by squaring, and return each point's sum of those.

    A point on a centre gets 1 there, else 0.
    """
    nearest, sums = distances[0].copy(), np.zeros(distances.shape[1])
    for cluster in range(1, len(distances)):
        for i in range(len(nearest)):
            nearest[i] = min(nearest[i], distances[cluster, i])
    for cluster in range(len(distances)):
        for i in range(len(nearest)):
            distance = distances[cluster, i]
            ratio = 1.0 if distance == nearest[i] else nearest[i] / distance
            power, square = 1.0, ratio
            for bit in range(5):
                power *= square if exponent >> bit & 1 else 1.0
                square *= square
            ratios[cluster, i], powers[cluster, i] = ratio, power
            sums[i] += power
    return sums


@kernel
def _multiply(
    ratios: np.ndarray, closeness: np.ndarray, weights: np.ndarray, sums: np.ndarray
) -> None:
    """Turn `ratios` into pulls."""
    scales = np.empty(len(weights))
    for i in range(len(weights)):
        scales[i] = weights[i] / sums[i]
    for cluster in range(len(ratios)):
        for i in range(len(weights)):
            ratios[cluster, i] = ratios[cluster, i] * closeness[cluster, i] * scales[i]


def warn_if_blurred(
    largest: np.ndarray, labels: np.ndarray, alpha: float, coincide: np.ndarray
) -> None:
    """Warn of coinciding centres, near-uniform memberships, or a cluster that no row prefers.

    `largest` is each row's largest membership, and `coincide` has an answer per pair of centres.
    """
    n_clusters = len(coincide)
    if n_clusters == 1:
        return
    shared = largest[largest < 1]  # a row on a centre belongs to it alone, whatever alpha is
    near_uniform = min(1.5 / n_clusters, 1 / n_clusters + 0.1)
    unchosen = np.flatnonzero(np.bincount(labels, minlength=n_clusters) == 0)
    twins = np.argwhere(np.triu(coincide, 1))
    if twins.size:
        fault = f"The centres of clusters {twins[0, 0]} and {twins[0, 1]} coincide"
    elif len(shared) >= len(largest) / 2 and np.median(shared) < near_uniform:
        fault = (
            f"The memberships are near uniform: a typical row's largest is "
            f"{np.median(shared):.3g}, against 1/k = {1 / n_clusters:.3g}"
        )
    elif unchosen.size:
        fault = f"Cluster {unchosen[0]} is no row's first choice"
    else:
        return
    warn(f"{fault}. Lower alpha from {alpha:g} towards 1, lower n_clusters, or try another start.")
