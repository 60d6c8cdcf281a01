"""What holds for every estimator: scikit-learn's contract, invariants, threads and Ctrl-C."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from estimators import ALL, WITH_K, changed, each, is_fuzzy, same_clusters, three_groups
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import clusterlib as cl
from clusterlib.core import progress, threads

pytestmark = pytest.mark.filterwarnings("ignore::clusterlib.ClusteringWarning")

NAMES = [name for name in cl.__all__ if hasattr(getattr(cl, name), "trace")]


def checks_that_do_not_apply(model):
    excused = {
        "check_sample_weight_equivalence_on_dense_data": "The check shuffles the weighted rows, so "
        "one seed starts elsewhere and ties fall otherwise. test_inputs.py fixes the start.",
        "check_sample_weight_equivalence_on_sparse_data": "Older scikit-learn runs this even on an "
        "estimator that refuses sparse input.",
    }
    if isinstance(model, cl.KModes | cl.FuzzyKModes):
        excused["check_clustering"] = "It wants continuous blobs found; here each is a category."
    return excused


@parametrize_with_checks(
    [getattr(cl, name)() for name in NAMES], expected_failed_checks=checks_that_do_not_apply
)
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@st.composite
def tables(draw):
    """Few levels and few rows, so that ties and copies are common."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    shape = draw(st.integers(1, 40)), draw(st.integers(1, 4))
    X = rng.integers(draw(st.sampled_from([2, 4, 1000])), size=shape).astype(float)
    weights = rng.uniform(0.1, 5, len(X)) if draw(st.booleans()) else np.ones(len(X))
    return X, weights, draw(st.integers(1, min(8, len(np.unique(X, axis=0)))))


@each(WITH_K)
@settings(max_examples=25)
@given(tables())
def test_invariants(model, table):
    X, weights, k = table
    model = changed(model, n_clusters=k).fit(X, sample_weight=weights)
    distances = model.transform(X)
    assert len(np.unique(model.cluster_centers_, axis=0)) == k
    np.testing.assert_array_equal(model.labels_, model.predict(X))
    own = distances[np.arange(len(X)), model.labels_]
    np.testing.assert_allclose(own, distances.min(axis=1))
    power = 2 if isinstance(model, cl.KMeans | cl.FuzzyKMeans) else 1
    if is_fuzzy(model):
        np.testing.assert_allclose(model.memberships_.sum(axis=1), 1)
        np.testing.assert_allclose(model.memberships_, model.predict_proba(X))
        cost = weights @ (model.memberships_**model.alpha * distances**power).sum(axis=1)
    else:
        assert set(model.labels_) == set(range(k))
        cost = weights @ own**power
    assert model.inertia_ == pytest.approx(cost, rel=1e-9, abs=1e-9)


@each(ALL)
def test_a_trace_ends_where_fit_does(model):
    X, _ = three_groups(seed=1)
    trace = model.trace(X)
    assert not hasattr(model, "labels_")
    fitted = changed(model).fit(X)
    np.testing.assert_array_equal(trace.labels, fitted.labels_)
    assert trace.model.inertia_ == fitted.inertia_
    assert {"cost", "n_iter", "pruned"} <= set(fitted.runs_)
    frame = trace.to_frame()
    assert len(frame) == len(trace) > 0 and frame["caption"].str.len().min() > 10


@each(ALL)
def test_pickle_and_pipeline(model):
    X, groups = three_groups()
    stored = pickle.dumps(changed(model).fit(X))
    assert b"numba" not in stored
    assert same_clusters(pickle.loads(stored).predict(X), groups)
    assert same_clusters(make_pipeline(StandardScaler(), changed(model)).fit_predict(X), groups)


@each(ALL)
def test_threads_do_not_change_the_result(model, monkeypatch):
    monkeypatch.setattr(threads, "WORTH_A_THREAD", 5_000)  # so that a small table is shared out
    rng = np.random.default_rng(0)
    X = three_groups(1500, 5)[0] + rng.integers(6, size=(1500, 5))

    def fit(n_threads):
        return changed(model, n_threads=n_threads, n_init=2).fit(X)

    first = fit(1)
    with ThreadPoolExecutor(3) as callers:
        for other in callers.map(fit, [1, 2, 3]):
            np.testing.assert_array_equal(other.labels_, first.labels_)
            np.testing.assert_array_equal(other.cluster_centers_, first.cluster_centers_)
            assert other.inertia_ == first.inertia_


@each(ALL)
def test_an_interrupted_fit_leaves_the_earlier_one_whole(model):
    X, groups = three_groups()
    model = changed(model).fit(X)

    def press_ctrl_c(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), progress.watch(press_ctrl_c):
        model.fit(X[:, :2] + 5)
    assert same_clusters(model.predict(X), groups)


def test_only_long_work_shows_a_bar(monkeypatch, capsys):
    X, _ = three_groups()
    monkeypatch.setattr(progress, "is_silent", lambda: False)
    for quiet_seconds, is_shown in ((1e9, False), (-1, True)):
        monkeypatch.setattr(progress, "QUIET_SECONDS", quiet_seconds)
        cl.KMeans().fit(X)
        assert ("KMeans" in capsys.readouterr().err) == is_shown
