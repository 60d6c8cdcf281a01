"""What a learner feels: a frame, a moved slider, the first stepper, and the import."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import numpy as np
from sklearn.datasets import make_blobs
from sklearn.preprocessing import minmax_scale

import clusterlib as cl
from benchmarks.harness import Row
from clusterlib.core.paths import NOTEBOOKS
from clusterlib.scenes import scene_for
from clusterlib.widgets.saving import quick_png

FRAMES = 12


def _cases() -> Iterator[tuple[str, Any, Any, dict[str, Any]]]:
    """Every scene, on tables of the lessons' size."""
    rng = np.random.default_rng(0)
    blobs = make_blobs(300, centers=4, random_state=0)[0]
    corners = make_blobs(
        360, centers=[(0, 0), (0, 1), (1.3, 0), (1.3, 1)], cluster_std=0.05, random_state=0
    )[0]
    corners = np.vstack([corners, rng.random((40, 2)) * (1.3, 1)])
    line = make_blobs(90, centers=[[0], [5], [11]], cluster_std=0.6, random_state=0)[0]
    lots = minmax_scale(cl.datasets.simulate_lots(thin=4).X)
    plants = cl.datasets.load("soybean4").X
    cities = cl.datasets.load("cities").table.query("country == 'Germany'")[
        ["latitude", "longitude"]
    ]
    once = {"init": "random", "n_init": 1}
    yield "k-means", cl.KMeans(4, **once), blobs, {}
    yield "pruning by region", cl.KMeans(2, init="random", prune="region"), corners, {}
    yield "pruning by groups", cl.KMeans(4, init="random", prune="groups"), blobs, {}
    yield "Hamerly", cl.KMeans(4, algorithm="hamerly", **once), blobs, {}
    yield "solution space", cl.KMeans(2, **once), line, {"view": "solution_space"}
    yield "fuzzy k-means", cl.FuzzyKMeans(4, **once), blobs, {}
    yield "FOREL", cl.Forel(0.4), blobs, {}
    yield "FOREL-2, halving", cl.Forel2(4, search="halving"), lots, {}
    yield "FOREL-2, greedy", cl.Forel2(4), lots, {}
    yield "k-modes", cl.KModes(4, **once), plants, {}
    yield "fuzzy k-modes", cl.FuzzyKModes(4, **once), plants, {}
    yield "PAM", cl.PAM(4, metric="haversine"), cities, {}
    yield "CLARA", cl.CLARA(4, metric="haversine"), cities, {}
    yield "CLARANS", cl.CLARANS(4, metric="haversine", search="classic", n_init=1), cities, {}


def _median_seconds(action: Callable[[Any], Any], arguments: Any) -> float:
    times = []
    for argument in arguments:
        started = time.perf_counter()
        action(argument)
        times.append(time.perf_counter() - started)
    return median(times)


def _scene_rows(name: str, model: Any, X: Any, options: dict[str, Any]) -> Iterator[Row]:
    stepper = cl.step_through(model, X, **options)
    steps = np.linspace(0, len(stepper) - 1, FRAMES).astype(int)

    def new_figure(index: int) -> bytes:
        return quick_png(scene_for(stepper.trace, **options).frame(index))

    # Ours is all that the kernel does for a step: the picture, its PNG, and the words.
    ours = _median_seconds(lambda index: setattr(stepper, "index", index), steps)
    theirs = _median_seconds(new_figure, steps)
    same = new_figure(steps[-1]) == stepper._lanes[0].picture.value
    check = "same picture" if same else "the pictures differ"
    met = same and theirs >= 4 * ours
    yield Row(f"frame: {name}", ours, "a new figure", theirs, "s", "4x", check, met)

    def moved(slider: Any) -> float:
        start = slider.index
        nearby = [(start + offset) % len(slider.options) for offset in (1, 2, 1, 2, 0)]
        return _median_seconds(lambda index: setattr(slider, "index", index), nearby)

    slowest = max(map(moved, stepper._tuning.controls))
    yield Row(f"slowest slider: {name}", slowest, goal="0.25 s", met=slowest <= 0.25)
    stepper.close()


def _in_new_python(code: str, before: str = "", **environment: str) -> float:
    """Time some code in a new interpreter, once `before` has run."""
    script = f"{before}\nimport time\n_start = time.perf_counter()\n{code}\n"
    script += "print(time.perf_counter() - _start)"
    command = [sys.executable, "-c", script]
    output = subprocess.check_output(command, env={**os.environ, **environment}, text=True)
    return float(output.split()[-1])


def _first_stepper_rows() -> Iterator[Row]:
    lesson = nbformat.read(NOTEBOOKS / "00_start_here.ipynb", as_version=4)
    cell = next(cell.source for cell in lesson.cells if cell.cell_type == "code")
    code = f"_ = shell.run_cell({cell!r}).raise_error()"
    shell = "import ipykernel.kernelapp, IPython; shell = IPython.InteractiveShell.instance()"
    shell += "; shell.display_formatter.active_types = shell.display_formatter.format_types"
    check = "the lesson's first cell, with its imports and its stored picture"
    with TemporaryDirectory() as cache:
        cold, *warm = (_in_new_python(code, shell, NUMBA_CACHE_DIR=cache) for _ in range(4))
    yield Row("first stepper, empty cache", cold, goal="10 s", check=check, met=cold <= 10)
    yield Row("first stepper, warm cache", min(warm), goal="2 s", check=check, met=min(warm) <= 2)


def _import_rows() -> Iterator[Row]:
    peer = "import sklearn.cluster"
    theirs = min(_in_new_python(peer) for _ in range(3))
    for code in ("import clusterlib", "from clusterlib import KMeans"):
        ours = min(_in_new_python(code) for _ in range(3))
        yield Row(code, ours, peer, theirs, goal="at most 4/3 of it", met=ours <= theirs * 4 / 3)


def rows() -> Iterator[Row]:
    """Measure everything that stands between a learner and the next picture."""
    for case in _cases():
        yield from _scene_rows(*case)
    yield from _first_stepper_rows()
    yield from _import_rows()
