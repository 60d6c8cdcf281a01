"""Copies of the lessons, for a learner's folder or as a handout. Nobody's work is overwritten."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from nbformat import NotebookNode

from clusterlib.course import notebooks
from clusterlib.course.exercise import SOLUTIONS_SWITCH

_EDITION = "clusterlib_edition"  # in a copy's metadata: the fingerprint of the lesson it came from
_SOLUTION_LINE = re.compile(r"^#.*\.solution\(\).*\n?", flags=re.MULTILINE)
_SOLUTIONS_OFF = f'import os\n\nos.environ["{SOLUTIONS_SWITCH}"] = "off"  # this is a handout\n\n'


def copy_lessons(lessons: Sequence[Path], folder: Path) -> Iterator[str]:
    """Bring a learner's folder up to date, saying what was done.

    A lesson that has changed replaces its copy only if the learner never touched that. Otherwise
    it is put beside the copy, under another name.
    """
    for path in lessons:
        lesson, target = _stamped(path), folder / path.name
        edition = lesson.metadata[_EDITION]
        if notebooks.create(target, lesson):
            yield f"Copied {target.name}"
            continue
        came_from, holds = _history(target)
        if edition in (came_from, holds):
            continue
        if came_from is not None and came_from == holds:
            target.write_bytes(notebooks.to_bytes(lesson))
            yield f"Updated {target.name}, which you had not changed"
        else:
            newer = target.with_stem(f"{target.stem}.newer-{edition}")
            notebooks.create(newer, lesson)
            yield f"Kept your {target.name}; a newer copy is beside it: {newer.name}"


def write_handouts(lessons: Sequence[Path], folder: Path) -> Iterator[str]:
    """Write students' copies, with no outputs and no solutions, saying what was done."""
    for path in lessons:
        lesson, target = _stamped(path), folder / path.name
        cells = notebooks.code_cells(lesson)
        for cell in cells:
            cell.outputs, cell.execution_count = [], None
            cell.source = _SOLUTION_LINE.sub("", cell.source).rstrip()
            cell.source = cell.source.replace("from one of these lines", "from the next line")
        for cell in cells[:1]:  # it holds the imports, so no student can skip it
            cell.source = _SOLUTIONS_OFF + cell.source
        written = notebooks.create(target, lesson)
        yield f"Wrote {target}" if written else f"Left {target} as it is: it already exists"


def _stamped(path: Path) -> NotebookNode:
    lesson = notebooks.read(path)
    lesson.metadata[_EDITION] = _fingerprint(lesson)
    return lesson


def _history(path: Path) -> tuple[str | None, str | None]:
    """Return the fingerprints of the lesson that a copy came from, and of what it holds now."""
    try:
        copy = notebooks.read(path)
    except ValueError:  # damaged, but still the learner's
        return None, None
    return copy.metadata.get(_EDITION), _fingerprint(copy)


def _fingerprint(notebook: NotebookNode) -> str:
    return hashlib.sha256(json.dumps(notebook.cells, sort_keys=True).encode()).hexdigest()[:10]
