"""The scene of k-means: assign and update as separate frames, beside the cost curve."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from scipy.optimize import linear_sum_assignment

from clusterlib.core.words import amount
from clusterlib.methods.nearest import nearest_centres
from clusterlib.methods.seeding import GreedyStep
from clusterlib.methods.squares import squared_distances
from clusterlib.plot.style import BAD, FAINT, INK, MUTED, colour
from clusterlib.scenes.base import Question, Scene
from clusterlib.scenes.centres import MOST_MARKED, draw_borders, draw_numbers, joined
from clusterlib.scenes.curve import CostCurve
from clusterlib.scenes.dissolving import which_dissolves

ENDINGS = "converged stalled cut_off refill"
_TITLES = {
    "overseed": "Greedy start: too many centres",
    "dissolve": "Greedy start: dissolve the least needed",
    "regrow": "Greedy start: split and dissolve again",
    "start": "The starting centres",
    "assign": "Assign: the centres hold still",
    "update": "Update: the points keep their clusters",
    "bound": "How low could this run still go?",
    "prune": "Pruned",
    "converged": "Converged",
    "stalled": "Stalled",
    "cut_off": "Cut off",
    "refill": "An empty cluster is refilled",
    "best": "The best run",
}
_LARGEST_HALO = 46  # in points


def sample(marker: str, size: float = 7, **look: Any) -> Line2D:
    """Return a legend's sample of a marker."""
    return Line2D([], [], marker=marker, ms=size, linestyle="", **{"color": INK, **look})


