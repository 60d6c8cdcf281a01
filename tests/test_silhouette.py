import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_samples

import clusterlib as cl
from clusterlib.analysis.silhouette import MAX_ROWS


def naive_widths(distances, labels):
    widths = np.zeros(len(labels))
    for row, label in enumerate(labels):
        mates = (labels == label) & (np.arange(len(labels)) != row)
        if mates.any():
            a = distances[row, mates].mean()
            b = min(distances[row, labels == other].mean() for other in set(labels) - {label})
            widths[row] = (b - a) / max(a, b) if max(a, b) else 0
    return widths


def labelled(n_rows, n_columns, k, seed=0):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.arange(n_rows) % k)
    return rng.normal(size=(n_rows, n_columns)) + 2 * rng.normal(size=(k, n_columns))[
        labels
    ], labels


@pytest.mark.parametrize("k", [2, 7, 400])
@pytest.mark.parametrize(
    ("metric", "n_columns"),
    [
        *[(metric, d) for metric in ("euclidean", "cosine") for d in (3, 40)],
        *[("manhattan", 5), ("haversine", 2), ("hamming", 6), ("precomputed", 2)],
    ],
)
def test_same_values_as_scikit_learn(metric, n_columns, k):
    X, labels = labelled(700, n_columns, k)
    X = {"hamming": X.round(), "precomputed": cdist(X, X)}.get(metric, X)
    theirs = silhouette_samples(
        np.radians(X) if metric == "haversine" else X, labels, metric=metric
    )
    np.testing.assert_allclose(cl.silhouette(X, labels, metric), theirs, rtol=0, atol=1e-9)


def test_gower_skips_missing_cells():
    rng = np.random.default_rng(0)
    age, town = rng.uniform(20, 70, 300), rng.choice(["Ayr", "Ely", "Rye"], 300)
    age[::7] = np.nan
    labels = rng.integers(3, size=300)
    by_age = abs(age[:, None] - age) / (np.nanmax(age) - np.nanmin(age))
    distances = np.nanmean([by_age, town[:, None] != town], axis=0)
    widths = cl.silhouette(pd.DataFrame({"age": age, "town": town}), labels, "gower")
    np.testing.assert_allclose(widths, naive_widths(distances, labels), atol=1e-12)


def test_a_given_matrix_need_not_be_symmetric():
    rng = np.random.default_rng(0)
    matrix, labels = rng.random((300, 300)) * (1 - np.eye(300)), rng.integers(4, size=300)
    widths = cl.silhouette(matrix, labels, "precomputed")
    np.testing.assert_allclose(widths, naive_widths(matrix, labels), atol=1e-12)


@pytest.mark.parametrize("column", [0, 150, 298])
@pytest.mark.parametrize(
    ("value", "message"), [(np.nan, "missing"), (np.inf, "finite"), (-1e-9, "Negative")]
)
def test_a_fault_anywhere_in_a_given_matrix_is_named(column, value, message):
    matrix = 1 - np.eye(300)
    matrix[299, column] = value
    with pytest.raises(ValueError, match=f"{message}.*299|299.*{message}"):
        cl.silhouette(matrix, np.arange(300) // 100, "precomputed")


def test_a_given_matrix_may_have_rounding_on_its_diagonal_but_no_more():
    matrix, labels = 1 - np.eye(40), np.arange(40) % 2
    np.testing.assert_allclose(cl.silhouette(matrix + 1e-9, labels, "precomputed"), 0, atol=1e-9)
    with pytest.raises(ValueError, match="diagonal must be zero"):
        cl.silhouette(matrix + 0.1, labels, "precomputed")


@given(st.sampled_from([2, 3, 30, 255, 256, 257, 512]), st.integers(2, 9), st.integers(0, 99))
def test_tile_edges_copies_and_singletons(n_rows, k, seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(3, size=(n_rows, 1)) * np.ones(rng.choice([2, 12]))
    labels = np.append(np.minimum(rng.geometric(0.5, n_rows - 1), k), 0)
    widths = cl.silhouette(X, labels)
    assert widths[-1] == 0
    np.testing.assert_allclose(widths, naive_widths(cdist(X, X), labels), atol=1e-12)


@pytest.mark.parametrize("n_columns", [2, 20])
def test_far_clusters_and_tiny_units_lose_no_digits(n_columns):
    X, labels = labelled(300, n_columns, 4)
    X[labels > 1] += 1e9
    wanted = naive_widths(cdist(X, X), labels)
    np.testing.assert_allclose(cl.silhouette(X, labels), wanted, atol=1e-10)
    np.testing.assert_allclose(cl.silhouette(X * 2.0**-60, labels), wanted, atol=1e-10)


@pytest.mark.parametrize("n_columns", [2, 20])
def test_identical_at_any_thread_count(n_columns):
    X, labels = labelled(2500, n_columns, 5)
    one, three = (cl.silhouette(X, labels, n_threads=count) for count in (1, 3))
    np.testing.assert_array_equal(one, three)


def test_labels_may_be_words_or_categories():
    X, labels = labelled(50, 2, 3)
    words = np.array(["c", "a", "b"])[labels]
    for same in (words, list(words), pd.Series(words, index=range(50, 0, -1), dtype="category")):
        np.testing.assert_allclose(cl.silhouette(X, same), cl.silhouette(X, labels))


@pytest.mark.parametrize("k", [3, 4000])
def test_memory_is_far_below_a_matrix(k):
    X, labels = labelled(8000, 2, k)
    cl.silhouette(X[:50], np.arange(50) % 2)
    tracemalloc.start()
    cl.silhouette(X, labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(X) ** 2 / 30


@pytest.mark.parametrize(
    ("X", "labels", "options", "cause"),
    [
        ([[0], [1], [2]], [1, 1, 1], {}, "at least 2 clusters"),
        ([[0], [1], [2]], [0, 1], {}, r"shape \(2,\), but there are 3 rows"),
        ([[0], [1], [2]], ["a", None, "b"], {}, "Row 1 has no label"),
        ([[0], [np.nan], [2]], [0, 0, 1], {}, "missing value"),
        ([[0], [1], [2]], [0, 0, 1], {"metric": "chess"}, "metric must be"),
        ([[0], [1], [2]], [0, 0, 1], {"n_threads": 0}, "n_threads"),
        (np.zeros((MAX_ROWS + 1, 1)), [], {}, "random sample"),
    ],
)
def test_bad_input_is_refused_with_its_cause(X, labels, options, cause):
    with pytest.raises(ValueError, match=cause):
        cl.silhouette(X, labels, **options)
