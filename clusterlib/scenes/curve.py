"""A panel in which the cost falls as the steps go by."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from clusterlib.plot.style import BAD, INK, draw_line


def short_number(value: float, _position: int | None = None) -> str:
    """Write a tick so that it fits a panel's margin: 150k, 2.5M."""
    for size, letter in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if size <= abs(value) < 1e12:
            return f"{value / size:.5g}{letter}"
    return f"{value:.5g}"


def share_scales(figures: Sequence[Figure]) -> None:
    """Put cost curves of the same name on one scale, so that they can be compared by eye."""
    panels = [ax for figure in figures for ax in figure.axes if ax.get_gid() == "cost curve"]
    for ax in panels:
        alike = [other for other in panels if other.get_ylabel() == ax.get_ylabel()]
        corners = np.vstack([other.viewLim.get_points() for other in alike])
        (left, bottom), (right, top) = corners.min(axis=0), corners.max(axis=0)
        ax.set(xlim=(left, right), ylim=(bottom, top))


class CostCurve:
    """The cost at each step, shown only as far as the step on show.

    Parameters
    ----------
    ax : Axes
        The panel.
    costs : sequence of float
        One cost per step, NaN where a step has none.
    runs : sequence of int, optional
        Each step's restart. The line breaks between restarts.
    label : str
        The name of the cost.
    """

    def __init__(
        self,
        ax: Axes,
        costs: Sequence[float] | np.ndarray,
        runs: Sequence[int] | None = None,
        label: str = "cost",
    ) -> None:
        self.ax = ax
        every = np.asarray(costs, dtype=float)
        self._steps = np.flatnonzero(np.isfinite(every))
        self._costs = every[self._steps]
        run_of = np.zeros(len(every)) if runs is None else np.asarray(runs)
        self._breaks = np.flatnonzero(np.diff(run_of[self._steps])) + 1
        low, high = (self._costs.min(), self._costs.max()) if len(self._costs) else (0, 1)
        pad = 0.08 * (high - low or abs(high) or 1)
        last = max(len(every) - 1, 1)
        ax.set(gid="cost curve", xlabel="step", ylabel=label, xlim=(-0.03 * last, 1.03 * last))
        ax.set_ylim(max(low - pad, -pad / 2), high + pad)
        ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
        ax.yaxis.set_major_formatter(FuncFormatter(short_number))

    def draw(self, index: int) -> None:
        """Draw the curve up to a step, and mark its end."""
        count = np.searchsorted(self._steps, index, side="right")
        if count == 0:
            return
        points = np.column_stack([self._steps, self._costs])[:count]
        line = np.insert(points, self._breaks[self._breaks < count], np.nan, axis=0)
        draw_line(self.ax, *line.T, color=INK, linewidth=1.2, marker=".", markersize=3)
        draw_line(self.ax, *points[-1], color=BAD, marker="o", markersize=7, clip_on=False)
