"""Settings of the whole process that several threads need at once: BLAS's threads, and warnings.

If each thread changed and restored them for itself, the last to finish could restore another's
change, and leave it in place for good.
"""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

Caught = list[tuple[type[Warning], str]]

_blas_owner = threading.Lock()
_caught: ContextVar[Caught | None] = ContextVar("caught", default=None)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep BLAS to one thread, unless a caller or another thread already sees to that."""
    with ExitStack() as undo:
        if _blas_owner.acquire(blocking=False):
            undo.callback(_blas_owner.release)
            undo.enter_context(_libraries().limit(limits=1, user_api="blas"))
        yield


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()  # finding them takes milliseconds


@contextmanager
def collecting_warnings() -> Iterator[Caught]:
    """Put this thread's warnings in a list, in place of showing them."""
    caught: Caught = []
    token = _caught.set(caught)
    try:
        with _DIVERSION:
            yield caught
    finally:
        _caught.reset(token)


class _Diversion:
    """Sends each warning to its thread's list. The first thread in opens it; the last closes it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._inside = 0
        self._undo = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._undo.enter_context(warnings.catch_warnings(action="always"))
                self._show_as_usual, warnings.showwarning = warnings.showwarning, self._show
            self._inside += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._undo.close()

    def _show(self, message: Any, category: type[Warning], *where: Any, **more: Any) -> None:
        caught = _caught.get()
        if caught is None:
            self._show_as_usual(message, category, *where, **more)
        else:
            caught.append((category, str(message)))


_DIVERSION = _Diversion()
