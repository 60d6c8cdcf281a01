import naive_kmeans as naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans as SklearnKMeans
from sklearn.datasets import make_blobs

import clusterlib as cl
from clusterlib.core.estimator import run_to_end
from clusterlib.methods.dissolve import dissolve
from clusterlib.methods.nearest import rank
from clusterlib.methods.seeding import plus_plus, representative_sample
from clusterlib.methods.squares import squared_distances, squared_to_own

seeds = st.integers(0, 10**6)
widths = st.sampled_from([1, 2, 3, 7, 8, 17, 70])


def random_case(seed, n_columns, n_rows=150):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(n_rows, n_columns)) + 3 * rng.integers(3, size=(n_rows, 1))
    centres = points[: rng.integers(1, 9)].copy()
    return points, rng.uniform(0.1, 3, n_rows), centres


@given(seeds, widths)
def test_distance_kernels_agree_with_naive(seed, n_columns):
    points, _, centres = random_case(seed, n_columns, n_rows=301)
    expected = naive.distances(points, centres)
    labels = expected.argmin(axis=1).astype(np.int32)
    np.testing.assert_allclose(squared_distances(points, centres), expected**2)
    np.testing.assert_allclose(squared_to_own(points, centres, labels), expected.min(axis=1) ** 2)


@given(seeds, widths, st.sampled_from([1, 1e4, 1e9, 1e30]), st.sampled_from([0, 1e6]))
def test_ranking_is_exact_and_its_bounds_hold(seed, n_columns, outlier, shift):
    points, _, centres = random_case(seed, n_columns, n_rows=301)
    centres = np.vstack([centres, centres[0] + 1e-7, centres[0] * outlier + 1]) + shift
    points[-1] *= outlier
    points += shift
    table = naive.distances(points, centres)
    nearest, second = np.sort(table, axis=1)[:, :2].T
    labels, upper, lower = rank(points, centres)
    assert (table[np.arange(len(points)), labels] <= nearest * (1 + 1e-15)).all()
    assert (upper >= nearest).all() and (lower <= second).all()


def test_a_tie_goes_to_the_first_centre():
    centres = np.array([[2.0], [0.0], [2.0]])
    assert rank(np.array([[1.0], [2.0], [0.0]]), centres).labels.tolist() == [0, 0, 1]


@given(seeds, widths, st.sampled_from(["lloyd", "hamerly"]))
def test_a_run_agrees_with_naive_lloyd(seed, n_columns, algorithm):
    points, weights, start = random_case(seed, n_columns)
    labels, centres, cost, n_iter = naive.lloyd(points, weights, start)
    model = cl.KMeans(len(start), init=start, algorithm=algorithm).fit(points, None, weights)
    assert model.runs_.loc[0, "cost"] == pytest.approx(cost)
    assert model.runs_.loc[0, "n_iter"] == n_iter
    if len(set(labels)) == len(start):
        np.testing.assert_array_equal(model.labels_, labels)
        np.testing.assert_allclose(model.cluster_centers_, centres, atol=1e-12)


@pytest.mark.parametrize("n_columns, k", [(2, 12), (5, 4), (40, 9), (200, 5)])
def test_same_labels_as_scikit_learn_from_the_same_centres(n_columns, k):
    X, _ = make_blobs(3000, n_columns, centers=k, cluster_std=n_columns**0.5, random_state=0)
    theirs = SklearnKMeans(k, init=X[:k], n_init=1, tol=0).fit(X)
    ours = cl.KMeans(k, init=X[:k]).fit(X)
    np.testing.assert_array_equal(ours.labels_, theirs.labels_)
    assert ours.inertia_ == pytest.approx(theirs.inertia_)
    assert ours.score(X) == pytest.approx(theirs.score(X))
    np.testing.assert_allclose(ours.transform(X), theirs.transform(X), atol=1e-6)


@given(seeds, st.sampled_from([1, 2]))
def test_dissolve_agrees_with_naive(seed, power):
    points, weights, _ = random_case(seed, 3)
    for drop in dissolve(points, weights, points[:6].copy(), 3, squared=power == 2):
        losses, after = naive.dissolve_one(points, weights, drop.before, power)
        np.testing.assert_allclose(drop.losses, losses, rtol=2e-3, atol=2e-3)
        if drop.dropped == np.argmin(losses):  # two losses may tie in single precision
            np.testing.assert_allclose(drop.after, after, atol=1e-12)
    assert len(drop.after) == 3


@given(seeds, st.sampled_from(["random", "k-means++", "greedy"]))
def test_the_cost_never_rises_and_is_the_true_one(seed, init):
    points, weights, _ = random_case(seed, 2)
    trace = cl.KMeans(5, init=init, n_init=1, random_state=seed).trace(points, weights)
    steps = [step for step in trace if step.kind in ("assign", "update")]
    assert (np.diff([step.cost for step in steps]) <= 1e-9).all()
    for step in steps:
        labels = naive.distances(points, step.labelled_by).argmin(axis=1)
        assert step.cost == pytest.approx(weights @ ((points - step.centres[labels]) ** 2).sum(1))


