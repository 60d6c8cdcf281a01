import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr
from sklearn.base import clone
from sklearn.metrics import silhouette_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import clusterlib as cl
from clusterlib.analysis.structureless import fill_valleys, structureless
from clusterlib.core.progress import watch

KS = range(2, 7)
TURN = np.array([[0.8, 0.6], [-0.6, 0.8]])


def blobs(n_rows=150, seed=0):
    centres = np.array([[10, 0], [0, 10], [-9, -6]])
    return centres[np.arange(n_rows) % 3] + np.random.default_rng(seed).normal(size=(n_rows, 2))


def answers(n_rows=150, noise=0.2):
    rng = np.random.default_rng(0)
    typical = np.arange(n_rows)[:, None] % 3
    codes = np.where(rng.random((n_rows, 8)) < noise, rng.integers(3, size=(n_rows, 8)), typical)
    return pd.DataFrame(np.array(["yes", "no", None])[codes]).add_prefix("q")


def mixed(numbers, noise):
    table = pd.DataFrame(numbers, columns=["x", "y"]).join(answers(len(numbers), noise))
    table.loc[::9, "x"] = np.nan
    return table


def cloud(n_rows=300):
    return np.random.default_rng(0).normal(size=(n_rows, 2))


@pytest.mark.parametrize(
    ("model", "X"),
    [
        (cl.KMeans(), blobs()),
        (cl.KMeans(), blobs() @ [[1], [0.3]]),
        (cl.KMeans(), blobs() * 1e-12),
        (cl.FuzzyKMeans(), blobs()),
        (cl.Forel2(), blobs()),
        (cl.KModes(), answers()),
        (cl.FuzzyKModes(), answers()),
        (cl.PAM(metric="manhattan"), blobs()),
        (cl.PAM(metric="cosine"), blobs()),
        (cl.PAM(metric="hamming"), answers()),
        (cl.PAM(metric="precomputed"), cdist(blobs(), blobs())),
        (cl.CLARA(metric="gower"), mixed(blobs(), 0.2)),
        (cl.CLARANS(metric="haversine", n_init=1), blobs()),
    ],
    ids=lambda value: repr(value) if hasattr(value, "fit") else "",
)
@pytest.mark.filterwarnings("ignore::clusterlib.ClusteringWarning")
def test_plain_clusters_are_found(model, X):
    choice = cl.choose_k(model, X, KS)
    assert (choice.structure, choice.k) == ("clear", 3)
    assert choice.verdict.startswith("Clear evidence for 3 clusters")


@pytest.mark.parametrize(
    ("model", "X"),
    [
        pytest.param(cl.KMeans(), cloud(), id="round"),
        pytest.param(cl.KMeans(), cloud() * [8, 1] @ TURN, id="cigar"),
        pytest.param(cl.KMeans(), np.exp(cloud() @ [[1, 0.5], [0, 1]]), id="skewed"),
        pytest.param(cl.KMeans(), np.random.default_rng(0).random((300, 2)), id="square"),
        pytest.param(cl.KMeans(), np.random.default_rng(0).random((300, 1)), id="line"),
        pytest.param(cl.KMeans(), np.random.default_rng(0).normal(size=(60, 200)), id="wide"),
        pytest.param(cl.KMeans(), cloud().round(), id="ratings"),
        pytest.param(cl.KMeans(), np.vstack([cloud(), [[40, 40]]]), id="an outlier"),
        pytest.param(cl.KModes(), answers(noise=1), id="categories"),
        pytest.param(cl.KModes(), answers(noise=1)[["q0", "q1"]], id="two categories"),
        pytest.param(cl.CLARA(metric="gower"), mixed(cloud(), 1), id="mixed"),
        pytest.param(cl.CLARA(metric="gower"), mixed(cloud(), 1).iloc[:, :3], id="one category"),
        pytest.param(cl.PAM(metric="precomputed"), cdist(cloud(150), cloud(150)), id="matrix"),
        pytest.param(
            make_pipeline(OneHotEncoder(sparse_output=False), cl.KMeans()),
            answers(noise=1).iloc[:, :3],
            id="one-hot",
        ),
    ],
)
def test_no_clusters_are_claimed_where_there_are_none(model, X):
    choice = cl.choose_k(model, X, KS)
    assert choice.structure == "none"
    assert choice.verdict.startswith("Little sign of clusters")
    assert choice.k in KS


