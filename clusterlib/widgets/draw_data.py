"""A pad on which to draw 2-D data by clicking, and then watch a method on it."""

from __future__ import annotations

from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd
from sklearn.base import clone

from clusterlib.core.table import Table
from clusterlib.plot.style import MUTED, draw_points
from clusterlib.scenes import scene_class
from clusterlib.scenes.canvas import Canvas
from clusterlib.widgets.compiling import announce_compiling
from clusterlib.widgets.lane import Lane
from clusterlib.widgets.parts import Notice, Picture, button, page_setup, row, show_if, styled
from clusterlib.widgets.saving import quick_png
from clusterlib.widgets.stepper import Stepper

_BLOB_POINTS = 15
_BLOB_SPREAD = 0.05  # of the pad's height


def draw_data(model: Any, X: Any = None) -> DrawingPad:
    """Draw your own 2-D data by clicking, and step through a method on it.

    Parameters
    ----------
    model : estimator
        The method. For one that takes categories, points snap to whole numbers.
    X : array-like or DataFrame of shape (n_rows, 2), optional
        Points to start with.

    Returns
    -------
    DrawingPad
        It shows itself as a cell's last value.
    """
    scene_class(model)
    if getattr(model, "metric", None) in ("precomputed", "haversine"):
        raise ValueError(f"Points drawn on a plane do not suit metric={model.metric!r}.")
    points = np.empty((0, 2)) if X is None else Table.check(X, "numeric").values.copy()
    if points.shape[1] != 2:
        raise ValueError(f"The pad holds two columns, but X has {points.shape[1]}.")
    with announce_compiling():
        return DrawingPad(clone(model), points)


class DrawingPad:
    """What `draw_data` returns.

    Attributes
    ----------
    stepper : Stepper or None
        The stepper on the points, while it is on show.
    widget : ipywidgets.Box
        The whole pad, for use in a layout of your own.
    """

    def __init__(self, model: Any, points: np.ndarray) -> None:
        if getattr(model, "random_state", 0) is None:
            model.random_state = 0  # as in the stepper, so that both end at the same clusters
        self._model = model
        self._history = [points]
        self._rng = np.random.default_rng(0)
        self._canvas = Canvas(self._lay_out)
        self.stepper: Stepper | None = None

        self._brush = widgets.Dropdown(
            description="A click adds",
            options=[(f"a blob of {_BLOB_POINTS} points", _BLOB_POINTS), ("one point", 1)],
        )
        self._picture = Picture(self._click)
        self._notice = Notice()
        controls = row(
            self._brush,
            button("Undo", self._undo, "Take back the last change", "undo"),
            button("Clear", lambda: self._change(np.empty((0, 2))), "Remove all points", "eraser"),
            button("Step through", self._watch, "Watch the method on these points", "play"),
        )
        self._back = button("Draw more", self._draw_more, "Go back to the pad", "pencil")
        parts = [page_setup(), controls, self._picture, self._notice]
        self._pad = styled(widgets.VBox(parts), "cl-stepper")
        self.widget = widgets.VBox([self._pad])
        self._show()

    @property
    def data(self) -> pd.DataFrame:
        """The points so far, in columns ``x`` and ``y``."""
        points = pd.DataFrame(self._history[-1], columns=["x", "y"], copy=True)
        return points.round().astype(int) if self._model._input_kind() == "categorical" else points

    def __repr__(self) -> str:
        return f"<Drawing pad for {type(self._model).__name__}: {len(self.data)} points>"

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        live = self.widget._repr_mimebundle_()
        return {**live, "text/plain": repr(self), "image/png": bytes(self._picture.value)}

    def _lay_out(self, canvas: Canvas) -> None:
        self._ax = canvas.panel((0, 0, 1, 1))
        points = self._history[0] if len(self._history[0]) else np.array([[2, 2], [23, 8]])
        low, high = points.min(axis=0), points.max(axis=0)
        size = np.asarray(self._ax.bbox.size)
        span = size * (1.5 * ((high - low) / size).max() or 10 / size[1])
        xlim, ylim = (low + high)[:, None] / 2 + np.outer(span, [-0.5, 0.5])
        self._ax.set(xlabel="x", ylabel="y", xlim=xlim, ylim=ylim)
        self._ax.set_title(
            f"Click to add points. Colours show where {type(self._model).__name__} ends."
        )

    def _click(self, x: float, y: float) -> None:
        if hit := self._canvas.locate(x, y):
            count = self._brush.value
            spread = _BLOB_SPREAD * np.ptp(self._ax.get_ylim()) if count > 1 else 0
            self._change(
                np.vstack([self._history[-1], self._rng.normal(hit[1:], spread, (count, 2))])
            )

    def _change(self, points: np.ndarray) -> None:
        self._history.append(points)
        self._show()

    def _undo(self) -> None:
        self._history = self._history[:-1] or self._history
        self._show()

    def _show(self) -> None:
        data = self.data
        labels = np.full(len(data), -1)
        with self._notice.reporting():
            if len(data) >= getattr(self._model, "n_clusters", 1):
                with self._notice.working():
                    labels = clone(self._model).fit(data).labels_

        def draw() -> None:
            draw_points(self._ax, data.to_numpy(), labels, size=6)
            count = f"{len(data)} points"
            self._ax.text(1, 1.03, count, ha="right", color=MUTED, transform=self._ax.transAxes)

        self._picture.value = quick_png(self._canvas.paint(draw))

    def _watch(self) -> None:
        with self._notice.reporting(), self._notice.working():
            if self.data.empty:
                raise ValueError("There are no points yet. Click in the picture to add some.")
            self.stepper = Stepper([Lane(self._model, self.data, {})])
            self.widget.children = (self._pad, self._back, self.stepper.widget)
            show_if(self._pad, False)

    def _draw_more(self) -> None:
        self.widget.children = (self._pad,)
        show_if(self._pad, True)
        if self.stepper is not None:
            self.stepper.close()
        self.stepper = None
