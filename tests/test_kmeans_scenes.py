import naive_kmeans as naive
import numpy as np
import pytest
from scene_checks import check_scene
from sklearn.datasets import make_blobs

import clusterlib as cl
from clusterlib.scenes import scene_for
from clusterlib.scenes.centres import borders
from clusterlib.scenes.hamerly import is_skipped
from clusterlib.scenes.landscape import Landscape
from clusterlib.scenes.pruning import margin
from clusterlib.scenes.restarts import costs_not_paid

RNG = np.random.default_rng(0)
BLOBS, _ = make_blobs(150, centers=[[0, 0], [20, 2], [4, 24], [36, 26]], random_state=0)
WIDE, _ = make_blobs(120, 5, centers=3, random_state=0)
LINE = (np.repeat([0, 5, 11], 30) + RNG.normal(0, 0.4, 90))[:, None]
CORNERS = np.vstack(
    [
        np.repeat([[0, 0], [1.3, 0], [0, 1], [1.3, 1]], 50, axis=0) + RNG.normal(0, 0.03, (200, 2)),
        RNG.uniform(0, 1, (30, 2)) * [1.3, 1],
    ]
)


def random_starts(k, n_init=1, **settings):
    return cl.KMeans(k, init="random", n_init=n_init, random_state=1, **settings)


def questions(scene):
    asked = ((index, scene.question(index)) for index in range(1, len(scene.trace)))
    return {index: question for index, question in asked if question}


CASES = {
    "greedy": (cl.KMeans(4, random_state=0), BLOBS, None),
    "restarts that stall, in five columns": (random_starts(3, 2, tol=0.3), WIDE, None),
    "one cluster": (random_starts(1, algorithm="hamerly"), BLOBS, None),
    "a refill": (cl.KMeans(3, init=[[4], [0], [1]], prune="groups"), [[1], [2], [3]], None),
    "pruning in the plain view": (random_starts(4, 4, prune="groups"), BLOBS, "kmeans"),
    "hamerly": (cl.KMeans(4, algorithm="hamerly", random_state=0), WIDE, None),
    "region": (random_starts(2, 12, prune="region"), CORNERS, None),
    "groups": (random_starts(4, 6, prune="groups"), BLOBS, None),
    "greedy groups": (cl.KMeans(3, n_init=2, prune="groups", random_state=0), WIDE, None),
    "solution space": (random_starts(2, 3, prune="region"), LINE, "solution_space"),
    "greedy solution space": (cl.KMeans(2, random_state=0), LINE, "solution_space"),
    "a cost of zero": (random_starts(2, 2, prune="region"), [[0], [0], [1]], "solution_space"),
}


@pytest.mark.parametrize("model, X, view", CASES.values(), ids=list(CASES))
def test_the_scene_keeps_the_rules_of_all_scenes(model, X, view):
    check_scene(model, np.array(X, dtype=float), view)


@pytest.mark.parametrize("centres", [RNG.normal(size=(7, 2)), [[0, 0], [1, 0], [3, 0], [3, 0]]])
def test_borders_lie_where_the_two_nearest_centres_tie_and_nowhere_else(centres):
    centres = np.array(centres, dtype=float)
    ends = borders(centres, 100).T.reshape(-1, 3, 2)[:, :2]
    distinct = np.unique(centres, axis=0)
    for share in (0, 0.3, 1):
        nearest = np.sort(naive.distances(ends[:, 0] * share + ends[:, 1] * (1 - share), distinct))
        np.testing.assert_allclose(nearest[:, 0], nearest[:, 1])

    def pairs(places):
        return {frozenset(row[:2]) for row in naive.distances(places, distinct).argsort(axis=1)}

    # Whichever two centres are nearest to some place, their territories touch.
    assert pairs(RNG.normal(0, 2, (2000, 2))) <= pairs(ends.mean(axis=1))


def test_an_update_moves_the_centres_and_an_assignment_moves_the_points():
    scene = scene_for(random_starts(4).trace(BLOBS))
    for index, step in enumerate(scene.trace):
        if step.kind in ("update", "assign") and step.iteration > 0:
            changed = (scene.labels(index) != scene.labels(index - 1)).sum()
            assert changed == getattr(step, "n_moved", 0)
    np.testing.assert_array_equal(scene.labels(len(scene.trace) - 1), scene.trace.labels)
    answers = [question.answer for question in questions(scene).values()]
    assert answers.index("None") == len(answers) - 1 > 0