def test_a_few_outliers_do_not_hide_the_clusters():
    choice = cl.choose_k(cl.KMeans(), np.vstack([blobs(), [[90, 70], [92, 71]]]), KS)
    assert (choice.structure, choice.k) == ("clear", 4)
    assert choice.table["smallest"][4] == 2
    assert "look for outliers" in choice.notes[0]


def test_overlapping_groups_are_called_weak():
    choice = cl.choose_k(cl.KMeans(), cloud(1000) + [[0, 0], [4, 0]] * 500, KS)
    assert (choice.structure, choice.k) == ("weak", 2)


def test_table_and_labels_are_those_of_plain_fits_of_the_pipeline():
    X = cloud() * [100, 1]
    pipeline = make_pipeline(StandardScaler(), cl.KMeans(init="random", n_init=1, random_state=5))
    choice = cl.choose_k(pipeline, X, [4, 1, 2, 4])
    assert list(choice.table.index) == [1, 2, 4]
    assert not hasattr(pipeline[-1], "labels_")
    assert choice.table.loc[1, ["silhouette", "baseline", "stability"]].isna().all()
    for k in (2, 4):
        plain = clone(pipeline).set_params(kmeans__n_clusters=k).fit(X)
        labels = plain[-1].labels_
        np.testing.assert_array_equal(choice.labels[k], labels)
        assert choice.table["cost"][k] == plain[-1].inertia_
        assert choice.table["smallest"][k] == np.bincount(labels).min()
        width = silhouette_score(plain[0].transform(X), labels)
        assert choice.table["silhouette"][k] == pytest.approx(width)


def test_repeatable_without_a_seed_and_at_any_number_of_jobs():
    first = cl.choose_k(cl.KMeans(), cloud(), KS)
    with joblib.parallel_config("threading"):
        again = cl.choose_k(cl.KMeans(), cloud(), KS, n_jobs=3)
    pd.testing.assert_frame_equal(first.table, again.table, check_exact=True)
    assert repr(pickle.loads(pickle.dumps(first))) == repr(again)
    assert not first.table.equals(cl.choose_k(cl.KMeans(), cloud(), KS, random_state=1).table)


def test_a_large_table_is_judged_on_a_sample_and_says_so():
    X = blobs(9000)
    X = X[np.argsort(np.arange(9000) % 3)]  # sorted by group, as files often are
    choice = cl.choose_k(cl.KMeans(random_state=0), X, [2, 3])
    assert (choice.structure, choice.k, len(choice.labels[3])) == ("clear", 3, 9000)
    assert choice.table["cost"][3] == cl.KMeans(3, random_state=0).fit(X).inertia_
    for shown in (repr(choice), choice._repr_html_()):
        assert "sample of 5,000 of the 9,000 rows" in shown
        assert "3 is the largest k tried" in shown
    assert "sample of 5,000" in cl.plot.choose_k(choice).get_suptitle()


@pytest.mark.parametrize(
    ("model", "X"),
    [
        (cl.KMeans(), [[0, 0], [5, 5], [9, 0]] * 20),
        (cl.KMeans(), [[0], [1], [5]]),
        (cl.KModes(), [["a", "x"]] * 99 + [["b", "x"], ["a", "y"]]),
        (cl.PAM(metric="cosine"), [[1, 0], [2, 0], [0, 1], [0, 3], [1, 1], [4, 4]]),
        (cl.PAM(metric="precomputed"), cdist([[0], [1], [5], [5]], [[0], [1], [5], [5]])),
    ],
)
@pytest.mark.filterwarnings("error")
def test_it_stops_at_the_count_of_distinct_rows(model, X):
    choice = cl.choose_k(model, X)
    assert list(choice.table.index) == [2, 3]
    assert "only 3 distinct rows" in choice.notes[0]
    assert "nan" not in repr(choice).lower()
    cl.plot.choose_k(choice).canvas.draw()


