"""The lessons as they are stored: fit to read without a kernel, and fully compared by nbval."""

import re

import nbformat
import pytest

from clusterlib.course import notebooks
from clusterlib.course.refresh import is_live_timing


@pytest.fixture(params=notebooks.lessons(), ids=lambda path: path.stem)
def path(request):
    return request.param


@pytest.fixture
def lesson(path):
    return notebooks.read(path)


def test_the_course_has_its_nine_lessons():
    assert [int(path.name[:2]) for path in notebooks.lessons()] == list(range(9))


def test_it_was_run_once_from_top_to_bottom(lesson):
    nbformat.validate(lesson)
    counts = [cell.execution_count for cell in notebooks.code_cells(lesson)]
    assert counts == list(range(1, len(counts) + 1))


def test_each_widget_has_a_picture_and_no_state(lesson):
    assert "widgets" not in lesson.metadata
    shown = [output for output in notebooks.outputs(lesson) if "data" in output]
    assert not any(notebooks.WIDGET_VIEW in output.data for output in shown)
    widgets = [output for output in shown if notebooks.WAS_WIDGET in output.metadata]
    assert widgets
    assert all("image/png" in output.data for output in widgets)


def test_it_holds_no_error_warning_or_address(lesson):
    for output in notebooks.outputs(lesson):
        assert output.output_type != "error"
        assert output.get("name") != "stderr", output.text
        assert " at 0x" not in output.get("data", {}).get("text/plain", "")


def test_it_is_small(path):
    assert path.stat().st_size < 1_200_000


def test_at_most_two_cells_escape_comparison(lesson):
    cells = notebooks.code_cells(lesson)
    assert sum(map(is_live_timing, cells)) <= 2
    for cell in cells:
        marks = f"{cell.source} {cell.metadata.get('tags')}".lower().replace("_", "-")
        assert "nbval-skip" not in marks
        assert "raises-exception" not in marks


def test_it_links_only_to_lessons_that_exist(lesson):
    """Nothing else is beside a handout, or a copy made by an installed package."""
    prose = "\n".join(cell.source for cell in lesson.cells if cell.cell_type == "markdown")
    prose = re.sub(r"(?s)```.*?```|`.*?`|\$\$.*?\$\$|\$.*?\$", "", prose)
    targets = set(re.findall(r"\]\((?!https?:)([^)#]+)", prose))
    assert targets <= {path.name for path in notebooks.lessons()}
