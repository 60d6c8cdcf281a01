import naive_kmedoids as naive
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer, make_blobs

import clusterlib as cl
from clusterlib.core.distances import KINDS, Space, input_kind
from clusterlib.core.estimator import run_to_end
from clusterlib.core.progress import watch
from clusterlib.core.table import Table
from clusterlib.methods.kmedoids import neighbours, screen
from clusterlib.methods.kmedoids.node import ANY_SLOT, Node, Problem
from clusterlib.methods.kmedoids.search import clarans
from clusterlib.methods.kmedoids.story import Story

MODELS = {
    "pam": cl.PAM,
    "clara": lambda k, **more: cl.CLARA(k, sample_size=k + 12, random_state=0, **more),
    "fast": lambda k, **more: cl.CLARANS(k, n_init=2, random_state=0, **more),
    "classic": lambda k, **more: cl.CLARANS(k, search="classic", n_init=2, random_state=0, **more),
}
every_model = pytest.mark.parametrize("make", MODELS.values(), ids=MODELS)
every_metric = pytest.mark.parametrize("metric", KINDS)


def problem_of(X, metric="euclidean", weights=None):
    table = Table.check(X, input_kind(metric), weights)
    return Problem(Space.of(table, metric).reversed(), table.weights, 1, np.zeros(len(table), bool))


@every_metric
@pytest.mark.parametrize("k", [1, 2, 5])
def test_pam_agrees_with_the_naive_version(metric, k):
    X, weights = naive.example(metric, 35, seed=k), np.random.default_rng(k).uniform(1, 3, 35)
    D = naive.distances_to_candidates(X, metric, weights)
    trace = cl.PAM(k, metric=metric).trace(X, sample_weight=weights)
    start = naive.build(D, k, weights)
    assert trace[k - 1].medoids.tolist() == start
    assert trace.model.medoid_indices_.tolist() == naive.pam(D, start, weights)


@every_metric
@pytest.mark.parametrize("draw", ["random_swaps", "every_swap", "every_row"])
def test_clarans_in_batches_is_clarans_one_neighbour_at_a_time(metric, draw):
    X, weights = naive.example(metric, 50, seed=1), np.random.default_rng(1).uniform(1, 3, 50)
    D, start = naive.distances(X, metric), [3, 11, 20, 7]

    def draws():
        return getattr(neighbours, draw)(50, 4, np.random.default_rng(5))

    node = Node(problem_of(X, metric, weights), start)
    run = run_to_end(clarans(node, neighbours.Neighbours(draws(), None, np.inf), 30, Story()))
    singly = (pair for chunk in draws() for pair in chunk.T)
    medoids, tries = naive.clarans(D, start, singly, 30, weights)
    assert (run.state.tolist(), run.details["n_neighbors"]) == (medoids, tries)
    assert run.cost == pytest.approx(naive.cost(D, medoids, weights))


def test_swaps_are_priced_rightly_across_blocks_of_rows():
    X = np.random.default_rng(0).normal(size=(9000, 2))
    node = Node(problem_of(X), [0, 1, 2])
    node.swap(8999, 1)

    def cost(medoids):
        return np.linalg.norm(X[:, None] - X[medoids], axis=2).min(axis=1).sum()

    rows, now = np.arange(10, 30), [0, 8999, 2]
    wanted = [
        [cost(naive.swapped(now, slot, row)) - cost(now) for slot in range(3)] for row in rows
    ]
    np.testing.assert_allclose(node.changes(rows), wanted, atol=1e-8)


AWKWARD = {
    "plain": lambda X: X,
    "shifted": lambda X: X + 1e12,
    "tiny": lambda X: X * 1e-100,
    "huge": lambda X: X * 1e100,
    "on a grid": np.round,
    "an outlier": lambda X: np.vstack([X, np.full(X.shape[1], 1e30)]),
    "two far halves": lambda X: X + 1e7 * (np.arange(len(X)) % 2)[:, None],
}


