"""The `clusterlib` command, on a two-lesson course made for the test."""

import csv

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from clusterlib.course import lab, notebooks
from clusterlib.course.cli import main

# Two exercises, defined in the notebook so that these tests depend on no lesson.
SET_UP = """\
from clusterlib.course.kinds import Prediction
def exercise(name):
    made = Prediction(worked=lambda: 42, hints=[], explanation="")
    made.name = name
    return made
"""
HELP = '# exercise("demo.one").hint()\n# exercise("demo.one").solution()'
FIRST, SECOND = "00_first.ipynb", "01_second.ipynb"


def save(path, *sources):
    """Write a notebook. A source that starts with a heading is prose."""
    cells = [
        (new_markdown_cell if text.startswith("# Lesson") else new_code_cell)(text)
        for text in sources
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(notebooks.to_bytes(new_notebook(cells=cells)))
    return path


def check(name, answer):
    return f'exercise("demo.{name}").check({answer})'


def edit(path, source):
    notebook = notebooks.read(path)
    notebook.cells[-1].source = source
    path.write_bytes(notebooks.to_bytes(notebook))
    return path.read_bytes()


def last_cell(path):
    return notebooks.read(path).cells[-1]


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    folder = tmp_path / "checkout" / "notebooks"
    save(folder / FIRST, f"# Lesson 0\nGo [on]({SECOND}#Part) or [off](09_absent.ipynb).", "6 * 7")
    save(folder / SECOND, "# Lesson 1", SET_UP, check("one", "..."), check("two", "..."), HELP)
    monkeypatch.setattr(notebooks, "NOTEBOOKS", folder)
    monkeypatch.setattr(lab, "NOTEBOOKS", folder)
    return folder


def test_lab_in_the_checkout_copies_nothing(course):
    assert lab.prepare(course) == lab.prepare(course.parent) == (course.parent, course / FIRST)
    assert len(list(course.parent.rglob("*.ipynb"))) == 2


def test_lab_elsewhere_copies_the_lessons_once(tmp_path, capsys):
    home = tmp_path / "home"
    assert lab.prepare(home) == (home, home / "notebooks" / FIRST)
    mine = edit(home / "notebooks" / FIRST, "my answer")
    capsys.readouterr()
    lab.prepare(home)
    lab.prepare(home / "notebooks")
    assert sorted(path.name for path in home.rglob("*.ipynb")) == [FIRST, SECOND]
    assert (home / "notebooks" / FIRST).read_bytes() == mine
    assert FIRST not in capsys.readouterr().out


def test_a_newer_lesson_replaces_only_an_untouched_copy(course, tmp_path, capsys):
    home = lab.prepare(tmp_path / "home")[1].parent
    mine = edit(home / FIRST, "my answer")
    edit(course / FIRST, "improved")
    edit(course / SECOND, "improved")
    lab.prepare(home)
    (newer,) = home.glob("*.newer-*")
    assert (home / FIRST).read_bytes() == mine
    assert last_cell(newer).source == last_cell(home / SECOND).source == "improved"
    assert f"Kept your {FIRST}; a newer copy is beside it: {newer.name}" in capsys.readouterr().out

    also_mine = edit(newer, "my second answer")
    lab.prepare(home)
    edit(course / FIRST, "improved again")
    lab.prepare(home)
    assert ((home / FIRST).read_bytes(), newer.read_bytes()) == (mine, also_mine)
    assert len(list(home.glob("*.newer-*"))) == 2


def test_lab_keeps_a_damaged_notebook(tmp_path):
    (tmp_path / FIRST).write_text("<<<<<<< half merged", encoding="utf-8")
    lab.prepare(tmp_path)
    assert (tmp_path / FIRST).read_text(encoding="utf-8") == "<<<<<<< half merged"


def test_a_handout_has_no_outputs_or_solutions(course, tmp_path):
    assert main(["refresh", "1"]) == 0
    assert notebooks.outputs(notebooks.read(course / SECOND))
    assert main(["handout", str(tmp_path / "week"), "1"]) == 0
    (path,) = (tmp_path / "week").iterdir()
    handout = notebooks.read(path)
    assert not notebooks.outputs(handout)
    assert handout.cells[-1].source == '# exercise("demo.one").hint()'
    handout.cells.append(new_code_cell('exercise("demo.one").solution()'))
    notebooks.run(handout)
    assert "switched off" in handout.cells[-1].outputs[0].data["text/plain"]


def test_a_handout_overwrites_nothing(tmp_path, capsys):
    (tmp_path / FIRST).write_text("mine", encoding="utf-8")
    assert main(["handout", str(tmp_path)]) == 0
    assert (tmp_path / FIRST).read_text(encoding="utf-8") == "mine"
    assert (tmp_path / SECOND).exists()
    assert "already exists" in capsys.readouterr().out


def grades(folder, *options):
    assert main(["grade", str(folder), *options]) == 0
    with (folder / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row.pop("file"): row for row in csv.DictReader(file)}


def test_grading_goes_on_past_broken_notebooks(tmp_path):
    folder = tmp_path / "submitted"
    save(folder / "=1+1.ipynb", SET_UP, check("one", 42), check("two", 42), check("two", 7))
    save(folder / "crash.ipynb", SET_UP, check("one", 42), "import os; os._exit(1)")
    save(folder / "Zoë" / "error.ipynb", SET_UP, "1 / 0", "input()", check("two", 42))
    save(folder / ".ipynb_checkpoints" / "old.ipynb", SET_UP)
    (folder / "cut.ipynb").write_text('{"cells": [', encoding="utf-8")
    (folder / "list.ipynb").write_text("[1]", encoding="utf-8")
    rows = grades(folder)
    assert {name: (row["status"], row["score"], row["out_of"]) for name, row in rows.items()} == {
        "'=1+1.ipynb": ("ok", "1", "2"),
        "crash.ipynb": ("crashed", "1", "2"),
        "Zoë/error.ipynb": ("errors", "1", "2"),
        "cut.ipynb": ("unreadable", "0", "0"),
        "list.ipynb": ("unreadable", "0", "0"),
    }
    assert rows["'=1+1.ipynb"]["not_yet"] == "demo.two"
    assert rows["Zoë/error.ipynb"]["detail"].startswith("cell 2: ZeroDivisionError")
    assert rows["Zoë/error.ipynb"]["not_run"] == "demo.one"


def test_an_endless_notebook_is_stopped_and_keeps_what_it_passed(tmp_path):
    endless = "while True: print('again')"
    path = save(tmp_path / "in" / "a.ipynb", SET_UP, check("one", 42), endless, check("two", 42))
    submitted = path.read_bytes()
    row = grades(path.parent, "--timeout", "4")["a.ipynb"]
    assert (row["status"], row["passed"], row["not_run"]) == ("timed out", "demo.one", "demo.two")
    assert path.read_bytes() == submitted


def test_grading_keeps_an_earlier_table(course, capsys):
    (course / "grades.csv").write_text("marks", encoding="utf-8")
    assert main(["grade", str(course)]) == 1
    assert "--output" in capsys.readouterr().err
    assert (course / "grades.csv").read_text(encoding="utf-8") == "marks"


def test_the_site_links_its_pages_and_can_be_rebuilt(tmp_path):
    site = tmp_path / "site"
    assert main(["site", str(site)]) == 0
    first = (site / "00_first.html").read_text(encoding="utf-8")
    assert 'href="01_second.html#Part"' in first
    assert "<pre>42</pre>" in first
    assert ".ipynb" not in first
    assert ">Lesson 1</a>" in (site / "index.html").read_text(encoding="utf-8")
    assert main(["site", str(site), "0"]) == 0


def test_the_site_overwrites_nobody_elses_page(tmp_path):
    (tmp_path / "index.html").write_text("my home page", encoding="utf-8")
    assert main(["site", str(tmp_path)]) == 1
    assert (tmp_path / "index.html").read_text(encoding="utf-8") == "my home page"


def test_refresh_changes_a_file_only_when_something_changed(tmp_path):
    timing = "# NBVAL_IGNORE_OUTPUT\nimport time; time.time()"
    path = save(tmp_path / "a.ipynb", "import ipywidgets; ipywidgets.IntSlider()", timing)
    main(["refresh", str(path)])
    stored, timed = path.read_bytes(), last_cell(path).outputs
    assert b"vnd.jupyter.widget" not in stored
    main(["refresh", str(path)])
    assert path.read_bytes() == stored
    main(["refresh", "--retime", str(path)])
    assert last_cell(path).outputs != timed
    edit(path, "# NBVAL_IGNORE_OUTPUT\n'edited'")
    main(["refresh", str(path)])
    assert last_cell(path).outputs[0].data["text/plain"] == "'edited'"


def test_refresh_leaves_a_failing_notebook_as_it_was(tmp_path, capsys):
    path = save(tmp_path / "a.ipynb", "1 / 0")
    before = path.read_bytes()
    assert main(["refresh", str(path)]) == 1
    assert "ZeroDivisionError" in capsys.readouterr().err
    assert path.read_bytes() == before


def test_an_unknown_lesson_is_refused_with_the_choices(tmp_path, capsys):
    assert main(["handout", str(tmp_path), "12"]) == 1
    assert "00, 01" in capsys.readouterr().err