class KMeansScene(Scene):
    """The points, centres and borders. The other k-means scenes add to this one."""

    starts = "centres"

    @property
    def pseudocode(self) -> list[tuple[str, str]]:  # type: ignore[override]
        greedy = " ".join({step.kind for step in self.trace if isinstance(step, GreedyStep)})
        ending = "the cost stalls" if self.model.tol else "no point changes cluster"
        lines = [
            ("choose k starting centres", "start"),
            ("repeat:", ""),
            ("    assign: give each point to its nearest centre", "assign"),
            (f"    stop if {ending}", ENDINGS),
            ("    update: move each centre to the mean of its points", "update"),
        ]
        if greedy:
            first = "place extra centres, dissolve the least needed to k"
            lines[0] = (first, f"{greedy} start")
        if self.model.prune:
            lines.insert(4, ("    give up if a lower bound > the best cost so far", "bound prune"))
        if self._has_restarts:
            lines.append(("of all the runs, keep the one with the lowest cost", "best"))
        return lines

    def setup(self) -> None:
        self.show_plane(self.panel(0, 0, 0.62, 1))
        is_greedy = np.array([isinstance(step, GreedyStep) for step in self.trace])
        entries = {
            "point that changed cluster": sample("o", 8, mfc="none"),
            **self.plane_legend(),
        }
        ax = self.panel(
            0.62, 0, 0.38, 1, margins=(58, 12, 24, 50 + 16 * (len(entries) + any(is_greedy)))
        )
        costs = [np.nan if step.kind in ("start", "best") else step.cost for step in self.trace]
        self.curve = CostCurve(ax, costs, [step.run for step in self.trace])
        ax.set_title("Sum of squared distances")
        if is_greedy.any():
            edges = np.arange(len(is_greedy)) - 0.5
            band: dict[str, Any] = {"step": "post", "color": FAINT, "alpha": 0.35, "linewidth": 0}
            ax.fill_between(edges, is_greedy * 1, transform=ax.get_xaxis_transform(), **band)
            entries["the greedy start"] = Patch(color=FAINT, alpha=0.35, lw=0)
        self.legend(entries, 0.66)

    def draw(self, index: int) -> None:
        self.draw_plane(index)
        self.curve.draw(index)

    def show_plane(self, ax: Axes) -> None:
        """Show the points' plane in `ax`, with room for every start."""
        starts = [step.centres for step in self.trace if step.kind == "start"]
        self.projection.show(ax, around=self.projection(np.vstack(starts)), pad=0.08)
        if self.table.values.shape[1] == 1:
            ax.set_yticks([])

    def legend(
        self, entries: dict[str, Any], left: float, bottom: float = 0, columns: int = 1
    ) -> None:
        """Put the legend's lower left corner at these shares of the picture."""
        self.canvas.figure.legend(
            entries.values(),
            entries,
            loc="lower left",
            bbox_to_anchor=(left, bottom),
            ncols=columns,
        )

    def plane_legend(self) -> dict[str, Any]:
        """Explain the marks that `draw_plane` can make for this trace."""
        entries: dict[str, Any] = {
            "centre, with its number": sample("o", 10, color=colour(0), mec=INK, mew=1.4),
        }
        if self.table.values.shape[1] > 1:
            entries["its path so far"] = Line2D([], [], color=INK, marker=".", linewidth=1.3)
        if self.has_borders:
            entries["border between clusters"] = Line2D([], [], color=MUTED, linewidth=0.9)
        if any(step.kind == "dissolve" for step in self.trace):
            entries["loss if dissolved (by area)"] = sample("o", 12, color=BAD, alpha=0.3, mew=0)
        return entries

    def draw_plane(self, index: int) -> None:
        """Draw the points by cluster, the borders, and the centres with their paths."""
        step, plane = self.trace[index], self.projection
        places, numbers = plane(step.centres), self.numbers[index]
        if step.kind == "start":
            plane.points()
        else:
            self.draw_members(index, numbers[self.labels(index)])
            if self.has_borders:
                draw_borders(plane.ax, plane(self._owners(index)))
        if getattr(step, "dropped", None) is not None:
            self._draw_dissolve(index)
        elif (path := self.path(index)) and self.table.values.shape[1] > 1:
            stops = joined(*map(plane, path))
            plane.ax.plot(*stops, color=INK, lw=1.3, marker=".", ms=5, zorder=4)
        plane.centres(places, numbers)
        draw_numbers(plane.ax, places, numbers)
        run = f"Run {step.run}. " * self._has_restarts
        self.title(plane.ax, run + self.heading(index))

    def heading(self, index: int) -> str:
        """Name what happens in a frame."""
        return _TITLES[self.trace[index].kind]

    def draw_members(self, index: int, labels: np.ndarray) -> None:
        """Draw the points, and ring those that have just changed cluster."""
        plane, step = self.projection, self.trace[index]
        plane.points(labels)
        if step.kind == "assign" and step.iteration > 0:
            changed = plane.xy[labels != self.labels(index - 1)]
            size = float(np.clip(42 / len(labels) ** 0.3, 5, 12))
            plane.ax.plot(*changed.T, "o", ms=size, mfc="none", mec=INK, mew=0.7)

    def labels(self, index: int) -> np.ndarray:
        """Return the cluster of each drawn row."""
        return nearest_centres(self.projection.values, self._owners(index))

    def path(self, index: int) -> list[np.ndarray]:
        """Return the centres at the start of a step's run, and after each of its updates so far."""
        so_far = [step for step in self.trace[: index + 1] if step.run == self.trace[index].run]
        return [step.centres for step in so_far if step.kind in ("start", "update")]

    @property
    def has_borders(self) -> bool:
        """Whether the plane hides no column, so that borders drawn on it are true."""
        return self.table.values.shape[1] <= 2 and self._coordinates is None

    @cached_property
    def numbers(self) -> list[np.ndarray]:
        """Each step's names for its centres, so that a centre keeps its look as others dissolve."""
        numbers = [np.arange(len(step.centres)) for step in self.trace]
        for index in reversed(range(len(self.trace) - 1)):
            step, later = self.trace[index], numbers[index + 1]
            if isinstance(step, GreedyStep):
                kept = np.flatnonzero(numbers[index] != step.dropped)
                gaps = squared_distances(step.centres[kept], self.trace[index + 1].centres)
                here, there = linear_sum_assignment(gaps)
                names = np.full(len(step.centres), -1)
                names[kept[here]] = later[there]
                unused = np.setdiff1d(np.arange(len(names) + len(later)), later)
                names[names < 0] = unused[: len(names) - len(here)]
                numbers[index] = names
        return numbers

    def caption(self, index: int) -> str:
        step = self.trace[index]
        if isinstance(step, GreedyStep) and step.dropped is not None:
            step = replace(step, dropped=int(self.numbers[index][step.dropped]))
        return step.caption

    def telling_frame(self) -> int:
        """The first dissolving, or else the assignment in which most points change cluster."""
        kinds = [step.kind for step in self.trace]
        if "dissolve" in kinds:
            return kinds.index("dissolve")
        moved = [getattr(step, "n_moved", -1) if step.is_key else -1 for step in self.trace]
        return int(np.argmax(moved)) if max(moved) > 0 else len(self.trace) - 1

    def inspect(self, index: int, row: int) -> str:
        step, numbers, point = self.trace[index], self.numbers[index], self.table.values[[row]]
        distances = np.sqrt(squared_distances(point, step.centres)[0])
        nearest = ", ".join(
            f"{amount(distances[c], 3)} from centre {numbers[c]}" for c in np.argsort(distances)[:3]
        )
        where = f"Row {self.table.rows[row]} is {nearest}."
        if step.kind == "start":
            return where
        own = nearest_centres(point, self._owners(index))[0]
        share = amount(self.table.weights[row] * distances[own] ** 2, 3)
        return f"{where} It belongs to cluster {numbers[own]}, and adds {share} to the cost."

    def question(self, index: int) -> Question | None:
        step = self.trace[index]
        if step.kind == "dissolve" and len(step.centres) < MOST_MARKED:
            return self._ask_which_dissolves(index)
        if step.kind != "assign" or step.iteration == 0:
            return None
        options = ["None", "1 to 9", "10 or more"] if len(self.table) > 30 else ["None", "Some"]
        result = "so the run has converged" if step.n_moved == 0 else "so the run goes on"
        return Question(
            "The centres have moved. How many points will now change cluster?",
            options,
            options[-1 if step.n_moved >= 10 else min(step.n_moved, 1)],
            f"The borders follow the centres. {step.n_moved:,} of the {len(self.table):,} points "
            f"ended up on the other side of one, {result}.",
        )

    def _ask_which_dissolves(self, index: int) -> Question | None:
        losses, numbers = self.trace[index].losses, self.numbers
        return which_dissolves(losses, numbers[index], numbers[index - 1], "The cost")

    @cached_property
    def _has_restarts(self) -> bool:
        return any(step.run > 0 for step in self.trace)

    def _owners(self, index: int) -> np.ndarray:
        """The centres that made the clusters on show."""
        return getattr(self.trace[index], "labelled_by", self.trace[index].centres)

    def _draw_dissolve(self, index: int) -> None:
        """Show each centre's loss as a halo, and where the dissolved one's points will go."""
        step, plane = self.trace[index], self.projection
        places = plane(step.centres)
        areas = _LARGEST_HALO**2 * step.losses.clip(min=0) / (step.losses.max() or 1)
        plane.ax.scatter(*places.T, areas, BAD, alpha=0.3, linewidths=0, zorder=3)
        orphans = self.labels(index) == step.dropped
        others = np.delete(step.centres, step.dropped, axis=0)
        homes = plane(others)[nearest_centres(plane.values[orphans], others)]
        plane.ax.plot(*joined(plane.xy[orphans], homes), color=INK, lw=0.5, alpha=0.5, zorder=3)
        plane.ax.plot(*places[step.dropped], "x", color=INK, ms=22, mew=2.5, zorder=6)


SCENE = KMeansScene
