import naive_forel
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_wine, make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import minmax_scale

import clusterlib as cl
from clusterlib.core.estimator import run_to_end
from clusterlib.core.progress import watch
from clusterlib.methods.forel import RadiusNotFoundError, cover, halving

seeds = st.integers(0, 10_000)


def blobs(n_rows=200, n_columns=2, k=4, seed=1):
    return make_blobs(n_rows, n_columns, centers=k, random_state=seed)[0]


def assert_agrees_with_naive(model, X, starts, weights=None):
    labels, centres, radius, cost = naive_forel.forel(X, model.radius, starts, weights)
    np.testing.assert_array_equal(model.labels_, labels)
    np.testing.assert_allclose(model.cluster_centers_, centres, atol=1e-9)
    assert model.radius_ == pytest.approx(radius)
    assert model.inertia_ == pytest.approx(cost, abs=1e-9)


def test_one_sphere_by_hand():
    X = np.array([[0.0], [2], [3], [4], [9], [12]])  # the mean is 5, so R0 is 7
    trace = cl.Forel(2 / 7, init=[0, 4, 5]).trace(X)
    first = [step for step in trace[:-1] if step.sphere == 0]
    assert first[-1].trail.ravel() == pytest.approx([0, 1, 5 / 3])
    assert [step.n_inside for step in first] == [2, 3, 3, 3]
    assert trace.labels[:3].tolist() == [0, 0, 0]
    assert len(set(trace.labels)) == 4


@given(seeds, st.integers(2, 300), st.sampled_from([1, 2, 5, 20]), st.floats(0.02, 1.5))
def test_forel_agrees_with_naive(seed, n_rows, n_columns, share):
    rng = np.random.default_rng(seed)
    X, starts = blobs(n_rows, n_columns, seed=seed), rng.permutation(n_rows)
    weights = rng.uniform(0.1, 5, n_rows)
    model = cl.Forel(share, init=starts).fit(X, sample_weight=weights)
    assert_agrees_with_naive(model, X, starts, weights)
    new = X + rng.normal(size=X.shape)
    wanted = naive_forel.predict(new, model.cluster_centers_, model.radius_)
    np.testing.assert_array_equal(model.predict(new), wanted)


@pytest.mark.parametrize(
    ("n_columns", "share"), [(1, 0.002), (2, 0.02), (5, 0.08), (2, 0.3), (19, 0.2)]
)
def test_the_tree_and_repacking_change_nothing(n_columns, share):
    X = blobs(9000, n_columns)
    model = cl.Forel(share, random_state=0).fit(X)
    assert_agrees_with_naive(model, X, model.start_rows_)
    np.testing.assert_array_equal(model.predict(X), model.labels_)
    traced = model.trace(X)
    np.testing.assert_array_equal(traced.model.cluster_centers_, model.cluster_centers_)
    assert len(traced) < 320


@given(seeds, st.sampled_from([0.25, 0.5, 1.0]))
def test_rows_exactly_on_a_surface_are_predicted_as_fitted(seed, share):
    X = np.random.default_rng(seed).integers(-2, 3, (40, 2)) * 0.1
    X = np.vstack([X, -X])
    model = cl.Forel(share, random_state=seed).fit(X)
    np.testing.assert_array_equal(model.predict(X), model.labels_)
    assert_agrees_with_naive(model, X, model.start_rows_)


def test_a_row_belongs_to_the_first_sphere_that_took_it():
    X = np.array([[0.0], [0], [0], [0], [3], [5], [5], [11]])  # R0 is 8
    model = cl.Forel(3.5 / 8, init=[0, 5]).fit(X)
    assert model.labels_[4] == 0
    assert model.transform(X)[4].argmin() == 1


def test_many_centres_give_a_stray_row_the_nearest():
    X, new = blobs(2500), blobs(2500, seed=2)
    model = cl.Forel(1e-9, random_state=0).fit(X)
    np.testing.assert_array_equal(model.predict(new), model.transform(new).argmin(axis=1))


def test_starts_are_drawn_by_weight():
    X, weights = np.arange(4.0)[:, None], [1, 1, 1, 97]
    models = (cl.Forel(0.01, random_state=seed) for seed in range(100))
    assert sum(model.fit(X, sample_weight=weights).start_rows_[0] == 3 for model in models) > 90


@pytest.mark.parametrize("n_columns", [2, 16])
def test_work_at_a_tiny_radius_is_far_from_quadratic(n_columns):
    def work(n_rows):
        model = cl.Forel(1e-9)
        problem = model._prepare(model._check(blobs(n_rows, n_columns), None))
        search = model._search(problem, np.random.default_rng(0), np.inf, False)
        spheres = run_to_end(search).state
        assert spheres.count == n_rows
        return spheres.tallies["work"].sum()

    assert work(40_000) < 6 * work(10_000)


def test_a_hopeless_radius_is_refused_early(monkeypatch):
    monkeypatch.setattr(cover, "MOST_WORK", 1e8)
    X = np.random.default_rng(0).normal(size=(8000, 32))
    with pytest.raises(ValueError, match=r"radius=0.3 is too small.* the other 7,\d\d\d "):
        cl.Forel(0.3, random_state=0).fit(X)


