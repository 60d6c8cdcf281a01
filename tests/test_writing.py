"""A saved table comes back the same, holds no formula, and replaces no file."""

import csv
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import clusterlib as cl
from clusterlib.datasets.writing import write_table

AWKWARD = ["<b>", "$x^$", "=1+1", "'=1+1", "@A1", "-A1", "{=1}", "<r>a</r>", 'a "b"', "a,b;c\td"]
AWKWARD += ["two\nlines", "http://a.example", "Zürich", "Łódź", "東京", "'s"]
words = st.sampled_from(AWKWARD) | st.text("abé=+'\",;|", min_size=1, max_size=6)
CELLS = [
    words,
    words | st.just(np.nan),
    st.integers(0, 999).map("0{}".format),
    st.integers(-(10**14), 10**14),
    st.integers(-(10**9), 10**9).map(lambda n: n / 1000) | st.just(np.nan),
]


@st.composite
def tables(draw):
    n_rows = draw(st.integers(1, 12))
    names = draw(st.lists(words, min_size=1, max_size=4, unique=True))
    columns = {
        name: draw(st.lists(draw(st.sampled_from(CELLS)), min_size=n_rows, max_size=n_rows))
        for name in names
    }
    return pd.DataFrame(columns).assign(cluster=np.arange(n_rows) % 3)


@pytest.mark.parametrize("form", ["a.csv .", "a.csv ,", "a.tsv .", "a.xlsx ."])
@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(table=tables())
def test_a_table_survives_being_written_and_read(tmp_path_factory, form, table):
    name, decimal = form.split()
    path = write_table(table, tmp_path_factory.mktemp("saved") / name, decimal=decimal)
    back = cl.read_table(path, decimal=decimal)
    assert_frame_equal(back, table, check_dtype=False, check_exact=True)


def test_nothing_is_saved_as_a_formula_or_a_link(tmp_path):
    table = pd.DataFrame({"=1+1": AWKWARD, "x": -1.5})
    with zipfile.ZipFile(write_table(table, tmp_path / "a.xlsx")) as book:
        sheet = book.read("xl/worksheets/sheet1.xml").decode()
    assert "=1+1" in sheet
    assert not re.search("<f[ >]", sheet)
    assert "hyperlink" not in sheet
    with write_table(table, tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    assert not any(row[0].startswith(tuple("=+-@")) for row in rows)
    assert rows[1][1] == "-1.5"
    assert table["=1+1"].tolist() == AWKWARD


def test_no_file_is_overwritten_or_left_half_written(tmp_path):
    path = tmp_path / "mine.csv"
    path.write_bytes(b"precious")
    with pytest.raises(FileExistsError, match="another name"):
        write_table(pd.DataFrame({"a": [1]}), path)
    assert path.read_bytes() == b"precious"
    with pytest.raises(ValueError, match="too long for Excel"):
        write_table(pd.DataFrame({"a": ["x" * 40_000]}), tmp_path / "long.xlsx")
    assert list(tmp_path.iterdir()) == [path]


def test_row_names_long_integers_and_dates_reach_excel(tmp_path):
    table = pd.DataFrame(
        {"id": [2**60 + 1], "day": pd.to_datetime(["2024-02-01"])}, pd.Index(["Bonn"], name="town")
    )
    back = cl.read_table(write_table(table, tmp_path / "a.xlsx"))
    assert back.iloc[0].tolist() == ["Bonn", str(2**60 + 1), pd.Timestamp("2024-02-01")]
