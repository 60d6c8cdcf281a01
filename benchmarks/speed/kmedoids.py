"""Default CLARANS beside FasterPAM and scikit-clarans, and PAM beside FastPAM1."""

import time
from collections.abc import Iterator
from functools import partial

import kmedoids
import numpy as np
from clarans import FastCLARANS
from sklearn.datasets import make_blobs
from sklearn.metrics import pairwise_distances

import clusterlib as cl
from benchmarks.harness import Row, Timed, speed_row, timed

SEEDS = (0, 1, 2)
# Rows, columns, k, and the blobs' standard deviation. Their centres lie within ±10.
SHAPES = (
    (10_000, 2, 10, 1.0),
    (10_000, 3, 50, 1.0),
    (12_000, 3, 30, 3.0),
    (20_000, 2, 20, 1.0),
    (10_000, 16, 10, 1.0),
    (10_000, 16, 50, 6.0),
    (12_000, 8, 30, 3.0),
    (10_000, 3, 50, 3.0),
    (10_000, 8, 50, 6.0),
)


def blobs(n_rows: int, n_columns: int, k: int, spread: float) -> np.ndarray:
    return make_blobs(n_rows, n_columns, centers=k, cluster_std=spread, random_state=0)[0]


def matrix(X: np.ndarray) -> np.ndarray:
    """The peer's quickest input: single precision, and stored by column, as it reads them."""
    return pairwise_distances(X.astype(np.float32)).T


def matrix_by_product(X: np.ndarray) -> np.ndarray:
    """The same from one matrix product, which is sometimes the quicker way."""
    X = (X - X.mean(axis=0)).astype(np.float32)
    norms, ones = (X**2).sum(axis=1), np.ones(len(X), np.float32)
    squared = np.column_stack([X, norms, ones]) @ np.column_stack([-2 * X, ones, norms]).T
    np.fill_diagonal(squared, 0)
    return np.sqrt(np.abs(squared, out=squared), out=squared).T


def mean_of(runs: list[Timed]) -> Timed:
    return Timed(*np.mean(runs, axis=0))


def judged(work: str, ours: Timed, peer: str, theirs: Timed, goal: float, within: float) -> Row:
    """Both results are costs."""
    gap = ours.result / theirs.result - 1
    return speed_row(work, ours, peer, theirs, goal, f"cost {gap:+.2%}", gap <= within)


def beside_fasterpam(n_rows: int, n_columns: int, k: int, spread: float) -> Row:
    """Both end at a local optimum that depends on the seed, so compare means over seeds."""
    X = blobs(n_rows, n_columns, k, spread)
    ways = (timed(partial(way, X)) for way in (matrix, matrix_by_product))
    distances = min(ways, key=lambda way: way.seconds)

    def theirs(seed: int, n_cpu: int) -> Timed:
        started = time.perf_counter()  # seconds each, so once is enough
        found = kmedoids.fasterpam(distances.result, k, random_state=seed, n_cpu=n_cpu)
        return Timed(time.perf_counter() - started, found.loss)

    def ours(seed: int) -> Timed:
        return timed(lambda: cl.CLARANS(k, random_state=seed).fit(X).inertia_)

    first, n_cpu = min((theirs(SEEDS[0], n_cpu), n_cpu) for n_cpu in (1, -1))
    search = mean_of([first, *(theirs(seed, n_cpu) for seed in SEEDS[1:])])
    return judged(
        f"CLARANS {n_rows:,} x {n_columns}, k={k}, spread {spread:g}",
        mean_of([ours(seed) for seed in SEEDS]),
        "kmedoids.fasterpam, with its matrix",
        Timed(distances.seconds + search.seconds, search.result),
        goal=20 if n_columns <= 3 else 10,
        within=0.005,
    )


def rows() -> Iterator[Row]:
    cl.CLARANS(3).fit(blobs(2000, 2, 3, 1.0))
    for shape in SHAPES:
        yield beside_fasterpam(*shape)

    large = blobs(100_000, 8, 10, 3.0)
    ours = timed(lambda: cl.CLARANS(10, random_state=0).fit(large).inertia_)
    theirs = timed(lambda: FastCLARANS(n_clusters=10, random_state=0).fit(large).inertia_)
    yield judged("CLARANS 100,000 x 8, k=10", ours, "scikit-clarans FastCLARANS", theirs, 8, 0.001)

    small = blobs(3000, 8, 10, 3.0)
    ours = timed(lambda: cl.PAM(10).fit(small).inertia_)
    theirs = timed(lambda: kmedoids.fastpam1(matrix(small), 10, init="build").loss)
    yield judged("PAM 3,000 x 8, k=10", ours, "kmedoids.fastpam1, with its matrix", theirs, 2, 1e-5)
