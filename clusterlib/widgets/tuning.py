"""The controls that change the model: its parameters, its seed, and a start placed by clicks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from numbers import Real
from typing import Any

import ipywidgets as widgets
import numpy as np

from clusterlib.scenes.base import Slider
from clusterlib.widgets.lane import Lane
from clusterlib.widgets.parts import Notice, styled

SEED = Slider("random_state", "seed", range(20))


class Tuning:
    """Sliders and the Place start toggle, for the parameters on which all lanes agree.

    Parameters
    ----------
    lanes : sequence of Lane
        What to trace again.
    notice : Notice
        Where to speak.
    retrace : callable
        Takes each lane's changed parameters, and whether to rewind.
    redraw : callable
        Shows the current step again.
    """

    def __init__(
        self,
        lanes: Sequence[Lane],
        notice: Notice,
        retrace: Callable[[list[dict[str, Any]], bool], None],
        redraw: Callable[[], None],
    ) -> None:
        self._lanes, self._notice, self._retrace, self._redraw = lanes, notice, retrace, redraw
        self._moved: dict[str, Any] = {}
        self._starts: list[dict[str, Any]] = [{} for _ in lanes]
        self.placed: list[tuple[float, float]] = []
        offered = [*lanes[0].scene.sliders(), SEED]
        self.controls = [self._slider(each) for each in offered if self._shared(each.parameter)]
        self.placing = widgets.ToggleButton(
            description="Place start", icon="map-marker", tooltip="Choose the start by clicking"
        )
        self.placing.observe(self._toggled, "value")
        self.placing.layout.display = None if all(lane.scene.starts for lane in lanes) else "none"

    def place(self, x: float, y: float) -> None:
        """Add a starting point, and trace from the start once it is whole."""
        self.placed.append((x, y))
        starts = [lane.scene.start_from(np.array(self.placed)) for lane in self._lanes]
        if None in starts:
            self._notice.say(f"{len(self.placed)} placed. Click again for the next.")
            self._redraw()
            return
        self._starts = [start or {} for start in starts]
        if hasattr(self._lanes[0].model, "n_clusters"):  # FOREL takes any number of starts
            self.placing.value = False
        self._apply(rewind=True)

    def _shared(self, parameter: str) -> bool:
        values = {lane.model.get_params().get(parameter, lane) for lane in self._lanes}
        return len(values) == 1 and not isinstance(values.pop(), Lane)

    def _slider(self, slider: Slider) -> Any:
        value = getattr(self._lanes[0].model, slider.parameter)
        values = list(dict.fromkeys([*slider.values, value]))
        if all(isinstance(each, Real) for each in values):
            values.sort()
        control = widgets.SelectionSlider(
            options=[
                (f"{each:g}" if isinstance(each, float) else str(each), each) for each in values
            ],
            index=values.index(value),
            description=slider.label,
        )
        control.observe(partial(self._slid, slider.parameter), "value")
        return styled(control, "cl-parameter")

    def _slid(self, parameter: str, change: Any) -> None:
        self._moved[parameter] = change.new
        if parameter in ("n_clusters", "random_state"):  # both ask for another start
            self.placing.value = False
            self._starts = [{} for _ in self._lanes]
        before = self._captions()
        self._apply(rewind=False)
        if self._captions() == before and not self._notice.value:
            self._notice.say(f"Changing “{change.owner.description}” made no difference here.")

    def _toggled(self, _change: Any) -> None:
        self.placed.clear()
        self._notice.say(
            "Click among the points where each cluster should start." * self.placing.value
        )
        self._redraw()

    def _apply(self, rewind: bool) -> None:
        self._retrace([{**self._moved, **start} for start in self._starts], rewind)

    def _captions(self) -> list[str]:
        return [step.caption for lane in self._lanes for step in lane.scene.trace]
