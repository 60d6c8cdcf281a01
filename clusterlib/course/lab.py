"""Open the course in JupyterLab."""

from collections.abc import Sequence
from pathlib import Path

from clusterlib.core.paths import NOTEBOOKS
from clusterlib.course import notebooks
from clusterlib.course.copies import copy_lessons


def prepare(folder: Path) -> tuple[Path, Path]:
    """Make sure that `folder` has the lessons; return the folder to serve and the lesson to open.

    Anywhere in the checkout that this package runs from, the checkout's own lessons are used.
    """
    folder, lessons = folder.resolve(), notebooks.lessons()
    first = lessons[0]
    if folder.is_relative_to(NOTEBOOKS.parent):
        return NOTEBOOKS.parent, first
    already_here = any((folder / lesson.name).exists() for lesson in lessons)
    home = folder if already_here else folder / "notebooks"
    print(f"Your lessons are in {home}")
    for message in copy_lessons(lessons, home):
        print(message)
    return folder, home / first.name


def launch(folder: Path, jupyter_options: Sequence[str]) -> None:
    """Run JupyterLab on the first lesson, until the learner stops it."""
    from jupyterlab.labapp import LabApp  # slow to import, and no other command needs it

    root, first = prepare(folder)
    page = f"/lab/tree/{first.relative_to(root).as_posix()}"
    print("Starting JupyterLab. Press Ctrl-C twice to stop it.", flush=True)
    LabApp.launch_instance(
        [f"--ServerApp.root_dir={root}", f"--LabApp.default_url={page}", *jupyter_options]
    )
