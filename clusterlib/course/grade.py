"""Run submitted notebooks, and tabulate the exercises that each one passes."""

import csv
import json
import math
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from clusterlib.course import notebooks
from clusterlib.course.exercise import SOLUTIONS_SWITCH, VERDICT_LOG
from clusterlib.datasets.cells import escaped

_VERDICTS = ["passed", "not_yet", "not_attempted", "not_run"]
COLUMNS = ["file", "lesson", "status", "score", "out_of", *_VERDICTS, "detail"]


def grade_folder(folder: Path, table: Path, seconds: float) -> Iterator[str]:
    """Grade each notebook under `folder` into a new CSV file, saying how each one went."""
    submissions = [
        path
        for path in sorted(folder.rglob("*.ipynb"))
        if path.is_file() and not any(p.startswith(".") for p in path.relative_to(folder).parts)
    ]
    if not submissions:
        raise ValueError(f"There are no .ipynb files in {folder}.")
    if table.exists():
        raise ValueError(f"{table} exists. Move it, or name another file with --output.")
    course = {p.stem: notebooks.exercises_in(notebooks.read(p)) for p in notebooks.lessons()}
    # The byte-order mark tells Excel that names with accents are in UTF-8.
    with table.open("x", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, quoting=csv.QUOTE_NONNUMERIC)
        writer.writeheader()
        for path in submissions:
            row = {"file": path.relative_to(folder).as_posix(), **grade(path, course, seconds)}
            writer.writerow({**row, **{key: escaped(row[key]) for key in ("file", "detail")}})
            file.flush()  # so that Ctrl-C loses no finished row
            yield f"{row['file']!r}: {row['status']}, {row['score']} of {row['out_of']}"
    yield f"Wrote {table}"


def grade(path: Path, course: Mapping[str, list[str]], seconds: float) -> dict[str, Any]:
    """Run one notebook, and score it out of the exercises that `course` lists for its lesson."""
    try:
        notebook = notebooks.read(path)
    except (ValueError, OSError) as error:
        return {"status": "unreadable", "score": 0, "out_of": 0, "detail": str(error)[:200]}
    mentioned = set(notebooks.exercises_in(notebook))
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        log = Path(scratch) / "verdicts"
        log.touch()
        status, detail = _run(notebook, log, seconds)
        lines = log.read_text(encoding="utf-8").split("\n")[:-1]  # a killed kernel may cut the last
    verdicts = dict(map(json.loads, lines))  # an exercise's last check counts

    # The lesson sets the total, so deleting an exercise does not raise a student's share.
    taken = [name for name, listed in course.items() if (mentioned | set(verdicts)) & set(listed)]
    exercises = [exercise for name in taken for exercise in course[name]]
    row = {"lesson": " ".join(taken), "status": status, "detail": detail[:200]}
    for column in _VERDICTS:
        names = [e for e in exercises if verdicts.get(e, "not run") == column.replace("_", " ")]
        row[column] = " ".join(names)
    return {**row, "score": len(row["passed"].split()), "out_of": len(exercises)}


class _ForgetfulClient(NotebookClient):
    """Keeps no output, so that a loop which prints for ever cannot fill the grader's memory."""

    def output(self, *args: Any, **kwargs: Any) -> None:
        return None


def _run(notebook: NotebookNode, log: Path, seconds: float) -> tuple[str, str]:
    """Run every cell, also after one fails, and return a status and its cause."""
    deadline = 0.0
    errors = []

    def time_left(cell: NotebookNode) -> int:
        nonlocal deadline
        deadline = deadline or time.monotonic() + seconds  # starting the kernel does not count
        if (left := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return math.ceil(left)

    def note_error(cell: NotebookNode, cell_index: int, execute_reply: dict[str, Any]) -> None:
        error = execute_reply["content"]
        errors.append(f"cell {cell_index + 1}: {error.get('ename')}: {error.get('evalue')}")

    try:
        notebooks.run(
            notebook,
            {VERDICT_LOG: str(log), SOLUTIONS_SWITCH: "off"},
            _ForgetfulClient,
            allow_errors=True,
            timeout_func=time_left,
            on_cell_error=note_error,
            shutdown_kernel="immediate",
        )
    except TimeoutError:
        return "timed out", f"stopped after {seconds:g} s"
    except DeadKernelError:
        return "crashed", "the kernel died"
    except Exception as error:  # whatever one submission does, the rest are still graded
        return "crashed", f"{type(error).__name__}: {error}"
    return ("errors", errors[0]) if errors else ("ok", "")
