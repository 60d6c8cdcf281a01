import naive_fuzzy as naive
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import clusterlib as cl
from clusterlib.core.codes import factorize_small_integers
from clusterlib.core.progress import watch

ignore_advice = pytest.mark.filterwarnings("ignore::clusterlib.core.checks.ClusteringWarning")
both = pytest.mark.parametrize("Model", [cl.KModes, cl.FuzzyKModes])
alphas = st.sampled_from([None, 1.1, 1.37, 2.0, 4.0])


def model_for(alpha, k, **params):
    return cl.KModes(k, **params) if alpha is None else cl.FuzzyKModes(k, alpha=alpha, **params)


def random_records(n, m, levels=3, seed=0):
    return np.random.default_rng(seed).integers(levels, size=(n, m))


@st.composite
def problems(draw):
    """Small tables full of ties and copies, with weights and a start that may repeat a record."""
    n, m, k = draw(st.integers(5, 30)), draw(st.integers(1, 6)), draw(st.integers(1, 5))
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    X = rng.integers(-2, 2, size=(n, m))
    assume(len(np.unique(X, axis=0)) >= k)
    return X, rng.integers(1, 4, size=n), X[rng.integers(n, size=k)]


@ignore_advice
@given(problems(), alphas)
def test_agrees_with_the_naive_version(problem, alpha):
    X, weights, start = problem
    model = model_for(alpha, len(start), init=start).fit(X, sample_weight=weights)
    modes = naive.k_modes(X.tolist(), weights, start.tolist(), alpha)
    assert model.cluster_centers_.tolist() == modes
    assert model.inertia_ == pytest.approx(naive.cost(X, weights, modes, alpha))
    assert model.transform(X).tolist() == [[naive.mismatches(x, z) for z in modes] for x in X]
    assert np.array_equal(model.labels_, model.transform(X).argmin(axis=1))
    assert np.array_equal(model.labels_, model.predict(X))
    if alpha is not None:
        assert np.allclose(model.memberships_, naive.memberships(X, modes, alpha))
        assert np.array_equal(model.memberships_, model.predict_proba(X))


@ignore_advice
@given(problems(), alphas, st.sampled_from(["cao", "huang", "random"]))
def test_costs_never_rise_and_a_trace_ends_at_the_fit(problem, alpha, init):
    X, weights, start = problem
    model = model_for(alpha, len(start), init=init, n_init=2, random_state=0)
    trace = model.trace(X, sample_weight=weights)
    model.fit(X, sample_weight=weights)
    assert np.array_equal(trace.labels, model.labels_)
    assert trace[-1].cost == pytest.approx(model.inertia_)
    for _, run in trace.to_frame().query("kind != 'best'").groupby("run"):
        assert (np.diff(run["cost"].dropna()) <= 1e-9).all()
    assert all(len(np.unique(step.modes, axis=0)) == len(start) for step in trace)
    assert alpha is not None or len(set(model.labels_)) == len(start)


@ignore_advice
@given(problems(), alphas)
def test_whole_weights_equal_repeated_rows(problem, alpha):
    X, weights, start = problem
    weighted = model_for(alpha, len(start)).fit(X, sample_weight=weights)
    repeated = model_for(alpha, len(start)).fit(X.repeat(weights, axis=0))
    assert np.array_equal(weighted.cluster_centers_, repeated.cluster_centers_)
    assert weighted.inertia_ == pytest.approx(repeated.inertia_)


@ignore_advice
@pytest.mark.parametrize("alpha", [None, 1.1])
def test_a_large_table_with_bundled_attributes_agrees_with_its_distinct_rows(alpha):
    rng = np.random.default_rng(0)
    X, copies = rng.integers([2, 3, 1, 5, 40, 4, 4, 2], size=(60, 8)), rng.integers(300, 700, 60)
    model = model_for(alpha, 4, init=X[:4]).fit(X.repeat(copies, axis=0))
    modes = naive.k_modes(X.tolist(), copies, X[:4].tolist(), alpha)
    assert model.cluster_centers_.tolist() == modes
    assert model.inertia_ == pytest.approx(naive.cost(X, copies, modes, alpha))


@given(problems())
def test_cao_start_agrees_with_the_naive_version(problem):
    X, _, start = problem
    trace = cl.KModes(len(start)).trace(X)
    assert trace.table.schema.decode(trace[0].modes).tolist() == naive.cao(X.tolist(), len(start))


@pytest.mark.parametrize(("Model", "lowest"), [(cl.KModes, 199), (cl.FuzzyKModes, 197.773)])
def test_lowest_cost_on_small_soybean(reference_data, Model, lowest):
    table = pd.read_csv(reference_data / "soybean_small" / "soybean_small.csv")
    model = Model(4, init="random", n_init=500, random_state=0).fit(table.drop(columns="class"))
    assert round(model.inertia_, 3) == lowest
    assert pd.crosstab(model.labels_, table["class"]).max(axis=1).sum() >= 0.95 * len(table)


def test_one_vote_by_hand():
    X = [list("aax"), list("abx"), list("abx"), list("ccy"), list("cdz"), list("cdz")]
    with pytest.warns(cl.ClusteringWarning, match="max_iter"):
        trace = cl.KModes(2, init=[X[0], X[3]], max_iter=1).trace(X)
    assert trace.model.cluster_centers_.tolist() == [X[1], X[4]]
    assert [step.cost for step in trace[1:]] == [6, 3, 3]
    assert "column 1 becomes b, with 2 against 1 for a" in trace[2].caption


