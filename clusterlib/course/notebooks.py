"""Reading, running and writing notebooks, for all the commands."""

import os
import re
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode

from clusterlib.core.paths import NOTEBOOKS

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
_EXERCISE_CALL = re.compile(r"""\bexercise\(\s*["']([\w.]+)["']""")


def lessons() -> list[Path]:
    """List the lessons that came with this copy of clusterlib, in order."""
    return sorted(NOTEBOOKS.glob("[0-9][0-9]_*.ipynb"))


def read(path: Path) -> NotebookNode:
    """Read a notebook."""
    return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)


def to_bytes(notebook: NotebookNode) -> bytes:
    """Give a notebook as JupyterLab would save it, with the same line ends on every system."""
    return (nbformat.writes(notebook) + "\n").encode("utf-8")


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """List the cells that run."""
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def exercises_in(notebook: NotebookNode) -> list[str]:
    """List the exercises that a notebook sets, in order."""
    code = "\n".join(cell.source for cell in code_cells(notebook))
    return list(dict.fromkeys(_EXERCISE_CALL.findall(code)))


def run(
    notebook: NotebookNode, folder: Path, env: dict[str, str] | None = None, **options: Any
) -> None:
    """Run a notebook top to bottom in a new kernel, replacing its outputs.

    `folder` is the kernel's working directory, `env` adds to its environment, and `options` go to
    nbclient.
    """
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        **options,
    )
    client.execute(
        cwd=str(folder), env={**os.environ, "CLUSTERLIB_NO_PROGRESS": "1", **(env or {})}
    )
