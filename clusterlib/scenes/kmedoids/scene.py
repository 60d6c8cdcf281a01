"""The rows with their medoids and the swap on trial, beside the search's progress."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np

from clusterlib.core.trace import Trace
from clusterlib.core.words import amount
from clusterlib.methods.kmedoids import CLARA, PAM
from clusterlib.methods.kmedoids.steps import SwapStep
from clusterlib.plot.style import BAD, FAINT, GOOD, INK
from clusterlib.scenes.base import Question, Scene, Slider
from clusterlib.scenes.kmedoids import words
from clusterlib.scenes.kmedoids.panels import Samples, Walk, legend_below, segments

_MOST_SPOKES = 500
_LOOKS: dict[str, dict[str, Any]] = {
    "medoid": {"marker": "o", "mfc": FAINT, "mec": INK, "mew": 1.4},
    "candidate": {"marker": "*", "ms": 16, "mfc": "#F0E442", "mec": INK},
    "leaves": {"marker": "x", "ms": 13, "mec": INK, "mew": 2},
    "gains": {"marker": "+", "color": GOOD, "mew": 1.6},
    "loses": {"marker": "_", "color": BAD, "mew": 2.2},
    "tried": {"marker": ".", "ms": 5, "color": INK},
    "sampled": {"marker": ".", "ms": 6, "color": INK},
}


class MedoidScene(Scene):
    """Draws a medoid search.

    Parameters
    ----------
    roads : array of shape (n_roads, 2), optional
        Pairs of row numbers to join with lines, such as the network behind a precomputed matrix.
    """

    def __init__(self, trace: Trace, *, roads: Any = None, **options: Any) -> None:
        super().__init__(trace, **options)
        self._is_clara = isinstance(self.model, CLARA)
        self.starts = None if self._is_clara else "rows"
        self.pseudocode = words.pseudocode(self.model)
        self._problem = self.model._prepare(self.table)  # just what the search saw
        self._space = self._problem.space
        self._roads = None if roads is None else self._check_roads(np.asarray(roads))
        self._nearest = lru_cache(8)(self._find_nearest)

    def _check_roads(self, roads: np.ndarray) -> np.ndarray:
        if roads.ndim != 2 or roads.shape[1] != 2 or roads.dtype.kind not in "iu":
            raise ValueError("roads needs a pair of row numbers for each road.")
        if not np.isin(roads, np.arange(len(self.table.all_values))).all():
            raise ValueError(f"roads must join rows from 0 to {len(self.table.all_values) - 1}.")
        return np.searchsorted(self.table.rows, roads[np.isin(roads, self.table.rows).all(axis=1)])

    def setup(self) -> None:
        plane, width = self.projection, 0.6 if self._is_clara else 0.49
        ax = self.panel(0, 0, width, 1, margins=(58, 6, 24, 64))
        medoids = np.unique(np.concatenate([step.medoids for step in self.trace]))
        plane.show(ax, around=plane.of_rows(medoids))
        if len(ax.get_xlabel()) > 70:  # centred, a long note would run off the picture
            ax.xaxis.label.set(x=-0.1, horizontalalignment="left", size=8)
        if self._roads is not None:
            ax.plot(*segments(*map(plane.of_rows, self._roads.T)), color=FAINT, linewidth=0.9)
        self._side = Samples(self, width) if self._is_clara else Walk(self, width, self._problem)

        names = ["medoid", "candidate", "leaves", "gains", "loses", "tried"]
        names = ["medoid", "sampled"] if self._is_clara else names
        names = names[:-1] if isinstance(self.model, PAM) else names
        legend_below(ax, {name: {"ls": "", **_LOOKS[name]} for name in names}, "lower left")

    def draw(self, index: int) -> None:
        step, plane = self.trace[index], self.projection
        self.title(plane.ax, words.title(step))
        self._side.draw(index)
        if step.kind in ("accept", "reject"):
            self._draw_verdict(step)
        elif step.kind == "sample":
            plane.points()
        else:
            self._draw_clusters(step)
        if isinstance(step, SwapStep):
            self._draw_swap(step)
        elif step.kind == "rejections":
            self._mark("tried", step.rows)
        elif step.kind in ("sample", "pam"):
            self._mark("sampled", step.sample[:_MOST_SPOKES])

    def _draw_clusters(self, step: Any) -> None:
        plane = self.projection
        labels, _ = self._nearest(tuple(step.medoids))
        if step.kind == "pam":  # the other rows have not been looked at yet
            labels = np.where(np.isin(plane.rows, step.sample), labels, -1)
        self._spokes(labels >= 0, step.medoids[labels], FAINT)
        plane.points(labels)
        self._draw_medoids(step.medoids)
        if isinstance(self.model, PAM) and len(step.medoids) <= 5 and step.kind != "propose":
            self._name(step.medoids)

    def _draw_verdict(self, step: SwapStep) -> None:
        plane = self.projection
        before, after = _before_and_after(step)
        (_, old), (labels, new) = self._nearest(tuple(before)), self._nearest(tuple(after))
        plane.points(where=new == old)
        size = np.clip(32 / len(old) ** 0.3, 3, 9)
        for name, where in (("gains", new < old), ("loses", new > old)):
            self._spokes(where, after[labels], _LOOKS[name]["color"], alpha=0.35)
            self._mark(name, plane.rows[where], ms=size, zorder=3)
        self._draw_medoids(before)
        if isinstance(self.model, PAM) and len(before) <= 5:
            self._name(np.delete(before, step.slot))

    def _draw_medoids(self, medoids: np.ndarray) -> None:
        places = self.projection.of_rows(medoids)
        # A white rim lifts each medoid out of a crowd of its own colour.
        self.projection.ax.plot(*places.T, "o", color="white", markersize=16, alpha=0.8, zorder=4)
        self.projection.centres(places, zorder=6.5)

    def _draw_swap(self, step: SwapStep) -> None:
        ends = [step.leaving, step.row]
        self.projection.ax.plot(*self.projection.of_rows(ends).T, "--", color=INK, linewidth=1.2)
        self._mark("leaves", [step.leaving], zorder=7)
        self._mark("candidate", [step.row], zorder=7)
        self._name(ends)

    def _mark(self, name: str, rows: Any, **options: Any) -> None:
        look = {"linestyle": "", "zorder": 6, **_LOOKS[name], **options}
        self.projection.ax.plot(*self.projection.of_rows(rows).T, **look)

    def _name(self, rows: Any) -> None:
        """Write row numbers above the higher rows and below the lowest, so that two never clash."""
        ax, places = self.projection.ax, self.projection.of_rows(rows)
        lift = 17 * np.ptp(ax.get_ylim()) / ax.bbox.height
        box = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 0.8}
        for i, (row, (x, y)) in enumerate(zip(rows, places, strict=True)):
            y += -lift if i == places[:, 1].argmin() else lift
            ax.text(
                x, y, self.table.rows[row], size=9, ha="center", va="center", bbox=box, zorder=5
            )

    def _spokes(self, where: np.ndarray, medoids: np.ndarray, colour: str, **options: Any) -> None:
        """Join rows to their medoids, where straight lines are the distances that are summed."""
        plane = self.projection
        if plane.exact and len(plane.rows) <= _MOST_SPOKES:
            lines = segments(plane.xy[where], plane.of_rows(medoids[where]))
            plane.ax.plot(*lines, color=colour, linewidth=0.7, zorder=1, **options)

    def _find_nearest(self, medoids: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        distances = self._space.between(np.array(medoids), self.projection.rows)
        return distances.argmin(axis=0), distances.min(axis=0)

    def inspect(self, index: int, row: int) -> str:
        step, numbers = self.trace[index], self.table.rows
        if step.kind == "sample":
            verdict = "is in the sample" if row in step.sample else "is not in the sample"
            return f"Row {numbers[row]} {verdict}."

        def ranked(medoids: np.ndarray) -> list[str]:
            distances = self._space.between(medoids, np.array([row]))[:, 0]
            order = np.argsort(distances, kind="stable")[:2]
            return [f"{amount(distances[i], 4)} from row {numbers[medoids[i]]}" for i in order]

        before, after = _before_and_after(step)
        d1, *d2 = ranked(before)
        text = f"Row {numbers[row]}: d1 = {d1}" + "".join(f", d2 = {second}" for second in d2)
        return f"{text}." if after is before else f"{text}. With the swap it is {ranked(after)[0]}."

    def question(self, index: int) -> Question | None:
        return words.question(self.trace[index - 1], self.trace[index])

    def telling_frame(self) -> int:
        """A swap from early in the first run, where many rows gain and lose."""
        swaps = [i for i, step in enumerate(self.trace) if step.kind == "accept" and not step.run]
        return swaps[len(swaps) // 3] if swaps else super().telling_frame()

    def sliders(self) -> list[Slider]:
        if self._is_clara:
            own = [Slider("sample_size", "sample size", [10, 20, 50, 100, 200, "auto"])]
        else:
            own = [Slider("max_neighbors", "failure limit", [1, 2, 5, 20, 100, 250, "auto", "all"])]
        return super().sliders() + ([] if isinstance(self.model, PAM) else own)


def _before_and_after(step: Any) -> tuple[np.ndarray, np.ndarray]:
    """The medoids without and with a step's swap, made or not."""
    if not isinstance(step, SwapStep):
        return step.medoids, step.medoids
    before, after = step.medoids.copy(), step.medoids.copy()
    before[step.slot], after[step.slot] = step.leaving, step.row
    return before, after