def test_an_empty_cluster_takes_the_farthest_record():
    X = [list("aaa"), list("aab"), list("ccc")]
    trace = cl.KModes(2, init=[X[0], X[0]]).trace(X)
    assert (trace[2].kind, trace[2].cluster, trace[2].distance) == ("refill", 1, 3)
    assert trace.labels.tolist() == [0, 0, 1]


@both
@ignore_advice
@pytest.mark.parametrize(("m", "levels"), [(255, 2), (256, 2), (300, 2), (3, 255), (3, 256)])
def test_counts_and_codes_do_not_wrap_round(Model, m, levels):
    X = np.arange(levels).repeat(m).reshape(levels, m)
    model = Model(2, init=X[[0, -1]]).fit(X)
    assert model.transform(X[[0, -1]]).tolist() == [[0, m], [m, 0]]
    assert model.transform([["never seen"] * m]).tolist() == [[m, m]]


@both
def test_70000_levels_are_told_apart_and_named_in_a_warning(Model):
    table = pd.DataFrame({"id": range(70_000), "a": [0, 1] * 35_000, "b": [0, 1] * 35_000})
    with pytest.warns(cl.ClusteringWarning, match=r"'id' \(70,000 values\)"):
        model = Model(2).fit(table)
    assert np.array_equal(model.labels_, table["a"])
    assert (model.transform(table).min(axis=1) == 0).sum() == 2


def test_measurements_are_named_in_a_warning():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"height": rng.normal(size=900).round(1), "code": rng.integers(40, size=900)}
    )
    with pytest.warns(cl.ClusteringWarning, match=r"categories: 'height' \(\d+ values\)\. "):
        cl.KModes(2).fit(table)


@both
def test_modes_come_back_as_the_users_values(Model):
    table = pd.DataFrame(
        {
            "mixed": [1, 1, "one", "one"],
            "text": pd.array(["a", "a", None, None], dtype="string"),
            "gaps": pd.Series([None, np.nan, pd.NA, "x"], dtype=object),
            "flag": pd.array([True, True, False, False], dtype="boolean"),
        }
    )
    model = Model(2).fit(table)
    modes = pd.DataFrame(model.cluster_centers_).fillna("-").to_numpy().tolist()
    assert modes == [[1, "a", "-", True], ["one", "-", modes[1][2], False]]
    assert np.array_equal(Model(2, init=model.cluster_centers_).fit(table).labels_, model.labels_)


@both
@ignore_advice
def test_a_start_in_unknown_words_ends_in_the_tables_own(Model):
    X = random_records(40, 4)
    model = Model(3, init=[[9, 9, 9, 9], [0, 9, 1, 9], [9, 9, 9, 8]]).fit(X)
    assert set(model.cluster_centers_.ravel()) <= {0, 1, 2}


@ignore_advice
@pytest.mark.parametrize("alpha", [1.0001, 50, 5000])
def test_extreme_alpha_gives_finite_memberships(alpha):
    model = cl.FuzzyKModes(4, alpha=alpha).fit(random_records(200, 12))
    assert np.allclose(model.memberships_.sum(axis=1), 1)
    assert np.isfinite(model.inertia_)


def test_blurred_results_are_warned_of():
    with pytest.warns(cl.ClusteringWarning, match="near uniform.*Lower alpha"):
        cl.FuzzyKModes(4, alpha=50).fit(cl.datasets.load("soybean4").X)
    X = [list("aa")] * 5 + [list("ab")]
    with pytest.warns(cl.ClusteringWarning, match="0 and 1 coincide"):
        assert (cl.FuzzyKModes(2, init=X[:2]).fit(X).memberships_ == 0.5).all()


@both
@ignore_advice
def test_identical_at_any_thread_count(Model):
    X = random_records(40_000, 30)
    weights = np.random.default_rng(0).random(len(X))
    one, three = (Model(9, n_threads=n).fit(X, sample_weight=weights) for n in (1, 3))
    assert one.inertia_ == three.inertia_
    assert np.array_equal(one.labels_, three.labels_)
    assert one.inertia_ != Model(9).fit(X).inertia_


@ignore_advice
def test_a_long_pass_pauses_so_that_it_can_be_cancelled():
    def pauses(X):
        seen = []
        with watch(seen.append):
            cl.FuzzyKModes(100, init=X[:100], max_iter=1).fit(X)
        return len(seen)

    X = random_records(60_000, 100)
    assert pauses(X) >= pauses(X[:1000]) + 2


def test_large_integer_arrays_are_encoded_like_any_other_table():
    X = random_records(20_000, 10, levels=6) * 3 - 7
    assert factorize_small_integers(X) is not None
    quick, usual = cl.KModes(4).fit(X), cl.KModes(4).fit(pd.DataFrame(X))
    assert np.array_equal(quick.cluster_centers_, usual.cluster_centers_)
    later = np.where(X[::-1] == 2, 99, X[::-1])
    assert np.array_equal(quick.transform(later), usual.transform(pd.DataFrame(later)))
