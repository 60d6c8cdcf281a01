"""The stepper: one widget that plays, rewinds and questions any method."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from operator import index as whole_number
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from clusterlib.core.trace import Trace
from clusterlib.scenes.curve import share_scales
from clusterlib.widgets import saving
from clusterlib.widgets.compiling import announce_compiling
from clusterlib.widgets.lane import Lane
from clusterlib.widgets.parts import Notice, close_all, page_setup, row, styled
from clusterlib.widgets.quiz import Quiz
from clusterlib.widgets.transport import Transport
from clusterlib.widgets.tuning import Tuning

_HINT = "Click in the picture to inspect a row. The ← and → keys step."


def step_through(
    model: Any,
    X: Any,
    *,
    view: str | None = None,
    columns: Any = None,
    coordinates: Any = None,
    quiz: bool = False,
    sample_weight: Any = None,
    **options: Any,
) -> Stepper:
    """Watch a method cluster a table, one decision at a time.

    Parameters
    ----------
    model : estimator
        Any of the library's estimators. It is copied, never changed. If it has no
        ``random_state``, the seed slider starts at 0.
    X : array-like or DataFrame of shape (n_rows, n_columns)
        The table.
    view : str, optional
        Another picture of the same steps, such as ``"solution_space"`` for `KMeans`.
    columns : pair of names or positions, optional
        The two columns to draw. By default, a wider table is drawn by PCA.
    coordinates : array-like of shape (n_rows, 2), optional
        Where to draw each row, such as the map behind a table of road distances.
    quiz : bool, default=False
        Whether to start in quiz mode.
    sample_weight : array-like of shape (n_rows,), optional
        As for ``fit``.
    **options
        Options of the method's own scene.

    Returns
    -------
    Stepper
        It shows itself as a cell's last value.
    """
    options.update(view=view, columns=columns, coordinates=coordinates, sample_weight=sample_weight)
    with announce_compiling():
        return Stepper([Lane(model, X, options)], quiz=quiz)


class Stepper:
    """What `step_through` and `side_by_side` return. ``len()`` gives the number of steps.

    Attributes
    ----------
    widget : ipywidgets.Box
        The whole stepper, for use in a layout of your own.
    """

    def __init__(self, lanes: Sequence[Lane], *, quiz: bool = False) -> None:
        self._lanes = lanes
        self._notice = Notice()
        self._transport = Transport(self._show, self._interrupts)
        self._tuning = Tuning(lanes, self._notice, self._retrace, self._show)
        self._quiz = Quiz(lanes[0], self._transport, quiz) if len(lanes) == 1 else None
        self._index_was_set = False
        for lane in lanes:
            lane.on_click = self._click

        toggles = [self._tuning.placing, *([self._quiz.toggle] if self._quiz else [])]
        controls = [self._transport.widget, row(*self._tuning.controls, *toggles)]
        parts = [page_setup(), *controls, *(lane.widget for lane in lanes)]
        lanes[0].text.children += (self._notice,)
        self.widget = styled(widgets.VBox(parts), "cl-stepper", *["cl-pair"] * (len(lanes) > 1))
        self._start_at(0)

    def __len__(self) -> int:
        return max(len(lane.scene.trace) for lane in self._lanes)

    @property
    def index(self) -> int:
        """The step on show, from 0. Set it to move; -1 is the last step."""
        return self._transport.index

    @index.setter
    def index(self, index: int) -> None:
        self._transport.go(self._position(index))
        self._index_was_set = True

    @property
    def trace(self) -> Trace:
        """The trace on show (the first, of two), with ``trace.model`` as the sliders left it."""
        return self._lanes[0].scene.trace

    @property
    def caption(self) -> str:
        """The decision on show, in words; a line for each trace."""
        return "\n".join(lane.scene.caption(lane.step(self.index)) for lane in self._lanes)

    @property
    def png(self) -> bytes:
        """The step on show with its caption, as the bytes of a PNG file."""
        return saving.png(self._lanes, self.index)

    def save(
        self, path: str | Path, *, steps: Iterable[int] | None = None, overwrite: bool = False
    ) -> Path:
        """Save the step on show as a PNG, or all steps as a GIF or as an HTML player.

        Parameters
        ----------
        path : str or Path
            The file, ending in ``.png``, ``.gif`` or ``.html``. The player needs no Python and no
            network.
        steps : iterable of int, optional
            The steps for a GIF or a player, at most 1,000. By default, all.
        overwrite : bool, default=False
            Whether to replace a file that exists.

        Returns
        -------
        Path
            The file that was written.
        """
        path = Path(path).expanduser()
        makers = {
            ".png": lambda: self.png,
            ".gif": lambda: saving.gif(self._lanes, self._chosen(steps)),
            ".html": lambda: saving.page(self._lanes, self._chosen(steps), self._name),
        }
        if path.suffix.lower() not in makers:
            raise ValueError(f"The name {path.name!r} must end in .png, .gif or .html.")
        saving.write(path, makers[path.suffix.lower()], overwrite)
        return path

    def close(self) -> None:
        """Remove the stepper from the page and free its widgets."""
        self._transport.link.close()
        close_all(self.widget)

    def __repr__(self) -> str:
        return f"<Stepper for {self._name}: {len(self)} steps>"

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        if os.environ.get("CLUSTERLIB_STATIC_PLAYERS"):
            player = saving.player(self._lanes, self._chosen(None), start=self.index)
            return {"text/plain": repr(self), "text/html": player}
        telling = max(lane.scene.telling_frame() for lane in self._lanes)
        picture = saving.png(self._lanes, self.index if self._index_was_set else telling)
        return {**self.widget._repr_mimebundle_(), "text/plain": repr(self), "image/png": picture}

    @property
    def _name(self) -> str:
        return " and ".join(type(lane.model).__name__ for lane in self._lanes)

    def _position(self, index: int) -> int:
        if not -len(self) <= whole_number(index) < len(self):
            raise IndexError(f"There is no step {index}: the steps are 0 to {len(self) - 1}.")
        return int(index) % len(self)

    def _chosen(self, steps: Iterable[int] | None) -> list[int]:
        chosen = [self._position(step) for step in (range(len(self)) if steps is None else steps)]
        if not 0 < len(chosen) <= saving.MOST_STEPS:
            raise ValueError(
                f"A file holds 1 to {saving.MOST_STEPS:,} steps, not {len(chosen):,}. Choose some, "
                f"such as steps=range(0, {len(self)}, {len(self) // saving.MOST_STEPS + 1})."
            )
        return chosen

    def _show(self) -> None:
        if self._quiz:
            self._quiz.withdraw()
        try:
            for lane in self._lanes:
                lane.show(self.index, self._tuning.placed, _HINT * (self.index == 0))
        except Exception as error:
            self._notice.say(f"Step {self.index} could not be drawn: {error}", wrong=True)
            raise

    def _interrupts(self, target: int) -> bool:
        return self._quiz is not None and self._quiz.interrupts(target)

    def _start_at(self, index: int) -> None:
        keys = [i for i in range(len(self)) if any(lane.scene.is_key(i) for lane in self._lanes)]
        share_scales([lane.scene.canvas.figure for lane in self._lanes])
        self._transport.reset(len(self), keys, index)

    def _retrace(self, changes: list[dict[str, Any]], rewind: bool) -> None:
        self._transport.pause()
        at_end = 0 < self.index == len(self) - 1
        with self._notice.reporting("The picture still shows the last run that worked."):
            with self._notice.working():
                scenes = list(map(Lane.traced, self._lanes, changes))
            for lane, scene in zip(self._lanes, scenes, strict=True):
                scene.selected, lane.scene = lane.scene.selected, scene
            if self._quiz:
                self._quiz.restart()
            self._start_at(0 if rewind else len(self) - 1 if at_end else self.index)

    def _click(self, lane: Lane, x: float, y: float) -> None:
        scene, hit = lane.scene, lane.scene.canvas.locate(x, y)
        if self._tuning.placing.value:
            if hit and hit[0] is scene.projection.ax:
                self._tuning.place(*hit[1:])
            return
        with self._notice.reporting():
            picked = hit and scene.pick(lane.step(self.index), *hit)
            selected = None if picked == scene.selected else picked
            for each in self._lanes:
                each.scene.selected = selected
                each.show_picture(self.index, [], "")
