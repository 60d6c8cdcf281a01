import numpy as np
import pandas as pd
import pytest
from scene_checks import check_scene
from sklearn.datasets import make_blobs

import clusterlib as cl
from clusterlib.scenes import scene_for

pytestmark = pytest.mark.filterwarnings("ignore::clusterlib.core.checks.ClusteringWarning")
PLANTS = cl.datasets.load("soybean4").X
AWKWARD = pd.DataFrame({"$x^$": ["<b>", "<b>", "$y^$", None, ""], "=1+1": [1, 1, "é" * 90, 2, 2]})


@pytest.mark.parametrize(
    ("model", "X"),
    [
        (cl.FuzzyKModes(4, init="random", n_init=2, random_state=0), PLANTS),
        (cl.KModes(10), cl.datasets.load("soybean").X),
        (cl.KModes(2, init=AWKWARD.iloc[:2]), AWKWARD),
        (cl.FuzzyKModes(1, max_iter=1), AWKWARD),
        (
            cl.FuzzyKMeans(3, init="random", n_init=2, random_state=0),
            make_blobs(60, random_state=0)[0],
        ),
        (cl.FuzzyKMeans(1), cl.datasets.load("wine").X),
    ],
)
def test_scene(model, X):
    check_scene(model, X)


@pytest.mark.parametrize("Model", [cl.KModes, cl.FuzzyKModes])
def test_the_quiz_names_the_category_that_enters_the_mode(Model):
    trace = Model(4, init="random", n_init=3, random_state=0).trace(PLANTS)
    scene = scene_for(trace)
    asked = {index: q for index in range(len(trace)) if (q := scene.question(index))}
    for index, question in asked.items():
        cluster, attribute = trace[index].ballot[:2]
        assert question.answer == trace.table.schema.decode(trace[index].modes)[cluster, attribute]
    assert len({question.options.index(question.answer) for question in asked.values()}) > 1


def test_the_quiz_names_the_centre_that_moves_farthest():
    trace = cl.FuzzyKMeans(2, init=[[0, 0], [30, 0]]).trace([[0, 0], [1, 0], [9, 0], [10, 0]])
    assert scene_for(trace).question(2).answer.startswith("centre 1")


def test_clicks_start_from_the_records_under_them_and_inspect_them():
    scene = scene_for(cl.FuzzyKModes(2).trace(PLANTS))
    start = scene.start_from(np.array([[3.2, 0], [69.8, 1]]))
    rows = scene.projection.rows[[3, 70]]
    assert np.array_equal(start["init"], PLANTS.to_numpy()[rows])
    placed = scene_for(cl.FuzzyKModes(2, **start).trace(PLANTS))
    assert f"Record {rows[1]}'s mismatches: 0 with mode 1 (w = 1.00)" in placed.inspect(1, rows[1])