def check_screen(X, metric, k):
    """Assert that no better swap is ruled out; return the share of the others let through."""
    rng = np.random.default_rng(k)
    problem = problem_of(X, metric, weights=rng.lognormal(0, 2, len(X)))
    rows, sieve = np.arange(len(X)), screen.Screen(problem)
    for effort in (1, 100):
        model = cl.CLARANS(k, metric=metric, max_neighbors=effort, n_init=1, random_state=0)
        node = Node(problem, model.fit(X, sample_weight=problem.weights).medoid_indices_)
        is_better, slots = node.is_better(node.changes(rows)), rng.integers(k, size=len(X))
        assert sieve.hopeful(node, rows, slots)[is_better[rows, slots]].all()
        passed = sieve.hopeful(node, rows, np.full(len(X), ANY_SLOT))
        assert passed[is_better.any(axis=1)].all()
    return passed[~is_better.any(axis=1)].mean()


@pytest.mark.parametrize("awkward", AWKWARD.values(), ids=AWKWARD)
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine", "gower"])
@pytest.mark.parametrize(("columns", "k"), [(2, 1), (2, 12), (5, 2), (19, 7)])
def test_the_screen_never_rules_out_a_better_swap(awkward, metric, columns, k):
    X = awkward(make_blobs(701, columns, centers=6, center_box=(5, 25), random_state=k)[0])
    if metric == "cosine" and X.min() > 1e11:
        X = X - 1e12 + 1e6  # any further, and all rows point one way
    let_through = check_screen(X, metric, k)
    assert awkward is not AWKWARD["plain"] or let_through < 0.05


@pytest.mark.parametrize("metric", ["haversine", "hamming", "gower"])
@pytest.mark.parametrize("k", [1, 3, 9])
def test_the_screen_on_places_categories_and_gaps(metric, k):
    assert check_screen(naive.example(metric, 403, seed=k), metric, k) < 0.5


def test_the_screen_within_one_street():
    places = [48.85, 2.35] + np.random.default_rng(0).normal(0, 1e-4, (500, 2))
    assert check_screen(places, "haversine", 5) < 0.05


@every_metric
def test_a_screened_search_is_the_naive_one(metric, monkeypatch):
    monkeypatch.setattr(screen, "FEWEST_ROWS", 0)
    X = naive.example(metric, 37, seed=4)
    D = naive.distances_to_candidates(X, metric)
    assert cl.PAM(3, metric=metric).fit(X).medoid_indices_.tolist() == naive.pam(
        D, naive.build(D, 3)
    )


@pytest.mark.parametrize("name", ["pam", "fast", "classic"])
def test_neither_the_screen_nor_threads_change_a_search(name, monkeypatch):
    X = make_blobs(1200 if name == "pam" else 4500, 6, centers=9, random_state=0)[0]
    monkeypatch.setattr("clusterlib.core.threads.WORTH_A_THREAD", 10_000)
    runs = [MODELS[name](6, n_threads=threads).fit(X).runs_ for threads in (1, 3)]
    monkeypatch.setattr(screen, "FEWEST_ROWS", np.inf)
    runs.append(MODELS[name](6, n_threads=2).fit(X).runs_)
    assert runs[0].equals(runs[1]) and runs[0].equals(runs[2])


@settings(max_examples=120, deadline=None, derandomize=True)
@given(
    st.sampled_from(list(MODELS)),
    st.sampled_from(list(KINDS)),
    st.integers(8, 40),
    st.integers(1, 5),
    st.integers(0, 10_000),
)
def test_invariants(name, metric, n, k, seed):
    X = naive.example(metric, n, seed)
    weights = np.r_[np.ones(6), np.random.default_rng(seed).integers(0, 3, n - 6)]
    model = MODELS[name](k, metric=metric).fit(X, sample_weight=weights)
    assert model.labels_[model.medoid_indices_].tolist() == list(range(k))
    assert weights[model.medoid_indices_].all()
    assert np.array_equal(model.labels_, model.predict(X))
    assert model.inertia_ == pytest.approx(model.transform(X).min(axis=1) @ weights)

    trace = model.trace(X, sample_weight=weights)
    assert np.array_equal(trace.labels, model.labels_)
    assert trace[-1].cost == model.inertia_
    frame = trace.to_frame().query("kind != 'best'").dropna(subset="cost")
    assert not (frame.groupby("run")["cost"].diff() > 0).any()
    for step in trace:
        if step.kind in ("accept", "reject") and step.change < np.inf:
            assert step.change == pytest.approx(step.loss - step.gain, abs=1e-9 * step.cost)


@pytest.mark.parametrize("search", ["fast", "classic"])
@every_metric
def test_all_neighbours_end_at_a_local_optimum(search, metric):
    X = naive.example(metric, 45, seed=2)
    D = naive.distances_to_candidates(X, metric)
    model = cl.CLARANS(4, metric=metric, search=search, max_neighbors="all", n_init=1)
    medoids = model.set_params(random_state=1).fit(X).medoid_indices_.tolist()
    assert naive.pam(D, medoids) == medoids


