"""The scene of FOREL: a sphere drifts and takes its rows, beside the sizes of the spheres."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator

from clusterlib.core.words import amount, counted
from clusterlib.methods.forel.spheres import first_sphere
from clusterlib.methods.forel.steps import SphereStep
from clusterlib.plot.style import COLOURS, INK, MUTED, colour, point_size
from clusterlib.scenes.base import Question, Scene, Slider
from clusterlib.scenes.centres import draw_numbers
from clusterlib.scenes.curve import short_number

MOST_CIRCLES, MOST_BARS, MOST_NUMBERED = 500, 60, 12
_CENTRE: dict[str, Any] = {"marker": "P", "ms": 11, "mfc": "white", "mec": INK, "mew": 1.2}


class SphereScene(Scene):
    """The picture of spheres on the plane, which FOREL and FOREL-2 share."""

    def show_plane(self, ax: Axes, more_marks: dict[str, dict[str, Any]] | None = None) -> None:
        """Show the rows' plane in `ax`, and a legend along the bottom of the picture."""
        if self._coordinates is not None:
            raise ValueError("A sphere has no place among given coordinates. Use columns= instead.")
        self.projection.show(ax, pad=0.1)
        if self.table.values.shape[1] == 1:
            ax.set_yticks([])
        sphere = "sphere" if self.table.values.shape[1] <= 2 else "sphere's shadow"
        blue = colour(0)
        marks: dict[str, dict[str, Any]] = {
            "free row": {"marker": "o", "ms": 5, "color": MUTED, "mew": 0},
            "inside": {"marker": "o", "ms": 6, "color": blue, "mec": INK, "mew": 0.7},
            "taken": {"marker": "o", "ms": 5, "color": blue, "mew": 0},
            sphere: {"marker": "o", "ms": 12, "mfc": "none", "color": blue},
            "where it was": {"ls": ":", "color": blue},
            "centre, trail": {**_CENTRE, "ms": 8, "ls": "-", "color": INK},
            **(more_marks or {}),
        }
        handles = [Line2D([], [], **{"ls": "", **look}) for look in marks.values()]
        self.canvas.figure.legend(
            handles,
            marks,
            loc="lower center",
            ncols=len(marks),
            handlelength=1.3,
            borderpad=0.1,
            columnspacing=0.8,
        )

    def draw_cover(self, step: Any, **look: Any) -> np.ndarray:
        """Draw the finished spheres and the rows that they took; return the rows' labels."""
        plane = self.projection
        labels = first_sphere(plane.values, step.centres, step.radius)
        # Many shapes are slow to draw, and too many to tell apart.
        looks = labels if len(step.centres) <= 2 * len(COLOURS) else labels % len(COLOURS)
        plane.points(looks, where=labels >= 0, **look)
        self.draw_circles(plane(step.centres[:MOST_CIRCLES]), step.radius)
        return labels

    def draw_free(self, is_free: np.ndarray) -> None:
        """Draw the rows that no sphere holds."""
        plane = self.projection
        plane.ax.plot(*plane.xy[is_free].T, "o", ms=point_size(len(plane.rows)), color=MUTED, mew=0)

    def draw_circles(self, places: np.ndarray, radius: float) -> None:
        """Outline finished spheres, in their clusters' colours, and number them."""
        ax, edges = self.projection.ax, to_rgba_array(COLOURS, alpha=0.7)
        circles = EllipseCollection(
            *(2 * radius, 2 * radius, 0),
            units="xy",
            offsets=places,
            offset_transform=ax.transData,
            facecolors="none",
            edgecolors=edges,
            linewidths=1,
        )
        if len(places):
            ax.add_collection(circles, autolim=False)
            ax.plot(*places.T, "+", color=INK, ms=6, zorder=4)
        if 0 < len(places) <= MOST_NUMBERED:
            draw_numbers(ax, places, np.arange(len(places)))

    def draw_sphere(self, step: SphereStep) -> None:
        """Draw the moving sphere with its trail, among the finished ones."""
        plane = self.projection
        labels = self.draw_cover(step, alpha=0.45)
        inside = (labels < 0) & (first_sphere(plane.values, step.trail[-1:], step.radius) == 0)
        self.draw_free((labels < 0) & ~inside)
        ring = {} if step.kind == "take" else {"markeredgecolor": INK, "markeredgewidth": 0.5}
        plane.points(np.full(len(labels), step.sphere), inside, **ring)

        trail, own = plane(step.trail), colour(step.sphere)
        if step.kind == "move":
            plane.circle(trail[-2], step.radius, color=own, ls=":", lw=1.2)
        plane.circle(trail[-1], step.radius, fill=True, fc=(own, 0.1), ec=own, lw=2, zorder=0.5)
        plane.ax.plot(*trail.T, color=INK, lw=1.4, marker=".", ms=6, zorder=6)
        plane.ax.plot(*trail[-1], **_CENTRE, zorder=7)
        doing = {"place": "starts", "move": "moves to the mean", "take": "takes its rows"}
        self.title(plane.ax, f"R = {step.share:.4g}: sphere {step.sphere} {doing[step.kind]}")

    def inspect(self, index: int, row: int) -> str:
        step, point = self.trace[index], self.table.values[[row]]
        name, radius = f"Row {self.table.rows[row]}", amount(step.radius, 3)
        owner = first_sphere(point, step.centres, step.radius)[0]
        if owner >= 0:
            away = np.linalg.norm(step.centres - point, axis=1)
            text = f"{name} is {amount(away[owner], 3)} from sphere {owner}, which took it."
            if away.min() < away[owner]:
                text += f" Sphere {away.argmin()} is nearer, but came later."
            return text
        if not isinstance(step, SphereStep):
            return f"{name} is still free: this cover was given up."
        side = "inside" if first_sphere(point, step.trail[-1:], step.radius)[0] == 0 else "outside"
        distance = amount(float(np.linalg.norm(step.trail[-1] - point)), 3)
        return f"{name} is {distance} from the centre and the radius is {radius}, so it is {side}."

    def question(self, index: int) -> Question | None:
        step = self.trace[index]
        if step.kind not in ("move", "take") or (step.kind == "move" and step.moves > 1):
            return None
        options = ["It gains rows", "It loses rows", "It holds as many", "It does not move"]
        if step.kind == "take":
            answer = options[3]
            why = f"The centre is already the mean of these rows ({step.n_inside:,})."
        else:
            answer = options[[2, 0, 1][np.sign(step.n_inside - step.n_before)]]
            why = f"It held {counted(step.n_before, 'row')}, and at their mean {step.n_inside:,}."
        text = "The sphere now goes to the mean of the rows inside it. What happens?"
        return Question(text, options, answer, why)


