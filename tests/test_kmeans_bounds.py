import naive_kmeans as naive
import numpy as np
import pytest
from sklearn.datasets import make_blobs

import clusterlib as cl

BOUNDS = ["region", "groups"]


def seeded_case(seed):
    """Blobs from tight to overlapping, with noise, weights, a shift or a grid of ties at times."""
    rng = np.random.default_rng(seed)
    n_rows, n_columns = rng.integers(20, 160), rng.choice([1, 2, 2, 3, 6, 20])
    blobs = rng.uniform(0, 10, (rng.integers(2, 7), n_columns))
    points = blobs[rng.integers(len(blobs), size=n_rows)]
    points += rng.normal(0, rng.choice([0.05, 0.2, 0.5, 1.5]), points.shape)
    if seed % 3 != 0:
        points[: n_rows // 10] = rng.uniform(0, 10, (n_rows // 10, n_columns))
    if seed % 7 == 0:
        points = np.round(points * 64) / 64 + 2**20
    weights = rng.uniform(0.2, 4, n_rows) if seed % 2 else np.ones(n_rows)
    return points, weights, int(rng.choice([2, 2, 2, 3, 4, 5]))  # the region mostly needs k=2


def bound_steps(trace):
    return [step for step in trace if step.kind in ("bound", "prune")]


@pytest.mark.parametrize("prune", BOUNDS)
def test_no_bound_exceeds_the_final_cost_and_pruning_changes_nothing(prune):
    n_bounds = n_pruned = 0
    for seed in range(600):
        points, weights, k = seeded_case(seed)
        settings = {"n_clusters": k, "init": "random", "n_init": 5, "random_state": seed}
        unpruned = cl.KMeans(**settings).fit(points, sample_weight=weights)
        pruned = cl.KMeans(**settings, prune=prune).fit(points, sample_weight=weights)
        trace = cl.KMeans(**settings, prune=prune).trace(points, weights)
        np.testing.assert_array_equal(pruned.labels_, unpruned.labels_)
        assert trace.model.runs_[["n_iter", "pruned"]].equals(pruned.runs_[["n_iter", "pruned"]])
        final_costs = unpruned.runs_["cost"]
        for step in bound_steps(trace):
            assert step.bound <= final_costs[step.run] * (1 + 1e-9), (seed, step.caption)
            n_bounds += step.bound > 0
        n_pruned += pruned.runs_["pruned"].sum()
    assert n_bounds > 100 and n_pruned > 10


def test_delta_agrees_with_a_scan_of_the_breaks():
    n_finite = 0
    for seed in range(250):
        points, weights, k = seeded_case(seed)
        model = cl.KMeans(k, init="random", n_init=2, prune="region", random_state=seed)
        for step in bound_steps(model.trace(points, weights)):
            owners = naive.distances(points, step.previous).argmin(axis=1)
            delta = naive.region_delta(points, weights, owners, step.centres)
            bound = step.cost - weights.sum() * delta**2
            if bound > 0:
                n_finite += 1
                assert step.delta == pytest.approx(delta, rel=1e-5)
                assert step.bound == pytest.approx(bound, abs=1e-5 * step.cost)
            else:
                assert step.bound == -np.inf
    assert n_finite > 10


def test_groups_pass_a_naive_proof_and_give_its_bound():
    n_split = 0
    for seed in range(80):
        points, weights, k = seeded_case(seed)
        model = cl.KMeans(k, init="random", n_init=2, prune="groups", random_state=seed)
        for step in bound_steps(model.trace(points, weights)):
            if step.bound > -np.inf:
                owners = naive.distances(points, step.previous).argmin(axis=1)
                assert naive.groups_are_final(points, weights, owners, step.centres, step.groups)
                expected = naive.group_bound(points, weights, owners, step.groups)
                assert step.bound == pytest.approx(expected, rel=1e-6)
                n_split += step.groups.max() > 0
    assert n_split > 20


def test_the_region_prunes_runs_on_four_corners():
    rng = np.random.default_rng(0)
    corners = np.array([[0, 0], [1.3, 0], [0, 1], [1.3, 1]])
    blobs = np.repeat(corners, 100, axis=0) + rng.normal(0, 0.03, (400, 2))
    points = np.vstack([blobs, rng.uniform(0, 1, (40, 2)) * [1.3, 1]])
    settings = {"n_clusters": 2, "init": "random", "n_init": 40, "random_state": 0}
    unpruned, pruned = (cl.KMeans(**settings, prune=p).fit(points) for p in (None, "region"))
    assert pruned.runs_["pruned"].any()
    assert pruned.runs_["n_iter"].sum() < unpruned.runs_["n_iter"].sum()
    np.testing.assert_array_equal(pruned.labels_, unpruned.labels_)


def test_groups_prune_runs_on_a_table_larger_than_the_trial_sample():
    points, _ = make_blobs(5000, 8, centers=6, random_state=0)
    settings = {"n_clusters": 6, "init": "random", "n_init": 20, "random_state": 0}
    unpruned, pruned = (cl.KMeans(**settings, prune=p).fit(points) for p in (None, "groups"))
    assert pruned.runs_["n_iter"].sum() < 0.8 * unpruned.runs_["n_iter"].sum()
    np.testing.assert_array_equal(pruned.labels_, unpruned.labels_)


def test_the_region_refuses_hamerly():
    with pytest.raises(ValueError, match="needs the distances"):
        cl.KMeans(prune="region", algorithm="hamerly").fit(np.eye(4))
