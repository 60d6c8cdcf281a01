"""A panel in which the restarts of k-means follow one another, and some are pruned."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter

from clusterlib.core.trace import Trace
from clusterlib.methods.partition import Partition
from clusterlib.methods.seeding import GreedyStep
from clusterlib.plot.style import BAD, COLOURS, GOOD, INK, MUTED
from clusterlib.scenes.curve import short_number

_LOOKS: dict[str, dict[str, Any]] = {
    "best so far": {"color": COLOURS[2], "linewidth": 1.6},
    "cost of a run": {"color": INK, "linewidth": 1.1, "marker": ".", "markersize": 4},
    "lower bound on its end": {"color": GOOD, "marker": "^", "markersize": 6, "linestyle": ""},
    "pruned": {"color": BAD, "marker": "x", "markersize": 9, "mew": 2, "linestyle": ""},
    "iterations saved": {"color": BAD, "linestyle": ":", "linewidth": 1.5},
}
_NOW: dict[str, Any] = {
    "color": INK,
    "marker": "o",
    "markersize": 9,
    "mfc": "none",
    "linestyle": "",
}


def costs_not_paid(trace: Trace, step: Any) -> list[float]:
    """Return the cost after each iteration that a pruned run would still have made."""
    partition = Partition(trace.table.values, trace.table.weights, step.centres)
    costs, tol = [partition.cost], trace.model.tol
    for _ in range(trace.model.max_iter - step.iteration):
        partition.update()
        n_moved = partition.assign()
        costs.append(partition.cost)
        if n_moved == 0 or (tol and costs[-2] - costs[-1] < tol * costs[-2]):
            break
    return costs[1:]


class RestartCurves:
    """Each run's cost by iteration, the runs side by side, as far as the step on show."""

    def __init__(self, ax: Axes, trace: Trace) -> None:
        self.ax = ax
        # The rows of each mark are (step, x, y). A NaN breaks the line.
        marks: dict[str, list[tuple[int, float, float]]] = {name: [] for name in _LOOKS}
        self._saved = np.zeros(len(trace), int)
        self._now = np.full((len(trace), 2), np.nan)
        self._kinds = np.array([step.kind for step in trace])
        self._made = np.cumsum(self._kinds == "update")
        offset, x, best, ends, starts = 0, -1, np.inf, [], []
        for index, step in enumerate(trace):
            if step.kind in ("best", "refill"):
                break
            if isinstance(step, GreedyStep):
                continue
            if step.kind == "start":
                offset = x + 1
                starts.append(offset)
                marks["cost of a run"].append((index, np.nan, np.nan))
            x = offset + step.iteration
            if step.kind == "assign":
                marks["cost of a run"].append((index, x, step.cost))
            if getattr(step, "bound", -np.inf) > -np.inf:
                marks["lower bound on its end"].append((index, x, step.bound))
            marks["best so far"].append((index, x, best))
            if step.kind != "start":  # an update's dot appears with the assignment after it
                self._now[index] = self._now[index - 1] if step.kind == "update" else (x, step.cost)
            if step.kind == "prune":
                rest = [step.cost, *costs_not_paid(trace, step)]
                marks["pruned"].append((index, x, step.cost))
                marks["iterations saved"] += [(index, x + n, cost) for n, cost in enumerate(rest)]
                marks["iterations saved"].append((index, np.nan, np.nan))
                self._saved[index:] += len(rest) - 1
                x += len(rest) - 1
                ends.append(step.cost)
            elif step.kind in ("converged", "stalled", "cut_off"):
                best = min(best, step.cost)
                marks["best so far"] += [(index, x, best), (index, x + 0.9, best)]
                ends.append(step.cost)
        self._marks = {name: np.reshape(rows, (-1, 3)) for name, rows in marks.items()}
        self.dearest_end = max(ends)

        # The first costs of a run are far higher, and would flatten all that decides its fate.
        span = max(self.dearest_end - best, 0.2 * best) or 1.0
        lowest = self._marks["lower bound on its end"][:, 2].min(initial=best)
        ax.set_ylim(max(lowest - 0.2 * span, 0), self.dearest_end + 0.6 * span)
        ax.set(xlim=(-0.5, x + 0.5), xlabel="run (a dot for each iteration)", ylabel="cost")
        shown = [0]
        for run, start in enumerate(starts):
            if start - starts[shown[-1]] > x * len(str(run)) * 12 / ax.bbox.width:  # room for it
                shown.append(run)
        ax.set_xticks([starts[n] for n in shown], [str(n) for n in shown])
        ax.yaxis.set_major_formatter(FuncFormatter(short_number))
        ax.vlines(starts, *ax.get_ylim(), color=MUTED, linewidth=0.3, alpha=0.5)

    @staticmethod
    def legend() -> dict[str, Line2D]:
        """Explain the marks."""
        return {name: Line2D([], [], **look) for name, look in {**_LOOKS, "now": _NOW}.items()}

    def draw(self, index: int) -> None:
        """Draw everything that is known at a step."""
        for name, rows in self._marks.items():
            self.ax.plot(*rows[rows[:, 0] <= index, 1:].T, **_LOOKS[name])
        x, cost = self._now[index]
        self.ax.plot(x, np.minimum(cost, self.ax.get_ylim()[1]), **_NOW)

    def summary(self, index: int) -> str:
        """Count the work done and saved up to a step."""
        if (self._kinds == "start").sum() == 1:
            return "A single run: bounds, but nothing to prune"
        pruned = (self._kinds[: index + 1] == "prune").sum()
        return (
            f"Pruned: {pruned}. Iterations made: {self._made[index]}, saved: {self._saved[index]}"
        )
