"""The workbench proposes sensibly, loses nothing, and shows code that gives its labels."""

import threading

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import clusterlib as cl
from clusterlib.analysis.columns import survey
from clusterlib.analysis.plan import DISTANCES, Plan, propose
from clusterlib.analysis.script import Script, Source
from clusterlib.core.progress import Progress

GROUP = np.arange(60) % 3
NOISE = np.random.default_rng(0).normal(size=(3, 60))
AWKWARD = "'); raise SystemExit('\n"
SHOPS = pd.DataFrame(
    {
        "id": [f"{n:03}" for n in range(60)],
        "$x^$": (10 * GROUP + NOISE[0]).round(2),
        "=1+1": (500 - 100 * GROUP + 9 * NOISE[1]).round(1),
        "<b>": np.array(["<i>", "=2+2", "é"])[GROUP],
        AWKWARD.strip(): np.array(["x", "y", "z"])[GROUP],
        "country": "AT",
    }
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def rerun(code, **variables):
    exec(code, variables)
    return variables["result"]


def press(bench, button):
    button.click()
    bench._jobs.wait()


def upload(bench, name, content):
    facts = {"name": name, "type": "text/csv", "size": len(content), "last_modified": 0}
    bench._files.upload.set_state({"value": [{**facts, "content": memoryview(content)}]})
    bench._jobs.wait()


@pytest.mark.parametrize(
    ("name", "cells", "role", "note"),
    [
        ("n", np.arange(60), "left out", "ID"),
        ("shopId", GROUP * 7, "left out", "ID"),
        ("name", [f"shop {n}" for n in range(60)], "left out", "ID"),
        ("land", ["AT"] * 60, "left out", "constant"),
        ("remarks", [np.nan] * 60, "left out", "empty"),
        ("opened", ["31.01.2024", "1.2.2023"] * 30, "left out", "dates"),
        ("Class", GROUP, "left out", "known"),
        ("acid", np.arange(60) ** 1.2, "number", ""),
        ("income", 900 + np.arange(60) * 37, "number", ""),
        ("answer", GROUP, "number", "codes"),
        ("sales", np.exp(2 * NOISE[0]), "number, log scale", "large values"),
        ("pulse", [0, 0, *range(60, 118)], "number", "2 zeros"),
        ("dose", [f"{n},5" for n in range(58)] + ["<1"] * 2, "number", "2 cells such as “<1”"),
        ("children", ["0", "1", "2", "3+"] * 15, "category", "“3+”"),
        ("tags", [["a"], ["b"]] * 30, "left out", "lists"),
        ("parking", ["x", None] * 30, "category", "blank"),
        ("kind", ["Kiosk", "kiosk", "mall"] * 20, "category", "capitals"),
        ("open", GROUP == 0, "category", ""),
    ],
)
def test_what_is_proposed_for_a_column(name, cells, role, note):
    (column,) = survey(pd.DataFrame({name: cells}))
    assert column.role == role
    assert note in column.note


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (SHOPS.iloc[:, 1:3], "KMeans euclidean standard"),
        (SHOPS.iloc[:, 1:3].shift(), "CLARANS gower none"),
        (SHOPS.iloc[:, 3:5], "KModes hamming none"),
        (SHOPS, "CLARANS gower none"),
        (pd.concat([SHOPS] * 400), "CLARA gower none"),
        (pd.DataFrame({"Lon": NOISE[0], "Lat": NOISE[1]}), "CLARANS haversine none"),
    ],
)
def test_what_is_proposed_for_a_table(table, expected):
    plan, _ = propose(table, {column.name: column.role for column in survey(table)})
    assert f"{plan.method} {plan.distance} {plan.scaling}" == expected
    assert plan.distance != "haversine" or plan.used == ["Lat", "Lon"]


@pytest.mark.parametrize("method", DISTANCES)
def test_the_code_gives_the_same_result_for_every_method(method):
    cl.write_table(SHOPS, "it's.csv", decimal=",")
    distance = DISTANCES[method][0]
    numbers = {"euclidean": "number", "gower": "number", "hamming": "left out"}[distance]
    words = "left out" if distance == "euclidean" else "category"
    roles = dict(zip(SHOPS, ["left out", numbers, numbers, words, words, "left out"], strict=True))
    plan = Plan(roles, method, distance, "standard" if distance == "euclidean" else "none")
    made = Script(Source.from_file("it's.csv"), plan).cluster(3)
    assert_frame_equal(rerun(made.code), made.result)
    assert_frame_equal(made.result[list(SHOPS)], SHOPS)
    assert made.labels.groupby(GROUP).nunique().tolist() == [1, 1, 1]
    assert ("membership 2" in made.result) == method.startswith("Fuzzy")


