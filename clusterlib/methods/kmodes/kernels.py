"""The inner loops of k-modes. Each works on the block of records that begins at `first`.

`columns` has a row per attribute, so that one instruction compares dozens of records. `votes` has
a column per cluster and a row per category; those of attribute j begin at ``offsets[j]``.
Unsigned indices spare numba its check for negative ones.
"""

import numpy as np

from clusterlib.core.jit import kernel

TIE = 1e-12  # votes that agree this closely differ only by rounding


@kernel
def count_mismatches(
    columns: np.ndarray, first: int, modes: np.ndarray, distances: np.ndarray
) -> None:
    """Add to ``distances[cluster, i]`` the attributes in which record and mode differ."""
    n_clusters, n_records = distances.shape
    for j in range(len(columns)):
        column = columns[j, first : first + n_records]
        for cluster in range(n_clusters):
            category = modes[cluster, j]
            for i in range(n_records):
                distances[cluster, i] += column[i] != category


@kernel
def find_nearest(distances: np.ndarray, nearest: np.ndarray, labels: np.ndarray) -> None:
    """Lower each record's label to the first mode that is at its `nearest` distance."""
    last = np.int32(len(distances) - 1)
    for cluster in range(len(distances)):
        for i in range(len(labels)):  # written without a branch, so that it is vectorised
            labels[i] = min(
                labels[i], np.int32(cluster) if distances[cluster, i] == nearest[i] else last
            )


@kernel
def cast_whole_votes(
    columns: np.ndarray,
    first: int,
    offsets: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Each record votes for its own categories, in its own cluster."""
    for j in range(len(columns)):
        column, offset = columns[j, first : first + len(labels)], offsets[j]
        for i in range(len(labels)):
            votes[np.uint64(offset + column[i]), np.uint32(labels[i])] += weights[i]


@kernel
def cast_shared_votes(
    columns: np.ndarray, first: int, offsets: np.ndarray, pulls: np.ndarray, votes: np.ndarray
) -> None:
    """Each record votes for its own categories in every cluster, as hard as it pulls on it."""
    for i in range(len(pulls)):
        for j in range(len(columns)):
            category = np.uint64(offsets[j] + columns[j, np.uint64(first + i)])
            for cluster in range(pulls.shape[1]):
                votes[category, cluster] += pulls[i, cluster]


@kernel
def elect(votes: np.ndarray, offsets: np.ndarray, modes: np.ndarray) -> None:
    """Replace each category of each mode by any that has more votes.

    A tie goes to the sitting category. So a mode changes only if that lowers the cost, and the
    search cannot go round in circles.
    """
    for j in range(modes.shape[1]):
        tally = votes[offsets[j] : offsets[j + 1]]
        for category in range(len(tally)):
            for cluster in range(len(modes)):
                leader = modes[cluster, j]
                if leader < 0 or tally[category, cluster] > tally[leader, cluster] * (1 + TIE):
                    modes[cluster, j] = category


@kernel
def add_support(
    columns: np.ndarray, first: int, offsets: np.ndarray, counts: np.ndarray, support: np.ndarray
) -> None:
    """Add to each record the counts of its own categories."""
    for j in range(len(columns)):
        column, offset = columns[j, first : first + len(support)], offsets[j]
        for i in range(len(support)):
            support[i] += counts[np.uint64(offset + column[i])]
