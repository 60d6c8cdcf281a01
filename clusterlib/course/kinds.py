"""The kinds of exercise: write a function, fix a bug, build a counterexample, predict a result."""

import copy
import inspect
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from clusterlib.course.exercise import Exercise, Mistake, Status

__all__ = ["Counterexample", "FixBug", "Mistake", "Prediction", "WriteFunction"]

Cases = Mapping[str, tuple[Any, ...]]


def same_value(got: Any, wanted: Any) -> bool:
    """Compare numbers up to rounding error, text up to case, and containers part by part."""
    if isinstance(wanted, str):
        return isinstance(got, str) and got.strip().casefold() == wanted.casefold()
    if isinstance(wanted, set | frozenset):
        return set(got) == wanted
    if isinstance(wanted, dict):
        return got.keys() == wanted.keys() and all(same_value(got[k], wanted[k]) for k in wanted)
    if isinstance(wanted, tuple | list):
        return len(got) == len(wanted) and all(map(same_value, got, wanted))
    got, wanted = np.asarray(got), np.asarray(wanted)
    if got.shape != wanted.shape or (got.dtype.kind == "U" and wanted.dtype.kind in "bfiu"):
        return False
    if wanted.dtype.kind in "fiu":
        return np.allclose(got.astype(float), wanted, rtol=1e-6, atol=1e-9, equal_nan=True)
    return np.array_equal(got, wanted)


def same_partition(got: Any, wanted: Any) -> bool:
    """Tell whether two labellings group the rows alike, whatever the clusters are called."""
    return len(set(zip(got, wanted, strict=True))) == len(set(got)) == len(set(wanted))


def _agrees(agree: Callable[[Any, Any], bool], got: Any, wanted: Any) -> bool:
    if isinstance(got, Exception) or isinstance(wanted, Exception):
        return type(got) is type(wanted)
    try:
        return bool(agree(got, wanted))
    except Exception:  # a learner's result can have any type or shape
        return False


