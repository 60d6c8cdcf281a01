"""The solution space of two centres on a line: a run of k-means is a path downhill in it."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from scipy import ndimage

from clusterlib.core.trace import Trace
from clusterlib.methods.kmeans.region import region_bound
from clusterlib.methods.kmeans.steps import rounded
from clusterlib.methods.nearest import rank
from clusterlib.methods.partition import Partition
from clusterlib.plot.style import BAD, COLOURS, FAINT, GOOD, INK, MUTED
from clusterlib.scenes.base import Question, Slider
from clusterlib.scenes.kmeans import KMeansScene, symbol

GRID = 241
_REGION = to_rgba(COLOURS[1], 0.4)


def landscape(values: np.ndarray, weights: np.ndarray, ticks: np.ndarray) -> np.ndarray:
    """Return the cost of the centres (ticks[i], ticks[j]), for every i and j."""
    order = np.argsort(values)
    x, w, ticks = values[order] - values.mean(), weights[order], ticks - values.mean()
    running = np.pad(np.cumsum([w, w * x, w * x**2], axis=1), ((0, 0), (1, 0)))
    low, high = np.minimum.outer(ticks, ticks), np.maximum.outer(ticks, ticks)
    below = running[:, np.searchsorted(x, (low + high) / 2)]
    above = running[:, -1, None, None] - below
    return sum(
        sums[2] - 2 * c * sums[1] + c**2 * sums[0] for sums, c in [(below, low), (above, high)]
    )


class SolutionSpaceScene(KMeansScene):
    """The cost's contours over both centres, beside the points on their line."""

    needs = "n_clusters=2"

    def __init__(self, trace: Trace, **options: Any) -> None:
        super().__init__(trace, **options)
        if self.table.values.shape[1] != 1:
            raise ValueError(
                f"The solution space can be drawn for one column, but this table has "
                f"{self.table.values.shape[1]}. Choose one, as in X[:, [0]]."
            )

    @classmethod
    def suits(cls, model: Any) -> bool:
        return model.n_clusters == 2

    def setup(self) -> None:
        self.show_plane(self.panel(0, 0.27, 0.56, 0.36, margins=(48, 16, 0, 42)))
        line = self.projection.ax
        line.spines["left"].set_visible(False)
        self._heap = self.panel(0, 0, 0.56, 0.27, margins=(48, 16, 24, 0))
        values, weights = self.table.values[:, 0], self.table.weights
        self._heap.stairs(*np.histogram(values, 60, weights=weights), fill=True, color=FAINT)
        self._heap.set(xlim=line.get_xlim(), xticks=[], ylabel="points")
        self._heap.locator_params(axis="y", nbins=2)

        self._ticks = np.linspace(*line.get_xlim(), GRID)
        self._costs = landscape(values, weights, self._ticks)
        ax = self._space = self.panel(0.56, 0, 0.44, 1, margins=(70, 33, 24, 42))
        levels = np.unique(np.quantile(self._costs, np.linspace(0.06, 0.97, 12) ** 2))
        ax.contour(self._ticks, self._ticks, self._costs, levels, colors=MUTED, linewidths=0.5)
        ax.set(xlabel="centre 0", ylabel="centre 1", title="Solution space, with contours of cost")
        entries = {
            "both centres, as one point M": symbol("o", 7, color=BAD),
            "the path of this run": Line2D([], [], color=INK, marker=".", linewidth=1.3),
            "where earlier runs ended": symbol("x", 7, mew=1.6),
            "maximal region: no dearer than M, and joined to it": Patch(facecolor=_REGION),
            "Δ square, when there is one: the run stays inside": Patch(fill=False, ec=GOOD, lw=1.6),
        }
        self.legend(entries, 0.05, bottom=0.06)

    def draw(self, index: int) -> None:
        step, ax = self.trace[index], self._space
        self.draw_plane(index)
        if len(step.centres) != 2:
            return  # the greedy start's spare centres have no place on a plane
        here = step.centres[:, 0]
        self._draw_region(here)
        ends = [s.centres[:, 0] for s in self.trace[:index] if s.kind in ("converged", "prune")]
        ax.plot(*np.reshape(ends, (-1, 2)).T, "x", color=INK, ms=7, mew=1.6)
        ax.plot(*np.hstack(self.path(index) or [step.centres]), color=INK, marker=".", lw=1.3)
        ax.plot(*here, "o", color=BAD, ms=5, zorder=5)
        if (delta := self._region(index)[1]) < np.inf:
            look: dict[str, Any] = {"fill": False, "color": GOOD, "linewidth": 1.6, "zorder": 4}
            ax.add_artist(Rectangle(tuple(here - delta), 2 * delta, 2 * delta, **look))
            for centre in here:
                self.projection.ax.axvspan(centre - delta, centre + delta, 0.3, 0.7, **look)

    def title(self, ax: Axes, text: str, **options: Any) -> None:  # type: ignore[override]
        """The line's title goes above its histogram."""
        super().title(self._heap, text, **options)

    def caption(self, index: int) -> str:
        words, (bound, delta) = super().caption(index), self._region(index)
        if self.trace[index].kind != "assign" or delta == np.inf:
            return words
        return f"{words} With Δ = {rounded(delta, 3)}, the run cannot end below {rounded(bound)}."

    def sliders(self) -> list[Slider]:
        return []

    def telling_frame(self) -> int:
        """The first step that has a Δ square."""
        squares = (index for index in range(len(self.trace)) if self._region(index)[1] < np.inf)
        return next(squares, len(self.trace) - 1)

    def pick(self, index: int, ax: Axes, x: float, y: float) -> int | None:
        return None if ax is self._space else self.projection.nearest(x, 0)

    def question(self, index: int) -> Question | None:
        step = self.trace[index]
        if step.kind != "assign" or step.iteration > 0:
            return super().question(index)
        end = next(s for s in self.trace[index:] if s.is_key and s.kind != "assign")
        lowest = float(np.clip(self._lowest, 0, end.cost))
        is_best = end.cost <= 1.01 * lowest
        return Question(
            "The run starts at the dot M. Will it end within 1% of the landscape's lowest cost?",
            ["Yes", "No, it stops higher"],
            "Yes" if is_best else "No, it stops higher",
            f"It ends at a cost of {rounded(end.cost)}. The lowest possible is {rounded(lowest)}.",
        )

    @property
    def _lowest(self) -> float:
        """The best two clusters on a line lie either side of some gap, so every gap is tried."""
        order = np.argsort(self.table.values[:, 0])
        w = self.table.weights[order]
        x = self.table.values[order, 0] - np.average(self.table.values[order, 0], weights=w)
        left, pull = np.cumsum(w)[:-1], np.cumsum(w * x)[:-1]
        return float(w @ x**2 - (pull**2 * (1 / left + 1 / (w.sum() - left))).max())

    def _region(self, index: int) -> tuple[float, float]:
        """The lower bound and Δ, from the assignment that follows an update."""
        step = self.trace[index]
        if step.kind not in ("assign", "bound", "prune") or step.iteration == 0:
            return -np.inf, np.inf
        previous = getattr(step, "previous", self.trace[index - 1].labelled_by)
        points, weights = self.table.values, self.table.weights
        owners = rank(points, previous).labels
        sizes = np.bincount(owners, weights, 2)
        if not sizes.all():
            return -np.inf, np.inf
        return region_bound(Partition(points, weights, step.centres), owners, sizes)

    def _draw_region(self, here: np.ndarray) -> None:
        cost = landscape(self.table.values[:, 0], self.table.weights, here)[0, 1]
        pieces, _ = ndimage.label(self._costs <= cost)
        column, row = np.searchsorted(self._ticks, here)
        near = pieces[max(row - 2, 0) : row + 2, max(column - 2, 0) : column + 2]
        if near.any():
            depth = np.where((pieces == near.max()) | (pieces == 0), self._costs, 2 * cost)
            self._space.contourf(self._ticks, self._ticks, depth, [-1, cost], colors=[_REGION])


SCENE = SolutionSpaceScene
