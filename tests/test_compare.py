import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import AgglomerativeClustering
from sklearn.cluster import KMeans as SklearnKMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score, pairwise_distances, rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import clusterlib as cl

X, y = make_blobs(120, centers=6, random_state=0)
PLAIN = cl.KMeans(6, init="random", n_init=1)
MODELS = {"plain": PLAIN, "forel": cl.Forel2(6, search="halving")}


def test_each_run_can_be_repeated_from_its_shared_seed():
    runs = cl.compare(MODELS, X, y, runs=4, summary=False)
    assert runs.groupby("run")["seed"].nunique().tolist() == [1] * 4
    assert runs["seed"].nunique() == 4
    assert not hasattr(PLAIN, "labels_")
    for run in runs.itertuples():
        model = type(MODELS[run.model])(**MODELS[run.model].get_params())
        labels = model.set_params(random_state=run.seed).fit_predict(X)
        squares = sum(len(X[labels == c]) * X[labels == c].var(axis=0).sum() for c in range(6))
        assert run.cost == model.inertia_
        assert run.common_cost == pytest.approx(squares)
        assert run.rand == rand_score(y, labels)
        assert run.adjusted_rand == adjusted_rand_score(y, labels)


def test_the_statistics():
    runs = cl.compare(MODELS, X, y, runs=9, summary=False)
    costs = runs.loc[runs["model"] == "plain", "cost"].to_numpy()
    std = costs.std(ddof=1)
    wanted = [min(costs), max(costs), np.median(costs), costs.mean(), std]
    wanted += [std / costs.mean(), np.ptp(costs), 9]
    assert std > 0
    assert cl.compare(MODELS, X, y, runs=9).loc["cost", "plain"].tolist() == pytest.approx(wanted)


def test_a_time_budget_keeps_the_best_of_many_fits():
    once = cl.compare([PLAIN], X, runs=5, summary=False)
    budget = cl.compare([PLAIN], X, runs=5, seconds=0.1, summary=False)
    assert (budget["seconds"] >= 0.1).all()
    assert (budget["cost"] <= once["cost"]).all()
    assert budget["cost"].sum() < once["cost"].sum()
    assert budget["fits"].max() > 1


def test_pipelines_and_other_libraries():
    models = [make_pipeline(StandardScaler(), PLAIN), SklearnKMeans(6), AgglomerativeClustering(6)]
    first, second = (cl.compare(models, X, runs=3).drop("seconds") for _ in range(2))
    pd.testing.assert_frame_equal(first, second)
    assert first.loc["cost", "runs"].tolist() == [3, 3, 0]
    assert first.loc["common_cost", "runs"].tolist() == [3, 3, 3]
    with pytest.raises(ValueError, match="no inertia_"):
        cl.compare(models[2:], X, seconds=0.01)


def test_the_common_cost_of_categories_and_of_distances():
    votes = cl.datasets.load("votes").X
    for model, table in (
        (cl.KModes(2), votes),
        (cl.PAM(6, metric="precomputed"), pairwise_distances(X)),
    ):
        runs = cl.compare([model], table, runs=1, summary=False)
        assert runs["common_cost"].item() == pytest.approx(runs["cost"].item())


def test_the_common_cost_of_a_mixed_table():
    table = pd.DataFrame({"size": [0, 1, 3, 9, 10, np.nan], "kind": list("aaabbb")})
    runs = cl.compare([cl.PAM(2, metric="gower")], table, runs=1, summary=False)
    assert runs["common_cost"].item() == pytest.approx((1 + 2 + 0.5 + 0.5) / 10)


def test_a_search_that_finds_no_radius_is_counted_and_does_not_end_the_comparison():
    models = {"halving": cl.Forel2(2, search="halving"), "greedy": cl.Forel2(2)}
    with pytest.warns(cl.ClusteringWarning, match="halving found no radius"):
        table = cl.compare(models, np.eye(4), runs=2)
    assert table.loc["cost", "runs"].tolist() == [0, 2]
    assert len(cl.plot.compare(table).axes) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": []}, "no models"),
        ({"models": [cl.KMeans]}, "not a clustering model"),
        ({"y": y[:5]}, "120 rows"),
        ({"y": [None, *y[1:]]}, "no group for row 0"),
        ({"runs": 0}, "runs must be"),
        ({"seconds": -1}, "seconds must be"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ValueError, match=message):
        cl.compare(**{"models": MODELS, "X": X} | options)


def test_the_plot_shows_the_table_and_keeps_names_as_text():
    table = cl.compare({"$x^$": PLAIN, "_b": cl.KMeans(6)}, X, y, runs=3)
    fig = cl.plot.compare(table, title="$x^$")
    fig.canvas.draw()
    for ax, measure in zip(fig.axes, ["adjusted_rand", "common_cost"], strict=True):
        medians = next(line for line in ax.lines if line.get_label() == "median")
        assert list(medians.get_xdata()) == table.loc[measure, "median"].tolist()
    with pytest.raises(ValueError, match="measures must be among"):
        cl.plot.compare(table, "accuracy")
