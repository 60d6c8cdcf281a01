import naive_kmedoids as naive
import numpy as np
import pytest
from scene_checks import check_scene

import clusterlib as cl
from clusterlib.scenes import scene_for

X = naive.example("euclidean", 40, seed=0, columns=2)


def questions(scene):
    return {i: asked for i in range(1, len(scene.trace)) if (asked := scene.question(i))}


@pytest.mark.parametrize("search", ["classic", "fast"])
def test_clarans_asks_whether_each_proposal_is_accepted(search):
    scene = check_scene(cl.CLARANS(3, search=search, n_init=2, random_state=0), X)
    D, asked = naive.distances(X, "euclidean"), questions(scene)
    assert {question.answer for question in asked.values()} == {"Yes", "No"}
    for index, question in asked.items():
        shown = scene.trace[index - 1]
        after = naive.cost(D, naive.swapped(shown.medoids, shown.slot, shown.row))
        assert (question.answer == "Yes") == (after < shown.cost - 1e-9)
        assert "accept" not in shown.caption and "reject" not in shown.caption


def test_pam_asks_which_medoid_leaves():
    scene = check_scene(cl.PAM(3, init=[0, 1, 2]), X)
    (left,) = {0, 1, 2} - set(scene.trace[2].medoids)
    assert scene.question(1).answer == f"Row {left}"


def test_clara_asks_whether_a_sample_beats_the_best():
    scene = check_scene(cl.CLARA(3, sample_size=10, n_init=8, random_state=0), X)
    costs = scene.model.runs_["cost"]
    records = (costs < costs.cummin().shift())[1:].map({True: "Yes", False: "No"})
    assert [question.answer for question in questions(scene).values()][1:] == records.tolist()


@pytest.mark.parametrize("metric", ["haversine", "hamming", "gower", "precomputed"])
def test_other_metrics_can_be_drawn(metric):
    check_scene(cl.PAM(2, metric=metric), naive.example(metric, 25, seed=0))


@pytest.mark.parametrize("k", [1, 5])
def test_one_cluster_or_one_for_each_row(k):
    for model in (cl.PAM(k), cl.CLARA(k), cl.CLARANS(k, n_init=2, random_state=0)):
        trace = model.trace(X[:5])
        scene = scene_for(trace)
        assert all(scene.frame(i).size and scene.inspect(i, 4) for i in range(len(trace)))


def test_inspecting_a_row_gives_its_two_distances_and_the_swap():
    scene = scene_for(cl.PAM(2, init=[0, 1]).trace([[0], [1], [2], [10], [11], [12]]))
    assert scene.inspect(1, 3) == (
        "Row 3: d1 = 9 from row 1, d2 = 10 from row 0. With the swap it is 1 from row 4."
    )


def test_roads_are_drawn_and_checked():
    trace = cl.PAM(2, metric="precomputed").trace(naive.distances(X, "euclidean"))
    roads = np.array([[0, 1], [1, 2], [2, 39]])
    frames = [scene_for(trace, coordinates=X, roads=r).frame(0).tobytes() for r in (roads, None)]
    assert frames[0] != frames[1]
    with pytest.raises(ValueError, match="from 0 to 39"):
        scene_for(trace, roads=roads + 1)
