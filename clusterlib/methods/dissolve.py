"""Start with too many centres, and drop the least needed until k are left."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clusterlib.core.estimator import Search
from clusterlib.methods.means import cluster_means
from clusterlib.methods.nearest import Ranker
from clusterlib.methods.partition import Partition
from clusterlib.methods.squares import squared_to_one, squared_to_own


class Drop(NamedTuple):
    """One centre dissolved."""

    before: np.ndarray  # the centres, with every row at its nearest
    cost: float  # their cost
    losses: np.ndarray  # for each, what its rows would lose by going to their second-nearest
    dropped: int  # the one that loses least
    n_orphans: int  # how many rows it held
    after: np.ndarray  # the other centres, each moved to the mean of its rows and its new orphans


def dissolve(
    points: np.ndarray,
    weights: np.ndarray,
    centres: np.ndarray,
    n_clusters: int,
    squared: bool,
    n_threads: int = 1,
) -> Iterator[Drop]:
    """Yield a `Drop` for each centre over `n_clusters`; the last one's ``after`` is the result.

    Losses and costs are in squared distances if `squared`, else in plain ones. Which centre is
    nearest is exact, while the second-nearest distance is good to single precision.
    """
    ranker = Ranker(points, centres, keep=True)
    while len(centres) > n_clusters:
        labels, _, second = ranker.rank_all(centres, n_threads, bounds=True)
        own = squared_to_own(points, centres, labels, n_threads)
        own, second = (own, second**2) if squared else (np.sqrt(own), second)
        losses = np.bincount(labels, weights * (second - own), len(centres))
        dropped = int(losses.argmin())

        others = np.concatenate((centres[:dropped], centres[dropped + 1 :]))
        orphans = (labels == dropped).nonzero()[0]
        labels -= labels > dropped
        labels[orphans] = ranker.rank_some(others, orphans.astype(np.uint32)).labels
        after = cluster_means(points, weights, labels, others, n_threads)
        cost = float(np.einsum("i,i->", weights, own))
        yield Drop(centres, cost, losses, dropped, len(orphans), after)
        centres = after


def thin_out(
    points: np.ndarray,
    weights: np.ndarray,
    centres: np.ndarray,
    most: int,
    squared: bool,
    n_threads: int,
) -> Search[np.ndarray]:
    """Dissolve centres in batches until `most` are left. One by one, time would grow as k³."""
    while (surplus := len(centres) - most) > 0:
        losses = next(dissolve(points, weights, centres, most, squared, n_threads)).losses
        stays, is_heir = np.ones(len(centres), bool), np.zeros(len(centres), bool)
        for centre in np.argsort(losses, kind="stable")[: min(surplus, len(centres) // 4)]:
            if not is_heir[centre]:  # a loss is small only while the neighbours stay
                stays[centre] = False
                gaps = squared_to_one(centres, centres[centre])
                is_heir[np.argsort(gaps, kind="stable")[:4]] = True
        partition = Partition(points, weights, centres[stays], n_threads)
        partition.update()
        centres = partition.centres
        yield None
    return centres
