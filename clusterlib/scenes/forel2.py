"""The scene of FOREL-2: the spheres, beside the count and the cost at each radius tried."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.ticker import FuncFormatter, NullLocator

from clusterlib.core.words import amount, counted
from clusterlib.methods.forel.steps import SphereStep, Verdict
from clusterlib.methods.nearest import nearest_centres
from clusterlib.plot.style import BAD, GOOD, INK, MUTED
from clusterlib.scenes.base import Question
from clusterlib.scenes.centres import MOST_MARKED, draw_numbers, joined
from clusterlib.scenes.curve import short_number
from clusterlib.scenes.dissolving import which_dissolves
from clusterlib.scenes.forel import SphereScene

_HALVING = (
    ("R = 1, step = 1/2; repeat:", ""),
    ("    cover the rows with FOREL's spheres at R", "place move take cover"),
    ("    more than k spheres: R grows by the step", "grow"),
    ("    otherwise R shrinks; with exactly k, note F", "shrink"),
    ("    halve the step, and stop once it is tiny", ""),
    ("keep the cover of k spheres with the lowest F", "finish"),
)
_GREEDY = (
    ("R = 0.9; repeat until the spheres hold few rows:", ""),
    ("    cover the rows with FOREL's spheres at R", "place move take cover"),
    ("    keep the centres of the 4k + 12 largest", "keep"),
    ("    while over k: dissolve the one that is missed least", "dissolve"),
    ("    if there are k: recentre them, and note F", "score"),
    ("    R shrinks by a tenth", "shrink"),
    ("keep the k centres with the lowest F", "finish"),
)
_TRIED: dict[str, Any] = {"color": INK, "marker": "o", "ms": 3.5, "lw": 0.7}
_NOW: dict[str, Any] = {"color": BAD, "lw": 1.2, "ls": "-"}
_BEST: dict[str, Any] = {"color": GOOD, "marker": "*", "ms": 13, "mec": "white", "mew": 0.5}


class Forel2Scene(SphereScene):
    """The search for a radius."""

    @property
    def is_greedy(self) -> bool:
        """Whether spheres are dissolved, so that rows end at their nearest centre."""
        return self.model.search == "greedy"

    @property
    def pseudocode(self) -> tuple[tuple[str, str], ...]:  # type: ignore[override]
        return _GREEDY if self.is_greedy else _HALVING

    def setup(self) -> None:
        marks = {"R now": _NOW, "best R": _BEST}
        if self.is_greedy:
            marks = {"dissolves": {"marker": "x", "color": INK, "ms": 9, "mew": 2}, **marks}
        self.show_plane(self.panel(0, 0, 0.62, 0.94), marks)
        self.counts = self.panel(0.62, 0, 0.38, 0.44, margins=(68, 12, 24, 8))
        self.costs = self.panel(0.62, 0.44, 0.38, 0.5, margins=(68, 12, 6, 42))

        shares = np.array([step.share for step in self.trace])
        is_wide = shares.max() > 50 * shares.min()
        for ax in (self.counts, self.costs):
            ax.set_xscale("log" if is_wide else "linear")
            ax.set_xlim(shares.min() / 2 if is_wide else 0, shares.max() * (1.05 + is_wide))
        k = self.model.n_clusters
        most = max(k, *(step.count for step in self.trace if step.kind == "cover"), 2)
        self.counts.set(yscale="log", ylim=(0.75, 1.6 * most))
        self.counts.set_ylabel("spheres", labelpad=5)
        self.counts.set_title("The search for a radius")
        ticks = [n for n in (1, 10, 100, 1000) if n <= 1.6 * most and not 0.6 < n / k < 1.7]
        self.counts.set_yticks([*ticks, k], [*map(str, ticks), f"k = {k}"])
        self.counts.yaxis.set_minor_locator(NullLocator())
        self.counts.tick_params(labelbottom=False)
        self.counts.axhline(k, color=MUTED, ls="--", lw=1)

        costs = [step.cost for step in self.trace if isinstance(step, Verdict)]
        costs = [cost for cost in costs if cost < np.inf] or [self.model.inertia_]
        pad = 0.15 * max(np.ptp(costs), 0.02 * max(costs)) or 1
        self.costs.set(xlabel="radius R, as a share of R0", ylabel="cost F")
        self.costs.set_ylim(max(min(costs) - pad, -pad / 4), max(costs) + pad)
        self.costs.locator_params(axis="y", nbins=4)
        self.costs.yaxis.set_major_formatter(FuncFormatter(short_number))

    def draw(self, index: int) -> None:
        step = self.trace[index]
        if isinstance(step, SphereStep):
            self.draw_sphere(step)
        elif self._is_by_nearest(step):
            self._draw_centres(index)
        else:
            self.draw_free(self.draw_cover(step) < 0)
            spheres = counted(len(step.centres), "sphere")
            result = "The result, at " * (step.kind == "finish")
            self.title(self.projection.ax, f"{result}R = {step.share:.4g}: {spheres}")
        self._draw_search(index)

    def _is_by_nearest(self, step: Any) -> bool:
        return self.is_greedy and step.kind in ("keep", "dissolve", "score", "finish")

    def _draw_centres(self, index: int) -> None:
        step, plane, numbers = self.trace[index], self.projection, self.numbers[index]
        labels, places = nearest_centres(plane.values, step.centres), plane(step.centres)
        plane.points(numbers[labels])
        if len(places) <= MOST_MARKED:
            plane.centres(places, numbers, markersize=9)
        draw_numbers(plane.ax, places, numbers)
        heading = f"R = {step.share:.4g}: {counted(len(places), 'centre')}"
        if step.kind == "dissolve":
            dropped = step.drop.dropped
            orphans, others = labels == dropped, np.delete(step.centres, dropped, axis=0)
            homes = plane(others)[nearest_centres(plane.values[orphans], others)]
            plane.ax.plot(*joined(plane.xy[orphans], homes), color=INK, lw=0.7, alpha=0.7)
            plane.ax.plot(*places[dropped], "x", color=INK, ms=18, mew=2.2, zorder=6)
            heading += f"; the rows of {numbers[dropped]} follow the lines"
        self.title(plane.ax, "The result, at " * (step.kind == "finish") + heading)

    def _draw_search(self, index: int) -> None:
        step = self.trace[index]
        so_far = [earlier for earlier in self.trace[: index + 1] if earlier.run == step.run]
        counts = [(each.share, each.count) for each in so_far if each.kind == "cover"]
        costs = [(each.share, each.cost) for each in so_far if isinstance(each, Verdict)]
        costs = [point for point in costs if point[1] < np.inf]
        for ax, points in ((self.counts, counts), (self.costs, costs)):
            ax.plot([step.share] * 2, ax.get_ylim(), **_NOW)
            if points:
                ax.plot(*np.transpose(sorted(points)), **_TRIED)
        if costs:
            lowest = min(cost for _, cost in costs)
            self.costs.plot(*next(p for p in costs if p[1] <= lowest * (1 + 1e-12)), **_BEST)

    @cached_property
    def numbers(self) -> list[np.ndarray]:
        """Each step's names for its centres, which stay the same while others dissolve."""
        numbers = [np.arange(len(step.centres)) for step in self.trace]
        for index, step in enumerate(self.trace[:-1]):
            if step.kind == "dissolve" and self.trace[index + 1].kind in ("dissolve", "score"):
                numbers[index + 1] = np.delete(numbers[index], step.drop.dropped)
        return numbers

    def caption(self, index: int) -> str:
        step = self.trace[index]
        if step.kind == "dissolve":
            return step.caption_for(f"Centre {self.numbers[index][step.drop.dropped]}")
        return step.caption

    def telling_frame(self) -> int:
        """The last dissolve at the winning radius, or else the verdict on that radius."""
        result = self.trace[-1]
        at_best = [
            (step.kind == "dissolve", index)
            for index, step in enumerate(self.trace[:-1])
            if (step.run, step.share) == (result.run, result.share)
        ]
        return max(at_best)[1] if at_best else len(self.trace) - 1

    def inspect(self, index: int, row: int) -> str:
        step, numbers = self.trace[index], self.numbers[index]
        if not self._is_by_nearest(step):
            return super().inspect(index, row)
        away = np.linalg.norm(step.centres - self.table.values[row], axis=1)
        own, *others = np.argsort(away, kind="stable")
        text = (
            f"Row {self.table.rows[row]} is {amount(away[own], 3)} from its centre, {numbers[own]}."
        )
        if not others:
            return text
        second = others[0]
        return (
            f"{text} Its second-nearest is {numbers[second]}, at {amount(away[second], 3)}, so it "
            f"would lose {amount(away[second] - away[own], 3)} if its own dissolved."
        )

    def question(self, index: int) -> Question | None:
        step = self.trace[index]
        if step.kind == "dissolve":
            return self._ask_which_dissolves(index)
        if step.kind == "score" and step.best_before < np.inf:
            return Question(
                f"Will this radius beat the best F so far, {amount(step.best_before, 5)}?",
                ["Yes", "No"],
                "Yes" if step.beats_best else "No",
                f"It gives {step.score}.",
            )
        if not self.is_greedy and isinstance(step, Verdict) and step.next_share is not None:
            options = ["It grows", "It shrinks"]
            text = "Does the radius grow or shrink?"
            return Question(text, options, f"It {step.kind}s", step.caption)
        return super().question(index)

    def _ask_which_dissolves(self, index: int) -> Question | None:
        numbers = np.asarray(self.numbers[index])
        is_numbered = self.trace[index - 1].kind != "cover" and len(numbers) < MOST_MARKED
        losses = self.trace[index].drop.losses
        return which_dissolves(losses, numbers, numbers, "F") if is_numbered else None


SCENE = Forel2Scene
