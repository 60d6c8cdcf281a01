"""The scene of fuzzy k-means: each point in a blend of its clusters' colours."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import IdentityTransform

from clusterlib.methods.fuzzy import memberships
from clusterlib.methods.squares import squared_distances
from clusterlib.plot.style import INK, MUTED, colour, marker, symbol
from clusterlib.scenes.base import Question, Scene, Slider
from clusterlib.scenes.centres import draw_numbers, joined
from clusterlib.scenes.curve import CostCurve

ALPHAS = (1.05, 1.2, 1.5, 2.0, 2.5, 3.0, 5.0)
UNSURE = 0.6  # a point with no membership this large is ringed


def blend(shares: np.ndarray) -> np.ndarray:
    """Return a colour for each row of memberships: the clusters' colours, mixed in those shares."""
    return (shares @ to_rgba_array([colour(c) for c in range(shares.shape[1])])[:, :3]).clip(0, 1)


class FuzzyKMeansScene(Scene):
    """The points and centres, beside the cost curve."""

    starts = "centres"
    pseudocode = (
        ("choose k starting centres", "start"),
        ("repeat:", ""),
        ("    share each point: w ∝ 1 / distance^(2/(α−1))", "share"),
        ("    move each centre to the mean weighted by w^α", "update"),
        ("until the centres hardly move", "settled"),
        ("of several runs, keep the one with the lowest F", "best"),
    )

    def setup(self) -> None:
        plane = self.projection
        starts = np.vstack([plane(step.centres) for step in self.trace if step.kind == "start"])
        plane.show(self.panel(0, 0, 0.64, 1), around=starts)
        ax = self.panel(0.64, 0, 0.36, 1, margins=(58, 12, 24, 112))
        costs, runs = zip(*((step.cost, step.run) for step in self.trace), strict=True)
        self.curve = CostCurve(ax, costs, runs, label="cost F")
        dot: dict[str, Any] = {"marker": "o", "linestyle": "", "color": colour(0)}
        legend = {
            "a point, in its memberships' colours": Line2D([], [], ms=5, **dot),
            f"no membership is over {UNSURE}": Line2D([], [], ms=6, mec=INK, **dot),
            "a centre": Line2D([], [], ms=10, mec=INK, mew=1.4, **dot),
            "its path so far": Line2D([], [], color=MUTED),
        }
        self.canvas.figure.legend(legend.values(), legend, loc="lower right")

    def draw(self, index: int) -> None:
        step, plane = self.trace[index], self.projection
        if step.kind == "start":
            plane.points()
        else:
            self._draw_blend(self._shares(index, plane.values))
        if step.kind != "best":
            so_far = [plane(s.centres) for s in self.trace[: index + 1] if s.run == step.run]
            plane.ax.plot(*joined(*so_far), color=MUTED, linewidth=1.4, zorder=4)
        plane.centres(plane(step.centres))
        draw_numbers(plane.ax, plane(step.centres), range(len(step.centres)))
        titles = {"start": "Start", "share": "Share the points", "update": "Move the centres"}
        self.title(plane.ax, titles.get(step.kind, "The result"))
        self.curve.draw(index)

    def _draw_blend(self, shares: np.ndarray) -> None:
        """Shapes tell the first choice apart, for readers who cannot rely on the colours."""
        plane, colours = self.projection, blend(shares)
        size = float(np.clip(26 / len(shares) ** 0.3, 2.6, 7.0))
        styles = [MarkerStyle(marker(cluster)) for cluster in range(shares.shape[1])]
        shapes = [style.get_path().transformed(style.get_transform()) for style in styles]
        dots = PathCollection(
            [shapes[cluster] for cluster in shares.argmax(axis=1)],
            sizes=[size**2],
            offsets=plane.xy,
            offset_transform=plane.ax.transData,
            transform=IdentityTransform(),
            facecolors=colours,
            edgecolors=INK,
            linewidths=np.where(shares.max(axis=1) <= UNSURE, size / 8, 0),
        )
        plane.ax.add_collection(dots, autolim=False)

    def sliders(self) -> list[Slider]:
        return [*super().sliders(), Slider("alpha", "fuzziness α", ALPHAS)]

    def telling_frame(self) -> int:
        return max(n for n, step in enumerate(self.trace) if step.kind != "best")

    def inspect(self, index: int, row: int) -> str:
        point = self.table.values[[row]]
        distances = np.sqrt(squared_distances(point, self._centres_before(index))[0])
        shares = self._shares(index, point)[0]
        parts = [
            f"{distances[c]:.3g} from centre {c} (w = {shares[c]:.2f})"
            for c in np.argsort(distances)[:4]
        ]
        when = "Before this move, row {} was" if self.trace[index].kind == "update" else "Row {} is"
        return f"{when.format(self.table.rows[row])} {', '.join(parts)}."

    def question(self, index: int) -> Question | None:
        step = self.trace[index]
        if step.kind != "update" or not step.is_key or len(step.moves) < 2:
            return None
        first, *others = np.argsort(-step.moves)[:4]
        if step.moves[first] <= 1.1 * step.moves[others[0]]:
            return None  # too close to judge by eye
        names = {c: f"centre {c} ({symbol(c)})" for c in sorted([first, *others])}
        moves = ", ".join(f"centre {c} by {step.moves[c]:.3g}" for c in names)
        return Question(
            "Each centre is about to move to the mean of its colour. Which will go farthest?",
            list(names.values()),
            names[first],
            f"They moved: {moves}.",
        )

    def _centres_before(self, index: int) -> np.ndarray:
        """The centres from which the memberships on show were worked out."""
        return self.trace[index - (self.trace[index].kind == "update")].centres

    def _shares(self, index: int, points: np.ndarray) -> np.ndarray:
        squared = squared_distances(points, self._centres_before(index))
        return memberships(squared.T, self.trace[index].alpha).T


SCENE = FuzzyKMeansScene
