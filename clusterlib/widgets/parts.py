"""Small pieces that the stepper and the drawing pad are built from."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape
from typing import Any
from warnings import catch_warnings, simplefilter

import ipywidgets as widgets
from ipyevents import Event

from clusterlib.core.checks import ClusteringWarning
from clusterlib.core.progress import Progress, watch
from clusterlib.widgets.compiling import announce_compiling
from clusterlib.widgets.markup import asset, paragraph

_PATIENCE_SECONDS = 0.5
_ONE_PIXEL = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="


def styled(widget: Any, *classes: str) -> Any:
    """Give a widget CSS classes from ``web/stepper.css``."""
    for name in classes:
        widget.add_class(name)
    return widget


def button(label: str, action: Callable[[], None], tooltip: str = "", icon: str = "") -> Any:
    """Return a labelled button."""
    made = widgets.Button(description=label, tooltip=tooltip, icon=icon)
    made.on_click(lambda _: action())
    return made


def row(*children: Any) -> Any:
    """Return a line of controls, which wraps on a narrow screen."""
    return styled(widgets.Box(children), "cl-row")


def show_if(widget: Any, shown: bool) -> None:
    """Show a widget, or hide it and free its space."""
    widget.layout.display = None if shown else "none"


def page_setup() -> Any:
    """Return a hidden widget that carries the style sheet and binds the arrow keys.

    ipyevents could report keys, but it swallows all of them, Shift+Enter too, whenever the pointer
    rests on the picture. A widget's HTML runs no script tag, so an image's load event runs ours.
    """
    script = f'<img alt="" src="{_ONE_PIXEL}" onload="{escape(asset("keys.js"))}">'
    return widgets.HTML(
        f"<style>{asset('stepper.css')}</style>{script}", layout={"display": "none"}
    )


class Picture(widgets.Image):
    """An image that reports each click, in its own pixels."""

    def __init__(self, on_click: Callable[[float, float], None]) -> None:
        super().__init__(format="png")
        self.add_class("cl-picture")
        self._clicks = Event(source=self, watched_events=["click"])
        self._clicks.on_dom_event(lambda event: on_click(event["dataX"], event["dataY"]))

    def close(self) -> None:
        self._clicks.close()
        super().close()


class Notice(widgets.HTML):
    """A line for errors and warnings, which a widget's callback would otherwise lose."""

    def say(self, text: str = "", *, wrong: bool = False) -> None:
        """Show a message, or none."""
        self.value = paragraph(text, "cl-note cl-notice" + " cl-wrong" * wrong)

    @contextmanager
    def working(self) -> Iterator[None]:
        """Say what is going on while this block compiles, or if it fits for long."""
        started = time.monotonic()

        def tell(progress: Progress) -> None:
            if time.monotonic() - started > _PATIENCE_SECONDS:
                self.say(
                    f"Running {progress.description}: {progress.done} of {progress.total} done."
                )

        with watch(tell), announce_compiling(self.say):
            yield
        self.say()

    @contextmanager
    def reporting(self, consequence: str = "") -> Iterator[None]:
        """Show in words whatever goes wrong inside this block."""
        self.say()
        with catch_warnings(record=True) as caught:
            simplefilter("always", ClusteringWarning)
            try:
                yield
            except Exception as error:
                kind = "" if isinstance(error, ValueError) else f"{type(error).__name__}: "
                self.say(f"{kind}{error} {consequence}", wrong=True)
                return
        ours = [str(each.message) for each in caught if each.category is ClusteringWarning]
        if ours:
            self.say(" ".join(dict.fromkeys(ours)), wrong=True)


def close_all(widget: Any) -> None:
    """Close a widget and all that it holds, so that the kernel and the browser let go of them."""
    for part in (*getattr(widget, "children", ()), getattr(widget, "style", None)):
        if part is not None:
            close_all(part)
    if hasattr(widget, "layout"):
        widget.layout.close()
    widget.close()