@pytest.mark.parametrize("seed", range(5))
def test_breast_cancer_ends_at_the_known_optimum(seed):
    model = cl.CLARANS(2, random_state=seed).fit(load_breast_cancer().data)
    assert round(model.inertia_, 2) == 149_909.20


def test_the_default_finds_the_rare_central_rows_of_wide_clusters():
    X = make_blobs(12_000, 16, centers=10, random_state=0)[0]
    default, unguided, full = (
        cl.CLARANS(10, max_neighbors=limit, random_state=0).fit(X).inertia_
        for limit in ("auto", 2000, "all")
    )
    assert default == pytest.approx(full) and unguided > 1.001 * full


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine", "haversine"])
def test_the_central_start_spares_swaps_and_ends_as_low(metric):
    X = make_blobs(5000, centers=12, cluster_std=0.5, random_state=0)[0]
    central, random = (
        pd.concat(
            cl.CLARANS(12, metric=metric, init=init, random_state=seed).fit(X).runs_
            for seed in range(4)
        ).mean()
        for init in ("auto", "random")
    )
    assert central["n_swaps"] < random["n_swaps"] * 0.7
    assert central["cost"] < random["cost"] * 1.01


@pytest.mark.parametrize(
    ("n_rows", "settings"),
    [(2000, {}), (2500, {"search": "classic"}), (2500, {"max_neighbors": 50})],
)
def test_only_a_large_default_search_starts_at_central_rows(n_rows, settings):
    X = make_blobs(n_rows, random_state=0)[0]
    auto, random = (
        cl.CLARANS(init=init, random_state=0, **settings).fit(X) for init in ("auto", "random")
    )
    assert auto.runs_.equals(random.runs_)


def test_a_rare_row_that_the_central_start_misses():
    X = np.vstack([np.tile([[0.0, 0], [5, 5]], (30_000, 1)), [[5, 6]]])
    model = cl.CLARANS(3, random_state=0).fit(X)
    assert model.inertia_ == 0 and 60_000 in model.medoid_indices_


@pytest.mark.parametrize("search", ["fast", "classic"])
def test_a_trace_is_short_and_accounts_for_every_failure(search):
    X = make_blobs(300, centers=4, random_state=0)[0]
    trace = cl.CLARANS(4, search=search, random_state=0).trace(X)
    assert len(trace) < 500
    failures = 0
    for step in trace[:100]:
        if step.run == 0:
            failures += {"reject": 1, "rejections": getattr(step, "count", 0)}.get(step.kind, 0)
            failures *= step.kind != "accept"
            assert step.failures == failures
    stops = [step for step in trace if step.kind == "stop"]
    assert [step.failures for step in stops] == [296 if search == "fast" else 250] * 10


def test_captions_give_the_users_row_numbers():
    X = [[50], [0], [1], [2], [10], [11], [12]]
    trace = cl.PAM(2, init=[1, 2]).trace(X, sample_weight=[0, 1, 1, 1, 1, 1, 1])
    assert trace[2].caption.startswith("Swapping medoid 1 for row 5 lowers the cost by 27, to 4 ")


def test_pam_with_weights_is_pam_with_repeated_rows():
    X = naive.example("euclidean", 40, seed=0)
    weights = np.random.default_rng(0).integers(0, 4, 40)
    weighted = cl.PAM(4).fit(X, sample_weight=weights)
    assert np.array_equal(
        weighted.cluster_centers_, cl.PAM(4).fit(X.repeat(weights, 0)).cluster_centers_
    )


def test_pam_warns_when_cut_off():
    with pytest.warns(cl.ClusteringWarning, match="max_iter"):
        model = cl.PAM(2, init=[0, 1], max_iter=1).fit([[0], [1], [2], [10], [11], [12]])
    assert model.medoid_indices_.tolist() == [4, 1]


@every_model
def test_one_rare_row_among_copies(make):
    X = np.vstack([np.tile([[0.0, 0], [5, 5]], (1000, 1)), [[5, 6]]])
    model = make(3).fit(X)
    assert model.inertia_ == 0 and 2000 in model.medoid_indices_


