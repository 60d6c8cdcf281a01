"""The solution space of two centres on a line: a run of k-means is a path downhill in it."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from scipy import ndimage

from clusterlib.core.trace import Trace
from clusterlib.core.words import amount
from clusterlib.methods.kmeans.region import region_bound
from clusterlib.methods.nearest import nearest_centres
from clusterlib.methods.partition import Partition
from clusterlib.plot.style import BAD, COLOURS, FAINT, GOOD, INK, MUTED
from clusterlib.scenes.base import Question, Slider
from clusterlib.scenes.kmeans import KMeansScene, sample
from clusterlib.scenes.landscape import Landscape

_REGION = to_rgba(COLOURS[1], 0.4)
_SQUARE: dict[str, Any] = {"fill": False, "color": GOOD, "linewidth": 1.6, "zorder": 4}
_CLOSE_UP = np.linspace(-1, 1, 61)


class SolutionSpaceScene(KMeansScene):
    """The cost's contours over both centres and a close-up, beside the points on their line."""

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
        values, weights = self.table.values[:, 0], self.table.weights
        self.show_plane(self.panel(0, 0.25, 0.4, 0.34, margins=(48, 8, 0, 42)))
        line = self.projection.ax
        line.spines["left"].set_visible(False)
        self._heap = self.panel(0, 0, 0.4, 0.25, margins=(48, 8, 24, 0))
        self._heap.stairs(*np.histogram(values, 60, weights=weights), fill=True, color=FAINT)
        self._heap.set(xlim=line.get_xlim(), xticks=[], ylabel="points")
        self._heap.locator_params(axis="y", nbins=2)

        self._ticks = np.linspace(line.viewLim.x0, line.viewLim.x1, 161)
        self._costs = self._landscape.costs(self._ticks, self._ticks)
        ax = self._space = self.panel(0.4, 0, 0.39, 1, margins=(52, 7, 24, 42))
        levels = np.unique(np.quantile(self._costs, np.linspace(0.06, 0.97, 12) ** 2))
        ax.contour(self._ticks, self._ticks, self._costs, levels, colors=MUTED, linewidths=0.5)
        ax.set(xlabel="centre 0", ylabel="centre 1", title="Solution space, with contours of cost")
        self._label_valleys()

        self._near = self.panel(0.79, 0, 0.21, 1, margins=(10, 6, 24, 157))
        self._near.set(xlim=(-1, 1), ylim=(-1, 1), xticks=[], yticks=[])
        self._near.spines[:].set(visible=True, color=MUTED)
        entries = {
            "M: both centres, as one point": sample("o", 7, color=BAD),
            "the path of this run": Line2D([], [], color=INK, marker=".", linewidth=1.3),
            "the bottom of a valley, and its cost": sample("+", 8),
            "where earlier runs ended": sample("x", 7, mew=1.6),
            "maximal region: no dearer than M": Patch(facecolor=_REGION),
            "Δ square: the run provably stays inside": Patch(**_SQUARE),
        }
        self.legend(entries, 0.04, bottom=0.04)

    def draw(self, index: int) -> None:
        step, ax = self.trace[index], self._space
        self.draw_plane(index)
        if len(step.centres) != 2:
            return  # the greedy start's spare centres have no place on a plane
        here, path = step.centres[:, 0], np.hstack(self.path(index) or [step.centres]).T
        level = self._landscape.costs(here[:1], here[1:]).item()
        delta = self._region(index)[1]
        _draw_run(ax, self._ticks, self._costs, level, path, delta)
        ends = [s.centres[:, 0] for s in self.trace[:index] if s.kind in ("converged", "prune")]
        ax.plot(*np.reshape(ends, (-1, 2)).T, "x", color=INK, ms=7, mew=1.6)

        reach = 2 * delta if 0 < delta < np.inf else np.ptp(self._ticks) / 16
        costs = self._landscape.costs(*(here[:, None] + reach * _CLOSE_UP))
        self._near.contour(_CLOSE_UP, _CLOSE_UP, costs, 6, colors=MUTED, linewidths=0.5)
        _draw_run(self._near, _CLOSE_UP, costs, level, (path - here) / reach, delta / reach)
        super().title(self._near, f"Close-up: M ± {amount(reach, 2)}")
        if 0 < delta < np.inf:
            for centre in here:
                self.projection.ax.axvspan(centre - delta, centre + delta, 0.25, 0.75, **_SQUARE)

    def title(self, ax: Axes, text: str, **options: Any) -> None:  # type: ignore[override]
        """The line's title goes above its histogram."""
        super().title(self._heap, text, **options)

    def caption(self, index: int) -> str:
        words, (bound, delta) = super().caption(index), self._region(index)
        if self.trace[index].kind != "assign" or not 0 < delta < np.inf:
            return words
        return f"{words} With Δ = {amount(delta, 3)}, the run cannot end below {amount(bound)}."

    def sliders(self) -> list[Slider]:
        return []

    def telling_frame(self) -> int:
        """The first step that has a Δ square, or else the first update."""
        squares = (index for index in range(len(self.trace)) if 0 < self._region(index)[1] < np.inf)
        return next(squares, [step.kind for step in self.trace].index("update"))

    def pick(self, index: int, ax: Axes, x: float, y: float) -> int | None:
        return None if ax in (self._space, self._near) else self.projection.nearest(x, 0)

    def question(self, index: int) -> Question | None:
        step = self.trace[index]
        if step.kind != "assign" or step.iteration > 0:
            return super().question(index)
        end = next(s for s in self.trace[index:] if s.is_key and s.kind != "assign")
        lowest = self._landscape.valleys()[:, 2].min(initial=end.cost)
        is_best = end.cost <= 1.01 * lowest
        return Question(
            "The run starts at the dot M. Will it end within 1% of the landscape's lowest cost?",
            ["Yes", "No, it stops higher"],
            "Yes" if is_best else "No, it stops higher",
            f"It ends at a cost of {amount(end.cost)}. The lowest possible is {amount(lowest)}.",
        )

    @cached_property
    def _landscape(self) -> Landscape:
        return Landscape(self.table.values[:, 0], self.table.weights)

    def _region(self, index: int) -> tuple[float, float]:
        """The lower bound and Δ, from the assignment that follows an update."""
        step = self.trace[index]
        if step.kind not in ("assign", "bound", "prune") or step.iteration == 0:
            return -np.inf, np.inf
        previous = getattr(step, "previous", self.trace[index - 1].labelled_by)
        points, weights = self.table.values, self.table.weights
        owners = nearest_centres(points, previous)
        sizes = np.bincount(owners, weights, 2)
        if not sizes.all():
            return -np.inf, np.inf
        return region_bound(Partition(points, weights, step.centres), owners, sizes)

    def _label_valleys(self) -> None:
        """Swapping the centres mirrors the landscape, so each valley appears twice."""
        box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        look: dict[str, Any] = {"textcoords": "offset points", "ha": "center", "bbox": box}
        labelled: list[float] = []
        for low, high, cost in self._landscape.valleys():
            if all(abs(low + high - other) > np.ptp(self._ticks) / 8 for other in labelled):
                labelled.append(low + high)
                self._space.plot([low, high], [high, low], "+", color=INK, ms=8)
                for place in ((low, high), (high, low)):
                    self._space.annotate(amount(cost, 4), place, (0, 8), size=8, **look)


def _draw_run(
    ax: Axes, ticks: np.ndarray, costs: np.ndarray, level: float, path: np.ndarray, delta: float
) -> None:
    """Draw a path, the connected region below `level` at its end, and the Δ square."""
    here = path[-1]
    pieces, _ = ndimage.label(costs <= level)
    column, row = np.searchsorted(ticks, here)
    own = pieces[max(row - 2, 0) : row + 2, max(column - 2, 0) : column + 2].max()
    if own and level > 0:
        depth = np.where((pieces == own) | (pieces == 0), costs, 2 * level)
        ax.contourf(ticks, ticks, depth, [-level, level], colors=[_REGION])
    ax.plot(*path.T, color=INK, marker=".", linewidth=1.3)
    ax.plot(*here, "o", color=BAD, ms=5, zorder=5)
    if 0 < delta < np.inf:
        ax.add_artist(Rectangle(tuple(here - delta), 2 * delta, 2 * delta, **_SQUARE))


SCENE = SolutionSpaceScene