def test_an_untidy_frame_keeps_every_row_and_is_not_changed():
    table = pd.DataFrame(
        {
            0: np.exp(GROUP * 3 + NOISE[0] / 9),
            AWKWARD: pd.Series(GROUP).map({0: "1,5", 1: "20", 2: "n.k."}),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(GROUP * 99, unit="D"),
            "code": GROUP,
            "pulse": GROUP * 50,
            "cluster": "old",
        }
    ).set_axis([7] * 60)
    table = table.mask(np.tile(np.arange(60)[:, None] == 5, 6))
    before = table.copy()
    roles = {
        "0": "number, log scale",
        "day": "number",
        AWKWARD.strip(): "number",
        "code": "category",
        "index": "left out",
    }
    bench = cl.workbench(table).choose({**roles, "pulse": "number, 0 is missing"}).run(3)
    assert_frame_equal(rerun(bench.code, table=table), bench.result)
    assert_frame_equal(table, before)
    assert np.flatnonzero(bench.result["cluster_2"].isna()).tolist() == [5]
    assert bench.result["cluster"].iloc[0] == "old"
    assert "1 of the 60 rows" in bench._results._rows.value


def test_uploading_and_saving_overwrite_nothing(folder):
    for name in ("shops.csv", "shops-2-clusters.csv"):
        (folder / name).write_bytes(b"precious")
    bench = cl.workbench()
    upload(bench, "../shops.csv", SHOPS.to_csv(index=False).encode())
    assert "id (by its name, an ID); country (constant)" in bench._columns.summary
    press(bench, bench._go)
    assert bench.evidence.k == 3
    bench._results.k.value = 2
    assert bench.labels.nunique() == 2
    press(bench, bench._results.save)
    assert_frame_equal(
        cl.read_table("shops-2-clusters-2.csv"), rerun(bench.code), check_dtype=False
    )
    assert (folder / "shops.csv").read_bytes() == b"precious"
    assert (folder / "shops-2-clusters.csv").read_bytes() == b"precious"

    bench._results.k.value = 61
    assert bench.labels.nunique() == bench._results.k.value == 2
    assert "only 60 distinct rows" in bench._notice.value
    bench._columns.menus[1].value = "left out"
    with pytest.raises(ValueError, match="no clusters yet"):
        bench.labels  # noqa: B018


def test_a_reading_error_is_told_and_settled_in_the_widget():
    bench = cl.workbench()
    upload(bench, "a.csv", b"x;y\n1.234;1\n2.500;5\n7.125;9\n")
    assert "a.csv was not read" in bench._files.notice.value
    bench._files.options["decimal"].value = ","
    press(bench, bench._files.again)
    assert bench._source.table["x"].tolist() == [1234, 2500, 7125]
    bench.choose({"y": "category"}, method="PAM")
    bench._files.options["decimal"].value = "."
    press(bench, bench._files.again)
    assert "decimal='.'" in bench._source.code
    assert (bench.plan.roles["y"], bench.plan.method) == ("category", "PAM")


@pytest.mark.parametrize(
    ("columns", "method", "cause"),
    [
        ({}, "KMeans", "'<b>' is a category"),
        ({"<b>": "number"}, "CLARANS", "'<b>' holds no numbers"),
        ({"$x^$": "number, log scale"}, "CLARANS", "no log scale"),
        (dict.fromkeys(SHOPS, "left out"), "CLARANS", "Every column is left out"),
    ],
)
def test_an_impossible_plan_is_explained_and_the_choices_survive(columns, method, cause):
    bench = cl.workbench(SHOPS).choose(columns, method=method)
    plan = bench.plan
    with pytest.raises(ValueError, match=cause):
        bench.run()
    assert "cl-wrong" in bench._notice.value
    assert "<b>" not in bench._notice.value
    assert bench.plan == plan
    assert not bench._go.disabled


def test_cancel_stops_the_work_at_its_next_pause():
    bench, started = cl.workbench(SHOPS), threading.Event()

    def endless():
        with Progress("endless", 2) as progress:
            progress.advance()
            started.set()
            while True:
                progress.tick()

    bench._jobs.start(endless, bench._notice)
    assert started.wait(30)
    assert bench._go.disabled
    assert bench._jobs._bar.value == 0.5
    press(bench, bench._jobs.cancel)
    assert "Cancelled" in bench._notice.value
    assert not bench._go.disabled


def test_it_says_when_there_is_no_structure_or_one_column_decides():
    noise = cl.workbench(np.random.default_rng(0).random((150, 4))).run()
    assert "Little sign of clusters" in noise._results._verdict.value
    echo = cl.workbench(pd.DataFrame({"a": NOISE[0], "b": NOISE[1], "kind": SHOPS["<b>"]})).run(3)
    assert "repeat the column &#x27;kind&#x27;" in echo._results._caution.value
