"""A panel that shows the modes in words, with the cells that a step changed marked."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from clusterlib.core.trace import Trace
from clusterlib.methods.kmodes.steps import Ballot, attribute_name, category_name
from clusterlib.plot.style import INK, colour, marker
from clusterlib.scenes.kmodes.words import write

CHANGED = "#FFE680"
MOST_ATTRIBUTES, MOST_MODES = 20, 8
NAME_PIXELS = 100


class ModeTable:
    """A line per attribute and a column per mode. The x axis is in pixels."""

    def __init__(self, ax: Axes, trace: Trace) -> None:
        self.ax, self._schema = ax, trace.table.schema
        self.attributes = _worth_showing(trace)
        n_modes, n_attributes = trace[0].modes.shape
        self._n_modes = min(n_modes, MOST_MODES)
        self._width = min((ax.bbox.width - NAME_PIXELS) / self._n_modes, 130)
        lines = np.arange(len(self.attributes))
        ax.set(xlim=(0, ax.bbox.width), ylim=(max(len(lines), 12) - 0.5, -1.6))
        ax.set_axis_off()

        title = "The modes" if n_modes <= MOST_MODES else f"{MOST_MODES} of {n_modes} modes"
        if len(lines) < n_attributes:
            title += f", in {len(lines)} of {n_attributes} attributes"
        ax.set_title(title, pad=4)
        self._cells([(0, line) for line in lines[::2]], ax.bbox.width, facecolor="#F3F3F3")
        names = [attribute_name(self._schema, attribute) for attribute in self.attributes]
        write(ax, names, [(NAME_PIXELS - 8, line) for line in lines], NAME_PIXELS - 8, align=1)
        clusters = range(self._n_modes)
        for cluster in clusters:
            ax.plot(self._left(cluster) + 7, -1.1, marker=marker(cluster), color=colour(cluster))
        headings = [f"mode {c}" if self._width > 62 else str(c) for c in clusters]
        write(ax, headings, [(self._left(cluster) + 15, -1.1) for cluster in clusters], self._width)

        self._all = [(c, line, j) for c in clusters for line, j in enumerate(self.attributes)]
        ever_changes = np.ptp([step.modes for step in trace], axis=0) > 0
        self._changing = [cell for cell in self._all if ever_changes[cell[0], cell[2]]]
        self._write(trace[0].modes, [cell for cell in self._all if cell not in self._changing])

    def draw(self, modes: np.ndarray, before: np.ndarray, ballot: Ballot | None) -> None:
        """Write the modes, shade what differs from `before`, and frame the cell of the `ballot`."""
        cells = self._all
        self._write(modes, self._changing)
        changed = [(self._left(c), line) for c, line, j in cells if modes[c, j] != before[c, j]]
        self._cells(changed, self._width - 1, facecolor=CHANGED)
        voted = [(self._left(c), line) for c, line, j in cells if ballot and (c, j) == ballot[:2]]
        self._cells(voted, self._width - 1, facecolor="none", edgecolor=INK, linewidth=1.2)

    def _write(self, modes: np.ndarray, cells: list[tuple[int, int, int]]) -> None:
        words = [category_name(self._schema, j, modes[c, j]) for c, _, j in cells]
        write(self.ax, words, [(self._left(c) + 3, line) for c, line, _ in cells], self._width - 5)

    def _left(self, cluster: int) -> float:
        return NAME_PIXELS + cluster * self._width

    def _cells(self, places: list, width: float, **look: object) -> None:
        if places:
            corners = np.array([(0, -0.5), (width, -0.5), (width, 0.5), (0, 0.5)])
            boxes = PolyCollection(list(np.array(places)[:, None] + corners), clip_on=False)
            boxes.set(**look)
            self.ax.add_collection(boxes, autolim=False)


def _worth_showing(trace: Trace) -> list[int]:
    """Return the attributes whose votes are shown, then those that change or tell modes apart."""
    modes = np.array([step.modes for step in trace])
    interest = 2 * (modes[1:] != modes[:-1]).any(axis=(0, 1))
    interest += (modes[-1] != modes[-1, 0]).any(axis=0)
    interest[[step.ballot.attribute for step in trace if step.ballot]] += 4
    return sorted(np.argsort(-interest, kind="stable")[:MOST_ATTRIBUTES].tolist())
