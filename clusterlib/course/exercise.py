"""Exercises that check themselves in the notebook: what every kind shares, and how one is found."""

import difflib
import html
import inspect
import json
import os
import pkgutil
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from clusterlib.course import exercises

SOLUTIONS_SWITCH = "CLUSTERLIB_SOLUTIONS"  # "off" in a handout
VERDICT_LOG = "CLUSTERLIB_VERDICT_LOG"  # a file, named while `clusterlib grade` runs a notebook

Status = Literal["passed", "not yet", "not attempted"]
_COLOURS = {"passed": "#009e73", "not yet": "#d55e00", "not attempted": "#999999"}


@dataclass(frozen=True, repr=False)
class Verdict:
    """What a check found. It is true only if the answer passed."""

    name: str
    status: Status
    detail: str = ""

    def __bool__(self) -> bool:
        return self.status == "passed"

    def __repr__(self) -> str:
        return f"{self.name}: {self.status}.\n{self.detail}".strip()

    def _repr_html_(self) -> str:
        return (
            f'<div style="border-left: 5px solid {_COLOURS[self.status]}; padding: 4px 10px">'
            f"<b>{html.escape(self.name)}: {self.status}.</b>"
            '<pre style="white-space: pre-wrap; word-break: normal; margin: 0; padding: 0">'
            f"{html.escape(self.detail)}</pre></div>"
        )


class Note(str):
    """Text that a notebook shows as Markdown, and a terminal as it is."""

    def __repr__(self) -> str:
        return str(self)

    def _repr_markdown_(self) -> str:
        return str(self)


@dataclass(frozen=True)
class Mistake:
    """A usual wrong answer, and what to tell a learner who gives it.

    An answer counts as this mistake if it behaves like `answer`, or if `spot(it)` is true.
    """

    answer: Any
    hint: str
    spot: Callable[[Any], bool] | None = None


@dataclass(kw_only=True, repr=False, eq=False)
class Exercise(ABC):
    """One exercise of a lesson.

    Parameters
    ----------
    worked : callable
        The worked solution. Learners are shown its source, so what they read is what is tested.
    explanation : str
        Why the solution is right, in Markdown.
    hints : sequence of str
        In Markdown, the gentlest first.
    mistakes : sequence of Mistake
        The usual wrong answers.
    """

    worked: Callable[..., Any]
    explanation: str
    hints: Sequence[str]
    mistakes: Sequence[Mistake] = ()
    name: str = field(default="exercise", init=False)
    _hints_shown: int = field(default=0, init=False)

    def check(self, answer: Any = None) -> Verdict:
        """Say whether `answer` is right and, if not, what is wrong. A wrong answer never raises."""
        status, detail = self._judge(answer) if attempted(answer) else ("not attempted", "")
        if status == "not yet":
            advice = next((m.hint for m in self.mistakes if self._makes(answer, m)), None)
            detail += f"\nHint: {advice}" if advice else ""
        if log := os.environ.get(VERDICT_LOG):
            with Path(log).open("a", encoding="utf-8") as file:
                print(json.dumps([self.name, status]), file=file)
        return Verdict(self.name, status, detail.strip())

    def hint(self) -> Note:
        """Show one more hint than last time."""
        total = len(self.hints)
        self._hints_shown = min(self._hints_shown + 1, total)
        shown = enumerate(self.hints[: self._hints_shown], 1)
        lines = [f"**Hint {i} of {total}.** {inspect.cleandoc(hint)}" for i, hint in shown]
        if self._hints_shown < total:
            lines.append("*Run this cell again for the next hint.*")
        return Note("\n\n".join(lines))

    def solution(self) -> Note:
        """Show the worked solution, unless this is a handout."""
        if os.environ.get(SOLUTIONS_SWITCH) == "off":
            return Note("Solutions are switched off in this copy. Try `.hint()`.")
        return Note(f"{self._solution_text()}\n\n{inspect.cleandoc(self.explanation)}")

    def right_answer(self) -> Any:
        """Return what a learner who solved the exercise would pass to `check`."""
        return self.worked()

    def __repr__(self) -> str:
        return f"Exercise {self.name}: use .check(answer), .hint() or .solution()"

    def _solution_text(self) -> str:
        return f"```python\n{textwrap.dedent(inspect.getsource(self.worked))}```"

    def _makes(self, answer: Any, mistake: Mistake) -> bool:
        try:
            return mistake.spot(answer) if mistake.spot else self._alike(answer, mistake.answer)
        except Exception:  # an answer too odd to compare is none of the usual mistakes
            return False

    @abstractmethod
    def _judge(self, answer: Any) -> tuple[Status, str]:
        """Return the status of an attempt, and the reason."""

    @abstractmethod
    def _alike(self, answer: Any, other: Any) -> bool:
        """Tell whether two answers come to the same thing."""


def attempted(answer: Any) -> bool:
    """Tell whether every blank (`None` or `...`) in an answer has been filled in."""
    if isinstance(answer, dict):
        answer = list(answer.values())
    if isinstance(answer, tuple | list) and answer:
        return all(part is not ... for part in answer) and any(part is not None for part in answer)
    return answer is not None and answer is not ...


def topics() -> list[str]:
    """List the modules that hold exercises."""
    return [module.name for module in pkgutil.iter_modules(exercises.__path__)]


def exercises_of(topic: str) -> dict[str, Exercise]:
    """Return a topic's exercises, each named `topic.variable` after the variable that holds it."""
    found = {}
    for variable, value in vars(import_module(f"{exercises.__name__}.{topic}")).items():
        if isinstance(value, Exercise):
            value.name = f"{topic}.{variable}"
            found[value.name] = value
    return found


def exercise(name: str) -> Exercise:
    """Find an exercise by the name that its lesson gives.

    Parameters
    ----------
    name : str
        The topic and the exercise, joined by a dot.

    Returns
    -------
    Exercise
        It has `.check(answer)`, `.hint()` and `.solution()`.
    """
    topic = str(name).partition(".")[0]
    if topic in topics() and name in (found := exercises_of(topic)):
        return found[name]
    known = [other for each in topics() for other in exercises_of(each)]
    nearest = difflib.get_close_matches(str(name), known, n=3, cutoff=0)
    raise ValueError(f"There is no exercise {name!r}. The nearest names are {', '.join(nearest)}.")
