"""The HTML that the widget and the saved player share. All text is escaped here."""

from __future__ import annotations

from html import escape
from importlib.resources import files

from clusterlib.scenes.base import Question, Scene


def asset(name: str) -> str:
    """Return a style sheet, script or page from the ``web`` folder."""
    return files("clusterlib.widgets").joinpath("web", name).read_text(encoding="utf-8")


def paragraph(text: str, style: str = "", lead: str = "") -> str:
    """Return text as a paragraph of a CSS class, after an optional lead in bold."""
    bold = f"<b>{escape(lead)}</b> " if lead else ""
    return f'<p class="{style}">{bold}{escape(text)}</p>' if text or lead else ""


def words(scene: Scene, index: int, title: str) -> str:
    """Return a step's place in the trace, and its caption."""
    place = f"Step {index} of {len(scene.trace) - 1}."
    return paragraph("", lead=title) + paragraph(scene.caption(index), "cl-caption", place)


def pseudocode(scene: Scene, index: int) -> str:
    """Return the method's lines, with the current one marked."""
    current = scene.line(index)
    lines = (
        f'<div class="{"cl-current" * (number == current)}">{escape(text)}</div>'
        for number, (text, _) in enumerate(scene.pseudocode)
    )
    return f'<div class="cl-code">{"".join(lines)}</div>'


def asking(question: Question) -> str:
    """Return a question's text."""
    return paragraph(question.text, "cl-note cl-question", "Predict.")


def verdict(question: Question, choice: str) -> str:
    """Return whether a choice was right, and why."""
    if choice == question.answer:
        return paragraph(question.explanation, "cl-note cl-verdict", "Right.")
    lead = f"Not quite: the answer is “{question.answer}”."
    return paragraph(question.explanation, "cl-note cl-wrong cl-verdict", lead)
