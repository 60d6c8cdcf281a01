"""A word to the learner while numba compiles, which otherwise looks like a hang."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from IPython import get_ipython
from IPython.display import DisplayHandle
from numba.core.event import Listener, install_listener

from clusterlib.core.progress import is_silent

MESSAGE = "Compiling this method to machine code. It takes a few seconds, the first time only."


class _FirstCompilation(Listener):
    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self.happened = False

    def on_start(self, event: Any) -> None:
        if not self.happened:
            self.happened = True
            self._say(MESSAGE)

    def on_end(self, event: Any) -> None:
        pass


@contextmanager
def announce_compiling(say: Callable[[str], None] | None = None) -> Iterator[None]:
    """If this block compiles, say so, then say nothing. By default, in the cell's output."""
    say = say or _cell_output()
    listener = _FirstCompilation(say)
    try:
        with install_listener("numba:compile", listener):
            yield
    finally:
        if listener.happened:
            say("")


def _cell_output() -> Callable[[str], None]:
    handle = DisplayHandle()

    def say(text: str) -> None:
        if is_silent() or get_ipython() is None:
            return
        if text:
            handle.display({"text/plain": text}, raw=True)
        else:
            handle.update({"text/plain": ""}, raw=True)

    return say
