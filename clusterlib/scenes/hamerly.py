"""The scene of Hamerly's bounds: which points an assignment skips, and why."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Polygon, Rectangle
from matplotlib.ticker import FuncFormatter, MaxNLocator

from clusterlib.core.words import amount
from clusterlib.plot.style import BAD, COLOURS, FAINT, INK, MUTED, colour
from clusterlib.scenes.base import Question
from clusterlib.scenes.curve import short_number
from clusterlib.scenes.kmeans import KMeansScene, sample


def is_skipped(bounds: Any, rows: Any) -> Any:
    """Tell which of these rows Hamerly's test lets an assignment skip."""
    _, upper, lower, safe_radius = (part[rows] for part in bounds)
    return upper < np.maximum(lower, safe_radius)


class HamerlyScene(KMeansScene):
    """The points that are measured and skipped, one point's bounds, and the distances saved."""

    needs = "algorithm='hamerly'"

    @classmethod
    def suits(cls, model: Any) -> bool:
        return model.algorithm == "hamerly"

    @property
    def pseudocode(self) -> list[tuple[str, str]]:  # type: ignore[override]
        wording = {
            "assign": "    assign: skip a point if upper < max(lower, s)",
            "update": "    update; upper += own move; lower -= largest other move",
        }
        return [(wording.get(kinds, text), kinds) for text, kinds in super().pseudocode]

    def setup(self) -> None:
        self.show_plane(self.panel(0, 0, 0.62, 1))
        self._work = self.panel(0.62, 0, 0.38, 1, margins=(58, 12, 24, 152))
        self._assigns = np.flatnonzero([step.kind == "assign" for step in self.trace])
        self._measured = np.array([step.n_measured for step in self.trace if step.kind == "assign"])
        self._work.set(xlabel="assignment", ylabel="points", ylim=(0, 1.03 * len(self.table)))
        self._work.set_xlim(-0.6, len(self._assigns) - 0.4)
        self._work.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        self._work.yaxis.set_major_formatter(FuncFormatter(short_number))
        pale, ringed = {"color": colour(0), "alpha": 0.3, "mew": 0}, {"mfc": colour(0), "mew": 0.7}
        entries = {
            "measured": (Patch(color=MUTED), sample("o", 5, **ringed)),
            "skipped": (Patch(color=FAINT, alpha=0.5), sample("o", 5, **pale)),
            "the watched point (click another)": sample("*", 11, mfc="white"),
            "upper u: its own centre is inside": Line2D([], [], color=BAD, linewidth=1.6),
            "lower ℓ: all others are outside": Line2D(
                [], [], color=COLOURS[6], ls="--", linewidth=1.6
            ),
            "s: half-way to the next centre": Line2D([], [], color=INK, ls=":", linewidth=1.2),
        }
        self.legend(entries, 0.66)

    def draw(self, index: int) -> None:
        self.draw_plane(index)
        if bounds := self._bounds(index):
            plane, row = self.projection, self._watched
            own, upper, lower, safe_radius = (part[row] for part in bounds)
            place, home = plane.of_rows(row)[0], plane(self.trace[index].centres[own])[0]
            plane.circle(place, upper, color=BAD, linewidth=1.6, zorder=6)
            plane.circle(place, lower, color=COLOURS[6], linewidth=1.6, linestyle="--", zorder=6)
            plane.circle(home, safe_radius, color=INK, linewidth=1.2, linestyle=":", zorder=6)
            plane.ax.plot(*place, "*", ms=13, mfc="white", mec=INK, zorder=8)
        measured = self._measured[self._assigns <= index]
        if len(measured):
            edges, everything = np.arange(len(measured) + 1) - 0.5, len(self.table)
            outline = np.column_stack([edges.repeat(2), [0, *measured.repeat(2), 0]])
            so_far = Rectangle((-0.5, 0), len(measured), everything, color=FAINT, alpha=0.5, lw=0)
            self._work.add_artist(so_far)
            self._work.add_artist(Polygon(outline, color=MUTED, lw=0))
            skipped = everything * len(measured) - measured.sum()
            saved = f"{skipped * self.model.n_clusters:,} distances saved"
            self.title(self._work, f"{saved} ({skipped / everything / len(measured):.0%})")

    def draw_members(self, index: int, labels: np.ndarray) -> None:
        plane, bounds = self.projection, getattr(self.trace[index], "bounds", None)
        if bounds is None:
            plane.points(labels)
            return
        skipped = is_skipped(bounds, plane.rows)
        plane.points(labels, skipped, alpha=0.3)
        plane.points(labels, ~skipped, markeredgecolor=INK, markeredgewidth=0.6)

    def heading(self, index: int) -> str:
        if self._bounds(index) is None:
            return super().heading(index)
        if self.trace[index].kind == "update":
            return "Update: the bounds loosen"
        return "Assign: measure only the points in doubt"

    def telling_frame(self) -> int:
        """The assignment in which the watched point's two circles are easiest to tell apart."""
        return self._tested[self._clarity(self._watched).argmax()]

    def inspect(self, index: int, row: int) -> str:
        bounds = self._bounds(index)
        return super().inspect(index, row) if bounds is None else self._explain(bounds, row)

    def question(self, index: int) -> Question | None:
        bounds = self._bounds(index)
        if bounds is None or self.trace[index].kind != "assign":
            return super().question(index)
        row = self._watched
        return Question(
            f"The starred point has {_figures(bounds, row)}. Can the next assignment skip it?",
            ["Skip it", "Measure it"],
            "Skip it" if is_skipped(bounds, row) else "Measure it",
            self._explain(bounds, row),
        )

    def _explain(self, bounds: Any, row: int) -> str:
        own, upper, lower, safe_radius = (part[row] for part in bounds)
        if upper < lower:
            verdict = f"u < ℓ, so no centre can be nearer than centre {own}: skip it"
        elif upper < safe_radius:
            verdict = f"u < s, so it is less than half-way from centre {own} to any other: skip it"
        else:
            verdict = f"u is below neither, so a centre might be nearer than centre {own}: measure"
        return f"Row {self.table.rows[row]} has {_figures(bounds, row)}. {verdict}."

    def _bounds(self, index: int) -> Any:
        """The bounds that an assignment tests, which the update before it has just loosened."""
        step = self.trace[index + (self.trace[index].kind == "update")]
        return getattr(step, "bounds", None) if self.model.n_clusters > 1 else None

    @cached_property
    def _tested(self) -> list[int]:
        return [index for index, step in enumerate(self.trace) if getattr(step, "bounds", None)]

    @property
    def _watched(self) -> int:
        return self._most_eventful if self.selected is None else self.selected

    @cached_property
    def _most_eventful(self) -> int:
        """A drawn row that is skipped at some times and measured at others, with clear circles."""
        rows = self.projection.rows
        skips = np.array([is_skipped(self.trace[index].bounds, rows) for index in self._tested])
        switches = np.diff(skips, axis=0).sum(axis=0).clip(max=3)
        return int(rows[np.lexsort((self._clarity(rows).max(axis=0), switches))[-1]])

    def _clarity(self, rows: Any) -> np.ndarray:
        """For each assignment, the inner circle's radius or the gap to the outer one, if less."""
        bounds = (self.trace[index].bounds for index in self._tested)
        return np.array([np.minimum(u[rows], low[rows] - u[rows]) for _, u, low, _ in bounds])


def _figures(bounds: Any, row: int) -> str:
    _, upper, lower, safe_radius = (part[row] for part in bounds)
    return f"u = {amount(upper, 4)}, ℓ = {amount(lower, 4)} and s = {amount(safe_radius, 4)}"


SCENE = HamerlyScene
