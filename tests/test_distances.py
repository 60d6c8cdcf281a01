import naive_kmedoids as naive
import numpy as np
import pandas as pd
import pytest

from clusterlib.core.distances import KINDS, Space, input_kind
from clusterlib.core.table import Table


def space_of(X, metric):
    return Space.of(Table.check(X, input_kind(metric)), metric)


def matrix(X, metric):
    return space_of(X, metric).block(np.arange(len(X)))


@pytest.mark.parametrize("metric", KINDS)
@pytest.mark.parametrize("columns", [2, 4, 11])
def test_each_metric_agrees_with_its_naive_version(metric, columns):
    X = naive.example(metric, 40, seed=columns, columns=columns)
    np.testing.assert_allclose(matrix(X, metric), naive.distances(X, metric), atol=1e-12, rtol=1e-9)


@pytest.mark.parametrize("metric", KINDS)
def test_a_pair_has_one_distance_however_it_is_asked_for(metric):
    space = space_of(naive.example(metric, 1100, seed=0), metric)
    whole = space.block(np.arange(1100))
    rows, others = np.array([1099, 3, 600]), np.arange(1099, 0, -2)
    assert not whole.diagonal().any()
    assert np.array_equal(space.block(rows, 7, 1030), whole[rows, 7:1030])
    assert np.array_equal(space.between(rows, others), whole[np.ix_(rows, others)])
    assert np.array_equal(space.subset(rows).block(np.arange(3)), whole[np.ix_(rows, rows)])
    assert np.array_equal(space.reversed().block(rows), whole[:, rows].T)


def test_london_to_paris_is_344_km():
    assert matrix([[51.5074, -0.1278], [48.8566, 2.3522]], "haversine")[0, 1].round() == 344


def test_gower_with_rows_that_share_nothing():
    table = pd.DataFrame({"a": [1.0, 3.0, None, None, None], "b": [None, None, "x", "y", None]})
    assert np.array_equal(matrix(table, "gower"), 1 - np.eye(5))


@pytest.mark.parametrize(
    ("metric", "X"),
    [
        ("cosine", [[0.1, 0.7, 0.3], [0.3, 2.1, 0.9], [1, 1, 1]]),
        ("haversine", [[10, 180], [10, -180], [10, 179.9999]]),
        ("haversine", [[90, 0], [90, 77], [0, 0]]),
    ],
)
def test_rows_that_differ_only_by_rounding_are_the_same(metric, X):
    assert space_of(X, metric).same(0, np.array([1, 2])).tolist() == [True, False]


@pytest.mark.parametrize(
    ("metric", "X", "message"),
    [
        ("cosine", [[1, 2], [0, 0]], "Row 1 is all zeros"),
        ("haversine", [[1, 2], [91, 0]], "Row 1 has latitude 91"),
        ("haversine", [[1, 5000], [9, 0]], "Row 0 has longitude 5000"),
        ("haversine", [[1, 2, 3]], "two columns"),
        ("haversine", pd.DataFrame({"Longitude": [2], "Latitude": [48]}), "latitude first"),
        ("chebyshev", [[1, 2]], "metric must be one of"),
    ],
)
def test_bad_input_is_refused(metric, X, message):
    with pytest.raises(ValueError, match=message):
        space_of(X, metric)
