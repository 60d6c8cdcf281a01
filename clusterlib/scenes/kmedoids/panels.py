"""The panels beside the rows: the walk on the neighbour graph, or CLARA's samples."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator

from clusterlib.methods.kmedoids.node import Node, Problem
from clusterlib.plot.style import BAD, FAINT, GOOD, INK, MUTED
from clusterlib.scenes.base import Scene
from clusterlib.scenes.curve import CostCurve, short_number

_MOST_EDGES = 30
_MOST_DISTANCES = 1_000_000  # to survey one node's neighbours; beyond that, a sample of them


def segments(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Return the x and y of one line that draws all these segments."""
    starts, ends = np.broadcast_arrays(starts, ends)
    return np.stack([starts, ends, np.full(ends.shape, np.nan)], axis=1).reshape(-1, 2).T


def legend_below(ax: Axes, looks: dict[str, dict[str, Any]], corner: Any) -> None:
    """Explain marks in one line, in a bottom corner of the picture."""
    ax.legend(
        [Line2D([], [], **{**look, "ms": 8}) for look in looks.values()],
        looks,
        loc=corner,
        bbox_to_anchor=(0, 0, 1, 1),
        bbox_transform=ax.figure.transFigure,
        ncols=len(looks),
        frameon=False,
        fontsize=8.5,
        handlelength=1.2,
        handletextpad=0.3,
        columnspacing=0.9,
        borderaxespad=0.2,
    )


