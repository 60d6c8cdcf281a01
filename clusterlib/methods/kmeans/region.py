"""The maximal region of Zhang, Dai and Tung (2006): how far can the centres still move?

For a point at distance d1 from its own centre and d2 from the nearest other, reassignment gains at
most max(0, (d1 + Δ)² - max(0, d2 - Δ)²) while no centre moves over Δ. G(Δ) is the sum of these.
Wherever f(Δ) = n_min·Δ² - G(Δ) + G(0) is positive, the run cannot cross the border at Δ.
"""

from math import sqrt

import numpy as np

from clusterlib.core.jit import summing_kernel
from clusterlib.core.threads import run_rows
from clusterlib.methods.partition import Partition
from clusterlib.methods.squares import squared_distances

_CHUNK = 512


def region_bound(
    partition: Partition, owners: np.ndarray, sizes: np.ndarray
) -> tuple[float, float]:
    """Return the lower bound C(M) - N·Δ² and Δ, or (-inf, inf) if no bound is above zero.

    `partition` has just been reassigned. `owners` and `sizes` are its labels and sizes from before
    that, whose means are the centres; with the later ones the bound would be false.
    """
    own, other = own_and_other(partition.points, partition.centres, owners, partition.n_threads)
    cost = float(np.einsum("i,i->", partition.weights, np.minimum(own, other) ** 2))
    total = sizes.sum()
    delta = _first_safe_delta(own, other, partition.weights, sizes.min(), 0.0, sqrt(cost / total))
    return cost - total * delta**2, delta


def region_may_prune(partition: Partition, sizes: np.ndarray, excess: float) -> bool:
    """Tell cheaply whether `region_bound` has a chance to be within `excess` of the cost.

    It reuses the distances of the assignment just made. They understate G, and so Δ.
    """
    weights = sizes.tolist()
    n_min, limit = min(weights), sqrt(excess / sum(weights))
    # The points that changed cluster alone keep f negative up to here.
    least = 2 * partition.distance_left / n_min
    _, nearest, second = partition.ranking
    return _first_safe_delta(nearest, second, partition.weights, n_min, least, limit) < limit


def own_and_other(
    points: np.ndarray, centres: np.ndarray, owners: np.ndarray, n_threads: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """Return d1 and d2: each row's distance to its owner, and to the nearest other centre."""
    own, other = np.empty(len(points)), np.empty(len(points))

    def measure(piece: slice) -> None:
        squared = squared_distances(points[piece], centres)
        own_cells = np.arange(len(squared)), owners[piece]
        own[piece] = np.sqrt(squared[own_cells])
        squared[own_cells] = np.inf
        other[piece] = np.sqrt(squared.min(axis=1))

    run_rows(measure, len(points), n_threads, centres.size + 4 * len(centres))
    return own, other


@summing_kernel
def _first_safe_delta(
    own: np.ndarray,
    other: np.ndarray,
    weights: np.ndarray,
    n_min: float,
    delta: float,
    limit: float,
) -> float:
    """Return the first Δ from `delta` on with f(Δ) > 0, or inf if there is none up to `limit`.

    Each point's gain is convex in Δ, so it lies above its tangents. Hence f stays negative until
    n_min·Δ² overtakes any sum of tangents, and Δ can jump there: no sorting is needed.
    """
    for _ in range(100):
        before, intercept, slope = delta, 0.0, 0.0
        for start in range(0, len(own), _CHUNK):
            d1, d2, w = own[start:], other[start:], weights[start:]
            for i in range(min(_CHUNK, len(d1))):
                # The tangent at Δ of the point's share of G(Δ) - G(0), once it has one.
                weight = w[i] if 2 * delta >= d2[i] - d1[i] else 0.0
                near, far = min(d1[i], d2[i]), max(d2[i], delta)
                slope += weight * 2 * (d1[i] + far)
                intercept += weight * (near - far) * (near + far)
            if slope > 0 and n_min * delta**2 <= intercept + slope * delta:
                half = slope / (2 * n_min)
                overtakes = half + np.sqrt(max(half * half + intercept / n_min, 0.0))
                delta = max(delta, overtakes) * (1 + 1e-9)
            if delta > limit:
                return np.inf
        if delta == before:  # every tangent was taken at this Δ, so their sum is exact
            return delta
    return np.inf
