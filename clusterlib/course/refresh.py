"""Re-run a lesson and store its outputs, so that the file changes only if a result did."""

import hashlib
from collections import Counter
from pathlib import Path

from nbformat import NotebookNode, from_dict

from clusterlib.course import notebooks

_METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def is_live_timing(cell: NotebookNode) -> bool:
    """Tell whether a cell asks nbval not to compare its output."""
    tagged = "nbval-ignore-output" in cell.metadata.get("tags", [])
    return tagged or "NBVAL_IGNORE_OUTPUT" in cell.source


def refresh(path: Path, retime: bool = False) -> bool:
    """Re-run and store one notebook, and tell whether the file changed.

    A live timing keeps its stored output, unless its code was edited or `retime` is set. If a cell
    raises, the file stays as it was.
    """
    notebook = notebooks.read(path)
    timings = {}
    for cell, new_id in zip(notebook.cells, _ids(notebook), strict=True):
        unedited = cell.get("id") == new_id
        if cell.cell_type == "code" and is_live_timing(cell) and unedited and not retime:
            timings[new_id] = list(cell.outputs)
        cell.id = new_id
        cell.metadata = from_dict({"tags": tags} if (tags := cell.metadata.get("tags")) else {})
    notebook.nbformat_minor = 5  # the first with cell ids

    notebooks.run(notebook)

    notebooks.drop_widgets(notebook)
    notebook.metadata = from_dict(_METADATA)
    for cell in notebooks.code_cells(notebook):
        cell.outputs = timings.get(cell.id) or cell.outputs
        for output in cell.outputs:
            if "execution_count" in output:
                output.execution_count = cell.execution_count
    stored = notebooks.to_bytes(notebook)
    changed = stored != path.read_bytes()
    if changed:
        path.write_bytes(stored)
    return changed


def _ids(notebook: NotebookNode) -> list[str]:
    """Name each cell after its text, so that adding a cell renames no other."""
    seen: Counter[str] = Counter()
    ids = []
    for cell in notebook.cells:
        seen[cell.source] += 1
        ids.append(hashlib.sha256(f"{seen[cell.source]} {cell.source}".encode()).hexdigest()[:8])
    return ids