def test_hamerly_bounds_hold_and_explain_each_skip():
    points, _, _ = random_case(0, 2, n_rows=400)
    model = cl.KMeans(5, init="random", n_init=1, algorithm="hamerly", random_state=0)
    steps = [step for step in model.trace(points) if step.kind == "assign"][1:]
    for step in steps:
        labels, upper, lower, safe_radius = step.bounds
        table = naive.distances(points, step.centres)
        is_own = np.arange(5) == labels[:, None]
        assert (upper >= table[is_own]).all()
        assert (lower <= np.where(is_own, np.inf, table).min(axis=1)).all()
        assert step.n_measured == (upper >= np.maximum(lower, safe_radius)).sum()
    assert steps[-1].n_measured < len(points) / 2


def test_one_iteration_by_hand():
    with pytest.warns(cl.ClusteringWarning, match="max_iter"):
        model = cl.KMeans(2, init=[[0], [1]], max_iter=1).fit([[0], [1], [2], [9]])
    assert model.cluster_centers_.tolist() == [[0], [4]]
    assert model.labels_.tolist() == [0, 0, 0, 1]
    assert model.inertia_ == 0 + 1 + 4 + 25


@pytest.mark.filterwarnings("ignore::clusterlib.ClusteringWarning")
@pytest.mark.parametrize("max_iter", [1, 100])
@pytest.mark.parametrize("init", [[[4], [0], [1]], [[9], [9], [9]]])
def test_empty_clusters_are_refilled(init, max_iter):
    model = cl.KMeans(3, init=init, max_iter=max_iter).fit([[1], [2], [3]])
    assert sorted(model.labels_) == [0, 1, 2]
    assert model.inertia_ == ((model.cluster_centers_[model.labels_, 0] - [1, 2, 3]) ** 2).sum()
    assert model.inertia_ == 0 or max_iter == 1


def test_a_huge_outlier_does_not_spoil_the_other_means():
    points, weights, _ = random_case(1, 2)
    points[-1] = 1e20
    model = cl.KMeans(3, init=points[:3]).fit(points)
    expected = naive.means(points, np.ones(150), model.labels_, model.cluster_centers_)
    np.testing.assert_allclose(model.cluster_centers_, expected, atol=1e-9)
    assert model.inertia_ == pytest.approx(((points - expected[model.labels_]) ** 2).sum())


def test_tol_stops_early():
    points = np.random.default_rng(0).normal(size=(2000, 2))
    exact, stalled = (cl.KMeans(6, init=points[:6], tol=tol).fit(points) for tol in (0, 1e-2))
    assert stalled.n_iter_ < exact.n_iter_ and stalled.inertia_ > exact.inertia_


def test_plus_plus_draws_by_weight_times_squared_distance():
    points, weights = np.array([[0.0], [1.0], [2.0]]), np.array([1e9, 2.0, 1.0])
    rng = np.random.default_rng(0)
    seconds = [run_to_end(plus_plus(points, weights, 2, rng, 1))[1, 0] for _ in range(1000)]
    assert np.mean(np.equal(seconds, 2)) == pytest.approx(4 / 6, abs=0.05)


def test_the_greedy_sample_keeps_a_rare_far_cluster_and_the_total_weight():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(60_000, 2))
    points[[5, 40_000]] += 1e4
    sample, weights = run_to_end(representative_sample(points, np.ones(60_000), 2, rng, 1, 4000))
    assert len(sample) < 10_000
    assert weights.sum() == pytest.approx(60_000, rel=0.06)
    assert weights[sample[:, 0] > 100].sum() == pytest.approx(2, rel=0.1)
    assert np.bincount(cl.KMeans(2, random_state=0).fit(points).labels_).min() == 2


def test_one_huge_outlier_does_not_hide_a_lesser_one():
    points, _ = make_blobs(40_000, 3, centers=4, cluster_std=0.5, random_state=0)
    points[:3] = [[1e9, 0, 0], [0, -1e6, 0], [0, 0, 1e3]]
    sizes = np.bincount(cl.KMeans(7, random_state=0).fit(points).labels_)
    assert sorted(np.round(sizes, -2)) == [0, 0, 0] + [10_000] * 4


def test_lloyd_and_hamerly_agree_to_the_last_bit_on_a_large_table_of_ties():
    points = np.random.default_rng(0).integers(7, size=(60_000, 4)) / 10
    lloyd, hamerly = (
        cl.KMeans(12, init="random", n_init=3, algorithm=algorithm, random_state=0).fit(points)
        for algorithm in ("lloyd", "hamerly")
    )
    np.testing.assert_array_equal(lloyd.cluster_centers_, hamerly.cluster_centers_)
    assert lloyd.runs_.equals(hamerly.runs_)


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int16])
@pytest.mark.parametrize("order", ["C", "F"])
def test_a_large_table_is_predicted_block_by_block(order, dtype):
    X = np.asarray(np.random.default_rng(0).normal(0, 300, (70_001, 9)), dtype, order=order)
    model = cl.KMeans(5, random_state=0, n_threads=3).fit(X[:500])
    assert np.array_equal(model.predict(X), model.transform(X).argmin(axis=1))


def test_a_fault_in_a_late_block_is_named_by_its_row_in_the_table():
    X = np.random.default_rng(0).normal(size=(70_001, 9))
    model = cl.KMeans(5, random_state=0, n_threads=3).fit(X[:500])
    X[69_000, 4] = np.nan
    with pytest.raises(ValueError, match=r"Column 4 has a missing value \(NaN\) in row 69000"):
        model.predict(X)