@pytest.mark.parametrize(
    ("model", "X", "ks", "cause"),
    [
        (cl.Forel(), blobs(), KS, "with n_clusters"),
        (cl.KMeans, blobs(), KS, "with n_clusters"),
        (cl.KMeans(), blobs(), 5, "must list the numbers"),
        (cl.KMeans(), blobs(), [1], "at least 2"),
        (cl.KMeans(), blobs(), [2, 2.5], "whole number"),
        (cl.KMeans(), [[1, 1]] * 9, KS, "only 1 distinct row"),
        (cl.KMeans(), answers(), KS, "Column 'q0'"),
        (cl.KMeans(init=blobs()[:3]), blobs(), KS, "init holds 3 centres"),
    ],
)
def test_bad_input_is_refused_with_its_cause(model, X, ks, cause):
    with pytest.raises(ValueError, match=cause):
        cl.choose_k(model, X, ks)


def test_warnings_come_once_and_only_from_fits_of_the_users_table():
    with pytest.warns(cl.ClusteringWarning) as caught:
        cl.choose_k(cl.KMeans(init="random", n_init=1, max_iter=1), cloud(), KS)
    assert [str(warning.message)[-17:] for warning in caught] == ["(In 5 of 5 fits.)"]


def test_a_watcher_can_cancel_it_with_any_error_even_during_a_refit():
    ticks = []
    with watch(ticks.append):
        cl.choose_k(cl.KMeans(), blobs(), [2])
    left = iter(ticks[: len(ticks) // 2])

    def cancel_halfway(progress):
        if next(left, None) is None:
            raise ValueError("cancelled")

    with watch(cancel_halfway), pytest.raises(ValueError, match="cancelled"):
        cl.choose_k(cl.KMeans(), blobs(), [2])


@given(st.lists(st.floats(-1e6, 1e6), min_size=3, max_size=60))
def test_filled_valleys_keep_the_range_and_leave_one_peak(numbers):
    ordered = np.sort(numbers)
    filled = fill_valleys(ordered)
    np.testing.assert_allclose(filled[[0, -1]], ordered[[0, -1]], atol=1e-6)
    gaps = np.diff(filled)
    densest = len(gaps) // 2
    assert (np.diff(gaps[:densest]) <= 1e-6).all()
    assert (np.diff(gaps[densest:]) >= -1e-6).all()


def test_the_imitation_keeps_shape_and_loses_clusters():
    rng = np.random.default_rng(0)
    group = np.arange(2000) % 2
    x = 10 * group + rng.normal(size=2000)
    values = np.column_stack([x, np.exp(x / 5 + rng.normal(size=2000)), group, group, x])
    values[::4, 4] = np.nan
    imitation = structureless(values, np.array([False, False, True, True, False]), rng)

    np.testing.assert_allclose(np.nanmax(imitation, axis=0), np.nanmax(values, axis=0))
    assert np.isnan(imitation).sum(axis=0).tolist() == [0, 0, 0, 0, 500]
    real, imitated = spearmanr(values[:, :4])[0], spearmanr(imitation[:, :4])[0]
    assert imitated[0, 1] == pytest.approx(real[0, 1], abs=0.1)
    assert abs(imitated[2, 3]) < 0.1
    assert (abs(x - 5) < 1).sum() == 0
    assert (abs(imitation[:, 0] - 5) < 1).sum() > 100


def test_the_plots_show_the_results_and_keep_text_as_text():
    choice = cl.choose_k(cl.KMeans(), blobs(), KS)
    for ax in cl.plot.choose_k(choice).axes:
        np.testing.assert_array_equal(ax.lines[0].get_ydata(), choice.table[ax.get_ylabel()])

    labels = np.array(["$x^$", "<b>", "_a"])[choice.labels[3]]
    widths = cl.silhouette(blobs(), labels)
    figure = cl.plot.silhouette(widths, labels, title="$y^$")
    figure.canvas.draw()
    drawn = np.concatenate([bars.get_data().values for bars in figure.axes[0].patches])
    np.testing.assert_array_equal(np.sort(drawn), np.sort(widths))
    with pytest.raises(ValueError, match="widths from cl.silhouette"):
        cl.plot.silhouette(blobs(), labels)
