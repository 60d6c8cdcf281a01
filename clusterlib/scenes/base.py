"""What every scene has: a background, frames, words, sliders, clicks and questions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np
from matplotlib.axes import Axes
from PIL import Image

from clusterlib.core.trace import Trace
from clusterlib.scenes.canvas import MARGINS, Canvas
from clusterlib.scenes.projection import Projection


@dataclass(frozen=True)
class Question:
    """A question about a step, asked while the step before it is on show."""

    text: str
    options: Sequence[str]
    answer: str
    explanation: str


@dataclass(frozen=True)
class Slider:
    """The values offered for one of the model's parameters. Its own value is always added."""

    parameter: str
    label: str
    values: Sequence[Any]


class Scene:
    """Draws any step of one trace.

    A subclass lays out its panels in `setup` and adds one step's marks in `draw`. Those marks are
    taken away after each frame, so no frame can depend on the one before.

    Parameters
    ----------
    trace : Trace
        The steps to draw.
    columns : pair of names or numbers, optional
        The two columns to show, when there are more.
    coordinates : array of shape (rows, 2), optional
        Where to draw each row, such as the map behind a table of road distances.
    """

    pseudocode: Sequence[tuple[str, str]] = ()
    """Each line of the method, with the kinds of step that it stands for, separated by spaces."""
    starts: Literal["centres", "rows"] | None = None
    """What ``init`` takes, if clicks can place a start."""
    needs: ClassVar[str] = ""
    """What `suits` asks of a model, in words."""

    def __init__(self, trace: Trace, *, columns: Any = None, coordinates: Any = None) -> None:
        self.trace = trace
        self.model = trace.model
        self.table = trace.table
        self.selected: int | None = None
        self._columns, self._coordinates = columns, coordinates
        self._canvas: Canvas | None = None

    # What a subclass says.

    @classmethod
    def suits(cls, model: Any) -> bool:
        """Whether this kind of scene can draw the model."""
        return True

    def setup(self) -> None:
        """Make the panels, and draw what never changes."""
        raise NotImplementedError

    def draw(self, index: int) -> None:
        """Add one step's marks to the panels."""
        raise NotImplementedError

    def caption(self, index: int) -> str:
        """The step's decision in words, with its numbers."""
        return self.trace[index].caption

    def line(self, index: int) -> int | None:
        """The line of pseudocode that the step carries out."""
        kind = self.trace[index].kind
        return next((n for n, line in enumerate(self.pseudocode) if kind in line[1].split()), None)

    def telling_frame(self) -> int:
        """The step that a stored notebook shows."""
        keys = [index for index, step in enumerate(self.trace) if step.is_key]
        return keys[len(keys) // 2] if keys else len(self.trace) - 1

    def sliders(self) -> list[Slider]:
        """The parameters worth playing with. The stepper adds the seed."""
        return [Slider("n_clusters", "clusters k", range(1, 11))]

    def question(self, index: int) -> Question | None:
        """What the quiz asks before it shows this step."""
        return None

    def pick(self, index: int, ax: Axes, x: float, y: float) -> int | None:
        """The row that a click selects."""
        return self.projection.nearest(x, y) if ax is self.projection.ax else None

    def inspect(self, index: int, row: int) -> str:
        """What there is to know about a row at this step."""
        raise NotImplementedError

    def start_from(self, places: np.ndarray) -> dict[str, Any] | None:
        """The parameters that start the method at the clicked places, once there are enough."""
        if len(places) < self.model.n_clusters:
            return None
        once = {"n_init": 1} if hasattr(self.model, "n_init") else {}
        if self.starts == "rows":
            rows = self.table.rows[[self.projection.nearest(x, y) for x, y in places]]
            return {"init": rows.tolist(), **once}
        return {"init": self.projection.lift(places), **once}

    # What a subclass may use.

    @cached_property
    def projection(self) -> Projection:
        """The rows on a plane."""
        metric = getattr(self.model, "metric", "euclidean")
        return Projection(self.table, metric, self._columns, self._coordinates)

    def panel(
        self,
        left: float = 0,
        top: float = 0,
        width: float = 1,
        height: float = 1,
        *,
        margins: Sequence[float] = MARGINS,
        live: bool = False,
    ) -> Axes:
        """Add a panel that takes this share of the picture, its margins included.

        A ``live`` panel is drawn whole in each frame, so its limits and ticks may change.
        """
        ax = self.canvas.panel((left, top, width, height), margins)
        if live:
            self.canvas.live.append(ax)
        return ax

    @staticmethod
    def title(ax: Axes, text: str, **options: Any) -> None:
        """Give a panel a title for this frame."""
        ax.text(0, 1 + 8 / ax.bbox.height, text, transform=ax.transAxes, size=9.5, **options)

    # What the stepper calls.

    @property
    def canvas(self) -> Canvas:
        """The figure, laid out on first use."""
        return self._canvas or self.lay_out()

    def lay_out(self) -> Canvas:
        """Make the figure and its panels."""
        return Canvas(self._set_up_on)

    def is_key(self, index: int) -> bool:
        """Whether the trace has a key event at this step."""
        return index < len(self.trace) and self.trace[index].is_key

    def frame(self, index: int, placed: Sequence[tuple[float, float]] = ()) -> Image.Image:
        """Return the picture of a step, with the selected row and any placed starts marked."""

        def draw() -> None:
            self.draw(index)
            if "projection" in vars(self) and self.projection.is_shown:
                self.projection.mark(self.selected, placed)

        return self.canvas.paint(draw)

    def _set_up_on(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self.setup()