def _outcome(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """Return a call's result or its exception. It gets copies, so it cannot spoil a later check."""
    try:
        with np.errstate(all="ignore"):
            return function(*copy.deepcopy(arguments))
    except Exception as error:
        return error


def _text(value: Any) -> str:
    if isinstance(value, Exception):
        return f"{type(value).__name__}: {value}"
    if isinstance(value, np.ndarray):
        return np.array2string(value, precision=6, threshold=60, separator=", ")
    if isinstance(value, tuple | list):
        brackets = "()" if isinstance(value, tuple) else "[]"
        return brackets[0] + ", ".join(map(_text, value)) + brackets[1]
    if isinstance(value, float | np.floating):
        return f"{value:.8g}"
    if callable(value) and hasattr(value, "__name__"):
        return value.__name__
    return repr(value.item() if isinstance(value, np.generic) else value)


def _line(label: str, value: Any) -> str:
    """Put a value after its label, with the rows of a matrix lined up."""
    text = _text(value)
    text = text if len(text) <= 700 else text[:700] + " ..."
    return label + textwrap.indent(text, " " * len(label)).lstrip()


@dataclass(kw_only=True, repr=False, eq=False)
class WriteFunction(Exercise):
    """The learner writes a function, which must agree with `worked` on every case.

    Parameters
    ----------
    cases : mapping, or a function that returns one
        From a description of an input to the tuple of arguments, the smallest first.
    agree : callable
        `agree(got, wanted)` tells whether a result is right.
    """

    cases: Cases | Callable[[], Cases]
    agree: Callable[[Any, Any], bool] = same_value

    def right_answer(self) -> Any:
        return self.worked

    def inputs(self) -> Cases:
        """Return the cases, building them if they were given as a function."""
        return self.cases() if callable(self.cases) else self.cases

    def _judge(self, answer: Any) -> tuple[Status, str]:
        if not callable(answer):
            return "not yet", "Pass the function itself, without calling it: check(my_function)."
        cases = self.inputs()
        for description, arguments in cases.items():
            got, wanted = _outcome(answer, arguments), self.worked(*copy.deepcopy(arguments))
            if isinstance(got, NotImplementedError) or got is ...:
                return "not attempted", ""
            if not _agrees(self.agree, got, wanted):
                return "not yet", self._report(description, arguments, got, wanted)
        return "passed", f"Right on all {len(cases)} inputs."

    def _report(self, description: str, arguments: tuple[Any, ...], got: Any, wanted: Any) -> str:
        names = inspect.signature(self.worked).parameters
        lines = [f"On this input ({description}):"]
        lines += [_line(f"  {n} = ", value) for n, value in zip(names, arguments, strict=False)]
        lines.append(_line("it raises " if isinstance(got, Exception) else "it returns ", got))
        lines.append(_line("but should return ", wanted))
        if got is None:
            lines.append("Is a `return` missing?")
        elif hasattr(got, "shape") and got.shape != getattr(wanted, "shape", got.shape):
            lines.append(f"The shape is {got.shape}, and should be {wanted.shape}.")
        return "\n".join(lines)

    def _alike(self, answer: Any, other: Any) -> bool:
        return all(
            _agrees(self.agree, _outcome(answer, arguments), _outcome(other, arguments))
            for arguments in self.inputs().values()
        )


@dataclass(kw_only=True, repr=False, eq=False)
class FixBug(WriteFunction):
    """The learner mends a function that starts as a copy of `buggy`."""

    buggy: Callable[..., Any]

    def _judge(self, answer: Any) -> tuple[Status, str]:
        status, detail = super()._judge(answer)
        if status == "not yet" and callable(answer) and self._alike(answer, self.buggy):
            return "not attempted", f"The bug is still there. {detail}"
        return status, detail


@dataclass(kw_only=True, repr=False, eq=False)
class Counterexample(Exercise):
    """The learner builds an input with some property; `worked()` returns one that has it.

    Parameters
    ----------
    flaw : callable
        `flaw(answer)` says, with the numbers, why the answer lacks the property, or returns None.
    """

    flaw: Callable[[Any], str | None]

    def _judge(self, answer: Any) -> tuple[Status, str]:
        flaw = _outcome(self.flaw, (answer,))
        if isinstance(flaw, Exception):
            return "not yet", f"{_line('Trying ', answer)}\n{_line('raises ', flaw)}"
        return ("not yet", flaw) if flaw else ("passed", "Your example does what was asked.")

    def _alike(self, answer: Any, other: Any) -> bool:
        return _agrees(same_value, answer, other)


@dataclass(kw_only=True, repr=False, eq=False)
class Prediction(Exercise):
    """The learner predicts a result, which `worked()` finds by running the method.

    Parameters
    ----------
    choices : sequence of str
        The possible answers, if there is a list of them.
    tolerance : float
        How far off a number may be, for answers worked out by hand.
    """

    choices: Sequence[str] = ()
    tolerance: float = 0.0

    def _judge(self, answer: Any) -> tuple[Status, str]:
        if self.choices and not any(same_value(answer, choice) for choice in self.choices):
            return "not yet", f"Answer with one of {', '.join(map(repr, self.choices))}."
        if self._alike(answer, self.worked()):
            return "passed", f"It is indeed {_text(answer)}."
        return "not yet", f"It is not {_text(answer)}."

    def _alike(self, answer: Any, other: Any) -> bool:
        return _agrees(self._near if self.tolerance else same_value, answer, other)

    def _near(self, got: Any, wanted: Any) -> bool:
        close = np.allclose(got, wanted, rtol=1e-9, atol=self.tolerance)
        return np.shape(got) == np.shape(wanted) and close

    def _solution_text(self) -> str:
        return f"The answer is `{_text(self.worked())}`.\n\n{super()._solution_text()}"