class Walk:
    """The nodes visited, each at the height of its cost; the failure count; the cost curve."""

    def __init__(self, scene: Scene, left: float, problem: Problem) -> None:
        self._scene, self._trace = scene, scene.trace
        self._problem = problem
        self._survey = lru_cache(32)(self._survey_neighbours)
        trace, k = scene.trace, scene.model.n_clusters
        self._is_node = np.array([s.kind != "stop" and s.is_key for s in trace])
        self._is_node &= [len(step.medoids) == k and step.kind != "best" for step in trace]
        self._runs = np.array([step.run for step in trace])
        self._costs = np.array([step.cost for step in trace])

        self._ax = ax = scene.panel(left, 0, 0.29, 1, margins=(56, 4, 24, 64))
        longest = np.bincount(self._runs[self._is_node]).max()
        low, high = self._costs[self._is_node].min(), self._costs[self._is_node].max()
        span = max(high - low, 0.3 * high) or 1.0
        ax.set(xlim=(-0.05 * longest, 1.15 * longest), ylim=(low - 0.08 * span, low + 1.3 * span))
        ax.set(xlabel="swaps made", ylabel="cost of the node")
        ax.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        ax.yaxis.set_major_formatter(FuncFormatter(short_number))
        self._edge = max(1.0, 0.14 * longest)
        lines = {"the walk": INK, "edge down to a cheaper neighbour": GOOD, "edge up": FAINT}
        legend_below(ax, {name: {"color": colour} for name, colour in lines.items()}, "lower right")

        left, top, self._limit = left + 0.29, 0.0, trace[0].limit
        if self._limit:
            self._meter, top = scene.panel(left, 0, 1 - left, 0.2, margins=(20, 22, 24, 28)), 0.2
            self._meter.set(xlim=(0, self._limit), ylim=(0, 1), yticks=[], xticks=[0, self._limit])
            self._meter.set_facecolor("#EEEEEE")
        panel = scene.panel(left, top, 1 - left, 1 - top, margins=(56, 10, 24 - 80 * top, 64))
        self._curve = CostCurve(panel, self._costs, self._runs.tolist())

    def draw(self, index: int) -> None:
        """Draw the run so far, and the edges from the node that it has reached."""
        step, ax = self._trace[index], self._ax
        self._curve.draw(index)
        if self._limit and step.kind != "best":
            self._scene.title(self._meter, f"Failures in a row: {step.failures:,}")
            self._meter.axvspan(0, step.failures, color=BAD, linewidth=0)
        costs = self._costs[: index + 1][(self._is_node & (self._runs == step.run))[: index + 1]]
        if not len(costs):
            return
        here = np.array([len(costs) - 1, costs[-1]])
        changes, summary = self._survey(tuple(step.medoids))
        self._scene.title(ax, summary)
        ends = here + np.column_stack([np.full(len(changes), self._edge), changes])
        for where, colour in ((changes >= 0, FAINT), (changes < 0, GOOD)):
            ax.plot(*segments(here, ends[where]), color=colour, linewidth=0.7)
        ax.plot(costs, color=INK, marker="o", markersize=4, linewidth=1.4)
        if step.kind == "reject":
            rise = min(step.change, 0.97 * (ax.get_ylim()[1] - here[1]))
            end = here + [self._edge * (rise / step.change if rise else 1), rise]
            ax.plot(*np.transpose([here, end]), color=BAD, marker="X", markevery=[1], markersize=8)
        ax.plot(*here, "o", markersize=9, mfc="white", mec=INK, mew=1.6)

    def _survey_neighbours(self, medoids: tuple[int, ...]) -> tuple[np.ndarray, str]:
        """Return an even spread of the neighbours' changes in cost, and how many are cheaper."""
        node = Node(self._problem, np.array(medoids))
        others = np.flatnonzero(~node.is_medoid)
        most = max(_MOST_DISTANCES // len(node.is_medoid), 10)
        rows = np.random.default_rng(0).permutation(others)[:most]
        changes = np.sort(node.changes(rows).ravel())
        changes = changes[changes < np.inf]
        is_better = node.is_better(changes)
        summary = f"{is_better.sum():,} of {len(changes):,} edges go down"
        if len(rows) < len(others):
            summary = f"In a sample, {is_better.sum() / max(len(changes), 1):.1%} go down"
        changes = np.where(is_better, changes, np.maximum(changes, 0))
        spread = np.linspace(0, len(changes) - 1, min(len(changes), _MOST_EDGES)).astype(int)
        return changes[spread], summary


class Samples:
    """For each of CLARA's samples, the mean distance within it and over all rows."""

    def __init__(self, scene: Scene, left: float) -> None:
        self._trace = scene.trace
        self._ax = ax = scene.panel(left, 0, 1 - left, 1, margins=(58, 12, 24, 64))
        scores = [step for step in scene.trace if step.kind == "score"]
        self._means = np.array([(step.sample_mean, step.mean) for step in scores])
        pad = 0.15 * (np.ptp(self._means) or self._means.max() or 1)
        ax.set(xlabel="sample", ylabel="mean distance to a medoid", xlim=(0.5, len(scores) + 0.5))
        ax.set_ylim(self._means.min() - pad, self._means.max() + pad)
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        ax.yaxis.set_major_formatter(FuncFormatter(short_number))
        self._looks: dict[str, dict[str, Any]] = {
            "within the sample": {"marker": "o", "mfc": "white", "mec": INK, "ls": "", "ms": 7},
            "all rows": {"marker": "s", "color": INK, "ls": "", "ms": 7},
            "best so far": {"color": GOOD, "ls": "--"},
        }
        legend_below(ax, self._looks, "lower right")

    def draw(self, index: int) -> None:
        """Draw what is known of the samples so far."""
        kinds = [step.kind for step in self._trace[: index + 1]]
        within, overall = (
            self._means[: kinds.count("pam"), 0],
            self._means[: kinds.count("score"), 1],
        )
        numbers = np.arange(1, len(self._means) + 1)
        self._ax.plot(numbers[: len(within)], within, **self._looks["within the sample"], zorder=3)
        self._ax.plot(numbers[: len(overall)], overall, **self._looks["all rows"])
        if len(overall):
            pairs = (np.column_stack([numbers, means])[: len(overall)] for means in self._means.T)
            self._ax.plot(*segments(*pairs), color=MUTED, linewidth=0.8, zorder=1)
            self._ax.axhline(overall.min(), **self._looks["best so far"])
