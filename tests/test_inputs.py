"""Inputs that people bring, for every estimator that each applies to."""

import numpy as np
import pandas as pd
import pytest
from estimators import (
    ALL,
    CATEGORICAL,
    MEDOIDS,
    MODES,
    NUMERIC,
    WITH_K,
    changed,
    each,
    is_fuzzy,
    same_clusters,
    three_groups,
)
from scipy.spatial.distance import cdist

import clusterlib as cl

pytestmark = pytest.mark.filterwarnings("ignore::clusterlib.ClusteringWarning")

X, GROUPS = three_groups()
FRAME = pd.DataFrame(X, columns=list("abcd"))
FUZZY = [cl.FuzzyKMeans(), cl.FuzzyKModes()]
TAKE_CENTRES = [cl.KMeans(), cl.KModes(), *FUZZY, cl.PAM(), cl.CLARANS()]


def fit(model, table, weights=None, **params):
    return changed(model, **params).fit(table, sample_weight=weights)


@each(WITH_K)
def test_too_few_distinct_rows(model):
    with pytest.raises(ValueError, match=r"n_clusters=3.* 2 distinct"):
        fit(model, np.tile([[0.0, 1], [-0.0, 1], [5, 2]], (50, 1)))


@each(MEDOIDS)
def test_rows_at_distance_zero_count_as_one(model):
    with pytest.raises(ValueError, match="2 distinct"):
        fit(model, [[1, 1], [2, 2], [3, 3], [1, 0]], metric="cosine")


@each([*WITH_K, cl.Forel2(search="halving")])
def test_copies_of_two_rows(model):
    fitted = fit(model, np.repeat([[0.1, 0.7], [0.3, 0.9]], [200, 49], axis=0), n_clusters=2)
    assert sorted(np.bincount(fitted.labels_)) == [49, 200]
    assert fitted.inertia_ == 0


@each(WITH_K)
def test_one_rare_row_among_copies(model):
    table = np.tile([[0.0, 0], [1, 1]], (1500, 1))
    table[1777] = 2, 3
    assert sorted(np.bincount(fit(model, table).labels_)) == [1, 1499, 1500]


@each([cl.KMeans(), cl.KModes(), *FUZZY, cl.PAM()])
def test_a_run_cut_off_warns(model):
    start = [0, 3, 6]  # all in one group
    with pytest.warns(cl.ClusteringWarning, match="max_iter"):
        table = X + np.random.default_rng(0).integers(3, size=X.shape)
        fit(model, table, init=table[start], max_iter=1)


@each(WITH_K)
@pytest.mark.parametrize("k", [1, 10, 15])
def test_exactly_k_clusters(model, k):
    fitted = fit(model, np.random.default_rng(0).normal(size=(15, 2)), n_clusters=k)
    assert len(fitted.cluster_centers_) == k
    assert is_fuzzy(model) or len(set(fitted.labels_)) == k


@each(TAKE_CENTRES[:3])
def test_a_start_that_empties_a_cluster(model):
    fitted = fit(model, [[1], [2], [3]], init=[[4], [0], [1]])
    assert sorted(fitted.labels_) == [0, 1, 2]
    assert fitted.inertia_ == pytest.approx(0, abs=1e-6)


def read_only(table):
    table = table.copy()
    table.flags.writeable = False
    return table


FORMS = {
    "shifted": lambda table: table + 1e12,
    "tiny": lambda table: table * 1e-12,
    "float32": lambda table: table.astype(np.float32),
    "uint8": lambda table: (table * 12).astype(np.uint8),
    "fortran": np.asfortranarray,
    "read-only": read_only,
    "list": np.ndarray.tolist,
    "nullable": lambda table: pd.DataFrame(table).convert_dtypes(),
    "constant column": lambda table: np.column_stack([table, np.full(len(table), -7.0)]),
}


@each(ALL)
def test_other_forms_of_a_table_give_the_same_clusters(model):
    for name, form in FORMS.items():
        table = form(X)
        before = np.array(table)
        assert same_clusters(fit(model, table).labels_, GROUPS), name
        np.testing.assert_array_equal(np.array(table), before)


@each(NUMERIC)
@pytest.mark.parametrize("cell", [np.nan, None, pd.NA, np.inf, 1e200, "n/a"])
def test_a_cell_that_is_no_number_is_named(model, cell):
    table = FRAME.astype({"c": float if isinstance(cell, float) else object})
    table.loc[7, "c"] = cell
    for call in (changed(model).fit, fit(model, FRAME).predict):
        with pytest.raises(ValueError, match=r"'c'.*row 7"):
            call(table)


