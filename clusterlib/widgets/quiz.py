"""Quiz mode: stop before a decision, ask what happens next, then explain."""

from __future__ import annotations

from functools import partial

import ipywidgets as widgets

from clusterlib.scenes.base import Question
from clusterlib.widgets import markup
from clusterlib.widgets.lane import Lane
from clusterlib.widgets.parts import button, close_all, row, styled
from clusterlib.widgets.transport import Transport


class Quiz:
    """Asks its questions where the lane shows its pseudocode."""

    def __init__(self, lane: Lane, transport: Transport, on: bool) -> None:
        self._lane, self._transport = lane, transport
        self._asking = False
        self._results: dict[int, bool] = {}
        self._options = row()
        lane.aside.children += (self._options,)
        tooltip = "Stop before each decision, and ask what happens next"
        self.toggle = widgets.ToggleButton(on, description="Quiz", icon="question", tooltip=tooltip)
        self.toggle.observe(lambda _: self._toggled(), "value")

    def restart(self) -> None:
        """Forget the score, for a new trace."""
        self._results.clear()

    def withdraw(self) -> None:
        """Take the question away, since another step is on show."""
        self._asking = False
        options, self._options.children = self._options.children, ()
        for option in options:
            close_all(option)

    def interrupts(self, target: int) -> bool:
        """Ask the first question on the way to a step. Moving on from a question skips it."""
        first = self._transport.index + 1 + self._asking
        return self.toggle.value and any(map(self._ask, range(first, target + 1)))

    def _toggled(self) -> None:
        here, last = self._transport.index, self._transport.last
        if not self.toggle.value:
            self._transport.go(here)
        elif not any(map(self._ask, [*range(here + 1, last + 1), *range(1, here + 1)])):
            self._lane.code.value = markup.paragraph("This run has nothing to ask.", "cl-note")

    def _ask(self, index: int) -> bool:
        question = self._lane.scene.question(index)
        if question is None:
            return False
        self._transport.pause()
        self._transport.go(index - 1)
        self._asking = True
        self._lane.code.value = markup.asking(question)
        self._options.children = [
            styled(button(option, partial(self._answer, index, question, option)), "cl-option")
            for option in question.options
        ]
        return True

    def _answer(self, index: int, question: Question, choice: str) -> None:
        self._results.setdefault(index, choice == question.answer)
        self._transport.go(index)
        score = f"{sum(self._results.values())} of {len(self._results)} right at the first try."
        score += " Press Next or Play to go on." if index < self._transport.last else ""
        verdict = markup.verdict(question, choice)
        self._lane.code.value = verdict + markup.paragraph(score, "cl-quiet")
