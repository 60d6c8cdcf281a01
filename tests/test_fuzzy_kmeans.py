import naive_fuzzy as naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_blobs

import clusterlib as cl

ignore_advice = pytest.mark.filterwarnings("ignore::clusterlib.core.checks.ClusteringWarning")
BLOBS = make_blobs(300, centers=[(0, 0), (5, 0), (2, 4)], random_state=0)[0]


@st.composite
def problems(draw):
    n, d = draw(st.sampled_from([6, 40, 300])), draw(st.sampled_from([1, 3, 17, 33]))
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    alpha = draw(st.sampled_from([1.2, 1.7, 2.0, 3.0]))
    return rng.normal(size=(n, d)), rng.random(n) + 0.1, draw(st.integers(1, 5)), alpha


@ignore_advice
@given(problems())
def test_one_update_agrees_with_the_naive_version(problem):
    X, weights, k, alpha = problem
    model = cl.FuzzyKMeans(k, alpha=alpha, init=X[:k], max_iter=1).fit(X, sample_weight=weights)
    centres = naive.fuzzy_update(X, weights, X[:k], alpha)
    shares = naive.fuzzy_memberships(X, centres, alpha)
    squared = ((X[:, None] - centres) ** 2).sum(axis=2)
    assert np.allclose(model.cluster_centers_, centres)
    assert np.allclose(model.memberships_, shares)
    assert np.allclose(model.transform(X), np.sqrt(squared))
    assert model.inertia_ == pytest.approx(weights @ (shares**alpha * squared).sum(axis=1))


@ignore_advice
@given(problems(), st.sampled_from(["greedy", "k-means++", "random"]))
def test_costs_never_rise_and_a_trace_ends_at_the_fit(problem, init):
    X, weights, k, alpha = problem
    model = cl.FuzzyKMeans(k, alpha=alpha, init=init, n_init=1, max_iter=30, random_state=0)
    trace = model.trace(X, sample_weight=weights)
    model.fit(X, sample_weight=weights)
    assert (np.diff([step.cost for step in trace[1:]]) <= 1e-9).all()
    assert np.array_equal(trace.labels, model.labels_)
    assert np.array_equal(model.labels_, model.predict(X))
    assert np.array_equal(model.memberships_, model.predict_proba(X))


def test_ends_at_a_fixed_point():
    centres = cl.FuzzyKMeans(3, random_state=0).fit(BLOBS).cluster_centers_
    assert np.allclose(naive.fuzzy_update(BLOBS, np.ones(300), centres, 2), centres, atol=2e-4)


def test_alpha_near_one_is_k_means():
    fuzzy = cl.FuzzyKMeans(3, alpha=1.0001, init=BLOBS[:3]).fit(BLOBS)
    hard = cl.KMeans(3, init=BLOBS[:3]).fit(BLOBS)
    assert np.array_equal(fuzzy.labels_, hard.labels_)
    assert fuzzy.inertia_ == pytest.approx(hard.inertia_, rel=1e-4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("change", [lambda X: X + 1e12, lambda X: X * 1e-12])
def test_neither_place_nor_scale_matters(change):
    plain = cl.FuzzyKMeans(3, init=BLOBS[:3]).fit(BLOBS)
    changed = cl.FuzzyKMeans(3, init=change(BLOBS[:3])).fit(change(BLOBS))
    assert np.allclose(plain.memberships_, changed.memberships_, atol=1e-3)


@pytest.mark.filterwarnings("error")
def test_a_far_outlier_does_not_end_the_run_early():
    X = np.vstack([BLOBS, [1e9, 0]])
    with_outlier = cl.FuzzyKMeans(4, init=X[[0, 1, 2, -1]]).fit(X)
    plain = cl.FuzzyKMeans(3, init=X[:3]).fit(BLOBS)
    assert np.allclose(with_outlier.cluster_centers_[:3], plain.cluster_centers_, atol=1e-3)


def test_blurred_results_are_warned_of():
    with pytest.warns(cl.ClusteringWarning, match="coincide. Lower alpha"):
        cl.FuzzyKMeans(3, random_state=0).fit(np.random.default_rng(0).normal(size=(200, 30)))
    with pytest.warns(cl.ClusteringWarning, match="near uniform"):
        model = cl.FuzzyKMeans(3, alpha=50, random_state=0).fit(BLOBS)
    assert np.allclose(model.memberships_.sum(axis=1), 1)
    with pytest.warns(cl.ClusteringWarning, match="Cluster 1 is no row's first choice"):
        cl.FuzzyKMeans(2, alpha=1.0001, init=[[0, 0], [500, 500]]).fit(BLOBS)


def test_identical_at_any_thread_count():
    X = make_blobs(30_000, 4, centers=9, random_state=0)[0]
    one, three = (cl.FuzzyKMeans(9, alpha=1.7, random_state=0, n_threads=n).fit(X) for n in (1, 3))
    assert np.array_equal(one.memberships_, three.memberships_)
    assert one.inertia_ == three.inertia_
