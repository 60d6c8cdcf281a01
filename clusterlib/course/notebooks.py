"""Finding, reading, running and writing notebooks, for all the commands."""

import os
import re
import signal
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import zmq
from jupyter_client import KernelManager
from nbclient import NotebookClient
from nbformat import NotebookNode
from traitlets.config import Config

from clusterlib.core.paths import NOTEBOOKS

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
WAS_WIDGET = "picture_of_widget"  # a key in an output's metadata
_EXERCISE_CALL = re.compile(r"""\bexercise\(\s*["']([\w.]+)["']""")


def lessons(wanted: Sequence[str] = ()) -> list[Path]:
    """List this copy's lessons in order or, if any are `wanted`, those: by number or by path."""
    found = sorted(NOTEBOOKS.glob("[0-9][0-9]_*.ipynb"))
    numbered = {path.name[:2]: path for path in found}
    chosen = [numbered.get(name.zfill(2), Path(name)) for name in wanted]
    for path in chosen:
        if not path.is_file():
            raise ValueError(f"{path} is neither a file nor one of {', '.join(numbered)}.")
    return chosen or found


def read(path: Path) -> NotebookNode:
    """Read a notebook."""
    try:
        notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
        exercises_in(notebook)  # nbformat only logs a cell that lacks its type or text
    except (ValueError, AttributeError, TypeError, KeyError, nbformat.ValidationError) as error:
        raise ValueError(f"{path.name} is not a notebook: {error}") from error
    return notebook


def to_bytes(notebook: NotebookNode) -> bytes:
    """Give a notebook as JupyterLab would save it, with the same line ends on every system."""
    return (nbformat.writes(notebook) + "\n").encode("utf-8")


def create(path: Path, notebook: NotebookNode) -> bool:
    """Write a notebook unless the file exists, and tell whether it was written."""
    content = to_bytes(notebook)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return False
    return True


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """List the cells that run."""
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def outputs(notebook: NotebookNode) -> list[NotebookNode]:
    """List the outputs of all the cells."""
    return [output for cell in code_cells(notebook) for output in cell.outputs]


def drop_widgets(notebook: NotebookNode) -> None:
    """Leave only the picture of each widget.

    A widget's id dies with its kernel, and a trusted notebook would show "model not found" for it.
    """
    notebook.metadata.pop("widgets", None)
    for output in outputs(notebook):
        if output.get("data", {}).pop(WIDGET_VIEW, None):
            output.metadata[WAS_WIDGET] = True


def exercises_in(notebook: NotebookNode) -> list[str]:
    """List the exercises that a notebook sets, in order."""
    code = "\n".join(cell.source for cell in code_cells(notebook))
    return list(dict.fromkeys(_EXERCISE_CALL.findall(code)))


def run(
    notebook: NotebookNode,
    env: dict[str, str] | None = None,
    runner: type[NotebookClient] = NotebookClient,
    **options: Any,
) -> None:
    """Run a notebook top to bottom, in a new kernel and an empty folder, replacing its outputs.

    `env` adds to the kernel's environment, and `options` go to the `runner`.
    """
    config = Config()
    if hasattr(KernelManager, "transport_encryption") and zmq.has("curve"):
        config.KernelManager.transport_encryption = "auto"  # else each new kernel prints a warning
    client = runner(
        notebook,
        config=config,
        kernel_name="python3",
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        on_notebook_start=_restore_signals,
        **options,
    )
    environment = {**os.environ, "CLUSTERLIB_NO_PROGRESS": "1", **(env or {})}
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        client.execute(cwd=folder, env=environment)


def _restore_signals(notebook: NotebookNode) -> None:
    """Let Ctrl-C stop the command. nbclient would make it look as if this one kernel had died."""
    with suppress(ValueError):  # only the main thread has signals
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
