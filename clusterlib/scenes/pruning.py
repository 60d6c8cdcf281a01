"""The scene of run pruning: every restart's cost and lower bound, and the proof behind it."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from scipy.spatial import ConvexHull

from clusterlib.core.words import amount
from clusterlib.methods.kmeans.region import own_and_other
from clusterlib.methods.kmeans.steps import BoundCheck
from clusterlib.methods.nearest import nearest_centres
from clusterlib.plot.style import GOOD, INK, MUTED
from clusterlib.scenes.base import Question
from clusterlib.scenes.kmeans import KMeansScene
from clusterlib.scenes.restarts import RestartCurves

_PROVED: dict[str, Any] = {"facecolor": (0.0, 0.45, 0.7, 0.13), "edgecolor": GOOD}


def margin(
    deltas: np.ndarray, own: np.ndarray, other: np.ndarray, weights: np.ndarray, n_min: float
) -> np.ndarray:
    """Return f at each of `deltas`, of which the first is 0."""
    gains = np.array(
        [weights @ ((own + d) ** 2 - (other - d).clip(0) ** 2).clip(0) for d in deltas]
    )
    return n_min * deltas**2 - gains + gains[0]


class PruningScene(KMeansScene):
    """The run on show, beside all the runs so far; for the maximal region, also f(Δ)."""

    needs = "prune='region' or prune='groups'"

    @classmethod
    def suits(cls, model: Any) -> bool:
        return model.prune is not None

    def setup(self) -> None:
        is_region = self.model.prune == "region"
        split = 0.38 if is_region else 0.46
        self.show_plane(self.panel(0, 0, split, 1, margins=(52, 6, 24, 82)))
        runs = self.panel(split, 0, 0.39 if is_region else 0.54, 1, margins=(52, 10, 24, 82))
        self._curves = RestartCurves(runs, self.trace)
        proof = "no centre leaves its disc" if is_region else "no point leaves its group"
        entries = {proof: Patch(**_PROVED), **self._curves.legend()}
        if is_region:
            self._show_margin()
            entries["f(Δ), rescaled in each frame"] = Line2D([], [], color=MUTED, linewidth=2)
        self.legend(entries, 0.05, columns=4)

    def draw(self, index: int) -> None:
        step = self.trace[index]
        self.draw_plane(index)
        self._curves.draw(index)
        self.title(self._curves.ax, self._curves.summary(index))
        if self.model.prune == "region":
            self._draw_region(step)
        elif isinstance(step, BoundCheck) and step.bound > -np.inf:
            self._draw_groups(step)

    def heading(self, index: int) -> str:
        return super().heading(index).partition(":")[0].replace("this run still", "it")

    def is_key(self, index: int) -> bool:
        """Jump from one run's end to the next, not through every assignment."""
        return super().is_key(index) and self.trace[index].kind not in ("start", "assign")

    def telling_frame(self) -> int:
        """The first pruning, or failing that the last bound."""
        checks = [index for index, step in enumerate(self.trace) if isinstance(step, BoundCheck)]
        pruned = [index for index in checks if self.trace[index].kind == "prune"]
        proved = [index for index in checks if self.trace[index].bound > -np.inf]
        return (pruned or proved[-1:] or [len(self.trace) - 1])[0]

    def inspect(self, index: int, row: int) -> str:
        step, point = self.trace[index], self.table.values[[row]]
        if not isinstance(step, BoundCheck):
            return super().inspect(index, row)
        name, owner = f"Row {self.table.rows[row]}", nearest_centres(point, step.previous)
        if step.groups is not None:
            if step.bound == -np.inf:
                return super().inspect(index, row)
            group = np.flatnonzero(step.groups == step.groups[owner[0]])
            which = "centre" if len(group) == 1 else "one of the centres"
            return f"{name} will always belong to {which} {', '.join(map(str, group[:20]))}."
        (own,), (other,) = own_and_other(point, step.centres, owner)
        risk = f"It can switch once Δ > {amount((other - own) / 2, 3)}"
        return (
            f"{name} is d1 = {amount(own, 3)} from centre {owner[0]}, which owned it at the last "
            f"update, and d2 = {amount(other, 3)} from the nearest other. "
            f"{risk if own <= other else 'It has just switched'}."
        )

    def question(self, index: int) -> Question | None:
        step = self.trace[index]
        if not isinstance(step, BoundCheck) or step.best_cost == np.inf:
            return None
        if step.bound == -np.inf and step.cost <= step.best_cost:
            return None
        if step.bound == -np.inf:
            why = f"It costs {amount(step.cost - step.best_cost, 4)} more than the best, but "
            why += "nothing proves that it cannot still fall that far."
        else:
            side = "above" if step.kind == "prune" else "not above"
            why = f"It cannot end below {amount(step.bound)}, which is {side} the best so far."
        return Question(
            f"Run {step.run} now costs {amount(step.cost)}, and the best so far is "
            f"{amount(step.best_cost)}. Is this run pruned here?",
            ["Pruned", "It goes on"],
            "Pruned" if step.kind == "prune" else "It goes on",
            why,
        )

    def _show_margin(self) -> None:
        # Past this Δ, the bound C(M) - N·Δ² of even the dearest run is below zero.
        widest = np.sqrt(self._curves.dearest_end / self.table.weights.sum()) or 1.0
        self._deltas = widest * np.linspace(0, 1, 60) ** 2
        ax = self._margin = self.panel(0.77, 0, 0.23, 1, margins=(34, 12, 24, 82))
        ax.set(xlabel="Δ", ylabel="f(Δ)", xlim=(0, widest), ylim=(-1.1, 1.1), yticks=[0])
        ax.locator_params(axis="x", nbins=3)
        ax.axhline(0, color=INK, linewidth=0.7)

    def _draw_region(self, step: Any) -> None:
        ax, plane, table = self._margin, self.projection, self.table
        if not isinstance(step, BoundCheck):
            self.title(ax, "No test at this step", color=MUTED)
            return
        owners = nearest_centres(table.values, step.previous)
        own, other = own_and_other(table.values, step.centres, owners)
        n_min = np.bincount(owners, table.weights).min()
        f = margin(self._deltas, own, other, table.weights, n_min)
        ax.plot(self._deltas, f / (f.max() if f.max() > 0 else -f.min() or 1), color=MUTED, lw=2)
        if step.delta is None or step.delta == np.inf:
            self.title(ax, "No useful Δ")
            return
        self.title(ax, f"First safe Δ: {amount(step.delta, 3)}")
        ax.plot(step.delta, 0, "o", color=GOOD, clip_on=False)
        for place in plane(step.centres):
            plane.circle(place, step.delta, fill=True, zorder=4, **_PROVED)

    def _draw_groups(self, step: Any) -> None:
        plane = self.projection
        group_of = step.groups[nearest_centres(plane.values, step.previous)]
        pad = 0.015 * plane.ax.viewLim.height * np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
        for group in np.unique(group_of):
            padded = (plane.xy[group_of == group][:, None] + pad).reshape(-1, 2)
            outline = padded[ConvexHull(padded - padded[0], qhull_options="QbB").vertices]
            plane.ax.fill(*outline.T, zorder=1, **_PROVED)


SCENE = PruningScene
