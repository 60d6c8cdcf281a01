import numpy as np
import pytest
from scene_checks import check_scene
from sklearn.datasets import make_blobs

import clusterlib as cl
from clusterlib.scenes import scene_for

X = np.vstack([make_blobs(120, centers=3, random_state=1)[0], [[4, -10]]])
MODELS = [
    cl.Forel(0.25, random_state=0),
    cl.Forel2(3, random_state=0),
    cl.Forel2(3, search="halving", random_state=0),
]


@pytest.mark.parametrize("model", MODELS, ids=["forel", "greedy", "halving"])
def test_scene(model):
    scene = check_scene(model, X)
    answers = {q.answer for q in map(scene.question, range(1, len(scene.trace))) if q}
    assert len(answers) > 2


@pytest.mark.parametrize(
    ("model", "table"),
    [
        (cl.Forel(0.001, n_init=2, random_state=0), make_blobs(2500, 5, random_state=0)[0]),
        (cl.Forel(), np.ones((3, 2))),
        (cl.Forel2(1, random_state=0), X[:, :1]),
        (cl.Forel2(3, n_init=2, random_state=0), np.vstack([X, [[1e9, 0]]])),
        (cl.Forel2(3, search="halving", random_state=0), np.array([[0.0], [1], [5]])),
    ],
)
def test_awkward_tables_can_be_drawn(model, table):
    scene = scene_for(model.trace(table))
    for index in {0, scene.telling_frame(), len(scene.trace) - 1}:
        assert scene.frame(index).getcolors(10) is None  # more than ten colours: not blank
        assert scene.inspect(index, 0).startswith("Row 0")


def test_the_quiz_on_the_radius_agrees_with_the_next_cover():
    scene = scene_for(MODELS[2].trace(X))
    asked = [i for i, step in enumerate(scene.trace) if getattr(step, "next_share", None)]
    assert len(asked) > 5
    for index in asked:
        grew = scene.trace[index + 1].share > scene.trace[index].share
        assert scene.question(index).answer == ("It grows" if grew else "It shrinks")


def test_the_centre_that_the_quiz_names_is_gone_in_the_next_frame():
    scene = scene_for(MODELS[1].trace(X))
    asked = [
        i for i, step in enumerate(scene.trace) if step.kind == "dissolve" and scene.question(i)
    ]
    assert asked
    for index in asked:
        (gone,) = set(scene.numbers[index]) - set(scene.numbers[index + 1])
        assert scene.question(index).answer == f"Centre {gone}"


def test_a_click_starts_the_first_sphere_there():
    scene = scene_for(MODELS[0].trace(X))
    scene.frame(0)
    start = scene.start_from(X[[7, 7, 120]])
    assert cl.Forel(0.25, **start).fit(X).start_rows_[:2].tolist() == [7, 120]
