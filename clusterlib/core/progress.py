"""Progress of long work: a bar for the user, or a callback for a widget."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from tqdm import tqdm

QUIET_SECONDS = 3.0  # shorter work shows no bar

_outermost: ContextVar[Progress | None] = ContextVar("outermost", default=None)
_watcher: ContextVar[Callable[[Progress], None] | None] = ContextVar("watcher", default=None)


def is_silent() -> bool:
    """Whether to hide progress: with ``CLUSTERLIB_NO_PROGRESS`` set, and under pytest or nbval."""
    return "CLUSTERLIB_NO_PROGRESS" in os.environ or "PYTEST_VERSION" in os.environ


class Progress:
    """A context for work in `total` parts. Of nested ones, only the outermost is shown."""

    def __init__(self, description: str, total: int) -> None:
        self.description = description
        self.total = total
        self.done = 0
        self._ticks = 0
        self._bar: Any = None

    def __enter__(self) -> Progress:
        self._shown = _outermost.get() or self
        self._token = _outermost.set(self._shown)
        self._started: float | None = None
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        _outermost.reset(self._token)
        if self._bar is not None:
            self._bar.close()
        # Ctrl-C during a kernel that returns a tuple of arrays comes out of numba in this wrapping.
        cause = error
        while isinstance(cause, SystemError):
            cause = cause.__cause__
        if cause is not error and isinstance(cause, KeyboardInterrupt):
            raise cause from None

    def advance(self, parts: int = 1) -> None:
        """Count finished parts."""
        self.done += parts
        self.tick()

    def tick(self) -> None:
        """Show that the work is alive, and let a watcher cancel it."""
        watcher = _watcher.get()
        if watcher is None:
            self._shown._draw()
        else:
            watcher(self._shown)

    def _draw(self) -> None:
        self._ticks += 1
        # The clock starts at the first tick, so that compiling alone seldom brings up a bar.
        self._started = self._started or time.monotonic()
        if self._bar is None and time.monotonic() - self._started > QUIET_SECONDS:
            self._bar = tqdm(
                desc=self.description,
                total=self.total,
                initial=self.done,
                leave=False,
                miniters=0,
                disable=is_silent(),
                # A single search cannot know how far it has to go, so it shows no percentage.
                bar_format=None if self.total > 1 else "{desc}: {elapsed}{postfix}",
            )
        if self._bar is not None:
            self._bar.set_postfix_str(f"step {self._ticks:,}", refresh=False)
            self._bar.update(self.done - self._bar.n)


@contextmanager
def watch(callback: Callable[[Progress], None]) -> Iterator[None]:
    """Send this thread's progress to `callback` in place of a bar; it raises to cancel the work."""
    token = _watcher.set(callback)
    try:
        yield
    finally:
        _watcher.reset(token)
