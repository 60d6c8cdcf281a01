"""Every figure in a profile can be counted again from the table; and the plots of results."""

import re
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clusterlib as cl


def has_trait(column, trait):
    """Read a trait's words as a person would."""
    if trait == "missing":
        return column.isna()
    if trait.startswith("“"):
        return column.astype(str) == trait[1:-1]
    shape = re.sub(number := r"-?\d[\d,.]*(?:e[-+]\d+)?", "#", trait)
    a, *b = (float(found.replace(",", "")) for found in re.findall(number, trait))
    return {
        "#": lambda: column == a,
        "# or more": lambda: column >= a,
        "under #": lambda: column < a,
        "from # to #": lambda: column.between(a, *b),
        "from # to under #": lambda: column.between(a, *b, inclusive="left"),
    }[shape]()


@given(
    st.integers(0, 10**6), st.integers(2, 80), st.integers(2, 5), st.sampled_from([1e-9, 1, 1e7])
)
def test_sizes_typical_rows_and_shares_agree_with_counting(seed, n, k, unit):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(n) % k
    table = pd.DataFrame(
        {
            "amount": (rng.normal(size=n) + 2 * labels) * unit,
            "count": pd.Series(rng.poisson(1 + labels)).mask(rng.random(n) < 0.3),
            "word": pd.Series(rng.choice(["a", "b", "c"], n)).mask(rng.random(n) < 0.3),
            "flag": labels == 1,
            "constant": 7,
            "empty": np.nan,
        }
    )
    found = cl.profile(table, labels)
    assert found.sizes.tolist() == np.bincount(labels).tolist()
    medians = table[["amount", "count"]].groupby(labels).median()
    np.testing.assert_allclose(found.typical[["amount", "count"]], medians)
    for cluster, word in found.typical["word"].dropna().items():
        assert word in table["word"][labels == cluster].mode().tolist()
    for row in found.differences.itertuples():
        has = has_trait(table[row.column], row.trait)
        assert row.inside == pytest.approx(has[labels == row.cluster].mean())
        assert row.outside == pytest.approx(has[labels != row.cluster].mean())


def test_a_middle_cluster_gets_a_range_and_names_are_no_trait():
    table = pd.DataFrame({"age": [20, 21, 40, 41, 60, 61], "name": list("abcdef")})
    found = cl.profile(table, ["young", "young", "middle", "middle", "old", "old"])
    assert found.differences["column"].tolist() == ["age"] * 3
    assert found.differences["gap"].tolist() == [1, 1, 1]
    assert found.traits("middle")["trait"].iloc[0].startswith("from ")


def test_one_cluster_missing_labels_and_wrong_lengths():
    assert "no single column" in repr(cl.profile([[1], [2]], [0, 0]))
    assert cl.profile([[1], [2], [3]], pd.array([0, None, 1])).sizes.tolist() == [1, 1]
    with pytest.raises(ValueError, match="2 labels for 3 rows"):
        cl.profile([[1], [2], [3]], [0, 1])


def test_users_words_stay_text_in_the_page_and_the_figures():
    table = pd.DataFrame({"<b>": ["<i>", "<i>", "$y^$", "$y^$"], "$x^$": [1, 2, 8, 9]})
    labels = ["$a^$", "$a^$", "<u>", "<u>"]
    found = cl.profile(table, labels)
    assert not re.search(r"<i>|<u>|<li><b>|\$[^<]", found._repr_html_())
    # Each of these is broken mathtext, so drawing raises unless it is escaped.
    for fig in (cl.plot.profile(found), cl.plot.clusters(table, labels, title="$t^$")):
        assert fig._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize("name", ["wine", "votes", "credit"])
def test_every_row_and_centre_is_drawn(name):
    data = cl.datasets.load(name)
    (ax,) = cl.plot.clusters(data.X, data.y, centres=data.X.head(2).to_numpy()).axes
    counts = data.y.value_counts().sort_index().tolist()
    assert [np.isfinite(line.get_xdata()).sum() for line in ax.lines] == [*counts, 2]
    assert f"PCA 1 of {data.X.shape[1]} columns" in ax.get_xlabel()


def test_pairs_maps_and_samples():
    wine, cities = cl.datasets.load("wine"), cl.datasets.load("cities")
    fig = cl.plot.clusters(wine.X, pairs=[(0, "hue"), ("proline", 1)])
    assert [ax.get_ylabel() for ax in fig.axes] == ["hue", "malic_acid"]
    np.testing.assert_array_equal(fig.axes[1].lines[0].get_xdata(), wine.X["proline"])
    with pytest.raises(ValueError, match="'taste' is not"):
        cl.plot.clusters(wine.X, pairs=[(0, "taste")])
    (ax,) = cl.plot.clusters(cities.X, cities.y).axes
    assert ax.get_xlabel() == "longitude"
    assert "sample of 10,000" in ax.get_title()


@pytest.mark.parametrize("name", cl.plot.__all__)
def test_a_plot_is_not_hidden_by_its_module(name):
    assert getattr(import_module(f"clusterlib.plot.{name}"), name) is getattr(cl.plot, name)
