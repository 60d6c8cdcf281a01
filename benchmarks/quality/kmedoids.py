"""How far default CLARANS and its peers end from the proven optima of 40 p-median graphs."""

from collections.abc import Iterator

import kmedoids
import numpy as np
from clarans import CLARANS, FastCLARANS
from scipy.sparse.csgraph import shortest_path

import clusterlib as cl
from benchmarks.harness import Row
from benchmarks.reference import reference_folder

GOAL = 0.1
METHODS = {
    "ours": lambda D, k: cl.CLARANS(k, metric="precomputed", random_state=0).fit(D).inertia_,
    "kmedoids.fasterpam": lambda D, k: kmedoids.fasterpam(D, k, random_state=0, n_cpu=1).loss,
    "kmedoids.fasterpam, best of ten": lambda D, k: min(
        kmedoids.fasterpam(D, k, random_state=seed, n_cpu=1).loss for seed in range(10)
    ),
    "scikit-clarans CLARANS": lambda D, k: (
        CLARANS(n_clusters=k, metric="precomputed", random_state=0).fit(D).inertia_
    ),
    "scikit-clarans FastCLARANS": lambda D, k: (
        FastCLARANS(n_clusters=k, metric="precomputed", random_state=0).fit(D).inertia_
    ),
}


def graphs() -> Iterator[tuple[np.ndarray, int, float]]:
    """Yield each of Beasley's graphs: its shortest paths, its k and its lowest possible cost."""
    folder = reference_folder() / "pmed"
    for name, optimum in np.loadtxt(folder / "pmedopt.txt", dtype=str, skiprows=1):
        (n_nodes, _, k), *edges = np.loadtxt(folder / f"{name}.txt", dtype=int)
        lengths = np.zeros((n_nodes, n_nodes))
        for a, b, length in edges:  # where an edge repeats, the last one counts
            lengths[a - 1, b - 1] = lengths[b - 1, a - 1] = length
        yield shortest_path(lengths, "D"), int(k), float(optimum)


def rows() -> Iterator[Row]:
    gaps = [[100 * (cost(D, k) / best - 1) for cost in METHODS.values()] for D, k, best in graphs()]
    (ours, *theirs), (solved, *they_solved) = np.mean(gaps, axis=0), np.equal(gaps, 0).sum(axis=0)
    for peer, gap, count in zip(list(METHODS)[1:], theirs, they_solved, strict=True):
        yield Row(
            f"CLARANS, mean gap to the optimum on {len(gaps)} p-median graphs",
            ours,
            peer,
            gap,
            unit="%",
            goal=f"{GOAL}% or less",
            check=f"optimal on {solved}; the peer on {count}",
            met=bool(ours <= GOAL),
        )