def test_a_centre_keeps_its_number_while_others_dissolve():
    scene = scene_for(cl.KMeans(4, random_state=0).trace(BLOBS))
    drops = [index for index, step in enumerate(scene.trace) if step.kind == "dissolve"]
    for index in drops[:3]:
        gone = scene.numbers[index][scene.trace[index].dropped]
        assert [n for n in scene.numbers[index] if n != gone] == list(scene.numbers[index + 1])
        assert f"Centre {gone} " in scene.caption(index)
        assert scene.question(index).answer == f"Centre {gone}"


def test_hamerly_shows_the_points_that_were_really_skipped():
    scene = scene_for(random_starts(4, algorithm="hamerly").trace(BLOBS))
    rows, asked = np.arange(len(BLOBS)), questions(scene)
    for index in asked:
        step = scene.trace[index]
        assert (~is_skipped(step.bounds, rows)).sum() == step.n_measured
    assert {question.answer for question in asked.values()} == {"Skip it", "Measure it"}


@pytest.mark.parametrize("prune, X, k", [("region", CORNERS, 2), ("groups", BLOBS, 4)])
def test_iterations_saved_are_those_of_the_unpruned_runs(prune, X, k):
    scene = scene_for(random_starts(k, 20, prune=prune).trace(X))
    unpruned = random_starts(k, 20).fit(X).runs_
    prunings = [step for step in scene.trace if step.kind == "prune"]
    assert prunings
    for step in prunings:
        rest = costs_not_paid(scene.trace, step)
        assert step.iteration + len(rest) == unpruned["n_iter"][step.run]
        assert rest[-1] == pytest.approx(unpruned["cost"][step.run])
    answers = [question.answer for question in questions(scene).values()]
    assert answers.count("Pruned") == len(prunings) < len(answers)


def test_the_drawn_margin_turns_positive_at_the_delta_of_the_step():
    trace = random_starts(2, 5, prune="region").trace(CORNERS)
    checks = [step for step in trace if 0 < getattr(step, "delta", 0) < np.inf]
    assert checks
    for step in checks:
        owners = naive.distances(CORNERS, step.previous).argmin(axis=1)
        both, rows = naive.distances(CORNERS, step.centres), np.arange(len(CORNERS))
        own, other, n_min = both[rows, owners], both[rows, 1 - owners], np.bincount(owners).min()
        f = margin(step.delta * np.array([0, 0.99, 1.01]), own, other, np.ones(len(rows)), n_min)
        assert f[1] < 0 < f[2]


def test_the_landscape_is_the_cost_of_each_pair_of_centres():
    weights, ticks = RNG.uniform(1, 2, len(LINE)), np.linspace(-1, 12, 6)
    costs = [[weights @ abs(LINE - [a, b]).min(axis=1) ** 2 for b in ticks] for a in ticks]
    landscape = Landscape(LINE[:, 0] + 1e6, weights)
    np.testing.assert_allclose(landscape.costs(ticks + 1e6, ticks + 1e6), costs, rtol=1e-6)


def test_the_valleys_are_where_runs_end():
    ends = random_starts(2, 50).fit(LINE).runs_["cost"].round(6)
    valleys = Landscape(LINE[:, 0], np.ones(len(LINE))).valleys()[:, 2].round(6)
    assert len(set(ends)) > 1 and set(ends) <= set(valleys) and valleys[0] == ends.min()


@pytest.mark.parametrize(
    "start, answer", [([[2], [9]], "Yes"), ([[0], [7]], "No, it stops higher")]
)
def test_the_solution_space_asks_which_valley_a_start_leads_to(start, answer):
    scene = scene_for(cl.KMeans(2, init=start).trace(LINE), "solution_space")
    assert scene.question(1).answer == answer


def test_the_solution_space_says_what_it_can_draw():
    with pytest.raises(ValueError, match="one column, but this table has 2"):
        scene_for(random_starts(2).trace(BLOBS), "solution_space")
    with pytest.raises(ValueError, match="n_clusters=2"):
        scene_for(random_starts(3).trace(LINE), "solution_space")