@each(NUMERIC)
def test_dates_and_categories_are_no_numbers(model):
    for column in (pd.date_range("2020", periods=len(X)), pd.Categorical(GROUPS)):
        with pytest.raises(ValueError, match="'when'"):
            fit(model, FRAME.assign(when=column))


@each(ALL)
def test_what_is_no_table(model):
    for table, cause in [([1, 2, 3], "Reshape"), ([[1, 2], [3]], "length"), (X[:0], "empty")]:
        with pytest.raises(ValueError, match=cause):
            fit(model, table)


@each(ALL)
def test_a_bad_parameter_is_named(model):
    for name in model.get_params():
        for value in (-1, "nonsense"):
            with pytest.raises(ValueError, match=name):
                fit(model, X, **{name: value})


@each(MODES)
def test_missing_is_one_category(model):
    table = pd.DataFrame({"a": pd.Series([None, np.nan, pd.NA, "x", "x"], dtype=object)})
    fitted = fit(model, table, n_clusters=2)
    assert same_clusters(fitted.labels_, [0, 0, 0, 1, 1]) and fitted.inertia_ == 0
    assert pd.isna(fitted.cluster_centers_[fitted.labels_[0], 0])


@each(MEDOIDS)
def test_gower_skips_missing_cells_and_stays_in_range(model):
    table = pd.DataFrame({"debt": [-9, -1, np.nan, -5], "kind": ["a", "b", "a", None], "same": 3})
    fitted = fit(model, table.iloc[:2], n_clusters=2, metric="gower")
    distances = fitted.transform(table)[:, np.argsort(fitted.medoid_indices_)]
    np.testing.assert_allclose(distances, [[0, 1], [1, 0], [0, 1], [0.5, 0.5]])


@each(CATEGORICAL)
def test_centres_come_back_as_the_users_values(model):
    records = pd.DataFrame(
        {
            "mixed": pd.Series([1, "1", "one"], dtype=object),
            "code": [-3, -1, 5],
            "category": pd.Categorical(["z", "y", "x"]),
            "boolean": pd.array([True, False, True], dtype="boolean"),
            "string": pd.array(["é", "e", "E"], dtype="string"),
        }
    )
    table = records.iloc[GROUPS]
    fitted = fit(model, table)
    assert fitted.cluster_centers_[fitted.labels_[:3]].tolist() == records.to_numpy().tolist()


@each([cl.KMeans(), cl.Forel2(), *FUZZY, cl.KModes(), cl.CLARA(n_init=1), cl.CLARANS(n_init=1)])
def test_300_clusters_do_not_wrap_round(model):
    table = np.repeat(np.arange(300.0), 2)[:, None]
    assert same_clusters(fit(model, table, n_clusters=300).labels_, table[:, 0])


@each(ALL)
def test_300_columns_do_not_wrap_round(model):
    table, groups = three_groups(30, 300)
    assert same_clusters(fit(model, table).labels_, groups)


@each([cl.KModes(), cl.FuzzyKModes(), cl.CLARA(metric="hamming")])
def test_70_000_levels_do_not_wrap_round(model):
    table = np.column_stack([np.arange(70_000), np.arange(70_000) % 2])
    fitted = fit(model, table, n_clusters=2)
    differing = (table[:, None] != fitted.cluster_centers_).sum(axis=2)
    scale = 2 if isinstance(model, cl.CLARA) else 1  # Hamming distance is a share of the columns
    np.testing.assert_allclose(fitted.transform(table) * scale, differing)


@each(CATEGORICAL)
def test_a_new_category_matches_no_centre(model):
    fitted = fit(model, FRAME.astype(str))
    distances = fitted.transform(pd.DataFrame([["new"] * 4], columns=FRAME.columns))
    assert (distances == fitted.transform(FRAME.astype(str)).max()).all()


@each(TAKE_CENTRES)
def test_fitted_centres_are_accepted_as_a_start(model):
    first = fit(model, FRAME)
    np.testing.assert_array_equal(
        fit(model, FRAME, init=first.cluster_centers_).labels_, first.labels_
    )


@each(MODES)
def test_an_id_or_continuous_column_is_named(model):
    for column in (np.arange(len(X)), np.random.default_rng(0).random(len(X))):
        with pytest.warns(cl.ClusteringWarning, match="'serial'"):
            fit(model, FRAME.assign(serial=column))


@each(ALL)
@pytest.mark.parametrize("names", [list("abcd"), [3, 2, 1, 0], ["a", 1, ("b", 2), None]])
def test_predict_refuses_other_columns(model, names):
    table = FRAME.set_axis(names, axis=1)
    fitted = fit(model, table)
    np.testing.assert_array_equal(fitted.predict(table), fitted.labels_)
    for other, cause in [(table.iloc[:, ::-1], "order"), (table.iloc[:, 1:], "missing")]:
        with pytest.raises(ValueError, match=cause):
            fitted.predict(other)


