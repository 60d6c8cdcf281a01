"""The buttons and the slider that choose a step."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets as widgets

from clusterlib.widgets.parts import button, row, styled


def play_interval(n_steps: int) -> int:
    """Return the milliseconds per step: leisurely in a short trace, brisk in a long one."""
    return max(200, min(30_000 // n_steps, 900))


class Transport:
    """First, Back, Play, Next, Last, Key event and the slider.

    Parameters
    ----------
    on_move : callable
        Called when the step has changed.
    interrupts : callable
        Given the step that a forward move is bound for, says whether it took over that move.
    """

    def __init__(self, on_move: Callable[[], None], interrupts: Callable[[int], bool]) -> None:
        self._on_move, self._interrupts = on_move, interrupts
        self._keys: Sequence[int] = ()
        self._moving = False
        self.slider = widgets.IntSlider(description="step", readout=False)
        self.slider.observe(self._dragged, "value")
        self.play = widgets.ToggleButton(description="Play", icon="play", tooltip="Play or pause")
        self.play.layout.width = "80px"
        self.play.observe(self._toggled, "value")

        # The clock runs in the browser, so Pause stops it without waiting for the kernel. Each
        # tick that arrives moves on by one step, so a slow link delays frames but skips none.
        self._clock = widgets.Play(max=10**9, layout={"display": "none"})
        self._clock.observe(self._tick, "value")
        self.link = widgets.jsdlink((self.play, "value"), (self._clock, "playing"))

        def press(name: str, icon: str, tooltip: str, move: Callable[[], None]) -> Any:
            def action() -> None:
                self.pause()
                move()

            return styled(button(name, action, tooltip, icon), f"cl-{name.split()[0].lower()}")

        self.widget = row(
            press("First", "fast-backward", "Rewind to the start", lambda: self.go(0)),
            press("Back", "step-backward", "One step back (←)", lambda: self.go(self.index - 1)),
            self.play,
            press("Next", "step-forward", "One step on (→)", lambda: self.advance(self.index + 1)),
            press("Last", "fast-forward", "Skip to the end", lambda: self.go(self.last)),
            press("Key event", "bolt", "Jump to the next key event", self._to_key_event),
            self.slider,
            self._clock,
        )

    @property
    def index(self) -> int:
        """The step on show."""
        return self.slider.value

    @property
    def last(self) -> int:
        """The last step."""
        return self.slider.max

    def reset(self, n_steps: int, keys: Sequence[int], index: int) -> None:
        """Take on a new trace."""
        self._keys = keys
        self._clock.interval = play_interval(n_steps)
        self.go(index, last=n_steps - 1)

    def go(self, index: int, last: int | None = None) -> None:
        """Show a step, or the nearest one that exists."""
        self._moving = True
        self.slider.max = self.last if last is None else last
        self.slider.value = index
        self._moving = False
        self._on_move()

    def advance(self, index: int) -> None:
        """Move forwards, unless a question comes first."""
        if not self._interrupts(min(index, self.last)):
            self.go(index)

    def pause(self) -> None:
        """Stop playing."""
        self.play.value = False

    def _to_key_event(self) -> None:
        self.advance(next((key for key in self._keys if key > self.index), self.last))

    def _dragged(self, _change: Any) -> None:
        if not self._moving:
            self.pause()
            self._on_move()

    def _toggled(self, _change: Any) -> None:
        playing = self.play.value
        self.play.description, self.play.icon = ("Pause", "pause") if playing else ("Play", "play")
        if playing and self.index == self.last:
            self.go(0)
        else:
            self._tick()

    def _tick(self, _change: Any = None) -> None:
        if self.play.value:
            self.advance(self.index + 1)
            if self.index == self.last:
                self.pause()
