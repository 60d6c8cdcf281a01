"""Compiled lanes against their own plain NumPy bodies, and the kernels built on them."""

import numpy as np
import pytest
from numba import njit
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs

from clusterlib.core import lanes
from clusterlib.methods.nearest import Ranker, rank
from clusterlib.methods.partition import Partition
from clusterlib.methods.squares import squared_distances, squared_to_one


def arithmetic(table, out):
    x, y = lanes.load(table, (0, 1)), lanes.load(table, (1, 2))
    lanes.store(out, (0, 0), (x + y) * (2 - x) / (y + 9))
    lanes.store(out, (1, 0), lanes.sqrt(abs(x)) + lanes.repeat(table[2, 2]))
    lanes.store(out, (2, 0), lanes.minimum(x, y))
    lanes.store(out, (3, 0), lanes.maximum(x, 0))
    lanes.store(out, (4, 0), lanes.where(x <= y, 1, y))
    out[5, 0], out[5, 1] = lanes.total(y), lanes.largest(y)
    out[5, 2], out[5, 3], out[5, 4] = lanes.bits(x < y), lanes.bits(x >= 0), lanes.bits(y != 0)


def near_the_end(table, rows, first, out, short):
    w, x, y, z = lanes.gather_four(table, rows, first, 2)
    lanes.store(out, (0, 0), w + 10 * x + 100 * y + 1000 * z)
    lanes.store(out, (1, 0), lanes.gather(table, rows, first, 5))
    lanes.store(out, (2, 0), lanes.load_within(table, table.size - 20 + first))
    lanes.store_within(short, first, w)
    lanes.prefetch(table, 10**9)


COMPILED = {function: njit(function) for function in (arithmetic, near_the_end)}


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_arithmetic_is_numpys(dtype):
    table = np.random.default_rng(0).integers(-4, 5, (3, 20)).astype(dtype)
    table[0, 3] = np.nan
    plain, compiled = np.zeros((2, 6, 16), dtype)
    arithmetic(table, plain)
    COMPILED[arithmetic](table, compiled)
    np.testing.assert_array_equal(compiled, plain)


@pytest.mark.parametrize("first", [0, 4, 5, 19, 32])
def test_nothing_is_read_or_written_past_the_end(first):
    rng = np.random.default_rng(first)
    table, rows = rng.integers(9, size=(30, 6)).astype(float), rng.permutation(30)[:20]
    results = []
    for function in (near_the_end, COMPILED[near_the_end]):
        out, room = np.zeros((3, 16), np.float32), np.full(60, -1.0)
        function(table, rows, first, out, room[:20])
        assert (room[20:] == -1).all()
        results.append(np.append(out, room))
    np.testing.assert_array_equal(*results)


@pytest.mark.parametrize("stop", [100, 105, 116, 200])
def test_append_true_lists_the_set_bits(stop):
    for truths in [0, 2**16 - 1, *np.random.default_rng(0).integers(2**16, size=50).tolist()]:
        places = np.zeros(3 + 2 * lanes.LANES, np.uint32)
        size = lanes.append_true(places, 3, 100, truths, stop)
        wanted = [row for row in range(100, min(116, stop)) if truths >> row - 100 & 1]
        assert places[3:size].tolist() == wanted


@pytest.mark.parametrize("width", [1, 3, 4, 7, 16, 21, 32])
@pytest.mark.parametrize(("n_rows", "k"), [(1, 1), (17, 2), (32, 5), (49, 8)])
def test_every_ragged_shape_against_the_naive_distances(n_rows, k, width):
    rng = np.random.default_rng(width)
    points, centres = rng.normal(size=(n_rows, width)), rng.normal(size=(k, width))
    wanted = cdist(points, centres)
    np.testing.assert_allclose(squared_distances(points, centres, root=True), wanted)
    np.testing.assert_allclose(squared_to_one(points, centres[0]), wanted[:, 0] ** 2)
    labels, upper, lower = rank(points, centres)
    assert np.array_equal(labels, wanted.argmin(axis=1))
    best, second = np.sort(np.column_stack([wanted, np.full(n_rows, np.inf)]))[:, :2].T
    assert (upper >= best).all() and (lower <= second).all()
    np.testing.assert_allclose([upper, lower], [best, second], atol=0.01)


@pytest.mark.parametrize("spread", [1e-30, 1e-19, 1e-16, 1, 1e19, 1e30])
def test_a_kept_copy_stays_exact_wherever_the_centres_go(spread):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(200, 3)) * 10.0 ** rng.integers(-3, 3, (200, 1))
    ranker = Ranker(points, points[:2] * spread, keep=True)
    for centres in (points[:2] * spread, points[2:4], points[4:6] * [[1e-9], [1e4]]):
        labels, upper, lower = ranker.rank_all(centres, 1, bounds=True)
        wanted = cdist(points, centres)
        best, second = np.sort(wanted).T
        np.testing.assert_allclose(wanted[np.arange(200), labels], best, rtol=1e-14)
        assert (upper >= best).all() and (lower <= second).all()


@pytest.mark.parametrize(("width", "k"), [(2, 4), (3, 40), (40, 9)])
def test_switching_between_lloyd_and_hamerly_changes_no_bit(width, k):
    rng = np.random.default_rng(0)
    points = make_blobs(30_011, width, centers=k, cluster_std=3, random_state=0)[0]
    weights = rng.uniform(1, 2, len(points))
    auto, *others = (
        Partition(points, weights, points[:: len(points) // k + 1] + 1, threads, algorithm)
        for algorithm, threads in (("auto", 3), ("lloyd", 1), ("hamerly", 2))
    )
    measured_all = set()
    for _ in range(25):
        for partition in (auto, *others):
            partition.update()
            partition.assign()
        measured_all.add(auto.n_measured == len(points))
        for other in others:
            assert np.array_equal(auto.labels, other.labels)
            assert np.array_equal(auto.totals, other.totals)
    assert measured_all == ({True} if k == 4 else {True, False})