def test_a_long_cover_pauses_often():
    pauses = []
    with watch(pauses.append):
        cl.Forel(0.3, random_state=0).fit(np.random.default_rng(0).normal(size=(8000, 32)))
    assert len(pauses) > 20


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (cl.Forel(0), "radius must be"),
        (cl.Forel(np.nan), "radius must be"),
        (cl.Forel(init="first"), "init must be"),
        (cl.Forel(init=[0, 0]), "repeated"),
        (cl.Forel(init=[200]), "out of range"),
        (cl.Forel2(search="bisect"), "search must be"),
    ],
)
def test_bad_parameters(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(blobs())


def assert_k_nearest_clusters(model, X):
    distances = np.linalg.norm(X[:, None] - model.cluster_centers_, axis=2)
    assert len(set(model.labels_)) == model.n_clusters
    own = distances[np.arange(len(X)), model.labels_]
    np.testing.assert_allclose(own, distances.min(axis=1))
    np.testing.assert_array_equal(model.predict(X), model.labels_)
    assert model.inertia_ == pytest.approx(own.sum())


@given(seeds, st.integers(1, 12), st.sampled_from([1, 2, 64]), st.sampled_from([1, 1e3, 1e12]))
def test_greedy_returns_exactly_k(seed, k, n_columns, outlier_size):
    X = blobs(60, n_columns, seed=seed)
    X[:3] *= outlier_size
    assert_k_nearest_clusters(cl.Forel2(k, random_state=seed).fit(X), X)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1), st.data())
def test_greedy_returns_exactly_k_among_copies_and_ties(rows, data):
    k, X = data.draw(st.integers(1, len(set(rows)))), np.array(rows, dtype=float)
    assert_k_nearest_clusters(cl.Forel2(k, random_state=0).fit(X), X)


@pytest.mark.parametrize("n_rows", [300, 20_000])
def test_far_outliers_do_not_end_the_greedy_search_early(n_rows):
    X, y = make_blobs(n_rows, 3, centers=4, cluster_std=0.5, random_state=1)
    X[:2] = [[1e9, 0, 0], [0, -1e6, 0]]
    model = cl.Forel2(6, random_state=0).fit(X)
    assert adjusted_rand_score(y[2:], model.labels_[2:]) > 0.99
    assert model.n_iter_ < 60


@pytest.mark.parametrize("seed", range(5))
def test_greedy_finds_the_wines(seed):
    X, y = load_wine(return_X_y=True)
    assert adjusted_rand_score(y, cl.Forel2(random_state=seed).fit_predict(minmax_scale(X))) >= 0.85


def test_each_dissolve_drops_the_cheapest_centre():
    X = blobs()
    steps = [step for step in cl.Forel2(4, random_state=0).trace(X) if step.kind == "dissolve"]
    assert len(steps) > 20
    for step in steps:
        dropped, after = naive_forel.dissolve_one(X, step.centres)
        assert step.drop.dropped == dropped
        np.testing.assert_allclose(step.drop.after, after)


def test_dissolving_in_batches_loses_no_cluster():
    grid = [(10 * across, 10 * up) for across in range(8) for up in range(6)]
    X, y = make_blobs(1500, centers=grid, random_state=0)
    assert adjusted_rand_score(y, cl.Forel2(48, random_state=0).fit_predict(X)) > 0.999


def test_a_sampled_search_is_the_same_at_any_thread_count():
    X = blobs(40_000, 16, 6)
    one, three = (cl.Forel2(6, random_state=0, n_threads=n).fit(X) for n in (1, 3))
    np.testing.assert_array_equal(one.cluster_centers_, three.cluster_centers_)
    assert_k_nearest_clusters(one, X)


@given(seeds, st.integers(1, 7))
def test_halving_keeps_the_cheapest_cover_of_exactly_k(seed, k):
    X = blobs(80, seed=seed)
    trace = cl.Forel2(k, search="halving", random_state=seed).trace(X)
    model, verdicts = trace.model, [step for step in trace if step.kind in ("grow", "shrink")]
    for step in verdicts:
        assert (step.kind == "grow") == (step.count > k)
        assert np.isfinite(step.cost) == (step.count == k)
    assert model.inertia_ == pytest.approx(min(step.cost for step in verdicts))
    wanted = naive_forel.predict(X, model.cluster_centers_, model.radius_)
    np.testing.assert_array_equal(model.labels_, wanted)
    own = model.transform(X)[np.arange(len(X)), model.labels_]
    assert len(set(wanted)) == k
    assert own.max() <= model.radius_ * (1 + 1e-9)
    assert model.inertia_ == pytest.approx(own.sum())


def test_halving_names_the_counts_that_it_reached():
    corners = np.eye(4)  # all equally far apart: one sphere holds all of them, or only one
    with pytest.raises(RadiusNotFoundError, match=f"In {halving.PASSES} passes.* were 1, 4\\."):
        cl.Forel2(2, search="halving", random_state=0).fit(corners)


@pytest.mark.parametrize("search", ["greedy", "halving"])
@pytest.mark.parametrize("k", [3, 30])
def test_a_trace_is_short_and_ends_where_fit_does(search, k):
    X, model = blobs(600), cl.Forel2(k, search=search, random_state=0)
    trace = model.trace(X)
    np.testing.assert_array_equal(trace.model.cluster_centers_, model.fit(X).cluster_centers_)
    assert len(trace) <= 301
    assert trace[-1].cost == model.inertia_
    assert trace.to_frame()["caption"].str.len().between(20, 220).all()