@each([*TAKE_CENTRES[:5], cl.CLARANS(max_neighbors="all"), cl.Forel(0.4)])
def test_whole_weights_equal_repeated_rows(model):
    weights = np.random.default_rng(0).integers(1, 5, len(X))
    repeated = np.repeat(X, weights, axis=0)
    starts = [X[:3], X[:3]]
    if isinstance(model, cl.Forel):
        starts = [[0, 1, 2], np.cumsum(weights)[:3] - 1]
    weighted, plain = fit(model, X, weights, init=starts[0]), fit(model, repeated, init=starts[1])
    np.testing.assert_array_equal(np.repeat(weighted.labels_, weights), plain.labels_)
    np.testing.assert_allclose(weighted.cluster_centers_, plain.cluster_centers_)
    assert weighted.inertia_ == pytest.approx(plain.inertia_)


@each(ALL)
def test_weight_zero_means_absent(model):
    with_outliers = np.vstack([np.full((5, 4), 999.0), X])
    weighted = fit(model, with_outliers, np.arange(len(with_outliers)) >= 5)
    plain = fit(model, X)
    np.testing.assert_array_equal(weighted.labels_[5:], plain.labels_)
    np.testing.assert_array_equal(weighted.cluster_centers_, plain.cluster_centers_)
    np.testing.assert_array_equal(weighted.labels_, weighted.predict(with_outliers))
    assert not is_fuzzy(model) or len(weighted.memberships_) == len(with_outliers)


@each(ALL)
def test_bad_weights(model):
    ones = np.ones(len(X))
    for weights in (-ones, 0 * ones, np.nan * ones, ones[1:]):
        with pytest.raises(ValueError, match="sample_weight"):
            fit(model, X, weights)


@each(FUZZY)
def test_extreme_alpha(model):
    for alpha in (1.0001, 50):
        np.testing.assert_allclose(fit(model, X, alpha=alpha).memberships_.sum(axis=1), 1)
    with pytest.raises(ValueError, match="alpha"):
        fit(model, X, alpha=1)


@each(FUZZY)
def test_near_uniform_memberships_warn(model):
    noise = np.random.default_rng(0).integers(3, size=(200, 60))
    with pytest.warns(cl.ClusteringWarning, match="alpha"):
        fit(model, noise, alpha=3)


def test_clara_samples_from_all_of_a_sorted_file():
    table, groups = three_groups(3000)
    table, groups = table[np.argsort(groups)], np.sort(groups)
    fitted = cl.CLARA(sample_size=30, random_state=0).fit(table)
    assert sorted(groups[fitted.medoid_indices_]) == [0, 1, 2]
    np.testing.assert_array_equal(table[fitted.medoid_indices_], fitted.cluster_centers_)


@each(MEDOIDS)
def test_bad_distance_matrices(model):
    matrix = cdist(X, X)
    assert same_clusters(fit(model, matrix, metric="precomputed").labels_, GROUPS)
    for bad in (matrix[1:], -matrix, np.exp(-matrix)):
        with pytest.raises(ValueError, match="similarities"):
            fit(model, bad, metric="precomputed")


@each(MEDOIDS)
def test_rows_that_a_metric_cannot_take(model):
    with pytest.raises(ValueError, match="(?i)latitude"):
        fit(model, [[0, 0], [91, 0], [5, 5], [7, 7]], metric="haversine")
    with pytest.raises(ValueError, match="(?i)row 1"):
        fit(model, [[1, 0], [0, 0], [0, 1], [1, 1]], metric="cosine")


@each([cl.Forel(), cl.PAM(), cl.CLARANS()])
def test_bad_start_rows(model):
    for rows, cause in [([0, 1, 90], "range"), ([0, 1, -1], "range"), ([0, 1, 1], "repeated")]:
        with pytest.raises(ValueError, match=cause):
            fit(model, X, init=rows)


def test_pam_refuses_half_a_million_rows():
    with pytest.raises(ValueError, match="CLARA"):
        cl.PAM().fit(np.arange(500_000.0)[:, None])


@each(MEDOIDS)
def test_a_nearly_blank_row_does_not_become_a_medoid(model):
    votes = cl.datasets.load("votes").X
    medoids = fit(model, votes, n_clusters=2, metric="gower").medoid_indices_
    assert votes.iloc[medoids].notna().sum(axis=1).min() >= 11
    # Unless k cannot be reached without it.
    table = pd.DataFrame([["a", "b", "c"]] * 20 + [["z", None, None]])
    assert fit(model, table, n_clusters=2, metric="gower").inertia_ == 0