@every_model
def test_every_row_its_own_cluster(make):
    assert sorted(make(9).fit(np.arange(9)[:, None] ** 2).labels_) == list(range(9))


def test_clara_samples_the_whole_of_a_sorted_file():
    X = np.random.default_rng(0).normal(size=(3000, 2)) + 20 * (np.arange(3000) // 1000)[:, None]
    model = cl.CLARA(3, sample_size=46, random_state=0).fit(X)
    assert sorted(model.medoid_indices_ // 1000) == [0, 1, 2]
    assert np.array_equal(model.cluster_centers_, X[model.medoid_indices_])


def test_clara_does_not_miss_a_heavy_row():
    X, weights = np.arange(5000.0)[:, None], np.r_[np.ones(4998), 1e5, 1e5]
    model = cl.CLARA(1, sample_size=10, n_init=1, random_state=0).fit(X, sample_weight=weights)
    assert model.medoid_indices_[0] >= 4998


def test_gower_returns_the_users_values_and_ignores_a_constant_column():
    table = naive.example("gower", 60, seed=3)
    model = cl.PAM(3, metric="gower").fit(table)
    centres = pd.DataFrame(model.cluster_centers_, model.medoid_indices_, table.columns)
    pd.testing.assert_frame_equal(centres, table.iloc[model.medoid_indices_], check_dtype=False)
    assert cl.PAM(3, metric="gower").fit(table.drop(columns="constant")).inertia_ == model.inertia_
    far_out = table.head(3).assign(word="unseen").replace({0: {table.iloc[0, 0]: 1e9}})
    assert model.transform(far_out).max() <= 1


@every_model
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("k", [2, 6])
def test_rows_with_many_missing_cells_leave_no_cluster_empty(make, k):
    model = make(k, metric="gower").fit(cl.datasets.load("votes").X)
    assert model.labels_[model.medoid_indices_].tolist() == list(range(k))


@pytest.mark.parametrize("seed", range(5))
def test_a_matrix_with_stray_zeros(seed):
    D = naive.example("precomputed", 30, seed) * (
        np.random.default_rng(seed).random((30, 30)) > 0.1
    )
    model = cl.PAM(4, metric="precomputed").fit(D)
    assert model.medoid_indices_.tolist() == naive.pam(D, naive.build(D, 4))
    assert model.labels_[model.medoid_indices_].tolist() == [0, 1, 2, 3]


@every_metric
def test_fitted_medoids_are_accepted_as_a_start(metric):
    X = naive.example(metric, 30, seed=0)
    model = cl.PAM(3, metric=metric).fit(X)
    for init in (model.medoid_indices_, model.cluster_centers_):
        again = cl.CLARANS(3, metric=metric, init=init).fit(X)
        assert np.array_equal(again.medoid_indices_, model.medoid_indices_)


def test_a_long_search_pauses_often_enough_to_be_cancelled():
    ticks = []
    with watch(ticks.append):
        cl.PAM(1, init=[0]).fit(np.random.default_rng(0).random((4000, 60)))
    assert len(ticks) >= 6


@pytest.mark.parametrize(
    ("model", "n_rows", "message"),
    [
        (cl.PAM(), 500_000, "at most 20,000 rows.*CLARANS"),
        (cl.CLARANS(), 2_000_001, "at most 2,000,000 rows.*CLARA"),
        (cl.CLARANS(max_neighbors="all"), 500_000, "max_neighbors to 100,000"),
        (cl.CLARA(sample_size=30_000), 50_000, "at most 20,000"),
        (cl.CLARA(sample_size=2), 9, "sample_size"),
        (cl.CLARANS(max_neighbors=0), 9, "max_neighbors"),
        (cl.CLARANS(search="slow"), 9, "search"),
        (cl.CLARANS(init="build"), 9, "init"),
        (cl.CLARANS(init=[0, 1]), 9, "2 rows, but n_clusters=3"),
        (cl.PAM(init=[0, 1, 9]), 9, "out of range"),
        (cl.PAM(init=[0, 1, 1]), 9, "repeated"),
        (cl.PAM(init=[0, 1, 5]), 9, "rows 0 and 5 are at distance zero"),
        (cl.PAM(6), 9, "only 5 distinct"),
        (cl.PAM(metric="l3"), 9, "metric"),
    ],
)
def test_refusals(model, n_rows, message):
    with pytest.raises(ValueError, match=message):
        model.fit(np.arange(n_rows)[:, None] % 5)