class ForelScene(SphereScene):
    """One cover, sphere by sphere."""

    starts = "rows"
    pseudocode = (
        ("while some rows are free:", ""),
        ("    centre a sphere of radius R·R0 on a free row", "place"),
        ("    until the free rows inside it stop changing:", ""),
        ("        move the centre to their mean", "move"),
        ("    they become a cluster, and are no longer free", "take"),
        ("F = the sum of the distances to the centres", "cover"),
    )

    def setup(self) -> None:
        self.show_plane(self.panel(0, 0, 0.66, 0.94))
        self.bars = self.panel(0.66, 0, 0.34, 0.94)
        self._sizes = np.bincount(self.trace.labels[self.table.rows])
        moving = [step for step in self.trace if isinstance(step, SphereStep)]
        # The axes leave spare room, so that they do not give away how many spheres will come.
        count = max(len(self._sizes), *(step.sphere + 1 for step in moving))
        tallest = max(self._sizes.max(), *(step.n_inside for step in moving))
        self.bars.set(xlabel="sphere", ylabel="rows", ylim=(0, 1.05 * tallest))
        self.bars.set_xlim(-0.6, min(count // 10 * 10 + 10, MOST_BARS) - 0.4)
        self.bars.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        self.bars.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        self.bars.yaxis.set_major_formatter(FuncFormatter(short_number))

    def draw(self, index: int) -> None:
        step = self.trace[index]
        if isinstance(step, SphereStep):
            self.draw_sphere(step)
            taken = [s for s in self.trace[:index] if s.kind == "take" and s.run == step.run]
            self._draw_bars([s.n_inside for s in [*taken, step]])
            n_free = step.n_free - step.n_inside * (step.kind == "take")
            self.title(self.bars, f"{n_free:,} of {len(self.table):,} rows are free")
        else:
            self.draw_cover(step)
            self._draw_bars(self._sizes.tolist())
            self.title(self.projection.ax, f"R = {step.share:.4g}: the finished cover")
            shown = f"The first {MOST_BARS} of " * (step.count > MOST_BARS)
            self.title(self.bars, shown + counted(step.count, "sphere"))

    def _draw_bars(self, sizes: list[int]) -> None:
        corners = [
            [(x - 0.4, 0), (x - 0.4, size), (x + 0.4, size), (x + 0.4, 0)]
            for x, size in enumerate(sizes[:MOST_BARS])
        ]
        self.bars.add_collection(PolyCollection(corners, facecolors=COLOURS), autolim=False)

    def telling_frame(self) -> int:
        """The longest move, for preference of a sphere that has finished ones beside it."""
        lengths = [
            np.linalg.norm(step.trail[-1] - step.trail[-2]) * (1 if step.sphere else 0.3)
            if step.kind == "move"
            else 0
            for step in self.trace
        ]
        return int(np.argmax(lengths)) if any(lengths) else len(self.trace) - 1

    def sliders(self) -> list[Slider]:
        return [Slider("radius", "radius R", [round(0.05 * n, 2) for n in range(1, 21)])]

    def start_from(self, places: np.ndarray) -> dict[str, Any] | None:
        """Each click adds the start of one more sphere."""
        rows = self.table.rows[[self.projection.nearest(x, y) for x, y in places]]
        return {"init": list(dict.fromkeys(rows.tolist())), "n_init": 1}


SCENE = ForelScene
